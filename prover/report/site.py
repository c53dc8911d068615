"""The report: one page that holds its own pictures, and beside it the files that recheck and replay it."""

import base64
import re
import shlex
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from prover.claims import Claim
from prover.formats import certificates, network_json, trains
from prover.model.errors import InputError
from prover.report.errata import KINDS, standing, worst
from prover.report.mathml import typeset
from prover.report.pages import templates
from prover.report.plots import plot_counterexample
from prover.results import VERDICTS, Counterexample, Erratum, Result, certificates_of, is_certified

PAGE = "index.html"


@dataclass(frozen=True)
class Shown:
    """A counterexample, its pictures as data addresses, and the stem of the files that replay it."""

    found: Counterexample
    pictures: list[str]
    files: str


@dataclass(frozen=True)
class Entry:
    claim: Claim
    repaired: Result
    printed: Result
    slug: str
    command: str
    certificate: str
    counterexample: Shown | None
    errata: list[tuple[Erratum, Shown | None]]


def write(folder: Path, checked: Iterable[tuple[Claim, Result, Result]], source: Path | None) -> list[Result]:
    """Fill an empty folder, given each claim with its repaired and its printed result. Gives the former."""
    entries: list[Entry] = []
    for claim, repaired, printed in checked:
        slug = _slug(claim.name, {entry.slug for entry in entries})
        certificate = ""
        if proofs := certificates_of(repaired):
            try:
                certificate = _put(folder, f"certificates/{slug}.json", certificates.dumps(proofs))
            except InputError as error:  # a spec of the user's own making has no file format
                repaired = repaired.noting(f"The certificate cannot be saved: {error}.")
        errata = [(e, _shown(folder, f"{slug}.{n}", e.counterexample)) for n, e in enumerate(printed.errata, 1)]
        command = f"prover check {shlex.quote(source.name if source else claim.name)}"
        shown = _shown(folder, slug, repaired.counterexample)
        entries.append(Entry(claim, repaired, printed, slug, command, certificate, shown, errata))
    (folder / PAGE).write_text(_page(entries, source), encoding="utf-8", errors="backslashreplace")
    return [entry.repaired for entry in entries]


def _slug(name: str, taken: set[str]) -> str:
    """A name that is safe in a path, an address and a shell, and that no other claim has.

    >>> _slug("../My lemma!", {"my-lemma"})
    'my-lemma-2'
    """
    slug = stem = re.sub("[^a-z0-9]+", "-", name.lower())[:60].strip("-") or "claim"
    number = 1
    while slug in taken:
        slug = f"{stem}-{(number := number + 1)}"
    return slug


def _put(folder: Path, name: str, text: str) -> str:
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(text, encoding="utf-8")
    return name


def _shown(folder: Path, stem: str, found: Counterexample | None) -> Shown | None:
    if found is None:
        return None
    views = [found] * bool(found.input) + [Counterexample(curves=found.curves)] * bool(found.curves)
    pictures, scratch = [], folder / "picture.svg"
    for view in views:
        plot_counterexample(view, scratch)
        pictures.append("data:image/svg+xml;base64," + base64.b64encode(scratch.read_bytes()).decode())
        scratch.unlink()
    if found.network is None or not found.input:
        return Shown(found, pictures, "")
    _put(folder, f"witnesses/{stem}.json", network_json.dumps(found.network))
    _put(folder, f"witnesses/{stem}.csv", trains.dumps(found.input))
    return Shown(found, pictures, f"witnesses/{stem}")


def _page(entries: list[Entry], source: Path | None) -> str:
    papers: dict[str, list[Entry]] = {}
    for entry in entries:
        papers.setdefault(entry.claim.paper, []).append(entry)
    verdicts = Counter(entry.repaired.verdict for entry in entries)
    return (
        templates()
        .get_template("report.html")
        .render(
            entries=entries,
            papers=papers,
            by_name={entry.claim.name: entry for entry in entries},
            source=source and source.name,
            verdicts=[(verdict, verdicts[verdict]) for verdict in VERDICTS[::-1] if verdicts[verdict]],
            errata=any(entry.errata for entry in entries),
            faults=Counter(worst(entry.printed.errata) for entry in entries),
            worst=worst,
            version=version("spikeprover"),
            KINDS=KINDS,
            standing=standing,
            typeset=typeset,
            is_certified=is_certified,
        )
    )
