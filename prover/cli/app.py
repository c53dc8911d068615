"""The command, the options that its subcommands share, and how a verdict leaves the program."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from prover.formats.files import NETWORKS, PICTURES, TRAINS, check_output
from prover.report import progress

if TYPE_CHECKING:
    from prover.model.network import Network
    from prover.results import Result

app = typer.Typer(
    help="Exact proofs about recurrent spiking networks. Try: prover check --all",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def written(*names: str, metavar: str = "FILE", help: str, endings: tuple[str, ...] = ()) -> Any:
    """An option that names a file to write. One that cannot be written is refused before any work is done."""

    def checked(path: Path | None) -> Path | None:
        if path is not None:
            check_output(path, endings)
        return path

    return typer.Option(*names, metavar=metavar, help=help, callback=checked)


Net = Annotated[Path, typer.Argument(metavar="NET", help="A network: .json or .nir.")]
Spikes = Annotated[Path, typer.Argument(metavar="INPUT", help="CSV or .npy, a row a step.")]
NetOutput = Annotated[
    Path, written("-o", "--output", metavar="NET", help="The .json or .nir file to write.", endings=NETWORKS)
]
TrainOutput = Annotated[Path | None, written("-o", "--output", help="Write to a .csv or .npy file.", endings=TRAINS)]
Witness = Annotated[
    Path | None, written("-o", "--output", help="Save a counterexample's input for `run` (.csv, .npy).", endings=TRAINS)
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Timeout = Annotated[float, typer.Option(metavar="SECONDS", help="Time for one question.")]
Certificate = Annotated[Path | None, written(help="Save what the kernel checked.")]
Plot = Annotated[Path | None, written(help="Draw spikes and potentials (.png, .svg, .pdf).", endings=PICTURES)]
Steps = Annotated[int | None, typer.Option(metavar="T", help="The number of steps; without it, every length.")]
Dt = Annotated[str | None, typer.Option(metavar="SECONDS", help="The time step of a NIR file.")]
Reset = Annotated[str | None, typer.Option(metavar="RULE", help="Read every neuron with this reset rule.")]
Fires = Annotated[str | None, typer.Option(metavar="TEST", help="Read every neuron with '>' or '>='.")]
LateBias = Annotated[
    bool, typer.Option("--late-bias", help="Count the bias on a NIR file's cycle from step 2, as nirtorch does.")
]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Enumerate on this Dask scheduler.")]


def tell(line: str) -> None:
    """A line that is no result: an assumption about a file, or what was written."""
    progress.clear()
    print(line, file=sys.stderr)


def finish(results: Iterable["Result"], json: bool, certificate: Path | None = None, short: bool = False) -> NoReturn:
    """Print each result as it comes, save the certificates if asked, and exit with the verdicts' code."""
    from prover.report import terminal
    from prover.results import exit_code

    done: list[Result] = []
    for result in results:
        if json:
            from prover.formats import result_json

            print(result_json.dumps(result), flush=True)
        else:
            terminal.show(result, gap=bool(done), short=short)
        done.append(result)
    if len(done) > 1 and not json:
        terminal.tally(done)
    if certificate is not None:
        from prover.cli.certificates import keep

        keep(done, certificate)
    raise typer.Exit(exit_code(done))


@contextmanager
def reading_within(timeout: float, name: str, json: bool) -> Iterator[None]:
    """Hold the reading of a question's files to its timeout too: a short spec can stand for a huge one."""
    from prover import alarm, budget
    from prover.results import undecided

    try:
        with budget.limit(timeout), alarm.interrupting():
            yield
        return
    except budget.Exhausted as error:
        reason = str(error)
    except MemoryError:
        reason = "out of memory"
    finish([undecided("", f"{reason} while reading the files").named(name)], json)


def conclude(
    result: "Result",
    network: "Network",
    json: bool,
    *,
    output: Path | None = None,
    plot: Path | None = None,
    certificate: Path | None = None,
    x: Any = None,
) -> NoReturn:
    """Finish a question about a network, on the input `x` if it has one.

    The verdict is printed first, so that a full disk does not cost it.
    """
    try:
        finish([result], json, certificate)
    except (typer.Exit, BrokenPipeError):
        if output is not None and result.counterexample is None:
            tell(f"there is no counterexample, so {output} was not written")
        elif output is not None and result.counterexample is not None:
            from prover.formats import trains

            trains.save(result.counterexample.input, output)
            tell(f"wrote the counterexample's input to {output}")
        if plot is not None:
            from prover.report.plots import plot_result

            plot_result(result, network, plot, x)
            tell(f"wrote {plot}")
        raise
