"""A number type that shows a neuron's arithmetic to be exact, whichever of its sources fire."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from prover.model.numbers import Number
from prover.model.rule import Then
from prover.rounding.bounds import Unsure
from prover.rounding.precision import Precision


@dataclass(frozen=True)
class Grid:
    """A sum of which every part is a multiple of 2^grain within [lo, hi].

    That range includes 0, so a weight also stands for a source that is silent.
    """

    lo: Number = 0
    hi: Number = 0
    grain: float = math.inf

    def __add__(self, other: "Grid | int") -> "Grid":
        b = grid(other)
        return Grid(self.lo + b.lo, self.hi + b.hi, min(self.grain, b.grain))

    def __mul__(self, other: "Grid | int") -> "Grid":
        b = grid(other)
        corners = [x * y for x in (self.lo, self.hi) for y in (b.lo, b.hi)]
        return Grid(min(corners), max(corners), self.grain + b.grain)

    __radd__ = __add__
    __rmul__ = __mul__

    def __sub__(self, other: "Grid") -> "Grid":
        return self + other * -1

    def __or__(self, other: "Grid") -> "Grid":
        return Grid(min(self.lo, other.lo), max(self.hi, other.hi), min(self.grain, other.grain))


def grid(q: Grid | Number) -> Grid:
    if isinstance(q, Grid):
        return q
    if q.denominator & (q.denominator - 1):
        raise Unsure("is not a binary fraction")
    grain = (q.numerator & -q.numerator).bit_length() - q.denominator.bit_length()
    return Grid(min(q, 0), max(q, 0), grain if q else math.inf)


@dataclass(frozen=True)
class Exactly:
    """The arithmetic of `Grid`. It raises Unsure at any value that might need rounding."""

    format: Precision

    def stored(self, v: Grid | Number) -> Grid:
        v, p = grid(v), self.format
        size = max(v.hi, -v.lo)
        if (
            size
            and v.grain < math.inf
            and not p.holds(math.ceil(size * p.one), int(Fraction(2) ** int(v.grain) * p.one))
        ):
            raise Unsure("may be rounded")
        return v

    number = stored

    def decide(self, v: Grid | int, theta: Grid, strict: bool, then: Then) -> tuple[Any, Any]:
        v = self.stored(v)
        _, silent = then(0, Grid(v.lo, min(v.hi, theta.hi), v.grain))
        _, fired = then(1, v)
        return 1, grid(silent) | grid(fired)
