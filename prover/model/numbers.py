"""Exact numbers: what text, floats and arrays mean, and how a number is written."""

import math
import re
from decimal import MAX_EMAX, MIN_EMIN, Decimal, localcontext
from fractions import Fraction
from numbers import Rational
from typing import Any, TypeAlias

from prover.model.arrays import as_array
from prover.model.errors import MAX_DIGITS, InputError, require

Number: TypeAlias = int | Fraction

# A float with more significant digits than this was computed, not typed.
TYPED_DIGITS = 12
DECIMAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(?:[eE][+-]?(\d+))?", re.ASCII)


class Symbolic:
    """Base of the unknowns that may stand in for a network's numbers."""

    __slots__ = ()


def lowest(q: Fraction) -> Number:
    """Whole numbers become `int`, whose arithmetic is some fifty times quicker."""
    return q.numerator if q.denominator == 1 else q


def parse(text: str) -> Number:
    """A decimal as written, or a quotient of two.

    >>> parse("0.9"), parse("1/3"), parse("1e3")
    (Fraction(9, 10), Fraction(1, 3), 1000)
    """
    top, slash, bottom = text.partition("/")
    if not slash:
        return lowest(_decimal(top, text))
    divisor = _decimal(bottom, text)
    require(divisor != 0, f"{text[:40]!r} divides by zero")
    return lowest(_decimal(top, text) / divisor)


def _decimal(part: str, text: str) -> Fraction:
    match = DECIMAL.fullmatch(part.strip())
    if match is None:
        raise InputError(f"{text[:40]!r} is not a number")
    digits, exponent = match[1].replace(".", ""), (match[2] or "").lstrip("0") or "0"
    # Checked on the text, since converting 1e999999999 would stall.
    if len(digits) > MAX_DIGITS or len(exponent) > 9 or int(exponent) > MAX_DIGITS:
        raise InputError(f"{text[:20]!r} is past the limit of {MAX_DIGITS:,} for digits and exponents")
    return Fraction(Decimal(match[0]))


def binary(x: float) -> Number:
    """The exact value of a floating-point number, as arrays and tensors mean it."""
    if not math.isfinite(x):
        raise InputError(f"{x} is not a finite number")
    top, bottom = x.as_integer_ratio()
    return top if bottom == 1 else Fraction(top, bottom)


def exact(x: object) -> Number:
    """The rational that `x` means: text and bare floats as typed, array elements bit for bit.

    >>> exact(0.9), exact("2/4"), exact(True)
    (Fraction(9, 10), Fraction(1, 2), 1)
    """
    if type(x) is int:
        return x
    if type(x) is Fraction and type(x.numerator) is type(x.denominator) is int:
        return lowest(x)
    if isinstance(x, Rational):  # NumPy's integers overflow, also inside a Fraction
        return lowest(Fraction(int(x.numerator), int(x.denominator)))
    if isinstance(x, str | Decimal):
        return parse(str(x))
    if type(x) is float:
        value = binary(x)
        typed = parse(repr(x))
        short = len(Decimal(repr(x)).normalize().as_tuple().digits) <= TYPED_DIGITS
        require(
            short or typed == value,
            f"the float {x!r} is too long to be a typed decimal; use a Fraction, such as Fraction(1, 3)",
        )
        return typed
    if hasattr(x, "tolist") and isinstance(item := as_array(x).tolist(), int | float):
        return binary(item) if isinstance(item, float) else int(item)
    raise InputError(f"{repr(x)[:40]} is not a number")


def scalar(x: object) -> Any:
    """An exact number, or a symbol left as it is."""
    return x if isinstance(x, Symbolic) else exact(x)


def scalars(xs: Any) -> tuple[Any, ...]:
    """A list, array or tensor as exact numbers or symbols."""
    if hasattr(xs, "tolist"):
        items = as_array(xs).tolist()
        require(isinstance(items, list), "expected a list of numbers, found a single number")
        return tuple([binary(x) if type(x) is float else scalar(x) for x in items])
    require(isinstance(xs, list | tuple | range), f"expected a list of numbers, found {type(xs).__name__}")
    return tuple(xs) if set(map(type, xs)) <= {int} else tuple(map(scalar, xs))


def is_zero(x: object) -> bool:
    """Whether `x` is the number 0. A symbol never is."""
    return not isinstance(x, Symbolic) and x == 0


def written(q: Number) -> str:
    """`q` in full. `str` would refuse an integer of over 4,300 digits.

    >>> written(Fraction(-1, 3))
    '-1/3'
    """
    top = format(Decimal(q.numerator), "f")
    return top if q.denominator == 1 else f"{top}/{Decimal(q.denominator):f}"


def brief(q: Number) -> str:
    """`q` for a screen: in full if short, else rounded and marked as such.

    >>> brief(Fraction(1, 3)), brief(Fraction(9, 10) ** 50)
    ('1/3', '~0.00515378')
    """
    if q.numerator.bit_length() + q.denominator.bit_length() <= 80:
        return written(q)
    # Only the leading bits are converted: a whole million digits would take minutes.
    up, down = (max(0, part.bit_length() - 100) for part in (q.numerator, q.denominator))
    with localcontext(Emax=MAX_EMAX, Emin=MIN_EMIN, prec=28):
        return f"~{Decimal(q.numerator >> up) / Decimal(q.denominator >> down) * Decimal(2) ** (up - down):.6g}"
