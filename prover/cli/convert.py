"""The command that converts between network files."""

from pathlib import Path
from typing import Annotated

import typer

from prover.cli.app import Dt, Fires, Reset, app, tell


@app.command()
def convert(
    net: Annotated[Path, typer.Argument(metavar="NET", help="A network: .json or .nir.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="NET", help="The .json or .nir to write.")],
    dt: Dt = None,
    reset: Reset = None,
    fires: Fires = None,
    late_bias: Annotated[
        bool, typer.Option("--late-bias", help="Count the bias on a NIR file's cycle from step 2.")
    ] = False,
    rounded: Annotated[
        bool, typer.Option("--round", help="Write the nearest float where NIR cannot hold a number.")
    ] = False,
) -> None:
    """Write a network as JSON or NIR. A JSON file keeps the reading for good.

    Example: prover convert net.nir -o net.json --dt 1e-4 --reset subtract-late
    """
    from prover.formats.loading import load_network, save

    network = load_network(net, dt=dt, reset=reset, fires=fires, late_bias=late_bias)
    save(network, output, dt=dt, rounded=rounded)
    tell(f"wrote {output}: {network.shape}, {network.neurons:,} neurons, {network.synapses:,} synapses")
