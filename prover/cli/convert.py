"""The command that converts between network files."""

from typing import Annotated

import typer

from prover.cli.app import Dt, Fires, LateBias, Net, NetOutput, Reset, app, tell


@app.command()
def convert(
    net: Net,
    output: NetOutput,
    dt: Dt = None,
    reset: Reset = None,
    fires: Fires = None,
    late_bias: LateBias = False,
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
