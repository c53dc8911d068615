"""Finding the steps and channels in a CSV file: titles, headers, step columns and decimal marks."""

import re
import warnings
from collections.abc import Callable
from functools import cache

from prover.formats import cells
from prover.formats.cells import NUMERIC, Line
from prover.model.errors import MAX_STEPS, InputError, require, within_limit
from prover.model.numbers import Number, parse
from prover.model.specs import Rows

TIME = {"", "t", "step", "steps", "time", "timestep", "index"}


def loads(text: str, width: int | None = None) -> Rows:
    """The rows of a CSV text, with or without a title and a header.

    >>> loads("My spikes\\nx0;x1\\n1;0,5\\n")
    ((1, Fraction(1, 2)),)
    """
    if text.count("\n") > MAX_STEPS + 100:
        within_limit(len(re.findall(r"(?m)^.*\d", text[:20_000_000])) - 1, MAX_STEPS, "or more steps")
    header, body = _heading(cells.read(text))
    if header is not None:
        header, body = cells.without_remarks(header, body, re.compile(r"[xyXY]\d+").fullmatch)
    if width == 1 and cells.separator(text) == "," and len(header or "x") == 1:
        body = _one_column(body)
    count = len(header or body[0].cells)
    columns = _channels(header, count)
    number = cache(_reader(body, cells.separator(text)))
    result = []
    for line, row in body:
        try:
            if len(row) != count:
                raise InputError(f"{len(row)} cells, where {'the header' if header else 'the first row'} has {count}")
            result.append(tuple([number(row[k]) for k in columns]))
        except InputError as error:
            raise InputError(f"line {line}: {error}") from None
    return tuple(result)


def _heading(lines: list[Line]) -> tuple[list[str] | None, list[Line]]:
    """The header, if there is one, and the lines of data."""
    count = len(lines[-1].cells)

    def is_data(row: list[str]) -> bool:
        numeric = [bool(NUMERIC.fullmatch(cell)) for cell in row]
        return all(numeric) or row == [""] or (any(numeric) and len(row) == count and not _is_header(row))

    top = next((i for i, line in enumerate(lines) if is_data(line.cells)), None)
    if top is None:
        raise InputError("no row of numbers")
    body = lines[top:]
    header = lines[top - 1].cells if top and len(lines[top - 1].cells) == len(body[0].cells) else None
    if header is None and _numbered_columns(body):
        warnings.warn(f"line {body[0].number} is read as column numbers, not as a step", stacklevel=2)
        return body[0].cells, body[1:]
    for line in lines[: top - (header is not None and _is_header(header))]:
        warnings.warn(f"line {line.number} is read as a title or header, not as a step", stacklevel=2)
    return header, body


def _is_header(row: list[str]) -> bool:
    """Channel names, or column numbers after a step column, as pandas writes them."""
    names = row[1:] if row[0].lower() in TIME else row
    numbered = names != row and names == list(map(str, range(len(names))))
    return numbered or all(re.fullmatch(r"[xyXY]\d+", name) for name in names)


def _numbered_columns(body: list[Line]) -> bool:
    """Whether the first line is the header 0, 1, 2, ... that pandas gives an unnamed array."""
    first, rest = body[0].cells, {cell for line in body[1:] for cell in line.cells}
    if len(first) < 3 or first != list(map(str, range(len(first)))) or not rest:
        return False  # 0 and 0,1 are ordinary steps
    require(
        rest <= {"0", "1"} or all("." in cell for cell in rest),
        f"line {body[0].number} could be column numbers or a step; put a header x0, x1, ... on top to say which",
    )
    return True


def _channels(header: list[str] | None, count: int) -> list[int]:
    """The columns that hold channels: not a step column, and in the order of their names x0, x1, ..."""
    if header is None:
        return list(range(count))
    names = [re.sub(r"[\s_]|\(.*\)", "", name.lower()) for name in header]
    columns = [k for k, name in enumerate(names) if name not in TIME] or list(range(count))
    if all(re.fullmatch(r"[xy]\d{1,9}", names[k], re.ASCII) for k in columns):
        require(len({names[k] for k in columns}) == len(columns), "the header names a channel twice")
        columns.sort(key=lambda k: (names[k][0], int(names[k][1:])))
    return columns


def _one_column(body: list[Line]) -> list[Line]:
    """In a single column, a comma can only be a decimal mark; but two full columns look the same."""
    if all(len(line.cells) == 2 for line in body):
        raise InputError(
            "wrong width: each row has 2 channels, and the network takes 1; if the commas are decimal marks, "
            "write them as points"
        )
    if all(len(line.cells) <= 2 for line in body):
        return [Line(number, [",".join(row)]) for number, row in body]
    return body


def _reader(body: list[Line], separator: str) -> Callable[[str], Number]:
    """How to read a cell, given which decimal mark the file uses."""
    distinct = {cell for line in body for cell in line.cells}
    commas = sorted(cell for cell in distinct if "," in cell)
    points = sorted(cell for cell in distinct if "." in cell)
    if commas and points:
        raise InputError(f"both {commas[0][:20]!r} and {points[0][:20]!r} appear; use one decimal mark and no grouping")
    if commas and separator != ";" and all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell) for cell in commas):
        raise InputError(f"{commas[0]!r} could be a decimal or thousands; write it with a point or without a comma")

    def number(cell: str) -> Number:
        require(cell != "", "a cell is empty")
        return parse(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))

    return number
