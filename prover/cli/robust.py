"""The command that flips input bits."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from prover.cli.app import Cluster, Dt, Fires, Json, Plot, Reset, Timeout, app, finish, tell

if TYPE_CHECKING:
    from prover.results import Result


@app.command()
def robust(
    net: Annotated[Path, typer.Argument(metavar="NET", help="A network: .json or .nir.")],
    spikes: Annotated[Path, typer.Argument(metavar="INPUT", help="Binary CSV or .npy, a row a step.")],
    flips: Annotated[int, typer.Option(metavar="K", help="The most input bits that may flip.")],
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE", help="Save an input that loses the lead.")
    ] = None,
    json: Json = False,
    timeout: Timeout = 120,
    plot: Plot = None,
    cluster: Cluster = None,
    dt: Dt = None,
    reset: Reset = None,
    fires: Fires = None,
) -> None:
    """The output with most spikes stays strictly ahead on all inputs within K flipped bits.

    Example: prover robust net.nir spikes.csv --flips 2 --dt 1e-4
    """
    import prover
    from prover.formats import trains
    from prover.formats.loading import load_network

    if plot is not None:
        from prover.report.plots import check_ending, plot_result

        check_ending(plot)
    network = load_network(net, dt=dt, reset=reset, fires=fires)
    x = trains.load(spikes, network.inputs)
    result = prover.robust(network, x, flips=flips, timeout=timeout, cluster=cluster)

    def shown_then_saved() -> Iterator["Result"]:
        yield result
        if output is not None and result.counterexample:
            trains.save(result.counterexample.input, output)
            tell(f"wrote {output}")
        if plot is not None:
            plot_result(result, network, plot, trains.rows(x, network.inputs))
            tell(f"wrote {plot}")

    finish(shown_then_saved(), json)
