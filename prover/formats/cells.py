"""CSV as people, spreadsheets, pandas and NumPy save it: the cells of each line that has any."""

import csv
import io
import re
import warnings
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from prover.model.errors import MAX_DIGITS, MAX_NEURONS, InputError, within_limit

Note: TypeAlias = Callable[[str], None]


class Truth(str):
    """A 0 or 1 that was written as a word."""


TRUTH = {"true": Truth("1"), "false": Truth("0")}
# `numpy.savetxt` writes its header as a comment.
SAVETXT = re.compile(r"\A# ?(?=(t|(x|y|prev)\d+)\b[ \t,;]*(\b(t|(x|y|prev)\d+)\b[ \t,;]*)*\n)")
# What a spreadsheet writes where a formula failed, such as #DIV/0! or #N/A, is a bad cell and no comment.
FAILED = r"#(N/A|NV|[A-Z/0]+[!?])$"
COMMENT = re.compile(rf"(?!{FAILED})#|sep=|```")
# A cell that was meant as a number, even one that will be refused.
NUMERIC = re.compile(rf"[-+\u2212]?([.,]?\d[\d.,/e+-]*|nan|inf(inity)?)|n/?a|null|none|{FAILED}", re.IGNORECASE)


class Line(NamedTuple):
    number: int
    cells: list[str]


def warn(message: str) -> None:
    warnings.warn(message, stacklevel=3)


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
    within_limit(text.count("\n"), MAX_NEURONS, "lines")
    if text.count(mark) >= MAX_NEURONS:
        within_limit(1 + max(line.count(mark) for line in text.split("\n")), MAX_NEURONS, "columns")
    reader = csv.reader(io.StringIO(SAVETXT.sub("", text)), delimiter=mark, skipinitialspace=True)
    lines: list[Line] = []
    # A lone "" is how pandas writes a missing value in a single column: that is no blank line.
    missing = re.search(r'(?m)^""$', text) is not None
    try:
        for row in reader:
            cells = [TRUTH.get(cell.lower(), cell) for cell in map(str.strip, row)]
            if (any(cells) or (missing and row == [""])) and not COMMENT.match(cells[0]):
                while len(cells) > 1 and not cells[-1]:
                    cells.pop()
                lines.append(Line(reader.line_num, cells))
    except csv.Error as error:
        long = f"a quote is left open, or a cell is past the limit of {MAX_DIGITS:,} digits"
        raise InputError(f"line {reader.line_num}: {long if 'limit' in str(error) else error}") from None
    if not lines:
        raise InputError("the file is empty")
    margin = min(next((k for k, cell in enumerate(line.cells) if cell), 0) for line in lines)
    return [Line(number, cells[margin:]) for number, cells in lines] if margin else lines


def without_remarks(
    header: list[str], body: list[Line], known: Callable[[str], object], note: Note = warn
) -> tuple[list[str], list[Line]]:
    """Drop each column that has an unknown name and no number in it."""
    remarks = set()
    for k, name in enumerate(header):
        column = (row[k] for _, row in body if k < len(row) and row[k])
        if not known(name) and not any(NUMERIC.fullmatch(cell) or cell == "-" for cell in column):
            note(f"the column {name[:20]!r} holds no number, and is left out")
            remarks.add(k)
    if not remarks:
        return header, body

    def kept(row: list[str]) -> list[str]:
        return [cell for k, cell in enumerate(row) if k not in remarks]

    return kept(header), [Line(number, kept(row)) for number, row in body]
