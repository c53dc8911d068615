"""Run some neurons in another arithmetic, beside the exact run and fed with its spikes.

Up to the first changed spike, a floating-point run has the same spikes as the exact one. So if no
neuron departs while it is fed the exact spikes, there is no first changed spike.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count, product
from typing import Any, Protocol

from prover import budget
from prover.model.circuit import LAST, NOTHING, Circuit, Law, Node, in_order, state_of
from prover.model.dynamics import respond, step
from prover.model.numbers import Number
from prover.model.rule import Cell, Then, compare, update
from prover.model.specs import Rows
from prover.rounding.bounds import Unsure

State = tuple[Any, ...]
Pair = tuple[State, State]  # the exact state, and the shadow's
Path = tuple[Any, tuple[Number, ...]] | None  # an input: the path so far, and one more row
Fired = frozenset[str]
UNUSED = "unused"
MASKING = ("zero-late", "printed-1")


class Arithmetic(Protocol):
    def number(self, q: Number, /) -> Any:
        """A parameter or an input."""

    def stored(self, v: Any, /) -> Any:
        """A value as it is kept for the next step."""

    def decide(self, v: Any, theta: Any, strict: bool, then: Then, /) -> tuple[Any, Any]: ...


@dataclass
class Departure(Exception):
    """The neuron called `name` may not fire as it does in the exact run, at the last step of `rows`."""

    name: str
    why: str
    rows: Rows = ()


@dataclass
class TooMany(Exception):
    """A search has done all the work that it was allowed. `merging`: most moves led to known states."""

    merging: bool = True


def retyped(node: Node, number: Any) -> Node:
    """The node with its parameters in another number type."""
    names = ("alpha", "beta", "theta", "v_reset", "b_v")
    cell = replace(node.law.cell, **{name: number(getattr(node.law.cell, name)) for name in names})
    return replace(node, law=Law(cell, number(node.law.bias), tuple(map(number, node.law.weights))))


def masked(n: Cell, c: Any, u: Any) -> Any:
    """What a MASKING reset may multiply by 0. It must not overflow, as infinity times 0 is no number."""
    h, _, _ = update(Cell(beta=n.beta, b_v=n.b_v), 0, u, c, compare)
    return h - n.theta if n.reset == "printed-1" else h


class Shadow:
    """The neurons called `names`, with the sums of delayed synapses and the real values that they read."""

    def __init__(self, circuit: Circuit, names: Collection[str], arithmetic: Arithmetic) -> None:
        self.circuit, self.names, self.arithmetic = circuit, names, arithmetic
        self.number = lru_cache(2**16)(arithmetic.number)
        found: set[Node] = set()
        pending = set(names)
        while new := {circuit[name] for name in pending} - found:
            found |= new
            reads = {name.removeprefix(LAST) for node in new for name in node.reads}
            pending = {name for name in reads if name[0] in "vr"}
        self.nodes = [retyped(node, self.number) for node in in_order(found)]
        self.kept = state_of(self.nodes)
        self.start: State = tuple(self.number(circuit.initial(name)) for name in self.kept)
        self._last = [LAST + name for name in self.kept]
        self._heard = frozenset([name for node in found for name in node.reads if name[0] == "s"])
        self._silence = dict.fromkeys([*self._heard, NOTHING], 0)

    def advance(self, state: State, row: Sequence[Number], fired: Fired) -> tuple[dict[str, Any], State]:
        """Every value of one step, and the state after it. Other neurons spike as `fired` says."""
        values: dict[str, Any] = self._silence | dict.fromkeys(fired & self._heard, 1)
        values.update(zip(self._last, state, strict=True))
        stored, decide = self.arithmetic.stored, self.arithmetic.decide
        name = "x"
        try:
            for name, x in zip(self.circuit.inputs, row, strict=True):
                values[name] = int(x) if x in (0, 1) else self.number(x)
            for node in self.nodes:
                name = node.name
                read = node.read(values)
                values[name], c, u = respond(node.law, read, decide)
                if node.law.cell.reset in MASKING:
                    stored(masked(node.law.cell, c, read[1]))
                # A sum of delayed synapses stays open, so that its terms may mix with the others.
                if name[0] != "r":
                    values[node.u or UNUSED] = stored(u)  # even if unused, it must not overflow
                if node.c:
                    values[node.c] = stored(c)
        except Unsure as reason:
            raise Departure(name, str(reason)) from None
        return values, tuple([values[name] for name in self.kept])

    def beside(self, state: State, row: Sequence[Number], fired: Fired) -> State:
        """The state after a step on which every spike is the exact one."""
        values, state = self.advance(state, row, fired)
        for name in self.names:
            if name[0] == "s" and values[name] != (name in fired):
                raise Departure(name, "is on the other side of its threshold")
        return state


def fired_in(values: dict[str, Any]) -> Fired:
    return frozenset([name for name, value in values.items() if name[0] == "s" and value])


def follow(shadow: Shadow, rows: Rows, spikes: Sequence[Fired]) -> Departure | None:
    """The first departure on one input, given the exact run's spikes."""
    state = shadow.start
    for t, (row, fired) in enumerate(zip(rows, spikes, strict=True), 1):
        budget.progress("rounded run", t, len(rows))
        try:
            state = shadow.beside(state, row, fired)
        except Departure as departure:
            return replace(departure, rows=rows[:t])
    return None


def explore(shadow: Shadow, choices: Sequence[tuple[int, ...]], most: float, prefix: Rows = ()) -> Iterator[int]:
    """After `prefix`, try each of `choices` at every step, merging equal states. Raises at a shortest departure.

    Gives each length once it is cleared. Ends only when no new state appears, which clears every length.
    """
    circuit = shadow.circuit
    nodes = circuit.cone(shadow.names)
    kept = state_of(nodes)

    def move(here: Pair, row: tuple[Number, ...], path: Path) -> Pair:
        budget.tick()
        values = step(nodes, dict(zip(kept, here[0], strict=True)), dict(zip(circuit.inputs, row, strict=True)))
        try:
            return tuple([values[name] for name in kept]), shadow.beside(here[1], row, fired_in(values))
        except Departure as departure:
            raise replace(departure, rows=_unrolled((path, row))) from None

    start: Pair = (tuple(map(circuit.initial, kept)), shadow.start)
    path: Path = None
    for t, row in enumerate(prefix, 1):
        start, path = move(start, row, path), (path, row)
        yield t
    seen, frontier, moves = {start}, [(start, path)], 0
    for t in count(len(prefix) + 1):
        reached: list[tuple[Pair, Path]] = []
        for (here, path), row in product(frontier, choices):
            if (moves := moves + 1) > most:
                raise TooMany(merging=2 * len(seen) < moves)
            size, there = len(seen), move(here, row, path)
            seen.add(there)
            if len(seen) > size:
                reached.append((there, (path, row)))
        if not reached:
            return
        frontier = reached
        yield t


def _unrolled(path: Path) -> Rows:
    rows = []
    while path is not None:
        path, row = path
        rows.append(row)
    return tuple(reversed(rows))
