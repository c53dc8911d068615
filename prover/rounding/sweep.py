"""Sweep all inputs of a few steps in NumPy, with a coarser bound, and pick out the few that come close.

A `Ball` holds, for many inputs at once, a float64 centre and a radius that covers both the exact value and
every floating-point run. A sum of n products, in any order, errs by at most n u / (1 - n u) times the sum of
their sizes, where u is the unit roundoff. We count u for the format and for our own float64.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from prover import budget
from prover.model.circuit import Circuit, state_of
from prover.model.dynamics import step
from prover.model.numbers import Number
from prover.model.rule import Then
from prover.model.specs import Rows
from prover.rounding.precision import Precision
from prover.rounding.shadow import TooMany, retyped

LANES = 2**13
SLACK = 1 + 2**-20  # covers the rounding of the radius itself
# With more than one input in this many too close, ties are by design, and merging states is the better way.
RARE = 32
WIDENINGS, GROWTH = 200, 1.05


class Ball:
    """`terms` terms whose total is within `radius` of `centre`, and whose sizes add up to at most `size`."""

    __array_ufunc__ = None  # an array of spikes times a Ball is the Ball's affair

    def __init__(self, sweep: "Sweep", centre: Any, radius: Any, size: Any = None, terms: Any = None) -> None:
        self.sweep, self.centre, self.radius = sweep, centre, radius
        self.size = abs(centre) + radius if size is None else size
        self.terms = (self.size != 0) * 1.0 if terms is None else terms
        self.open = terms is not None

    def parts(self) -> tuple[Any, ...]:
        return self.centre, self.radius, self.size, self.terms

    def pick(self, lanes: Any) -> "Ball":
        parts = [part[lanes] if np.size(part) > 1 else part for part in self.parts()[: 4 if self.open else 2]]
        return Ball(self.sweep, *parts)

    def __add__(self, other: "Ball | int") -> "Ball":
        b = self.sweep.lifted(other)
        if b is self.sweep.zero or self is self.sweep.zero:
            return self if b is self.sweep.zero else b
        return Ball(self.sweep, *(x + y for x, y in zip(self.parts(), b.parts(), strict=True)))

    def __mul__(self, other: Any) -> "Ball":
        sweep = self.sweep
        if isinstance(other, np.ndarray):  # spikes
            return Ball(sweep, *(part * other for part in self.parts()))
        b = sweep.lifted(other)
        if sweep.zero in (self, b):
            return sweep.zero
        if sweep.one in (self, b):
            return b if self is sweep.one else self
        a, b = sweep.stored(self), sweep.stored(b)
        radius = a.size * b.radius + b.size * a.radius + sweep.tiny
        return Ball(sweep, a.centre * b.centre, radius, None, 1.0)

    __radd__ = __add__
    __rmul__ = __mul__

    def __sub__(self, other: "Ball") -> "Ball":
        return self + other * -1


class Sweep:
    """The arithmetic of `Ball`. `sure` marks the inputs on which every test so far was clear."""

    def __init__(self, p: Precision) -> None:
        self.unit = 2.0**-p.bits + 2.0**-53
        self.tiny = 2.0 ** -min(p.depth, 500)
        self.largest = float(p.largest // p.one) / 2
        self.zero, self.one = Ball(self, 0.0, 0.0), Ball(self, 1.0, 0.0)
        self.sure: Any = True

    def number(self, q: Number) -> Ball:
        if q in (0, 1):
            return self.one if q else self.zero
        return self.numbers(q)

    def numbers(self, values: Number | Sequence[Number]) -> Ball:
        centre = np.array(values, dtype=float)
        return Ball(self, centre, 2 * self.unit * abs(centre) + self.tiny)

    def lifted(self, v: Ball | int) -> Ball:
        return v if isinstance(v, Ball) else self.number(v)

    def stored(self, v: Ball | int) -> Ball:
        v = self.lifted(v)
        if not v.open:
            return v
        roundoffs = np.minimum(v.terms * self.unit, 0.5)
        self.sure = self.sure & (roundoffs < 0.5) & (v.size < self.largest)
        share = roundoffs / (1 - roundoffs)
        return Ball(self, v.centre, (v.radius + share * v.size + v.terms * self.tiny) * SLACK)

    def decide(self, v: Ball | int, theta: Ball, strict: bool, then: Then) -> tuple[Any, Any]:
        v = self.stored(v)
        self.sure = self.sure & (abs(v.centre - theta.centre) > (v.radius + theta.radius) * SLACK)
        passes = np.atleast_1d(v.centre > theta.centre)
        (s0, u0), (s1, u1) = then(0, v), then(1, v)
        a, b = self.stored(u0), self.stored(u1)
        kept = Ball(self, np.where(passes, b.centre, a.centre), np.where(passes, b.radius, a.radius))
        return np.asarray(np.where(passes, s1, s0), dtype=float), kept


@np.errstate(all="ignore")
def in_one_box(circuit: Circuit, p: Precision, choices: Sequence[tuple[int, ...]]) -> bool:
    """Whether one box holds every state that a lone neuron reaches, and each input settles the spike on all of it."""
    sweep = Sweep(p)
    nodes = [retyped(node, sweep.number) for node in circuit.cone(circuit.outputs)]
    x = dict(zip(circuit.inputs, np.array(choices, dtype=float).T, strict=True))
    start = {name: sweep.number(circuit.initial(name)) for name in state_of(nodes)}
    box = dict(start)
    for _ in range(WIDENINGS):
        budget.tick()
        values, closed = step(nodes, box, x, sweep.decide), True
        sweep.stored(values[circuit.outputs[0]] if circuit.outputs[0][0] == "v" else 0)  # it must not overflow
        for name, old in box.items():
            parts = (start[name], sweep.stored(values[name]))
            if not all(np.all((abs(v.centre - old.centre) + v.radius) * SLACK <= old.radius) for v in parts):
                lo = min(np.min(v.centre - v.radius) for v in (old, *parts))
                hi = max(np.max(v.centre + v.radius) for v in (old, *parts))
                box[name], closed = Ball(sweep, (lo + hi) / 2, (hi - lo) / 2 * GROWTH), False
        if closed or not np.all(sweep.sure):
            break
    return closed and bool(np.all(sweep.sure))


def close_calls(
    circuit: Circuit, names: Collection[str], p: Precision, choices: Sequence[tuple[int, ...]], steps: int
) -> Iterator[Rows]:
    """Beginnings of inputs. On every input of `steps` steps that begins with none of them, no spike changes."""
    sweep, table, n = Sweep(p), np.array(choices, dtype=float), len(choices)
    number = cache(sweep.number)
    nodes = [retyped(node, number) for node in circuit.cone(names)]
    kept = state_of(nodes)

    # An input is a number in base n. Each entry is a step, a slice of inputs, and the states that they start from.
    pending = [(1, np.zeros(1, dtype=np.int64), {name: number(circuit.initial(name)) for name in kept})]
    done = 0
    while pending:
        t, codes, state = pending.pop()
        parents, last = np.divmod(np.arange(len(codes) * n), n)
        codes = codes[parents] * n + last
        sweep.sure = np.ones(len(codes), dtype=bool)
        with np.errstate(all="ignore"):
            x = {name: table[last, k] for k, name in enumerate(circuit.inputs)}
            values = step(nodes, {name: v.pick(parents) for name, v in state.items()}, x, sweep.decide)
            for node in nodes:
                if node.name[0] == "v":
                    sweep.stored(values[node.name])  # it must not overflow
            state = {name: values[name] if name[0] == "r" else sweep.stored(values[name]) for name in kept}
        close, clear = codes[~sweep.sure], np.flatnonzero(sweep.sure)
        if len(close) * RARE > len(codes):
            raise TooMany
        for code in close.tolist():
            yield tuple(choices[code // n**k % n] for k in reversed(range(t)))
        done += len(codes) if t == steps else 0
        budget.progress("inputs", done, n**steps)
        for lanes in np.array_split(clear, -(-len(clear) * n // max(LANES, n))) if t < steps else ():
            pending.append((t + 1, codes[lanes], {name: v.pick(lanes) for name, v in state.items()}))
