"""The continuous-time RNN h' = sigma(Wh + Ux), h(0) = 0, y = c.h, with exact parameters.

Trajectories are numerical, to any number of digits. They illustrate and test; they prove nothing.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, TypeAlias

from mpmath import mp

from prover.budget import tick
from prover.model.errors import require
from prover.model.numbers import Number, exact, scalars

Real: TypeAlias = Any  # an mpmath number
Vector: TypeAlias = tuple[Number, ...]
# A piecewise constant input: pairs of a starting time and the value from then on. It is 0 before the first.
Signal: TypeAlias = Sequence[tuple[Any, Any]]

ACTIVATIONS: dict[str, Callable[[Real], Real]] = {
    "linear": lambda z: z,
    "tanh": lambda z: mp.tanh(z),
    "hardtanh": lambda z: max(-mp.one, min(mp.one, z)),
    "sigmoid": lambda z: mp.sigmoid(z),
}
# sigma' = p + q sigma + r sigma^2; for hardtanh, only between its kinks.
SLOPES = {"linear": (1, 0, 0), "tanh": (1, 0, -1), "hardtanh": (1, 0, 0), "sigmoid": (0, 1, -1)}


def real(x: object) -> Real:
    """An exact number at mpmath's working precision."""
    q = exact(x)
    return mp.mpf(q.numerator) / q.denominator


@dataclass(frozen=True)
class State:
    """At time t: the hidden state h, its velocity v = h' (from the right) and the output y."""

    t: Number
    h: tuple[Real, ...]
    v: tuple[Real, ...]
    y: Real


@dataclass(frozen=True, init=False)
class RNN:
    """Weights (c, W, U) and an activation. A flat U means one input channel.

    >>> net = RNN([1], [[-1]], [1], "linear")
    >>> mp.nstr(net.trajectory([(0, 1)], [1])[0].y, 12)  # the step response 1 - 1/e
    '0.632120558829'
    """

    c: Vector
    W: tuple[Vector, ...]
    U: tuple[Vector, ...]
    activation: str

    def __init__(self, c: Any, W: Any, U: Any, activation: str = "tanh") -> None:
        require(activation in ACTIVATIONS, f"the activation is one of {', '.join(ACTIVATIONS)}")
        c, W, U = scalars(c), tuple(map(scalars, W)), tuple(map(_row, U))
        m = len(c)
        require(m >= 1, "an RNN needs at least one neuron")
        require(len(W) == m and all(len(row) == m for row in W), f"W must be {m} by {m}, as c has {m} entries")
        require(len(U) == m and len(set(map(len, U))) == 1, f"U must have {m} rows of one length")
        for name, value in (("c", c), ("W", W), ("U", U), ("activation", activation)):
            object.__setattr__(self, name, value)

    @property
    def width(self) -> int:
        return len(self.c)

    def rescaled(self, M: Number, activation: str) -> "RNN":
        """(Mc, W, U/M): the same functional if linear, and nearer to linear the larger M is."""
        U = [[Fraction(u) / M for u in row] for row in self.U]
        return replace(self, c=tuple(M * c for c in self.c), U=tuple(map(tuple, U)), activation=activation)

    def trajectory(self, x: Signal, times: Sequence[Any], digits: int = 20) -> list[State]:
        """The states at `times`, which rise from 0. `[(0, 1)]` is the unit step on one channel."""
        times, channels = scalars(times), len(self.U[0])
        pieces = [(0, (0,) * channels), *((exact(start), _row(value)) for start, value in x)]
        starts = [start for start, _ in pieces]
        require(starts == sorted(starts), "the pieces of an input must start in order, from time 0")
        require([0, *times] == sorted([0, *times]), "the times must rise from 0")
        require(all(len(value) == channels for _, value in pieces), f"an input needs {channels} channels")
        states: list[State] = []
        with mp.workdps(digits + 10):
            c, h = list(map(real, self.c)), [mp.zero] * self.width
            last = max(times, default=0)
            for (start, value), end in zip(pieces, [*starts[1:], last + 1], strict=True):
                drive = [real(sum(u * entry for u, entry in zip(row, value, strict=True))) for row in self.U]
                wanted = [t for t in times if start <= t < end]
                stops = [real(t - start) for t in wanted + [end] * (end <= last)]
                reached = list(_flow(self, h, drive, stops, digits))
                states += (State(t, g, v, mp.fdot(c, g)) for t, (g, v) in zip(wanted, reached, strict=False))
                h = list(reached[-1][0]) if reached else h
        return states


def diagonal_rnn(c: Any, rates: Any, U: Any, activation: str = "tanh") -> RNN:
    """The RNN with W = -diag(rates).

    >>> diagonal_rnn([1, 1], [1, 2], [1, 1]).W
    ((-1, 0), (0, -2))
    """
    a = scalars(rates)
    return RNN(c, [[-a[i] if i == j else 0 for j in range(len(a))] for i in range(len(a))], U, activation)


def _row(x: Any) -> Vector:
    return scalars(x) if isinstance(x, list | tuple) or getattr(x, "ndim", 0) > 0 else (exact(x),)


def _flow(
    net: RNN, h: list[Real], drive: list[Real], stops: list[Real], digits: int
) -> Iterator[tuple[tuple[Real, ...], tuple[Real, ...]]]:
    """h and v at each of `stops` under constant input, by Taylor steps on v' = sigma'(z) Wv."""
    W = [[(j, real(w)) for j, w in enumerate(row) if w] for row in net.W]
    sigma, order, tolerance = ACTIVATIONS[net.activation], digits + 4, mp.mpf(10) ** -(digits + 2)
    longest = 1 / max(mp.mpf("0.01"), *(mp.fsum(abs(w) for _, w in row) for row in W))

    def times_W(u: Sequence[Real]) -> list[Real]:
        return [mp.fdot((w, u[j]) for j, w in row) for row in W]

    def z(h: Sequence[Real]) -> list[Real]:
        return [a + b for a, b in zip(times_W(h), drive, strict=True)]

    def saturated(h: Sequence[Real]) -> list[bool]:
        return [net.activation == "hardtanh" and abs(entry) >= 1 for entry in z(h)]

    def at(polynomials: list[list[Real]], s: Real) -> list[Real]:
        return [mp.polyval(p, s) for p in polynomials]

    now, pending = mp.zero, stops[::-1]
    while pending:
        tick()
        flat = saturated(h)
        slopes = [(0, 0, 0) if is_flat else SLOPES[net.activation] for is_flat in flat]
        v = _series(list(map(sigma, z(h))), slopes, times_W, order)
        path = [[h0, *(a / (k + 1) for k, a in enumerate(s))][::-1] for s, h0 in zip(v, h, strict=True)]
        size = [max(abs(s[k]) for s in v) for k in range(order + 1)]
        step = min([longest, *(mp.root(tolerance * size[0] / size[k], k) for k in (order - 1, order) if size[k])])
        if net.activation == "hardtanh":
            step = _past_kink(step / 4, tolerance, lambda s, p=path, f=flat: saturated(at(p, s)) != f)  # type: ignore[misc]
        while pending and pending[-1] <= now + step:
            there = at(path, pending.pop() - now)
            yield tuple(there), tuple(map(sigma, z(there)))
        now, h = now + step, at(path, step)


def _series(
    v0: list[Real],
    slopes: list[tuple[int, int, int]],
    times_W: Callable[[list[Real]], list[Real]],
    order: int,
) -> list[list[Real]]:
    """The Taylor coefficients of each v_i, from v' = (p + q v + r v^2) Wv."""
    v = [[entry] for entry in v0]
    slope: list[list[Real]] = [[] for _ in v0]
    Wv: list[list[Real]] = [[] for _ in v0]
    for k in range(order):
        for i, (entry, (p, q, r)) in enumerate(zip(times_W([s[k] for s in v]), slopes, strict=True)):
            Wv[i].append(entry)
            slope[i].append(p * (k == 0) + q * v[i][k] + (r and r * mp.fdot(v[i], v[i][::-1])))
            v[i].append(mp.fdot(slope[i], Wv[i][::-1]) / (k + 1))
    return v


def _past_kink(step: Real, tolerance: Real, crossed: Callable[[Real], bool]) -> Real:
    """`step`, or less so as to end just past a kink of hardtanh, where the series stops being valid."""
    before = mp.zero
    if crossed(step):
        while step - before > tolerance:
            half = (before + step) / 2
            before, step = (before, half) if crossed(half) else (half, step)
    return step
