"""The commands that write pages: the HTML report and the errata."""

from pathlib import Path
from typing import Annotated

import typer

from prover.cli.app import Timeout, app, tell, written


@app.command()
def report(
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FOLDER", help="Where index.html goes.")],
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE.py]", help="Your own claims; without it, both papers.")
    ] = None,
    timeout: Timeout = 120,
) -> None:
    """Check claims, and write a page with their verdicts, errata and certificates that works offline.

    Example: prover report -o report
    """
    from prover.report import terminal
    from prover.results import exit_code
    from prover.verbs import report as verb

    results = verb.report(output, file, timeout=timeout)
    terminal.tally(results)
    tell(f"wrote {output / 'index.html'}")
    raise typer.Exit(exit_code(results))


@app.command()
def errata(
    output: Annotated[Path | None, written("-o", "--output", help="Write to this file.")] = None,
) -> None:
    """The errata of both papers, as Markdown.

    Example: prover errata -o errata.md
    """
    from prover.claims import all_claims
    from prover.formats.files import write_text
    from prover.report.errata import markdown

    text = markdown(all_claims())
    if output is None:
        print(text, end="")
    else:
        write_text(output, text)
        tell(f"wrote {output}")
