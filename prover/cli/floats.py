"""The command that asks whether rounding can change a spike."""

from pathlib import Path
from typing import Annotated

import typer

from prover.cli.app import Dt, Fires, Json, Plot, Reset, Steps, Timeout, app
from prover.cli.equiv import Witness, conclude


@app.command()
def floats(
    net: Annotated[Path, typer.Argument(metavar="NET", help="A network: .json or .nir.")],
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

    network = load_network(net, dt=dt, reset=reset, fires=fires)
    x = None if spikes is None else trains.load(spikes, network.inputs)
    result = prover.floats(network, x, steps=steps, dtype=dtype, timeout=timeout)
    try:
        conclude(result, network, output, None, json, None)
    finally:
        if plot is not None:
            from prover.report.plots import plot_result

            plot_result(result, network, plot, None if x is None else x[:steps])
