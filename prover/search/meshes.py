"""Replace each transition by a table on half-open cells, and find a mesh that is fine enough.

The error bound found here only chooses the mesh. The kernel derives its own from the network.
"""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Context
from fractions import Fraction
from itertools import cycle, islice, pairwise, product
from math import ceil
from typing import NamedTuple, TypeAlias, TypeVar

from prover import budget
from prover.model.error_bound import Course, Target, ends, joined, middle
from prover.model.errors import InputError, require
from prover.model.expressions import Ends, Undefined
from prover.model.numbers import Number, exact, lowest

Index: TypeAlias = tuple[int, ...]
Point: TypeAlias = tuple[Number, ...]
Key = TypeVar("Key")

PILOT_CELLS = 200  # in all steps of a mesh that only measures how the error falls
CHEAP_CELLS = 2_000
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


class Shape(NamedTuple):
    """How many cells a table has: in all, and along each input and each previous output."""

    cells: int
    x: Index
    y: Index


@dataclass(frozen=True)
class Mesh:
    """A table for each step, and a bound on their summed error. `x` has the axes of the inputs."""

    x: tuple[Axis, ...]
    tables: tuple[Table, ...]
    error: Number

    @property
    def cells(self) -> list[int]:
        return [len(table.values) for table in self.tables]

    @property
    def shapes(self) -> list[Shape]:
        lengths, n = [tuple(map(len, table.axes)) for table in self.tables], len(self.x)
        return [Shape(cells, along[:n], along[n:]) for cells, along in zip(self.cells, lengths, strict=True)]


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


def _merge(courses: dict[Key, Course], key: Key, course: Course) -> None:
    courses[key] = joined(courses[key], course) if key in courses else course


def _short(enclosure: Ends) -> Number:
    q = middle(enclosure)
    return q if q.denominator < 10**9 else exact(ROUNDING.divide(q.numerator, q.denominator))


def refine(F: Target, T: int, eps: Number, refusal: Callable[[list[Shape]], str]) -> Mesh:
    """A mesh whose error is below `eps`, with about as few cells as that takes.

    `refusal` says why tables of these shapes are too large, or nothing if they are not.
    """
    require(eps > 0, "eps must be positive")
    d = _dimensions(F, T)
    if reason := refusal([Shape(2 ** min(power, 64), (), ()) for power in d]):
        raise InputError(f"with only two cells along each axis it takes {reason}")

    def size(k: int) -> int:
        return sum(k**power for power in d) + k

    def needed(mesh: Mesh) -> tuple[int, list[Shape]]:
        """The k that eps takes, and the shapes that gives, if the error falls as 1/k."""
        k_eps = k * mesh.error // eps + 1

        def scaled(count: int, power: int = 1) -> int:
            return max(1, count * k_eps**power // k**power) if count > 1 else 1

        pairs = zip(mesh.shapes, d, strict=True)
        return k_eps, [Shape(scaled(c, p), (*map(scaled, x),), (*map(scaled, y),)) for (c, x, y), p in pairs]

    def total(mesh: Mesh) -> int:
        return sum(shape.cells for shape in needed(mesh)[1])

    def attempt(k: int, ratio: Number) -> Mesh | Undefined:
        try:
            return tabulate(F, T, k, ceil(k * ratio))
        except Undefined as reason:
            return Undefined(f"f cannot be shown continuous and bounded on K: {reason}")

    k = max([2, *(k for k in range(2, 33) if size(k) <= PILOT_CELLS)])
    while isinstance(mesh := attempt(k, 1), Undefined):
        if size(k := 2 * k) > CHEAP_CELLS:
            raise mesh
    # An output may deserve fewer cells than an input, or more: a running sum has up to T-1 times as many values.
    ratio: Number = 1
    others: list[Number] = [Fraction(1, 2), *sorted({2, T - 1})]
    for other in others if T > 2 and F.names & set(F.outputs) else ():
        trial = attempt(k, other) if other**F.m * size(k) <= CHEAP_CELLS else None
        if isinstance(trial, Mesh) and total(trial) < total(mesh):
            mesh, ratio = trial, other
    while True:
        k_next, shapes = needed(mesh)
        if k_next > 2 * k and size(2 * k) <= CHEAP_CELLS:
            k_next = 2 * k  # a coarse mesh can overstate the error badly, so look again while that is cheap
        elif reason := refusal(shapes):
            raise InputError(f"this eps takes about {reason}")
        finer = attempt(k_next, ratio)
        if isinstance(finer, Mesh) and finer.error < eps:
            return finer
        if mesh.error < eps:
            return mesh
        if isinstance(finer, Undefined):
            raise finer
        mesh, k = finer, k_next


def _dimensions(F: Target, T: int) -> list[int]:
    """How many axes each step's table is cut along. At step 1, y is 0."""
    inputs = {x for x, (lo, hi) in zip(F.inputs, F.K, strict=True) if lo < hi}
    turns = [len(F.reads(t) & {*inputs, *F.outputs}) for t in range(1, len(F.f) + 1)]
    return [len(F.reads(1) & inputs), *islice(cycle(turns), 1, T)]
