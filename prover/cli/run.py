"""The command that runs a network."""

import sys
from typing import Annotated

import typer

from prover.cli.app import Dt, Fires, LateBias, Net, Plot, Reset, Spikes, TrainOutput, app, tell
from prover.model.errors import require


@app.command()
def run(
    net: Net,
    spikes: Spikes,
    layer: Annotated[int | None, typer.Option(metavar="K", help="Give this spiking layer, counted from 0.")] = None,
    output: TrainOutput = None,
    plot: Plot = None,
    dt: Dt = None,
    reset: Reset = None,
    fires: Fires = None,
    late_bias: LateBias = False,
    shift: Annotated[int, typer.Option(metavar="K", help="Give the outputs K steps late, filled with 0.")] = 0,
) -> None:
    """The exact outputs on an input, as CSV with a row a step.

    Example: prover run net.nir spikes.csv --dt 1e-4 --layer 0
    """
    import prover
    from prover.formats import trains
    from prover.formats.loading import load_network
    from prover.report import progress
    from prover.report.runs import remarks

    network = load_network(net, dt=dt, reset=reset, fires=fires, late_bias=late_bias)
    x = trains.load(spikes, network.inputs)
    if getattr(x, "ndim", 2) == 3:
        npy = output is not None and output.suffix.lower() == ".npy"
        require(npy, f"{spikes} is a batch, and CSV holds one sample: add -o FILE.npy")
        require(plot is None, f"{spikes} is a batch, and --plot draws one sample")
    found = prover.run(network, x, layer, shift=shift)
    progress.clear()
    for line in remarks(found):
        tell(line)
    if output is None:
        sys.stdout.write(trains.dumps(found.rows))
    else:
        trains.save(found.__array__() if found.batch else found.rows, output)
        tell(f"wrote {output}")
    if plot is not None:
        from prover.report.plots import plot_run

        plot_run(network, x, plot)
        tell(f"wrote {plot}")
