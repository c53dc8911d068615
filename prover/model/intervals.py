"""Exact intervals with open or closed ends, as a number type for the neuron rule."""

from dataclasses import dataclass
from math import ceil, floor
from typing import Any, TypeAlias

from prover.model.numbers import Number, brief
from prover.model.rule import Then, compare


@dataclass(frozen=True, slots=True)
class Interval:
    """More than one number; a single number stands for itself. An end of None is unbounded.

    `whole` keeps only the integers, so that a spike known to be below 1 is known to be 0.
    """

    lo: Number | None
    hi: Number | None
    lo_open: bool = False
    hi_open: bool = False
    whole: bool = False

    def __add__(self, other: "Value") -> "Interval":
        if type(other) is int and other == 0:
            return self
        b = span(other)
        return Interval(
            None if self.lo is None or b.lo is None else self.lo + b.lo,
            None if self.hi is None or b.hi is None else self.hi + b.hi,
            self.lo_open or b.lo_open,
            self.hi_open or b.hi_open,
            self.whole and b.whole,
        )

    def __mul__(self, k: "Value") -> "Value":
        if isinstance(k, Interval):
            if self.lo is None or self.hi is None or k.lo is None or k.hi is None:
                return ANY
            corners = (self.lo * k.lo, self.lo * k.hi, self.hi * k.lo, self.hi * k.hi)
            return Interval(min(corners), max(corners), whole=self.whole and k.whole)
        if k == 0 or k == 1:
            return self if k else 0
        lo, hi = None if self.lo is None else k * self.lo, None if self.hi is None else k * self.hi
        whole = self.whole and k.denominator == 1
        if k > 0:
            return Interval(lo, hi, self.lo_open, self.hi_open, whole)
        return Interval(hi, lo, self.hi_open, self.lo_open, whole)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> "Value":
        return self * -1

    def __sub__(self, other: "Value") -> "Interval":
        return self + -other

    def __rsub__(self, other: Number) -> "Value":
        return -self + other

    def __str__(self) -> str:
        lo = "(-inf" if self.lo is None else "(["[not self.lo_open] + brief(self.lo)
        hi = "inf)" if self.hi is None else brief(self.hi) + ")]"[not self.hi_open]
        return f"{lo}, {hi}"


Value: TypeAlias = Number | Interval
ANY = Interval(None, None, True, True)
BIT = Interval(0, 1, whole=True)


def span(v: Value) -> Interval:
    """`v` with two ends, even if they are the same."""
    return v if isinstance(v, Interval) else Interval(v, v, whole=v.denominator == 1)


def between(
    lo: Number | None, hi: Number | None, lo_open: bool = False, hi_open: bool = False, whole: bool = False
) -> Value | None:
    """The numbers between two ends: an interval, one number, or None if there are none."""
    if whole and lo is not None:
        lo, lo_open = floor(lo) + 1 if lo_open else ceil(lo), False
    if whole and hi is not None:
        hi, hi_open = ceil(hi) - 1 if hi_open else floor(hi), False
    if lo is not None and hi is not None and lo >= hi:
        return lo if lo == hi and not (lo_open or hi_open) else None
    return Interval(lo, hi, lo_open or lo is None, hi_open or hi is None, whole)


def halves(v: Value, at: Number, strict: bool = False) -> tuple[Value | None, Value | None]:
    """The parts of `v` that fail and pass the test `>= at` (`> at` if strict).

    >>> halves(BIT, 1), str(halves(Interval(0, 2), 1)[0])
    ((0, 1), '[0, 1)')
    """
    if not isinstance(v, Interval):
        return (None, v) if (v > at if strict else v >= at) else (v, None)
    if v.hi is not None and (v.hi < at or (v.hi == at and (strict or v.hi_open))):
        return v, None
    if v.lo is not None and (v.lo > at or (v.lo == at and (not strict or v.lo_open))):
        return None, v
    return between(v.lo, at, v.lo_open, not strict, v.whole), between(at, v.hi, strict, v.hi_open, v.whole)


def hull(one: Value, other: Value) -> Value:
    """The least interval that holds both."""
    if one == other:
        return one
    a, b = span(one), span(other)
    lo, lo_open = (None, True) if a.lo is None or b.lo is None else min((a.lo, a.lo_open), (b.lo, b.lo_open))
    hi, hi_shut = (None, False) if a.hi is None or b.hi is None else max((a.hi, not a.hi_open), (b.hi, not b.hi_open))
    return Interval(lo, hi, lo_open, not hi_shut, a.whole and b.whole)


def contains(outer: Value, inner: Value) -> bool:
    """Whether every number of `inner` is surely in `outer`."""
    if not isinstance(outer, Interval):
        return outer == inner
    v = span(inner)
    return (
        (outer.lo is None or (v.lo is not None and (outer.lo, outer.lo_open) <= (v.lo, v.lo_open)))
        and (outer.hi is None or (v.hi is not None and (v.hi, not v.hi_open) <= (outer.hi, not outer.hi_open)))
        and (v.whole or not outer.whole)
    )


def both(v: Any, theta: Any, strict: bool, then: Then, spike: int | None = None) -> tuple[Any, Any]:
    """The `Decide` of intervals: follow each side of the threshold that `v` reaches, and join the results.

    Where the neuron's `spike` is known, a side that cannot end in it is left out.
    """
    if not isinstance(v, Interval):
        return compare(v, theta, strict, then)
    outcomes = [then(s, part) for s, part in enumerate(halves(v, theta, strict)) if part is not None]
    if spike is not None:
        outcomes = [(s, u) for s, u in outcomes if contains(s, spike)] or outcomes
    (s0, u0), (s1, u1) = outcomes[0], outcomes[-1]
    return hull(s0, s1), hull(u0, u1)


def shown(*values: Value) -> str:
    """Values for a message."""
    return " ".join(str(v) if isinstance(v, Interval) else brief(v) for v in values)
