"""CSV as people, spreadsheets, pandas and NumPy save it: the cells of each line that has any."""

import csv
import io
import re
import warnings
from collections.abc import Callable
from typing import NamedTuple

from prover.model.errors import InputError

TRUTH = {"true": "1", "false": "0"}
# What a spreadsheet writes where a formula failed, such as #DIV/0! or #N/A, is a bad cell and no comment.
FAILED = r"#(N/A|NV|[A-Z/0]+[!?])$"
COMMENT = re.compile(rf"(?!{FAILED})#|sep=|```")
# A cell that was meant as a number, even one that will be refused.
NUMERIC = re.compile(rf"[-+\u2212]?([.,]?\d[\d.,/e+-]*|nan|inf(inity)?)|n/?a|null|none|{FAILED}", re.IGNORECASE)


class Line(NamedTuple):
    number: int
    cells: list[str]


def separator(text: str) -> str:
    """The separator that most of the last lines have. Commas come late: they may be decimal marks."""
    tail = [re.sub(r'"[^"]*"', "", line).strip(" ") for line in text[-20_000:].splitlines()]
    lines = [line for line in tail if line.strip() and not line.startswith("#")][-25:]
    for mark in ";\t|, ":
        if 2 * sum(mark in line for line in lines) > len(lines):
            return mark
    return ","


def read(text: str) -> list[Line]:
    """Without blank lines, `#` comments, and columns at either edge that are blank throughout."""
    mark = separator(text)
    reader = csv.reader(io.StringIO(text), delimiter=mark, skipinitialspace=True)
    lines = []
    try:
        for row in reader:
            cells = [TRUTH.get(cell.lower(), cell) for cell in map(str.strip, row)]
            # A lone "" is how pandas writes a missing value in a single column: that is no blank line.
            if (any(cells) or (row == [""] and '""' in text)) and not COMMENT.match(cells[0]):
                while len(cells) > 1 and not cells[-1]:
                    cells.pop()
                lines.append(Line(reader.line_num, cells))
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}") from None
    if not lines:
        raise InputError("the file is empty")
    margin = min(next((k for k, cell in enumerate(line.cells) if cell), 0) for line in lines)
    return [Line(number, cells[margin:]) for number, cells in lines] if margin else lines


def without_remarks(
    header: list[str], body: list[Line], known: Callable[[str], object]
) -> tuple[list[str], list[Line]]:
    """Drop each column that has an unknown name and no number in it."""
    remarks = set()
    for k, name in enumerate(header):
        column = (row[k] for _, row in body if k < len(row) and row[k])
        if not known(name) and not any(NUMERIC.fullmatch(cell) or cell == "-" for cell in column):
            warnings.warn(f"the column {name[:20]!r} holds no number, and is left out", stacklevel=2)
            remarks.add(k)
    if not remarks:
        return header, body

    def kept(row: list[str]) -> list[str]:
        return [cell for k, cell in enumerate(row) if k not in remarks]

    return kept(header), [Line(number, kept(row)) for number, row in body]
