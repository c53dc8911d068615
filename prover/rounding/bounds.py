"""A number type that encloses what every floating-point run can hold, whatever its order of summation.

A sum stays open, as a summary of its terms, until it is compared, stored or multiplied. Then:

- Each term is a number of the format or a product of two, rounded or not (a fused operation).
- No partial sum is larger than all the positive, or all the negative, terms together, plus the errors so
  far. So each addition errs by at most half the spacing there, and n terms take n - 1 additions.
- Rounding is monotone, so the last addition is covered by rounding both ends, and adds no more than that.
- If the terms are known, and share a grain on which the format has every partial sum, nothing errs.

All numbers are integers, in the units of `Precision`, so the bounds themselves are exact.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

from prover.model.numbers import Number
from prover.model.rule import Then
from prover.rounding.precision import PRECISIONS, Precision


class Unsure(Exception):
    """The bounds cannot tell. The message says why."""


@dataclass(slots=True, unsafe_hash=True)  # never changed; a frozen one is slower to make
class Sum:
    """`terms` numbers, none surely zero, whose exact total lies in [lo, hi].

    Every total of some of them lies in [-down, up]. If all are known exactly, the lowest set bit of
    `marks` divides each; otherwise `marks` is odd, which no format holds.
    """

    format: Precision
    lo: int
    hi: int
    terms: int
    up: int
    down: int
    marks: int

    def __add__(self, other: "Sum | int") -> "Sum":
        a, b = self, _whole(self.format, other) if isinstance(other, int) else other
        if not (a.terms and b.terms):
            return a if a.terms else b
        return Sum(
            a.format, a.lo + b.lo, a.hi + b.hi, a.terms + b.terms, a.up + b.up, a.down + b.down, a.marks | b.marks
        )

    def __mul__(self, other: "Sum | int") -> "Sum":
        p = self.format
        if isinstance(other, int):
            if other == 1:
                return self
            other = _whole(p, other)
        # Times 0 or 1, a sum may stay open: summing it first is just one of the orders.
        for a, b in ((self, other), (other, self)):
            if not a.terms:
                return a
            if a.terms == 1 and a.lo == a.hi == p.one:
                return b
        a, b, depth = self.closed(), other.closed(), p.depth
        corners = [(x >> depth) * (y >> depth) for x in (a.lo, a.hi) for y in (b.lo, b.hi)]
        lo, hi = min(corners), max(corners)
        return term(p, min(lo, p.rounded(lo)), max(hi, p.rounded(hi)))

    __radd__ = __add__
    __rmul__ = __mul__

    def __sub__(self, other: "Sum") -> "Sum":
        return self + other * -1

    def closed(self) -> "Sum":
        """The sum carried out: one term, between two numbers of the format."""
        p, terms, size, error = self.format, self.terms, max(self.up, self.down), 0
        if terms > 2 and not p.holds(size, self.marks & -self.marks):
            while size + error <= p.largest and error < (needed := (terms - 2) * p.spacing(size + error) // 2):
                error = needed
            if size + error > p.largest:
                raise Unsure("may overflow")
        return term(p, p.rounded(self.lo - error), p.rounded(self.hi + error))


def term(p: Precision, lo: int, hi: int) -> Sum:
    if max(hi, -lo) > p.largest:
        raise Unsure("may overflow")
    return Sum(p, lo, hi, 1 if lo or hi else 0, max(hi, 0), max(-lo, 0), abs(lo) if lo == hi else 1)


@cache
def _whole(p: Precision, n: int) -> Sum:
    """The rule's own constants: 0, 1 and -1."""
    return term(p, n * p.one, n * p.one)


@dataclass(frozen=True)
class Bounds:
    """The arithmetic of `Sum`."""

    format: Precision

    def number(self, q: Number) -> Sum:
        """A parameter or an input, rounded directly or by way of wider formats, as libraries do."""
        p = self.format
        if q in (0, 1):
            return _whole(p, int(q))
        ways: list[Number] = [q]
        if q.denominator & (q.denominator - 1) or abs(q.numerator) >> 24 or q.denominator >> 126:
            for wider in (PRECISIONS["float64"], PRECISIONS["float32"]):
                ways += [wider.nearest(way) for way in ways if wider.bits > p.bits]
        ends = [int(p.nearest(way) * p.one) for way in ways]
        return term(p, min(ends), max(ends))

    def stored(self, v: Sum | int) -> Sum:
        return v.closed() if isinstance(v, Sum) else _whole(self.format, v)

    def decide(self, v: Sum | int, theta: Sum, strict: bool, then: Then) -> tuple[Any, Any]:
        v = self.stored(v)
        if v.lo > theta.hi or (v.lo == theta.hi and not strict):
            return then(1, v)
        if v.hi < theta.lo or (v.hi == theta.lo and strict):
            return then(0, v)
        doubt = float(Fraction(v.hi - v.lo + theta.hi - theta.lo, self.format.one * 2))
        raise Unsure(f"comes within the error bound, {doubt:.2g}, of its threshold")
