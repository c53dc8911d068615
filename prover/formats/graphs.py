"""From a graph of linear maps, delays and neurons, as NIR and PyTorch have it, to a network of layers.

Each group of neurons becomes a layer. Whatever lies between two of them is multiplied out, exactly; only
where that is costly does a map become a layer too, which never fires.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from typing import Any, TypeAlias

from prover.formats.linear_maps import Map, Shape
from prover.model.errors import MAX_NEURONS, InputError, require, within_limit
from prover.model.matrices import EMPTY, Matrix, Row, eye, zeros
from prover.model.network import Layer, Network, Source
from prover.model.numbers import Number, lowest

# A convolution of a few numbers can stand for more synapses than memory holds.
MAX_SYNAPSES = 20_000_000
# Two maps in a row stay apart if the first has rows this wide and their product takes this many steps.
WIDE, COSTLY = 16, 100_000


@dataclass(frozen=True)
class Neurons:
    """`settings` gives a Layer's keywords, and `gain`: for each neuron, the factor on all that it receives."""

    shape: Shape
    settings: Callable[[], dict[str, Any]]


@dataclass(frozen=True)
class Wire:
    """Passes each value on after its number of steps; at once if there are none."""

    shape: Shape
    delays: Sequence[int] = ()


Part: TypeAlias = Map | Neurons | Wire
Edge: TypeAlias = tuple[str, str]
# A sum of terms (origin, delay): rows. The origin is a part's name or ONE; no rows is the identity.
Signal: TypeAlias = dict[tuple[str | None, int], Sequence[Row] | None]
ONE = None  # the origin of biases: 1 at every step from the first


@contextmanager
def at(name: str) -> Iterator[None]:
    """Put a node's name on whatever is wrong with it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"node {name[:60]!r}: {error}") from None


class Graph:
    """Each node makes its part from the shape of its input. Edges into one node add.

    The edges that close a cycle, in a depth-first walk from the input, are `late`: they take one step.
    """

    def __init__(
        self, nodes: Mapping[str, Callable[[Shape], Part]], edges: Sequence[Edge], start: str, end: str
    ) -> None:
        self.start, self.end = start, end
        self.order, self.late = _walk(edges, start)
        for name in nodes.keys() - self.order:
            raise InputError(f"node {name[:60]!r} is not reached from the input")
        self.feeds: dict[str, list[str]] = {name: [] for name in self.order}
        for a, b in edges:
            self.feeds[b].append(a)
        require(not self.feeds[start], "an edge leads into the input")
        self.parts: dict[str, Part] = {}
        arriving, values = {}, 0
        for name in self.order:
            shapes = (self.parts[a].shape for a in self.feeds[name] if (a, name) not in self.late)
            arriving[name] = next(shapes, ())
            with at(name):
                self.parts[name] = nodes[name](arriving[name])
                within_limit(self.width(name), MAX_NEURONS, "neurons")
            within_limit(values := values + self.width(name), MAX_SYNAPSES, "synapses")
        for a, b in edges:
            sent, taken = self.width(a), math.prod(arriving[b])
            require(sent == taken, f"node {b[:60]!r} takes {taken:,} values, but {a[:60]!r} sends {sent:,}")
        self.layers = [name for name in self.order if isinstance(self.parts[name], Neurons)]
        within_limit(sum(map(self.width, self.layers)), MAX_NEURONS, "neurons")
        self.linear = self._linear_order()
        self.kept = self._plan()

    def width(self, name: str) -> int:
        return math.prod(self.parts[name].shape)

    def _linear_order(self) -> list[str]:
        origins = {self.start, *self.layers}
        needs = {name: self.feeds[name] for name in self.order if name not in origins}
        try:
            return [name for name in TopologicalSorter(needs).static_order() if name in needs]
        except CycleError as error:
            raise InputError(f"the cycle through {error.args[1][0][:60]!r} has no neuron on it") from None

    def _plan(self) -> set[str]:
        """Bound the products that `network` will form, and find the nodes that are cheaper kept as layers."""
        # The most weights that one value of a node can depend on.
        fans, total, kept = dict.fromkeys([self.start, *self.layers], 1), 0, set()
        for name in self.linear + self.layers:
            part, n = self.parts[name], self.width(name)
            if isinstance(part, Map):
                work, spread = max(part.entries, n), max(part.fan, 1)
                wide = {a for a in self.feeds[name] if fans[a] > WIDE and fans[a] * work > COSTLY}
                kept |= wide
                fans |= dict.fromkeys(wide, 1)
            else:
                spread = len(set(part.delays)) or 1 if isinstance(part, Wire) else 1
                work = n * spread
            fan = sum(fans[a] for a in self.feeds[name])
            total += work * (fan if isinstance(part, Map) else len(self.feeds[name]))
            within_limit(total, MAX_SYNAPSES, "synapses")
            fans.setdefault(name, fan * spread)
        return kept

    def network(self, *, late_bias: bool = False) -> Network:
        """With `late_bias`, a bias that comes over a late edge is missing at step 1."""
        signals: dict[str, Signal] = {name: {(name, 0): None} for name in [self.start, *self.layers]}

        def received(name: str) -> Signal:
            total: Signal = {}
            for a in self.feeds[name]:
                for (origin, delay), rows in signals[a].items():
                    waits = (a, name) in self.late and (late_bias or (origin, delay) != (ONE, 0))
                    _add(total, (origin, delay + waits), rows, self.width(a))
            return total

        held: dict[str, Signal] = {}
        for name in self.linear:
            signals[name] = _through(self.parts[name], received(name))
            if name in self.kept:
                held[name], signals[name] = signals[name], {(name, 0): None}
                # The bias goes round the layer, so that over a late edge it still counts from step 1.
                if bias := held[name].pop((ONE, 0), None):
                    signals[name][ONE, 0] = bias
        stages: dict[str, tuple[Signal, dict[str, Any]]] = {}
        for name in self.order:
            if isinstance(part := self.parts[name], Neurons):
                with at(name):
                    stages[name] = received(name), part.settings()
            elif name in held:
                stages[name] = held[name], {"fires": None}
        if not stages or signals[self.end] != {(next(reversed(stages)), 0): None}:
            stages[self.end] = signals[self.end], {"fires": None}
        # A bias that starts after step 1 is a delayed synapse from a neuron that always outputs 1.
        constant = any(origin is ONE and delay for signal, _ in stages.values() for origin, delay in signal)
        origins = [self.start, *[ONE] * constant, *stages]
        places = {origin: (k, self.width(origin) if origin else 1) for k, origin in enumerate(origins, -1)}
        layers = [Layer(zeros(1, self.width(self.start)), b=1, fires=None)] * constant
        for name, (signal, settings) in stages.items():
            k, n = places[name]
            layers.append(_layer(k, n, places[origins[k]][1], signal, places, **settings))
        return Network(self.width(self.start), layers)


def _walk(edges: Sequence[Edge], start: str) -> tuple[list[str], set[Edge]]:
    """The nodes in an order of evaluation, and the edges that run against it."""
    onward: dict[str, list[str]] = {}
    for a, b in edges:
        onward.setdefault(a, []).append(b)
    path, done, late = {start: iter(onward.get(start, ()))}, {}, set()
    while path:
        a = next(reversed(path))
        if (following := next(path[a], None)) is None:
            done[a] = path.pop(a)
        elif following in path:
            late.add((a, following))
        elif following not in done:
            path[following] = iter(onward.get(following, ()))
    return list(reversed(done)), late


def _product(left: Sequence[Row], right: Sequence[Row] | None) -> Sequence[Row]:
    """Unlike Matrix's own, it keeps the very weights that meet a 1: they stay shared, and it is quick."""
    if right is None:
        return left
    rows = []
    for row in left:
        total: dict[int, Number] = {}
        for k, w in row.items():
            for j, entry in right[k].items():
                term = w if type(entry) is int and entry == 1 else lowest(w * entry)
                if j in total:
                    term = lowest(Fraction(term + total.pop(j)))
                    if not term:
                        continue
                total[j] = term
        rows.append(total or EMPTY)
    return rows


def _add(signal: Signal, key: tuple[str | None, int], rows: Sequence[Row] | None, n: int) -> None:
    if key in signal:
        both = [row for term in (signal[key], rows) for row in term or eye(n).rows]
        rows = _product([{i: 1, n + i: 1} for i in range(n)], both)
    if rows is None or any(rows):
        signal[key] = rows
    else:
        signal.pop(key, None)


def _through(part: Part, signal: Signal) -> Signal:
    n, result = math.prod(part.shape), Signal()
    if isinstance(part, Map):
        A = part.rows()
        for key, rows in signal.items():
            _add(result, key, _product(A, rows), n)
        if any(bias := part.bias()):
            _add(result, (ONE, 0), [{0: b} if b else EMPTY for b in bias], n)
    elif isinstance(part, Wire) and any(part.delays):
        for steps in sorted(set(part.delays)):
            chosen = [{i: 1} if d == steps else EMPTY for i, d in enumerate(part.delays)]
            for (origin, delay), rows in signal.items():
                _add(result, (origin, delay + steps), _product(chosen, rows), n)
    else:
        return signal
    return result


def _layer(
    k: int,
    n: int,
    before: int,
    signal: Signal,
    places: Mapping[str | None, tuple[int, int]],
    gain: Sequence[Number] = (),
    **settings: Any,
) -> Layer:
    """Layer k, of n neurons, after one that is `before` wide. `places` gives each origin's index and width."""
    terms = {key: rows or eye(n).rows for key, rows in signal.items()}
    if any(g != 1 for g in gain):
        factors = [{i: g} if g else EMPTY for i, g in enumerate(gain)]
        terms = {key: _product(factors, rows) for key, rows in terms.items()}
    b = [row.get(0, 0) for row in terms.pop((ONE, 0), ())] or 0
    weights = {
        (places[origin][0], delay): Matrix(tuple(rows), places[origin][1]) for (origin, delay), rows in terms.items()
    }
    W, R = weights.pop((k - 1, 0), zeros(n, before)), weights.pop((k, 1), None)
    return Layer(W, R, b=b, sources=[Source(*key, rows) for key, rows in weights.items()], **settings)
