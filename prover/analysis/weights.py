"""A user's matrices: lists, arrays, or text such as `[[-1,2],[2,-5]]`, which is parsed and never run."""

import json
import math
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from prover.model.errors import InputError, require, within_limit
from prover.model.numbers import Number, brief, exact, scalars

Vector: TypeAlias = tuple[Number, ...]
Square: TypeAlias = tuple[Vector, ...]

MAX_WIDTH = 16
# Exact elimination works with numbers as long as a determinant, and FLINT cannot be interrupted.
MAX_DETERMINANT_DIGITS = 20_000


def _nested(name: str, given: Any, example: str) -> Any:
    """Text as nested lists of words. The outer brackets may be left out, and `;` may part the rows."""
    if not isinstance(given, str):
        return given
    text = given.replace("(", "[").replace(")", "]")
    if ";" in text:
        text = ",".join(f"[{row.strip().strip('[]')}]" for row in text.split(";"))
    try:
        found = json.loads("[" + re.sub(r"[^\[\],\s]+", lambda word: json.dumps(word[0]), text) + "]")
    except (json.JSONDecodeError, RecursionError):
        raise InputError(f"cannot read {name} from {given[:40]!r}; write it like {name}={example}") from None
    return found[0] if len(found) == 1 and isinstance(found[0], list) else found


def _numbers(name: str, read: Callable[[Any], Any], given: Any) -> Any:
    try:
        return read(given)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _is_list(x: Any) -> bool:
    return isinstance(x, list | tuple) or getattr(x, "ndim", 0) > 0


def _entries(name: str, given: Any, most: int = MAX_WIDTH) -> list[Any]:
    entries = list(given) if _is_list(given) else [given]
    require(len(entries) >= 1, f"{name} is empty")
    within_limit(len(entries), most, f"rows or entries in {name}")
    return entries


def vector(name: str, given: Any, most: int = MAX_WIDTH) -> Vector:
    """A flat list of at most `most` exact numbers.

    >>> vector("c", "1,-1/2"), vector("c", 3)
    ((1, Fraction(-1, 2)), (3,))
    """
    entries = _entries(name, _nested(name, given, "1,2"), most)
    require(not any(map(_is_list, entries)), f"{name} must be a flat list of numbers, such as {name}=1,2")
    return tuple(_numbers(name, exact, entry) for entry in entries)


def square(name: str, given: Any) -> Square:
    """A square matrix of exact numbers.

    >>> square("N", "[[-1, 1/2], [0.5, -5]]") == square("N", "-1,0.5;1/2,-5")
    True
    """
    rows = _entries(name, _nested(name, given, "[[-1,2],[2,-5]]"))
    if len(rows) == 1 and not _is_list(rows[0]):
        rows = [rows]
    require(
        all(_is_list(row) and len(row) == len(rows) for row in rows),
        f"{name} must be a square matrix, such as {name}=[[-1,2],[2,-5]]",
    )
    matrix = tuple(_numbers(name, scalars, row) for row in rows)
    _within_reach(name, matrix)
    return matrix


def _within_reach(name: str, matrix: Square) -> None:
    """Over a common denominator, a determinant is as long as the longest entry times the width."""
    common, largest = 1, max(abs(math.trunc(w)) for row in matrix for w in row) + 1
    for w in (w for row in matrix for w in row):
        common = math.lcm(common, w.denominator)
        require(
            len(matrix) * math.log10(common * largest) <= MAX_DETERMINANT_DIGITS,
            f"exact work on {name} would need numbers past the limit of {MAX_DETERMINANT_DIGITS:,} digits; "
            "round its entries",
        )


def positive_diagonal(name: str, given: Any) -> Vector:
    """The diagonal of a positive diagonal matrix, given as its entries or in full.

    >>> positive_diagonal("D", "1,2"), positive_diagonal("D", [[1, 0], [0, 2]])
    ((1, 2), (1, 2))
    """
    entries = _entries(name, _nested(name, given, "1,2"))
    if _is_list(entries[0]):
        full = square(name, entries)
        off = [w for i, row in enumerate(full) for j, w in enumerate(row) if i != j]
        require(not any(off), f"{name} must be diagonal")
        entries = [row[i] for i, row in enumerate(full)]
    diagonal = vector(name, entries)
    require(min(diagonal) > 0, f"every entry of {name} must be positive, and {brief(min(diagonal))} is not")
    return diagonal


def text(x: Any) -> str:
    """A number, vector or matrix for a statement.

    >>> text(square("N", "-1,0.5;0,-1"))
    '[[-1, 1/2], [0, -1]]'
    """
    return f"[{', '.join(map(text, x))}]" if isinstance(x, Sequence) else brief(x)
