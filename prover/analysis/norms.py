"""Enclosures of the integrals of f and |f| over all t >= 0, where f is a kernel less an exponential sum.

Time is cut into cells. On each, f is a Taylor polynomial plus a bounded remainder, and the polynomial is
integrated exactly. Past the last cell, each kernel bounds its own tail.
"""

from dataclasses import dataclass
from functools import lru_cache

from flint import arb_poly

from prover.analysis.enclosures import Ball, ball, between, precision
from prover.analysis.kernels import ExponentialSum, Kernel, Taylor, exponential_sum
from prover.budget import Exhausted, tick
from prover.model.errors import require

FACTS = ("Taylor's theorem", "Cauchy-Schwarz", "triangle inequality")
MAX_SPREAD = 10**9
MAX_CANCELLED = 12  # digits
NOTHING = ExponentialSum((), ())


@dataclass(frozen=True)
class Integrals:
    signed: Ball
    absolute: Ball


def require_resolved(rho: Kernel) -> None:
    """Refuse a sum whose terms so nearly cancel that the enclosures would lose it. This compares L2 norms."""
    if isinstance(rho, ExponentialSum):
        with precision():
            terms = [(ball(a), ball(w)) for a, w in rho.terms]
            products = [v * w / (a + b) for a, v in terms for b, w in terms]
            resolved = sum(products) * 100**MAX_CANCELLED > sum(map(abs, products))
        require(resolved, f"the terms of this kernel cancel to over {MAX_CANCELLED} digits; move the rates apart")


@lru_cache(maxsize=4)  # a fit is measured once to choose its scale, and again as a network
def integrals(rho: Kernel, minus: ExponentialSum = NOTHING, *, depth: int = 0) -> Integrals:
    """The integrals of rho - minus. A cell in which the sign may change is halved up to `depth` times.

    >>> from prover.analysis.enclosures import shown
    >>> from prover.analysis.kernels import KERNELS
    >>> shown(integrals(KERNELS["airy"], depth=10).absolute, 5)
    '[1.0183, 1.0184]'
    """
    if isinstance(rho, ExponentialSum):
        rho, minus = exponential_sum([*rho.terms, *((a, -w) for a, w in minus.terms)]), NOTHING
        if not rho.rates:
            return Integrals(ball(0), ball(0))
    rates = minus.rates + (rho.rates if isinstance(rho, ExponentialSum) else (1,))
    require(max(rates) <= MAX_SPREAD * min(rates), f"the rates are over {MAX_SPREAD:,} times apart")
    # The weights of a wide fit are huge and nearly cancel, so it takes more bits and more terms.
    with precision(128 + 8 * len(rates)):
        n = 16 + len(rates)
        first, second = rho.taylor(n), minus.taylor(n)

        def f(t: Ball) -> list[Ball]:
            return [a - b for a, b in zip(first(t), second(t), strict=True)]

        shortest = 1 / (4 * ball(max(rho.fastest, minus.fastest)))
        t = signed = absolute = ball(0)
        while not (tail := rho.tail(t) + minus.tail(t)) * 4 ** (depth + 6) < absolute.upper():
            end = (t + shortest.max(t / 16)).mid()  # exact, so that the cells meet
            cell = _cell(f, t, end, depth)
            t, signed, absolute = end, signed + cell.signed, absolute + cell.absolute
        return Integrals(signed + between(-tail, tail), absolute + between(0, tail))


def _cell(f: Taylor, start: Ball, end: Ball, depth: int) -> Integrals:
    tick()
    centre, r = (start + end) / 2, (end - start) / 2
    *coefficients, _ = f(centre)
    remainder = abs(f(between(start, end))[-1]).upper() * r ** len(coefficients)
    if not (remainder + sum(coefficients)).is_finite():
        raise Exhausted("an enclosure is not finite")
    p = arb_poly(coefficients)

    def integral(q: arb_poly) -> Ball:
        primitive = q.integral()
        return primitive(r) - primitive(-r)

    signed = integral(p) + 2 * r * between(-remainder, remainder)
    swing = arb_poly([0, *map(abs, coefficients[1:])])(r) + remainder
    if abs(coefficients[0]) > swing:
        return Integrals(signed, abs(signed))
    if depth:
        a, b = _cell(f, start, centre.mid(), depth - 1), _cell(f, centre.mid(), end, depth - 1)
        return Integrals(a.signed + b.signed, a.absolute + b.absolute)
    most = (2 * r * integral(p * p)).abs_upper().sqrt() + 2 * r * remainder  # Cauchy-Schwarz
    return Integrals(signed, between(signed.abs_lower(), most))
