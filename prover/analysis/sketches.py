"""Quick floating-point trajectories under a step input, for pictures. No verdict rests on them."""

import math
from collections.abc import Callable, Sequence
from operator import mul
from typing import Any, NamedTuple

from prover.budget import tick

SIGMA: dict[str, Callable[[float], float]] = {
    "linear": lambda z: z,
    "tanh": math.tanh,
    "hardtanh": lambda z: max(-1.0, min(1.0, z)),
    "sigmoid": lambda z: 1 / (1 + math.exp(-z)),
}


class Point(NamedTuple):
    t: float
    h: list[float]
    v: list[float]


def sketch(
    W: Sequence[Sequence[Any]], drive: Sequence[float], until: float, steps: int = 200, activation: str = "tanh"
) -> list[Point]:
    """h' = sigma(Wh + drive) from h = 0, by the classical Runge-Kutta method.

    >>> round(sketch([[-1]], [1], until=1, activation="linear")[-1].v[0], 6)  # 1/e
    0.367879
    """
    rows, sigma, dt = [list(map(float, row)) for row in W], SIGMA[activation], until / steps

    def velocity(h: list[float]) -> list[float]:
        return [sigma(sum(map(mul, row, h)) + u) for row, u in zip(rows, drive, strict=True)]

    def moved(h: list[float], v: list[float], by: float) -> list[float]:
        return [a + by * b for a, b in zip(h, v, strict=True)]

    h, points = [0.0] * len(rows), []
    for step in range(steps + 1):
        tick()
        slopes = [velocity(h)]
        points.append(Point(step * dt, h, slopes[0]))
        for share in (0.5, 0.5, 1):
            slopes.append(velocity(moved(h, slopes[-1], share * dt)))
        h = moved(h, [a + 2 * b + 2 * c + d for a, b, c, d in zip(*slopes, strict=True)], dt / 6)
    return points


def lyapunov_value(D: Sequence[Any], v: Sequence[float], printed: bool = False) -> float:
    """The series (27) in closed form, with the weights 1/(2j) or the printed 1/2^j.

    >>> lyapunov_value([1], [0.5], printed=True) == 1 / 7
    True
    """
    terms = (x * x / (2 - x * x) if printed else -math.log1p(-x * x) / 2 for x in v)
    return sum(term / float(d) for term, d in zip(terms, D, strict=True))
