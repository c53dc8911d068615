"""The command that holds a network against another network or a spec."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from prover.cli.app import Certificate, Cluster, Dt, Fires, Json, Plot, Reset, Steps, Timeout, app, finish, tell

if TYPE_CHECKING:
    from prover.model.network import Network
    from prover.results import Result

Witness = Annotated[
    Path | None,
    typer.Option("-o", "--output", metavar="CSV", help="Save a counterexample's input, for `prover run`."),
]


def conclude(
    result: "Result",
    network: "Network",
    output: Path | None,
    plot: Path | None,
    json: bool,
    certificate: Path | None,
) -> NoReturn:
    """Print the verdict first, so that a file that cannot be written does not cost it."""
    try:
        finish([result], json, certificate)
    finally:
        if output is not None and result.counterexample is None:
            tell(f"there is no counterexample, so {output} was not written")
        elif output is not None and result.counterexample is not None:
            from prover.formats import trains

            trains.save(result.counterexample.input, output)
            tell(f"wrote the counterexample's input to {output}")
        if plot is not None:
            from prover.report.plots import plot_result

            plot_result(result, network, plot)


@app.command()
def equiv(
    a: Annotated[Path, typer.Argument(help="A network (.json, .nir).")],
    b: Annotated[Path, typer.Argument(help="A network, a table (.csv) or a state machine (.kiss2, .dot).")],
    steps: Steps = None,
    output: Witness = None,
    json: Json = False,
    timeout: Timeout = 120,
    certificate: Certificate = None,
    plot: Plot = None,
    dt: Dt = None,
    reset: Reset = None,
    fires: Fires = None,
    cluster: Cluster = None,
) -> None:
    """Prove that a network gives the outputs of another, or of a spec, on all binary inputs.

    Example: prover equiv parity.json parity.csv --steps 16
    """
    import prover

    first, second = (prover.load(path, dt=dt, reset=reset, fires=fires) for path in (a, b))
    result = prover.equiv(first, second, steps=steps, timeout=timeout, certify=certificate is not None, cluster=cluster)
    network = next(side for side in (first, second) if isinstance(side, prover.Network))
    conclude(result, network, output, plot, json, certificate)
