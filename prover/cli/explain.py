"""The command that finds the conventions behind a recording."""

from pathlib import Path
from typing import Annotated

import typer

from prover.cli.app import Dt, Fires, Json, Net, Plot, Reset, Spikes, Timeout, app, conclude, reading_within


@app.command()
def explain(
    net: Net,
    spikes: Spikes,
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
    from prover.verbs.explain import best_network, single

    with reading_within(timeout, "explain", json):
        network = load_network(net, dt=dt)
        x, recorded = trains.load(spikes, network.inputs), trains.load(recording)
    result = prover.explain(network, x, recorded, layer=layer, reset=reset, fires=fires, timeout=timeout)
    conclude(result, best_network(network, result) if plot else network, json, plot=plot, x=single(x))
