"""The command, the options that its subcommands share, and how a verdict leaves the program."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

if TYPE_CHECKING:
    from prover.results import Result

app = typer.Typer(
    help="Exact proofs about recurrent spiking networks. Try: prover check --all",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Timeout = Annotated[float, typer.Option(metavar="SECONDS", help="Time for one question.")]
Certificate = Annotated[Path | None, typer.Option(metavar="FILE", help="Save what the kernel checked.")]
Plot = Annotated[Path | None, typer.Option(metavar="FILE", help="Draw spikes and potentials (.png, .svg, .pdf).")]
Steps = Annotated[int | None, typer.Option(metavar="T", help="The number of steps; without it, every length.")]
Dt = Annotated[str | None, typer.Option(metavar="SECONDS", help="The time step of a NIR file.")]
Reset = Annotated[str | None, typer.Option(metavar="RULE", help="Read every neuron with this reset rule.")]
Fires = Annotated[str | None, typer.Option(metavar="TEST", help="Read every neuron with '>' or '>='.")]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Enumerate on this Dask scheduler.")]


def tell(line: str) -> None:
    """A line that is no result: an assumption about a file, or what was written."""
    print(line, file=sys.stderr)


def finish(results: Iterable["Result"], json: bool, certificate: Path | None = None, short: bool = False) -> NoReturn:
    """Print each result as it comes, save the certificates if asked, and exit with the verdicts' code."""
    from prover.report import terminal
    from prover.results import exit_code

    done = []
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
