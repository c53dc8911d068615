"""The command that asks whether rounding can change a spike."""

from pathlib import Path
from typing import Annotated

import typer

from prover.cli.app import Dt, Fires, Json, Net, Plot, Reset, Steps, Timeout, Witness, app, conclude, reading_within


@app.command()
def floats(
    net: Net,
    dtype: Annotated[str, typer.Option(metavar="D", help="float16, bfloat16, float32 or float64.")],
    spikes: Annotated[
        Path | None, typer.Argument(metavar="[INPUT]", help="CSV or .npy; without it, all binary inputs.")
    ] = None,
    steps: Steps = None,
    output: Witness = None,
    json: Json = False,
    timeout: Timeout = 120,
    plot: Plot = None,
    dt: Dt = None,
    reset: Reset = None,
    fires: Fires = None,
) -> None:
    """Prove that floating-point rounding changes no spike, or show a run in which it does.

    Example: prover floats extraction.json --steps 16 --dtype float64
    """
    import prover
    from prover.formats import trains
    from prover.formats.loading import load_network

    with reading_within(timeout, "floats", json):
        network = load_network(net, dt=dt, reset=reset, fires=fires)
        x = None if spikes is None else trains.load(spikes, network.inputs)
    result = prover.floats(network, x, steps=steps, dtype=dtype, timeout=timeout)
    conclude(result, network, json, output=output, plot=plot, x=None if x is None else x[:steps])
