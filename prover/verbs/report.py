"""Check claims and publish the report, in a folder that may hold an earlier one and other files."""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from prover.claims import Claim, all_claims, blamed, claims_in
from prover.model.errors import InputError, require
from prover.report import site
from prover.results import Result
from prover.verbs.check import both
from prover.verbs.many import check_both

SIGNATURE = '<meta name="generator" content="spikeprover'
# A report links to each file that it wrote. Users' text cannot forge a link, as its quotes are escaped.
LINK = re.compile(r'href="((?:certificates|witnesses)/[a-z0-9][a-z0-9.-]*)"')


def report(folder: Path, source: Path | None = None, *, timeout: float | None = None) -> list[Result]:
    """Write the report on our claims, or on those in a user's file, and give the repaired results.

    Nothing in `folder` changes until every claim is checked and the whole report is made.
    """
    require(folder.is_dir() or not folder.exists(), f"cannot write the report: {folder} is not a folder")
    try:
        earlier = _files_of_report(folder)
        nearest = next(place for place in (folder, *folder.resolve().parents) if place.exists())
        with tempfile.TemporaryDirectory(dir=nearest, prefix=".prover-") as scratch:
            results = site.write(Path(scratch), _checked(source, timeout), source)
            _publish(Path(scratch), folder, earlier)
    except OSError as error:
        raise InputError(f"cannot write the report in {folder}: {error.strerror or error}") from None
    return results


def _checked(source: Path | None, timeout: float | None) -> Iterator[tuple[Claim, Result, Result]]:
    if source is None:
        for (repaired, printed), claim in zip(check_both(timeout=timeout, keep=True), all_claims(), strict=True):
            yield claim, repaired, printed
        return
    for claim in claims_in(source):
        try:
            repaired, printed = both(claim, timeout=timeout)
        except Exception as error:
            raise blamed(error, source) from error
        yield claim, repaired, printed


def _files_of_report(folder: Path) -> set[str]:
    page = folder / site.PAGE
    if not page.exists():
        return set()
    text = page.read_text(encoding="utf-8", errors="replace")
    require(SIGNATURE in text, f"{page} is not a report, and would be lost; choose another folder")
    return {site.PAGE, *LINK.findall(text)}


def _publish(made: Path, folder: Path, earlier: set[str]) -> None:
    """Move the files in, the page last. Only those of an earlier report are replaced or removed."""
    names = _files_of_report(made)
    for name in names:
        path = folder / name
        ours = not path.exists() or (name in earlier and path.is_file())
        require(ours, f"{path} is not part of a report, and would be lost; choose another folder")
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    for name in sorted(names, key=lambda name: name == site.PAGE):
        (made / name).replace(folder / name)
    for name in earlier - names:
        (folder / name).unlink(missing_ok=True)
