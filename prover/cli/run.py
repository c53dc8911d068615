"""The command that runs a network."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from prover.cli.app import Dt, Fires, Plot, Reset, app, tell
from prover.model.errors import require


@app.command()
def run(
    net: Annotated[Path, typer.Argument(metavar="NET", help="A network: .json or .nir.")],
    spikes: Annotated[Path, typer.Argument(metavar="INPUT", help="CSV or .npy, a row a step.")],
    layer: Annotated[int | None, typer.Option(metavar="K", help="Give this spiking layer, counted from 0.")] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE", help="Write to a .csv or .npy file.")
    ] = None,
    plot: Plot = None,
    dt: Dt = None,
    reset: Reset = None,
    fires: Fires = None,
    late_bias: Annotated[
        bool,
        typer.Option("--late-bias", help="Count the bias on a NIR file's cycle from step 2, as nirtorch does."),
    ] = False,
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

    if plot is not None:
        from prover.report.plots import check_ending, plot_run

        check_ending(plot)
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
        plot_run(network, trains.rows(x, network.inputs), plot)
        tell(f"wrote {plot}")
