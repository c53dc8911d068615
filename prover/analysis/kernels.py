"""Memory kernels rho on t >= 0: the exponential sums of Eq. (15) and the Airy kernel of Eq. (16).

`at`, `taylor` and `tail` take balls and are rigorous. `transforms` only feeds the fit.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar, TypeAlias

from flint import arb, arb_mat, arb_series, ctx

from prover.analysis.enclosures import Ball, ball
from prover.analysis.weights import vector
from prover.budget import tick
from prover.model.errors import require
from prover.model.numbers import Number, brief

MAX_TERMS = 256


# Takes a ball t, and gives balls that hold rho^(k)(s) / k! for k = 0, 1, ... and every s in t.
Taylor: TypeAlias = Callable[[Ball], list[Ball]]


@dataclass(frozen=True)
class ExponentialSum:
    """The sum of weight * exp(-rate * t). Make one with `exponential_sum`."""

    rates: tuple[Number, ...]
    weights: tuple[Number, ...]
    facts: ClassVar[tuple[str, ...]] = ()

    def __str__(self) -> str:
        if len(self.rates) > 3:
            return f"a sum of {len(self.rates)} exponentials (rates {brief(self.rates[0])} to {brief(self.fastest)})"
        terms = (f"{_times(w)}exp({_times(-a)}s)" for a, w in self.terms)
        return " + ".join(terms).replace("+ -", "- ") or "0"

    @property
    def terms(self) -> list[tuple[Number, Number]]:
        return list(zip(self.rates, self.weights, strict=True))

    @property
    def fastest(self) -> Number:
        return max(self.rates, default=0)

    def at(self, t: object) -> Ball:
        return self.taylor(1)(ball(t))[0]

    def taylor(self, n: int) -> Taylor:
        rates, weights = list(map(ball, self.rates)), list(map(ball, self.weights))
        entries = [w * (-a) ** k / math.factorial(k) for a, w in zip(rates, weights, strict=True) for k in range(n)]
        table = arb_mat(len(rates), n, entries)
        return lambda t: list((arb_mat(1, len(rates), [(-a * t).exp() for a in rates]) * table).entries())

    def tail(self, t: Ball) -> Ball:
        """A bound on the integral of |rho| from t on."""
        return sum((abs(ball(w)) * (-ball(a) * t).exp() / ball(a) for a, w in self.terms), ball(0))

    def transforms(self, points: Sequence[Ball]) -> list[Ball]:
        """The Laplace transform at each point."""
        terms = [(ball(a), ball(w)) for a, w in self.terms]
        return [sum(w / (a + p) for a, w in terms) for p in points]


@dataclass(frozen=True)
class Airy:
    """Ai(s (t - t0)), with the constants of Appendix B."""

    s: ClassVar[Number] = Fraction(5, 2)
    t0: ClassVar[Number] = 3
    fastest: ClassVar[Number] = 8  # about its angular frequency at t = 0; it only sizes the cells
    facts: ClassVar[tuple[str, ...]] = ("Airy tail bound",)

    def __str__(self) -> str:
        return "Ai(2.5 (s - 3))"

    def _argument(self, t: object) -> Ball:
        return ball(self.s) * (ball(t) - ball(self.t0))

    def at(self, t: object) -> Ball:
        return self._argument(t).airy_ai()

    def taylor(self, n: int) -> Taylor:
        def coefficients(t: Ball) -> list[Ball]:
            cap, ctx.cap = ctx.cap, n  # FLINT cuts every series at this global length
            try:
                series = arb_series([self._argument(t), ball(self.s)]).airy_ai()
            finally:
                ctx.cap = cap
            return [series[k] for k in range(n)]

        return coefficients

    def tail(self, t: Ball) -> Ball:
        # For x >= 1, 0 < Ai(x) <= exp(-2 x^(3/2) / 3) <= sqrt(x) exp(-2 x^(3/2) / 3), whose integral is this.
        x = self._argument(t)
        return (-2 * x * x.sqrt() / 3).exp() / ball(self.s) if x >= 1 else arb.pos_inf()

    def transforms(self, points: Sequence[Ball]) -> list[Ball]:
        """Nearly the Laplace transform: Gauss-Legendre on [0, 24], with the accuracy that a fit needs."""
        n, sums = 64 + 4 * len(points), [ball(0)] * len(points)
        for k in range(n):
            tick()
            node, weight = arb.legendre_p_root(n, k, weight=True)
            t = 12 * (node + 1)
            mass = 12 * weight * self.at(t)
            sums = [total + mass * (-p * t).exp() for total, p in zip(sums, points, strict=True)]
        return sums


Kernel: TypeAlias = ExponentialSum | Airy


def _times(q: Number) -> str:
    return {1: "", -1: "-"}.get(q, f"{brief(q)} ")  # type: ignore[arg-type]


def exponential_sum(terms: Iterable[tuple[Number, Number]]) -> ExponentialSum:
    """The sum with these pairs of rate and weight. Equal rates are merged, exactly.

    >>> print(exponential_sum([(1, 3), (2, -1), (1, -1)]))
    2 exp(-s) - exp(-2 s)
    """
    merged: dict[Number, Number] = {}
    for rate, weight in terms:
        require(rate > 0, f"every rate must be positive, and {brief(rate)} is not: that term would not decay")
        merged[rate] = merged.get(rate, 0) + weight
    rates = sorted(rate for rate, weight in merged.items() if weight)
    return ExponentialSum(tuple(rates), tuple(merged[rate] for rate in rates))


# The paper does not give its eight exponentials, so these are our choice.
KERNELS: dict[str, Kernel] = {
    "exponential": exponential_sum((Fraction(i * i + 1, 10), (-1) ** (i + 1)) for i in range(1, 9)),
    "airy": Airy(),
}


def chosen(kernel: Any = None, rates: Any = None, weights: Any = None) -> list[Kernel]:
    """The kernel that a claim's parameters name, or both of ours if they name none.

    >>> print(*chosen(rates="1, 1/2", weights="2, -1"))
    -exp(-1/2 s) + 2 exp(-s)
    """
    name = str(kernel).strip().lower()
    require(
        kernel is None or name in KERNELS,
        f"kernel is airy or exponential, not {name[:40]!r}; for your own sum give rates=1,2 weights=1,-1",
    )
    if rates is None and weights is None:
        return list(KERNELS.values()) if kernel is None else [KERNELS[name]]
    require(name != "airy", "rates and weights describe an exponential sum, so they do not go with kernel=airy")
    require(rates is not None, "weights needs rates, such as rates=1,2 weights=1,-1")
    a = vector("rates", rates, MAX_TERMS)
    w = (1,) * len(a) if weights is None else vector("weights", weights, MAX_TERMS)
    require(len(w) == len(a), f"give one weight for each rate: found {len(w)} for {len(a)}")
    rho = exponential_sum(zip(a, w, strict=True))
    require(bool(rho.rates), "these weights make the kernel zero, which leaves nothing to approximate")
    return [rho]
