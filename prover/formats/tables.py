"""Causal maps as CSV: a header, then a row a case and a column a bit."""

import re

from prover.formats import cells
from prover.model.errors import MAX_NEURONS, MAX_STEPS, InputError, check_steps, require, within_limit
from prover.model.maps import CausalMap, Entry
from prover.model.numbers import parse

COLUMN = re.compile(r"t|(x|prev|y)\d{1,6}", re.ASCII)
BITS = {"0": "0", "1": "1", "-": "-", "\N{EN DASH}": "-", "\N{MINUS SIGN}": "-"}


def _name(cell: str) -> str:
    return re.sub(r"[\s_]", "", cell.lower())


def _bit(cell: str) -> str:
    if cell in BITS:
        return BITS[cell]
    require(bool(re.fullmatch(r"[01][.,]0*(e\+?0+)?", cell.lower())), f"{cell[:20]!r} is not 0, 1 or -")
    return cell[0]


def _step(cell: str) -> int | None:
    if BITS.get(cell) == "-":
        return None
    t = parse(re.sub(r",0{1,2}$", "", cell))
    require(t.denominator == 1 and t >= 1, f"t counts steps from 1, and this is {cell[:20]!r}")
    check_steps(int(t))
    return int(t)


def _refuse_late_steps(text: str) -> None:
    header = [*map(_name, text[: text.index("\n")].split(mark := cells.separator(text)))]
    last = text[-10_000:].rstrip().rpartition("\n")[2].split(mark)
    if "t" in header and len(last) == len(header) and (t := last[header.index("t")]).isascii() and t.isdigit():
        _step(t)


def loads(text: str) -> CausalMap:
    """The map in a table.

    >>> loads("x0,y0\\n0,1\\n1,0")(1, [0], [0])
    (1,)
    """
    if text.count("\n") > MAX_STEPS:  # too many steps show in the last rows, long before all are read
        _refuse_late_steps(text)
    lines = cells.read(text)
    top = next((i for i, line in enumerate(lines) if {"x0", "y0"} <= set(map(_name, line.cells))), None)
    if top is None:
        raise InputError("no header with the columns x0 and y0; a table has t, x0, ..., prev0, ..., y0, ...")
    for number, row in lines[:top]:
        if sum(cell in BITS for cell in row) >= 2:
            raise InputError(f"line {number}: a row above the header, which is in line {lines[top].number}")
    require(top + 1 < len(lines), "the table has a header and no rows")
    header, body = cells.without_remarks(list(map(_name, lines[top].cells)), lines[top + 1 :], COLUMN.fullmatch)
    for k, name in enumerate(header):
        known = bool(COLUMN.fullmatch(name)) or (k == 0 and not name)  # pandas' index has no name
        require(
            known,
            f"line {lines[top].number}: unknown column {name[:20]!r}; a table has t, x0, prev0, y0, ...",
        )
    place = {name: k for k, name in enumerate(header)}
    require(len(place) == len(header), f"line {lines[top].number}: a column appears twice")
    n, m = (sum(name.startswith(letter) for name in header) for letter in "xy")
    x, prev, y = ([f"{kind}{k}" for k in range(size)] for kind, size in (("x", n), ("prev", m), ("y", m)))
    for name in x + y:
        require(name in place, f"the column {name} is missing")
    for name in sorted(place.keys() - {"", "t", *x, *prev, *y}):
        raise InputError(f"the column {name} has no output to feed back")

    entries = []
    for number, row in body:
        try:
            require(len(row) == len(header), f"{len(row)} cells under a header of {len(header)}")
            t = _step(row[place["t"]]) if "t" in place else None
            cubes = ["".join([_bit(row[place[c]]) if c in place else "-" for c in group]) for group in (x, prev, y)]
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
        entries.append(Entry(t, *cubes))
    last = max(entry.t or 1 for entry in entries)
    within_limit(
        last * sum(entry.t is None for entry in entries), MAX_NEURONS, "rows, with each - under t written out,"
    )
    table = CausalMap(n, m, tuple(entries))
    table.machine.require_content(None)
    return table
