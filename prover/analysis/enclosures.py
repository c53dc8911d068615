"""Rigorous bounds: Arb's balls, the rationals at their ends, and comparisons that may stay undecided.

Two balls that overlap are neither `<` nor `>=`. Ask for the comparison you need; never negate its opposite.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq

from prover.budget import Exhausted
from prover.model.numbers import Number, brief, exact
from prover.results import Counterexample, Result, decided, undecided

Ball: TypeAlias = Any  # a flint.arb: a midpoint and a radius that hold the true value
MAX_EXPONENT = 10**6


@contextmanager
def precision(bits: int = 128) -> Iterator[None]:
    """Compute with this many bits. Too few only widen the balls."""
    with ctx.workprec(bits):
        yield


def rational(q: Number) -> Any:
    """`q` as FLINT's rational, which is far quicker than a Fraction once it is long."""
    return fmpq(q.numerator, q.denominator)


def fraction(q: Any) -> Fraction:
    """FLINT's rational as a Fraction."""
    return Fraction(int(q.p), int(q.q))


def ball(x: object) -> Ball:
    """A ball around an exact number; a ball is left as it is.

    >>> shown(ball("1/2").exp(), 5)
    '[1.6487, 1.6488]'
    """
    return x if isinstance(x, arb) else arb(rational(exact(x)))


def between(low: object, high: object) -> Ball:
    """A ball that holds every number from `low` to `high`."""
    return ball(low).union(ball(high))


def _binary(point: Ball) -> Fraction:
    if not point.is_finite():
        raise Exhausted("an enclosure is not finite")
    mantissa, exponent = point.man_exp()
    if abs(exponent) > MAX_EXPONENT:
        raise Exhausted("an enclosure is too large or too small to write as a fraction")
    return int(mantissa) * Fraction(2) ** int(exponent)


def middle(x: Ball) -> Fraction:
    """The centre of a ball: a guess, not a bound."""
    return _binary(x.mid())


def upper(x: object, digits: int | None = None) -> Fraction:
    """A rational at or above `x`, a ball or an exact number; with `digits`, a short decimal.

    >>> upper(ball(2).sqrt(), 3), lower(ball(2).sqrt(), 3)
    (Fraction(71, 50), Fraction(141, 100))
    """
    top = middle(x) + _binary(x.rad()) if isinstance(x, arb) else Fraction(exact(x))
    return top if digits is None else Fraction(_decimal(top, digits, ROUND_CEILING))


def lower(x: object, digits: int | None = None) -> Fraction:
    """A rational at or below `x`."""
    return -upper(-x if isinstance(x, arb) else -exact(x), digits)


def _decimal(q: Fraction, digits: int, rounding: str) -> Decimal:
    return Context(digits, rounding).divide(q.numerator, q.denominator)


def _text(number: Decimal, digits: int) -> str:
    short = number.normalize(Context(digits))
    return f"{short:f}" if -4 < short.adjusted() < 6 else f"{short:e}".replace("e+", "e")


def above(x: object, digits: int = 3) -> str:
    """An upper bound as text, rounded up so that what is printed is still a bound.

    >>> above(Fraction(1, 30000)), below(Fraction(2, 3))
    ('3.34e-5', '0.666')
    """
    return _text(_decimal(upper(x), digits, ROUND_CEILING), digits)


def below(x: object, digits: int = 3) -> str:
    """A lower bound as text, rounded down."""
    return _text(_decimal(lower(x), digits, ROUND_FLOOR), digits)


def shown(x: object, digits: int = 8) -> str:
    """A ball as an interval rounded outwards, or an exact number as it is."""
    if not isinstance(x, arb):
        return brief(exact(x))
    low, high = below(x, digits), above(x, digits)
    return low if low == high else f"[{low}, {high}]"


def less(
    statement: str,
    left: object,
    right: object,
    *,
    scope: str,
    strict: bool = True,
    assumes: Sequence[str] = (),
    values: Mapping[str, Any] | None = None,
) -> Result:
    """Whether left < right (or <=, if not `strict`), for balls or exact numbers. Overlap is undecided.

    A counterexample holds `values` and both sides.

    >>> less("e < 3.", ball(1).exp(), 3, scope="one number").verdict
    'proved'
    >>> less("sqrt(2)^2 < 2.", ball(2).sqrt() ** 2, 2, scope="one number").verdict
    'undecided'
    """
    least, most = lower(right) - upper(left), upper(right) - lower(left)
    holds, fails = (least > 0, most <= 0) if strict else (least >= 0, most < 0)
    if not (holds or fails):
        return undecided(statement, f"the enclosures {shown(left)} and {shown(right)} overlap")
    return decided(
        statement,
        holds,
        scope=scope,
        trusts=["arb" if isinstance(left, arb) or isinstance(right, arb) else "engine"],
        assumes=assumes,
        witness=Counterexample(values={**(values or {}), "left": shown(left), "right": shown(right)}),
    )
