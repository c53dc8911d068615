"""JSON whose numbers are exact: decimals as written, no NaN, no repeated key."""

import json
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, TypeVar

import msgspec

from prover.model.errors import MAX_NESTING, InputError, require
from prover.model.numbers import Number, parse, written

Shape = TypeVar("Shape")
FORMAT = 1


def loads(text: str) -> Any:
    try:
        return json.loads(text, parse_float=_number, parse_int=_number, parse_constant=parse, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}, column {error.colno}: not JSON ({error.msg})") from None
    except RecursionError:
        raise InputError(f"the nesting is past the limit of {MAX_NESTING} levels") from None


def _number(text: str) -> Number:
    """A huge whole number stays a Fraction, so that it passes as a weight and never as a count or an index."""
    if len(text) < 19 and text.lstrip("-").isdigit():
        return int(text)
    value = parse(text)
    return value if -(2**63) < value < 2**63 else Fraction(value)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        seen = set()
        for key, _ in pairs:
            require(key not in seen, f"the key {key[:40]!r} appears twice")
            seen.add(key)
    return result


def shaped(data: Any, shape: type[Shape]) -> Shape:
    """`data` as a msgspec type, or an error that names the place."""
    try:
        return msgspec.convert(data, shape)
    except msgspec.ValidationError as error:
        raise InputError(str(error)) from None
    except UnicodeEncodeError:
        raise InputError("a key or name holds half of a surrogate pair, which is no text") from None


def check_format(version: int) -> None:
    require(version == FORMAT, f"this release reads format {FORMAT}, and the file has format {version}")


def number(q: Number) -> int | str:
    """An integer that every JSON reader keeps exact, or text such as "1/3"."""
    return int(q) if q.denominator == 1 and abs(q.numerator) <= 2**53 else written(q)


def plain(value: Any) -> Any:
    """`value` with its containers and exact numbers as JSON holds them."""
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if type(value) in (int, Fraction):
        return number(value)
    return value if value is None or isinstance(value, bool | float | str) else str(value)
