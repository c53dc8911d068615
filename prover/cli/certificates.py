"""`recheck`, and the `--certificate` option of the other commands."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from prover.cli.app import Json, Timeout, app, finish, tell

if TYPE_CHECKING:
    from prover.results import Result


@app.command()
def recheck(
    certificate: Annotated[Path, typer.Argument(help="A file written by --certificate.")],
    json: Json = False,
    timeout: Timeout = 120,
) -> None:
    """Run the kernel alone on a saved certificate.

    Example: prover check D.6 --certificate proof.json && prover recheck proof.json
    """
    import prover

    finish([prover.recheck(certificate, timeout=timeout)], json)


def _uncertified(result: "Result") -> Iterator[str]:
    if not result.parts and not result.certificates:
        yield result.name or result.statement
    for part in result.parts:
        yield from _uncertified(part)


def keep(results: Sequence["Result"], path: Path) -> None:
    """Write one file, or a folder of them for several results, and name whatever has no certificate."""
    import prover
    from prover.formats.files import make_folder
    from prover.results import certificates_of

    if several := len(results) > 1:
        make_folder(path)
    for result in results:
        if not certificates_of(result):
            tell(f"{result.name}: no certificate; the kernel accepted no proof for this {result.verdict} result")
            continue
        file = path / f"{Path(result.name).name}.json" if several else path
        prover.save_certificate(result, file)
        missing = "; ".join(_uncertified(result))
        tell(f"wrote {file}" + f" (parts without a certificate: {missing})" * bool(missing))
