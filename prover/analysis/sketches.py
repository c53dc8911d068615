"""Trajectories under a step input as floats, for pictures. No verdict rests on them."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from prover.analysis.rnn import RNN

DIGITS = 6


class Point(NamedTuple):
    t: float
    h: list[float]
    v: list[float]


def sketch(
    W: Sequence[Sequence[Any]], U: Sequence[float], until: float, steps: int = 200, activation: str = "tanh"
) -> list[Point]:
    """The states at evenly spaced times, under the unit step.

    >>> round(sketch([[-1]], [1], until=1, activation="linear")[-1].v[0], 6)  # 1/e
    0.367879
    """
    times = [Fraction(until) * k / steps for k in range(steps + 1)]
    net = RNN([0] * len(U), [list(map(Fraction, row)) for row in W], list(map(Fraction, U)), activation)
    states = net.trajectory([(0, 1)], times, DIGITS)
    return [Point(float(s.t), list(map(float, s.h)), list(map(float, s.v))) for s in states]


def lyapunov_value(D: Sequence[Any], v: Sequence[float], printed: bool = False) -> float:
    """The series (27) in closed form, with the weights 1/(2j) or the printed 1/2^j.

    >>> lyapunov_value([1], [0.5], printed=True) == 1 / 7
    True
    """
    terms = (x * x / (2 - x * x) if printed else -math.log1p(-x * x) / 2 for x in v)
    return sum(term / float(d) for term, d in zip(terms, D, strict=True))
