"""A number type that is one real floating-point run: NumPy's types, and bfloat16 by correct rounding."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from typing import Any

import numpy as np

from prover.model.numbers import Number
from prover.model.rule import Then
from prover.rounding.precision import Precision

# How to line up the terms of a sum. The first keeps the brackets of the rule itself.
ORDERS: dict[str, Callable[[Sequence[Any]], Iterable[Any]] | None] = {
    "v = beta*u + (alpha*c + (((b + w0 x0) + w1 x1 + ...) + R s)), then b_v": None,
    "one running total, left to right: beta*u, alpha*c, b, W x, R s, b_v": list,
    "one running total, right to left: b_v, R s, W x, b, alpha*c, beta*u": reversed,
    "one running total, from the smallest term in size to the largest": partial(sorted, key=abs),
    "one running total, from the largest term in size to the smallest": partial(sorted, key=abs, reverse=True),
    "one running total, from the most positive term to the most negative": partial(sorted, reverse=True),
}


def bfloat16(x: float) -> float:
    """x rounded to 8 bits. A float64 is wide enough that a sum or product rounded twice comes out the same.

    >>> bfloat16(0.1), bfloat16(4e38)
    (0.10009765625, inf)
    """
    if not math.isfinite(x):
        return x
    gap = math.ldexp(1, max(math.frexp(x)[1] - 8, -133))
    y = round(x / gap) * gap
    return y if abs(y) < 2.0**128 else math.copysign(math.inf, x)


@dataclass(frozen=True, slots=True)
class Float:
    """A sum as the rule brackets it, and its terms, so that it can be taken in another order."""

    run: "Run"
    value: Any
    terms: tuple[Any, ...]

    def __add__(self, other: "Float | int") -> "Float":
        b = self.run.lifted(other)
        return Float(self.run, self.run.cast(self.value + b.value), self.terms + b.terms)

    def __mul__(self, other: "Float | int") -> "Float":
        if type(other) is int and other == 1:
            return self
        b = self.run.lifted(other)
        if self.terms == (1,) or b.terms == (1,):
            return b if self.terms == (1,) else self
        return self.run.single(self.run.stored(self).value * self.run.stored(b).value)

    __radd__ = __add__
    __rmul__ = __mul__

    def __sub__(self, other: "Float") -> "Float":
        return self + other * -1


@dataclass(frozen=True)
class Run:
    """The arithmetic of `Float`. Each product and each addition is rounded; nothing is fused."""

    format: Precision
    order: str

    @cached_property
    def cast(self) -> Callable[[Any], Any]:
        return bfloat16 if self.format.name == "bfloat16" else np.dtype(self.format.name).type

    def single(self, x: Any) -> Float:
        x = self.cast(x)
        return Float(self, x, (x,) if x else ())

    def lifted(self, x: Float | int) -> Float:
        return x if isinstance(x, Float) else self.single(x)

    def number(self, q: Number) -> Float:
        p = self.format
        rounded: Number = q if q in (0, 1) else p.nearest(q)
        finite = -(1 << p.top) < rounded < 1 << p.top
        return self.single(float(rounded) if finite else math.inf if q > 0 else -math.inf)

    def stored(self, v: Float | int) -> Float:
        v, lined_up = self.lifted(v), ORDERS[self.order]
        if lined_up is None or len(v.terms) < 3:
            return self.single(v.value)
        return self.single(reduce(lambda a, b: self.cast(a + b), lined_up(v.terms)))

    def decide(self, v: Float | int, theta: Float, strict: bool, then: Then) -> tuple[Any, Any]:
        v = self.stored(v)
        return then(int(v.value > theta.value if strict else v.value >= theta.value), v)
