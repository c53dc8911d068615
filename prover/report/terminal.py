"""Results as text: the verdict first, then the statement, its scope and what was trusted."""

import shutil
import sys
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from prover.model.numbers import brief
from prover.report import progress
from prover.results import VERDICTS, Counterexample, Erratum, Result

COLOURS = {"proved": "green", "verified": "cyan", "tested": "blue", "refuted": "red", "undecided": "yellow"}
MOST_STEPS = 40
MOST_CHANNELS = 16
WRONG = "first wrong step"


def value_text(value: Any) -> str:
    """A witness's value, with long numbers rounded and marked as such."""
    if isinstance(value, Mapping):
        return ", ".join(f"{key} = {value_text(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(value_text, value))}]"
    return brief(value) if type(value) in (int, Fraction) else str(value)


def spike_rows(found: Counterexample, width: int = 100) -> list[str]:
    """A line a channel and a column a step, with the first wrong step marked. The earliest steps make room."""
    if not found.input or (found.step is None and "flips" in found.values):
        return []  # the flips say where to look, and the last few steps would not
    last = found.step or len(found.input)
    first = max(0, last - MOST_STEPS)
    steps = range(first, min(len(found.input), first + MOST_STEPS))
    table = [("step", [str(t + 1) for t in steps])]
    ends = [rows[last - 1] for rows in (found.expected, found.got) if rows]
    wrong = [k for k, cells in enumerate(zip(*ends, strict=True)) if len(set(cells)) > 1]
    hidden = 0
    for label, letter, rows in (
        ("input", "x", found.input),
        ("expected", "y", found.expected),
        ("got", "y", found.got),
    ):
        channels = list(range(len(rows[0]))) if rows else []
        if len(channels) > MOST_CHANNELS:
            telling = (letter == "y" and wrong) or [k for k in channels if any(row[k] for row in rows)]
            hidden += len(channels) - len(telling[:MOST_CHANNELS])
            channels = telling[:MOST_CHANNELS]
        table += [(f"{label} {letter}{k}", [brief(rows[t][k]) for t in steps]) for k in channels]
    margin = max(len(label) for label, _ in table)
    widths = [max(len(cells[j]) for _, cells in table) for j in range(len(steps))]
    start, end = 0, len(steps)
    while end - start > 1 and margin + 1 + sum(widths[start:end]) + end - start > width:
        start, end = (start, end - 1) if first + end > last else (start + 1, end)
    lines = [
        f"{label:<{margin}}  {' '.join(map(str.rjust, cells[start:end], widths[start:]))}" for label, cells in table
    ]
    if found.step:
        column = margin + sum(w + 1 for w in widths[start : last - first])
        fits = column + len(WRONG) + 2 <= width
        lines.append(" " * column + f"^ {WRONG}" if fits else f"{WRONG} ^".rjust(column + 1))
    left_out = {"step": len(found.input) - (end - start), "row": hidden}
    if parts := [f"{count:,} {what}{'s' * (count > 1)}" for what, count in left_out.items() if count]:
        lines.append(f"({' and '.join(parts)} not shown; --json has them all)")
    return lines


def _wrapped(label: str, text: str, indent: int, width: int) -> list[str]:
    head = " " * indent + label
    return textwrap.wrap(
        text,
        max(width, len(head) + 30),
        initial_indent=head,
        subsequent_indent=" " * len(head),
        break_on_hyphens=False,
    )


def _witness(found: Counterexample, indent: int, width: int) -> Iterator[str]:
    for key, value in found.values.items():
        yield from _wrapped(f"{key}: ", value_text(value), indent, width)
    yield from (" " * indent + line for line in spike_rows(found, width - indent))


def _erratum(erratum: Erratum, width: int) -> Iterator[str]:
    yield f"  [{erratum.kind}{'' if erratum.counterexample else ', by reading'}] {erratum.where}"
    yield from _wrapped("", erratum.summary, 4, width)
    if erratum.counterexample:
        yield from _witness(erratum.counterexample, 6, width)
    yield from _wrapped("repair: ", erratum.repair, 4, width)


def _parts(result: Result, indent: int, width: int) -> Iterator[str]:
    for part in result.parts:
        title = f"{part.name}: " if part.name else ""
        yield from _wrapped(f"{part.verdict:<10}", f"{title}{part.statement} [{part.scope}]", indent, width)
        if not part:
            yield from _parts(part, indent + 2, width)


def _body(result: Result, width: int, short: bool) -> Iterator[str]:
    yield from _wrapped("", result.statement, 2, width)
    yield from _wrapped("scope    ", result.scope, 2, width)
    yield from _wrapped("trusts   ", ", ".join(result.trusts), 2, width)
    yield from _wrapped("assumes  ", ", ".join(result.assumes), 2, width)
    for note in result.notes:
        yield from _wrapped("note     ", note, 2, width)
    if result.parts and short and result:
        yield from _wrapped("parts    ", _counted(result.parts), 2, width)
    elif result.parts:
        yield "  parts"
        yield from _parts(result, 4, width)
    if result.counterexample and all(result.counterexample is not e.counterexample for e in result.errata):
        yield "  counterexample"
        yield from _witness(result.counterexample, 4, width)
    for erratum in result.errata:
        yield ""
        yield from _erratum(erratum, width)


def as_text(result: Result, width: int = 100, short: bool = False) -> str:
    """`short` only counts the parts of a result that holds."""
    seconds = f"  ({result.seconds:.2f} s)" if result.seconds else ""
    return "\n".join([f"{result.verdict}  {result.name}{seconds}".rstrip(), *_body(result, width, short)])


def show(result: Result, gap: bool = False, short: bool = False) -> None:
    progress.clear()
    text = "\n" * gap + as_text(result, min(shutil.get_terminal_size((100, 24)).columns, 120), short)
    if not sys.stdout.isatty():
        print(text, flush=True)
        return
    from rich.console import Console
    from rich.text import Text

    styled = Text(text)
    for verdict, colour in COLOURS.items():
        styled.highlight_regex(rf"(?m)^ *{verdict}(?= )", f"bold {colour}")
    styled.highlight_regex(r"(?m)^  (scope|trusts|assumes|note|parts|counterexample)\b", "dim")
    styled.highlight_regex(r"(?m)^  \[.*$", "bold")
    styled.highlight_regex(rf"\^ {WRONG}|{WRONG} \^", "bold red")
    Console(soft_wrap=True).print(styled)


def _counted(results: Sequence[Result]) -> str:
    counts = Counter(result.verdict for result in results)
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS[::-1] if counts[verdict])


def tally(results: Sequence[Result]) -> None:
    print("\n" + _counted(results))
