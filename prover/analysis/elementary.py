"""Rational enclosures of exp, log, sqrt, sin, cos, tanh, atan and pi, from Arb's values at an interval's ends."""

from fractions import Fraction
from functools import lru_cache
from math import ceil, floor

from prover.model.expressions import BITS, Ends, Undefined, rational
from prover.model.numbers import Number, lowest

# Results are rounded outwards to this grid, far coarser than Arb's error, so that the last bits of one
# release of Arb do not decide whether a saved certificate still checks.
GRID = 2**64
PRECISION = 3 * BITS


@lru_cache(maxsize=1 << 14)
def _at(name: str, *arguments: Number) -> Ends:
    from flint import arb, ctx, fmpq

    with ctx.workprec(PRECISION):
        ball = getattr(arb, name)(*[arb(fmpq(q.numerator, q.denominator)) for q in arguments]) * GRID
        lo, hi = ball.lower().floor().unique_fmpz(), ball.upper().ceil().unique_fmpz()
    if lo is None or hi is None:
        raise Undefined(f"Arb cannot bound {name} here")
    return lowest(Fraction(int(lo), GRID)), lowest(Fraction(int(hi), GRID))


def elementary(name: str, x: Ends = (0, 0)) -> Ends:
    """An interval that holds the function's values on `x`.

    >>> [round(float(end), 6) for end in elementary("sin", (1, 2))]
    [0.841471, 1.0]
    """
    if name == "pi":
        return _at(name)
    a, b = x
    if (name == "log" and a <= 0) or (name == "sqrt" and a < 0):
        raise Undefined(f"the argument of {name} may be {'negative' if a < 0 else 0}")
    if name == "exp":
        if b > BITS:
            raise Undefined(f"a value may exceed 2^{BITS}")
        return max(0, _at(name, a)[0]), _at(name, b)[1]
    if name not in ("sin", "cos"):  # the others increase
        return _at(name, a)[0], _at(name, b)[1]
    # The extremes of cos are (-1)^k at k pi, and those of sin lie pi/2 further on.
    shift = Fraction(name == "sin", 2)
    first, last = rational("-", rational("/", x, _at("pi")), (shift, shift))
    turns = range(ceil(first), floor(last) + 1)[:2]
    values = [*_at(name, a), *_at(name, b), *[-1 if k % 2 else 1 for k in turns]]
    return max(-1, min(values)), min(1, max(values))
