"""Finding the steps and channels in a CSV file: titles, headers, step columns and decimal marks."""

import re
from collections.abc import Callable
from functools import cache
from itertools import dropwhile, islice, pairwise

from prover.formats import cells
from prover.formats.cells import NUMERIC, Line, Note
from prover.model.errors import MAX_STEPS, InputError, require, within_limit
from prover.model.numbers import Number, parse
from prover.model.specs import Rows

# A frame's index may have any order after filtering or joining. Time may not.
INDEX = {"", "index", "unnamed:0"}
TIME = {"t", "step", "steps", "time", "timestep", *INDEX}
CHANNEL = re.compile(r"([xy])(\d{1,9})", re.ASCII | re.IGNORECASE)
BITS = {"0", "1"}


def loads(text: str, width: int | None = None, note: Note = cells.warn) -> Rows:
    """The rows of a CSV text, with or without a title and a header. Each guess is told to `note`.

    >>> loads("My spikes\\nx0;x1\\n1;0,5\\n", note=print)
    line 1 is read as a title, not as a step
    ((1, Fraction(1, 2)),)
    """
    _count_steps(text)
    header, body = _heading(cells.read(text), note)
    if header is not None:
        header, body = cells.without_remarks(header, body, CHANNEL.fullmatch, note)
    if width == 1 and cells.separator(text) == "," and len(header or "x") == 1:
        body = _one_column(body, note)
    count = len(header or body[0].cells)
    names = list(map(_name, header or ["?"] * count))
    columns = _channels(names)
    number = cache(_reader(body, cells.separator(text)))
    result = []
    for line, row in body:
        try:
            if len(row) != count:
                raise InputError(f"{len(row)} cells, where {'the header' if header else 'the first row'} has {count}")
            result.append(tuple([number(row[k]) for k in columns]))
        except InputError as error:
            raise InputError(f"line {line}: {error}") from None
    for k in set(range(count)).difference(columns):
        if names[k] not in INDEX:
            _check_time(body, k, number)
    if width == len(columns) - 1 and len(result) > 2 and all(b[0] - a[0] == 1 for a, b in pairwise(result)):
        raise InputError("wrong width: the first column counts the rows; leave it out, or head it t")
    return tuple(result)


def _count_steps(text: str) -> None:
    """Refuse too many steps before each has been split into cells."""
    if text.count("\n") < MAX_STEPS or not (head := text[: text.rfind("\n", 0, 100_000) + 1]).strip():
        return
    try:
        first = _heading(cells.read(head), lambda _: None)[1][0].number
    except InputError:
        return  # the whole file may tell more
    start = sum(len(line) + 1 for line in head.split("\n")[: first - 1])
    steps = re.compile(r"^[^#\w\n]*\w", re.MULTILINE).finditer(text, start)
    within_limit(sum(1 for _ in islice(steps, MAX_STEPS + 1)), MAX_STEPS, "or more steps")


def _heading(lines: list[Line], note: Note) -> tuple[list[str] | None, list[Line]]:
    """The header, if there is one, and the lines of data."""
    count = len(lines[-1].cells)
    top = next((i for i, line in enumerate(lines) if _is_step(line.cells, count)), None)
    if top is None:
        raise InputError("no row of numbers")
    titles, body = lines[:top], lines[top:]
    header = titles.pop() if titles and len(titles[-1].cells) >= len(body[0].cells) else None
    for line in titles[:3]:
        note(f"line {line.number} is read as a title, not as a step")
    if len(titles) > 3:
        note(f"so is everything up to line {titles[-1].number}")
    if header is None:
        return (body[0].cells, body[1:]) if _numbered_columns(body, note) else (None, body)
    if not _is_header(header.cells):
        note(f"line {header.number}, {','.join(header.cells)[:30]!r}, is read as a header")
    return header.cells, body


def _is_step(row: list[str], count: int) -> bool:
    """Whether a row was meant as a step of `count` cells, even a faulty one."""
    if row == [""]:
        return True
    if _is_header(row):
        return False
    numeric = [bool(NUMERIC.fullmatch(cell)) for cell in row]
    wordless = any(map(str.isdigit, text := "".join(row))) and not any(map(str.isalpha, text))
    return wordless or all(numeric[:count]) or (any(numeric) and len(row) == count)


def _name(cell: str) -> str:
    """Without case, spaces or a unit in brackets."""
    return re.sub(r"[\s_]|[(\[].*", "", cell.lower()) or cell


def _is_header(row: list[str]) -> bool:
    """Channel names, or column numbers after a step column, as pandas writes them."""
    names = list(dropwhile(lambda cell: _name(cell) in TIME, row))
    numbered = names != row and names == list(map(str, range(len(names))))
    return numbered or all(map(CHANNEL.fullmatch, names))


def _numbered_columns(body: list[Line], note: Note) -> bool:
    """Whether the first line is a header 0, 1, 2, ..., such as pandas gives an unnamed array."""
    line, first = body[0]
    from_zero, from_one = (first == list(map(str, range(k, k + len(first)))) for k in (0, 1))
    if len(body) == 1 or isinstance(first[0], cells.Truth) or not (from_zero or (from_one and len(first) > 1)):
        return False
    rest = {cell for line in body[1:] for cell in line.cells}
    if any("/" in cell for cell in rest):
        return False  # as `run` writes numbers, and pandas never does
    # Whoever writes 1.0 or True below would not have written a bare 1 in a step above.
    floats = all(re.search("[.,e]", cell) for cell in rest)
    unlike = floats and any(f"{cell}{mark}0" in rest for cell in first for mark in ".,")
    unlike = unlike or all(isinstance(cell, cells.Truth) for line in body[1:] for cell in line.cells)
    if unlike or (from_zero and len(first) > 2 and (floats or rest <= BITS)):
        note(f"line {line} is read as column numbers, not as a step")
        return True
    fix = "put a header x0, x1, ... on top of the steps to say which"
    require(from_one or len(first) < 3, f"line {line} could be column numbers or a step; {fix}")
    if from_zero or rest <= BITS:
        note(f"line {line} is read as a step; remove it if it only numbers the columns, as pandas does")
    return False


def _channels(names: list[str]) -> list[int]:
    """The columns that hold channels: not a step column, and in the order of their names x0, x1, ..."""
    columns = [k for k, name in enumerate(names) if name not in TIME] or list(range(len(names)))
    if all(CHANNEL.fullmatch(names[k]) and names[k][0] == names[columns[0]][0] for k in columns):
        require(len({int(names[k][1:]) for k in columns}) == len(columns), "the header names a channel twice")
        columns.sort(key=lambda k: int(names[k][1:]))
    return columns


def _check_time(body: list[Line], k: int, number: Callable[[str], Number]) -> None:
    """A list of events, or a sheet that was sorted, is no train. Times may have been rounded."""
    try:
        gaps = [b - a for a, b in pairwise(number(row[k]) for _, row in body)]
    except InputError:
        return  # dates, or times with a unit
    for (line, row), gap in zip(body[1:], gaps, strict=True):
        if not 0 < 2 * gaps[0] < 3 * gap < 5 * gaps[0]:
            raise InputError(
                f"line {line}: time {row[k][:20]} is out of step; a train has a row for every step, in order"
            )


def _one_column(body: list[Line], note: Note) -> list[Line]:
    """In a single column, a comma can only be a decimal mark; but two columns look the same."""
    if max(len(line.cells) for line in body) != 2:
        return body
    line = next(line.number for line in body if len(line.cells) == 2)
    require(
        any(len(row) == 1 for _, row in body) and not all(BITS.issuperset(row) for _, row in body),
        f"wrong width: line {line} has 2 channels, and the network takes 1; if the commas are decimal marks, "
        "write them as points",
    )
    note(f"commas are read as decimal marks, from line {line}")
    return [Line(number, [",".join(row)]) for number, row in body]


def _reader(body: list[Line], separator: str) -> Callable[[str], Number]:
    """How to read a cell, given which decimal mark the file uses."""
    distinct = {cell for line in body for cell in line.cells}
    commas = sorted(cell for cell in distinct if "," in cell)
    points = sorted(cell for cell in distinct if "." in cell)
    if commas and points:
        raise InputError(f"both {commas[0][:20]!r} and {points[0][:20]!r} appear; use one decimal mark and no grouping")
    if commas and separator != ";" and all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell) for cell in commas):
        raise InputError(f"{commas[0]!r} could be a decimal or thousands; write it with a point or without a comma")
    if points and separator == ";" and all(re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", cell) for cell in points):
        raise InputError(f"{points[0]!r} could be a decimal or thousands; write it with a comma or without a point")

    def number(cell: str) -> Number:
        require(cell != "", "a cell is empty")
        return parse(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))

    return number
