"""A real-valued causal map, and the spec that a network stays within a summed error of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from prover.model.errors import require
from prover.model.expressions import (
    ELEMENTARY,
    RATIONAL,
    Elementary,
    Ends,
    Expression,
    Undefined,
    enclose,
    names,
    outward,
    rational,
    text,
)
from prover.model.intervals import Interval, Value
from prover.model.network import Network
from prover.model.numbers import Number, lowest, written
from prover.model.specs import Rows, Spec, same_widths


class Course(NamedTuple):
    """After t steps: intervals that hold the true y(t), and the error summed so far."""

    t: int
    y: tuple[Ends, ...]
    error: Ends


@dataclass(frozen=True)
class Target:
    """y(t) = f_t(x(t), y(t-1)) from y(0) = 0, for x(t) in the box K. The transitions in `f` repeat in turn.

    A transition has an expression for each output, in the variables x0, x1, ..., y0, y1, ... and t.
    """

    f: tuple[tuple[Expression, ...], ...]
    K: tuple[Ends, ...]
    elementary: Elementary = field(repr=False, compare=False)

    def __post_init__(self) -> None:
        require(bool(self.f and self.f[0] and self.K), "a target needs a transition, an output and an input")
        require(all(len(f) == self.m for f in self.f), "the transitions differ in their number of outputs")
        require(all(lo <= hi for lo, hi in self.K), "a side of K must give its lower end first")
        unknown = self.names - {*self.inputs, *self.outputs, "t", *RATIONAL, *ELEMENTARY}
        require(not unknown, f"f reads {min(unknown, default='')}, but n={self.n} and m={self.m}")

    @property
    def n(self) -> int:
        return len(self.K)

    @property
    def m(self) -> int:
        return len(self.f[0])

    @cached_property
    def inputs(self) -> list[str]:
        return [f"x{k}" for k in range(self.n)]

    @cached_property
    def outputs(self) -> list[str]:
        return [f"y{k}" for k in range(self.m)]

    @cached_property
    def names(self) -> set[str]:
        return set().union(*(self.reads(t) for t in range(1, len(self.f) + 1)))

    def at(self, t: int) -> tuple[Expression, ...]:
        return self.f[(t - 1) % len(self.f)]

    def reads(self, t: int) -> set[str]:
        return set().union(*map(names, self.at(t)))

    @property
    def start(self) -> Course:
        return Course(0, ((0, 0),) * self.m, (0, 0))

    def image(self, t: int, x: Sequence[Ends], y: Sequence[Ends]) -> tuple[Ends, ...]:
        """Intervals that hold f_t(x, y). Raises Undefined if there are none."""
        box = dict(zip([*self.inputs, *self.outputs, "t"], [*x, *y, (t, t)], strict=True))
        return tuple([enclose(e, box, self.elementary) for e in self.at(t)])

    def advance(self, course: Course, x: Sequence[Ends], z: Sequence[Ends]) -> Course:
        """One step on, for any input in `x` that the network answers within `z`."""
        y, error = self.image(course.t + 1, x, course.y), course.error
        for true, given in zip(y, z, strict=True):
            error = rational("+", error, rational("abs", rational("-", true, given)))
        return Course(course.t + 1, y, outward(*error))

    @property
    def domain(self) -> str:
        sides = [f"[{written(lo)}, {written(hi)}]" for lo, hi in self.K]
        return f"{sides[0]}^{self.n}" if self.n > 1 and len(set(sides)) == 1 else " x ".join(sides)

    def __str__(self) -> str:
        turns = [", ".join(map(text, f)) for f in self.f]
        turns = [f"({f})" for f in turns] if self.m > 1 else turns
        repeats = ", in turn" * (len(turns) > 1)
        past = ", where y is the previous value and starts at 0" * bool(self.names & set(self.outputs))
        return f"y = {', then '.join(turns)}{repeats}{past}"


def ends(v: Value) -> Ends:
    """The closure of `v`."""
    if not isinstance(v, Interval):
        return v, v
    if v.lo is None or v.hi is None:
        raise Undefined("a value is unbounded")
    return v.lo, v.hi


def middle(side: Ends) -> Number:
    return lowest(Fraction(side[0] + side[1], 2))


def joined(one: Course, other: Course) -> Course:
    """The least course that covers two of the same step."""
    *y, error = [
        (min(a, c), max(b, d)) for (a, b), (c, d) in zip((*one.y, one.error), (*other.y, other.error), strict=True)
    ]
    return Course(one.t, tuple(y), error)


@dataclass(frozen=True)
class ErrorBound(Spec):
    """Accepts outputs z while |y - z|, summed over outputs and steps, is below `eps`.

    That sum is at least the one in the Euclidean or the maximum norm, so a bound holds for those too.
    """

    target: Target
    eps: Number

    def __post_init__(self) -> None:
        require(self.eps > 0, "eps must be positive")

    @property
    def start(self) -> Course:
        return self.target.start

    def watch(self, network: Network) -> Network:
        same_widths(network, self.target.n, self.target.m, "the target")
        return network

    def domain(self, channel: int) -> Value:
        lo, hi = self.target.K[channel]
        return Interval(lo, hi) if lo < hi else lo

    def after(self, state: Course, known: Mapping[str, Value], z: Sequence[Value]) -> Course | None:
        """The next state, however large its error; None if the error has no bound."""
        if len(state.y) != self.target.m:
            return None
        try:
            return self.target.advance(state, [ends(known[x]) for x in self.target.inputs], [*map(ends, z)])
        except Undefined:
            return None

    def step(self, state: Course, known: Mapping[str, Value], y: Sequence[Value]) -> list[Course] | None:
        after = self.after(state, known, y)
        return [after] if after is not None and after.error[1] < self.eps else None

    def violated(self, state: Course, known: Mapping[str, Value], y: Sequence[Value]) -> bool:
        after = self.after(state, known, y)
        return after is not None and after.error[0] >= self.eps

    def covers(self, listed: Course, state: Course) -> bool:
        return listed.t == state.t and len(listed.y) == len(state.y) and joined(listed, state) == listed

    def expected(self, rows: Rows, got: Rows) -> Rows:
        """The true outputs; of an irrational one, the middle of its enclosure."""
        y, result = self.start.y, []
        for t, row in enumerate(rows, 1):
            y = self.target.image(t, [*map(ends, row)], y)
            result.append(tuple(map(middle, y)))
        return tuple(result)

    def statement(self, network: Network) -> str:
        return (
            f"The {network.shape} network has a summed absolute error below {written(self.eps)} against {self.target}."
        )

    def scope(self, network: Network, steps: int | None) -> str:
        length = "any length" if steps is None else f"{steps} step{'s' * (steps != 1)}"
        return f"all real inputs of {length} in {self.target.domain}"

    @property
    def trusts(self) -> tuple[str, ...]:
        return ("kernel",) if self.target.names.isdisjoint(ELEMENTARY) else ("kernel", "arb")
