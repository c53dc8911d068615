"""The command that finds the conventions behind a recording."""

from pathlib import Path
from typing import Annotated

import typer

from prover.cli.app import Dt, Fires, Json, Plot, Reset, Timeout, app, finish, tell


@app.command()
def explain(
    net: Annotated[Path, typer.Argument(metavar="NET", help="A network: .json or .nir.")],
    spikes: Annotated[Path, typer.Argument(metavar="INPUT", help="CSV or .npy, a row a step.")],
    recording: Annotated[Path, typer.Argument(metavar="RECORDING", help="What a framework gave on it.")],
    layer: Annotated[
        int | None, typer.Option(metavar="K", help="The spiking layer that was recorded, counted from 0.")
    ] = None,
    json: Json = False,
    timeout: Timeout = 120,
    plot: Plot = None,
    dt: Dt = None,
    reset: Reset = None,
    fires: Fires = None,
) -> None:
    """Which conventions give a recording exactly, as flags for `prover run`.

    Example: prover explain net.nir spikes.csv recorded.npy --dt 1e-4 --layer 0
    """
    import prover
    from prover.formats import trains
    from prover.formats.loading import load_network

    network = load_network(net, dt=dt)
    x = trains.load(spikes, network.inputs)
    result = prover.explain(network, x, trains.load(recording), layer=layer, reset=reset, fires=fires, timeout=timeout)
    if plot is not None and result.details:
        from prover.report.plots import plot_run
        from prover.verbs.explain import best_network, single

        plot_run(best_network(network, result), trains.rows(single(x)), plot)
        tell(f"wrote {plot}")
    finish([result], json)
