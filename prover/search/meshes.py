"""Replace each transition by a table on half-open cells, and find a mesh that is fine enough.

The error bound found here only chooses the mesh. The kernel derives its own from the network.
"""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Context
from fractions import Fraction
from itertools import pairwise, product
from math import prod
from typing import TypeAlias

from prover import budget
from prover.model.error_bound import Course, Target, ends, joined, middle
from prover.model.errors import InputError, require
from prover.model.expressions import Ends, Undefined
from prover.model.numbers import Number, exact, lowest

Index: TypeAlias = tuple[int, ...]
Point: TypeAlias = tuple[Number, ...]

PILOT_CELLS = 200  # in all steps of a mesh that only measures how the error falls
CHEAP_CELLS = 4_000
ROUNDING = Context(prec=12)


@dataclass(frozen=True)
class Axis:
    """The line, cut halfway between `centres`. A cut belongs to the cell above it; the outer cells never end."""

    centres: Point
    cuts: Point

    def __len__(self) -> int:
        return len(self.centres)

    def cell(self, value: Number) -> int:
        return bisect_right(self.cuts, value)


def around(centres: Sequence[Number]) -> Axis:
    return Axis(tuple(centres), tuple(map(middle, pairwise(centres))))


def evenly(lo: Number, hi: Number, cells: int) -> Axis:
    """
    >>> evenly(0, 4, 2)
    Axis(centres=(1, 3), cuts=(2,))
    """
    return around(sorted({lowest(lo + Fraction(2 * j + 1, 2 * cells) * (hi - lo)) for j in range(cells)}))


@dataclass(frozen=True)
class Table:
    """A transition's value at the centre of each cell. The axes are those of x, then those of y.

    Only the cells that the previous table's values fall in are listed.
    """

    axes: tuple[Axis, ...]
    values: Mapping[Index, Point]

    def state(self, y: Point) -> Index:
        """The cell of the previous output."""
        return tuple(map(Axis.cell, self.axes[-len(y) :], y))


@dataclass(frozen=True)
class Mesh:
    """A table for each step, and a bound on their summed error. `x` has the axes of the inputs."""

    x: tuple[Axis, ...]
    tables: tuple[Table, ...]
    error: Number

    @property
    def cells(self) -> list[int]:
        return [len(table.values) for table in self.tables]


def tabulate(F: Target, T: int, k: int, k_y: int | None = None) -> Mesh:
    """The mesh with k cells along each input that a transition reads, and at most k_y along each output."""
    x_axes = tuple(evenly(*side, k if x in F.names else 1) for x, side in zip(F.inputs, F.K, strict=True))
    reached: dict[Point, Course] = {(0,) * F.m: F.start}
    tables = []
    for t in range(1, T + 1):
        read = F.reads(t)
        xs = [a if x in read else evenly(*side, 1) for x, a, side in zip(F.inputs, x_axes, F.K, strict=True)]
        ys = [_fitted({z[j] for z in reached}, (k_y or k) if y in read else 1) for j, y in enumerate(F.outputs)]
        values: dict[Index, Point] = {}
        table = Table((*xs, *ys), values)
        states: dict[Index, Course] = {}
        for z, course in reached.items():
            _merge(states, table.state(z), course)
        sides = [list(pairwise((lo, *a.cuts, hi))) for a, (lo, hi) in zip(xs, F.K, strict=True)]
        reached = {}
        for q, a in product(sorted(states), product(*[range(len(axis)) for axis in xs])):
            budget.tick()
            centre = [ends(axis.centres[j]) for axis, j in zip(table.axes, a + q, strict=True)]
            z = values[a + q] = tuple(map(_short, F.image(t, centre[: F.n], centre[F.n :])))
            x = [side[j] for side, j in zip(sides, a, strict=True)]
            _merge(reached, z, F.advance(states[q], x, [*map(ends, z)]))
        tables.append(table)
    return Mesh(x_axes, tuple(tables), max(course.error[1] for course in reached.values()))


def _fitted(values: set[Number], most: int) -> Axis:
    """A cell for each value, which loses nothing, if they are few enough."""
    return around(sorted(values)) if len(values) <= most else evenly(min(values), max(values), most)


def _merge(courses: dict[Point, Course] | dict[Index, Course], key: Point, course: Course) -> None:
    courses[key] = joined(courses[key], course) if key in courses else course  # type: ignore[index]


def _short(enclosure: Ends) -> Number:
    q = middle(enclosure)
    return q if q.denominator < 10**9 else exact(ROUNDING.divide(q.numerator, q.denominator))


def refine(F: Target, T: int, eps: Number, refusal: Callable[[list[int]], str]) -> Mesh:
    """A mesh whose error is below `eps`, with about as few cells as that takes.

    `refusal` says why a mesh with so many cells a step is too large, or nothing if it is not.
    """
    require(eps > 0, "eps must be positive")
    varied = {x for x, (lo, hi) in zip(F.inputs, F.K, strict=True) if lo < hi}
    turns = [(len(read & varied), len(read & set(F.outputs))) for read in map(F.reads, range(1, len(F.f) + 1))]
    n, m = zip(*[turns[t % len(turns)] for t in range(T)], strict=True)
    d = [n[0], *map(sum, zip(n[1:], m[1:], strict=True))]  # the dimension of each table
    if reason := refusal([2 ** min(power, 64) for power in d]):
        raise InputError(f"with only two cells along each axis it takes {reason}")

    def cheap(k: int, most: int) -> bool:
        return k <= most and sum(k**power for power in d) <= most

    def needed(mesh: Mesh, k: int) -> tuple[int, list[int]]:
        """The k that eps takes, and the cells that gives, if the error falls as 1/k."""
        k_eps = k * mesh.error // eps + 1
        return k_eps, [max(1, c * k_eps**power // k**power) for c, power in zip(mesh.cells, d, strict=True)]

    k = max([2, *(k for k in range(2, 33) if cheap(k, PILOT_CELLS))])
    while True:
        try:
            mesh, ratio = tabulate(F, T, k), Fraction(1)
            break
        except Undefined as reason:
            if not cheap(k := 2 * k, CHEAP_CELLS):
                raise InputError(f"f cannot be shown continuous and bounded on K: {reason}") from None
    # The outputs may deserve fewer cells than the inputs, or more.
    for other in map(Fraction, sorted({Fraction(1, 2), 2, T - 1}) if T > 2 and any(m[1:]) else ()):
        if prod([other] * max(m)) * sum(mesh.cells) <= CHEAP_CELLS and (trial := _tried(F, T, k, other)):
            if sum(needed(trial, k)[1]) < sum(needed(mesh, k)[1]):
                mesh, ratio = trial, other
    while True:
        k_eps, cells = needed(mesh, k)
        if reason_to_stop := refusal(cells):
            # A coarse mesh can overstate the error badly, so it is no ground for a refusal.
            if not cheap(k_eps := 2 * k, CHEAP_CELLS):
                raise InputError(f"this eps takes about {reason_to_stop}")
        finer = _tried(F, T, k_eps, ratio)
        if finer is not None and finer.error < eps:
            return finer
        if mesh.error < eps:
            return mesh
        require(finer is not None, "f cannot be shown continuous and bounded on K")
        mesh, k = finer or mesh, k_eps


def _tried(F: Target, T: int, k: int, ratio: Fraction) -> Mesh | None:
    try:
        return tabulate(F, T, k, -(-k * ratio // 1))
    except Undefined:
        return None
