"""A network as the engines see it: named values, and nodes that compute them, built on demand.

    x3       input channel 3                  g5      gate 5
    s2.7     the spike of layer 2, neuron 7   v2.7    its output, if the layer does not fire
    c2.7     its synaptic current             u2.7    its stored potential
    r2.7     the delayed current that reaches it at the next step (r2.7+1: the step after that)

`last u2.7` is that value one step ago. The c, u and r values are the whole state of a network.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from functools import cache
from operator import itemgetter
from sys import intern
from typing import Any

from prover.model.errors import InputError, require
from prover.model.network import Gate, Network
from prover.model.numbers import is_zero
from prover.model.pulse import beat
from prover.model.rule import LATE, Cell

LAST = "last "
NOTHING = "0"  # always reads as 0: the c or u of a neuron that keeps none
NAME = re.compile(r"([svcur])(\d{1,9})\.(\d{1,9})(?:\+(\d{1,9}))?", re.ASCII)
WIRE = Cell()


@dataclass(frozen=True, eq=False, slots=True)
class Law:
    """How a node responds to what it reads. Nodes that are alike share one, and so share what is remembered of it."""

    cell: Cell
    bias: Any
    weights: tuple[Any, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Node:
    """A neuron, or a sum of delayed synapses. It writes `name`, and `c` and `u` unless those are empty.

    `reads` lists its last c, its last u, a source for each weight, the gated sources, and then their gates.
    """

    name: str
    c: str
    u: str
    rank: tuple[int, int]
    law: Law
    reads: tuple[str, ...]
    read: Callable[[Any], tuple[Any, ...]]


class Circuit(dict[str, Node]):
    """Maps the name of a value to the node that writes it."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.inputs = self.names(-1)
        self.outputs = self.names(len(network.layers) - 1)
        self._incoming = cache(lambda k: tuple(network.incoming(k)))
        self._delayed = cache(self._first_alike)
        self._cells: dict[tuple[int, ...], Cell] = {}
        self._laws: dict[tuple[int, ...], Law] = {}

    def name(self, k: int, i: int) -> str:
        """The name of output i of layer k. Interned, since it is looked up millions of times."""
        return intern(f"x{i}" if k == -1 else f"{'s' if self.network.layers[k].fires else 'v'}{k}.{i}")

    def names(self, k: int) -> tuple[str, ...]:
        return tuple(self.name(k, i) for i in range(self.network.width(k)))

    def initial(self, name: str) -> Any:
        """The value of a state variable before step 1."""
        kind, k, i, _ = self._parse(name)
        return self.network.layers[k].at("u0", i) if kind == "u" else 0

    def cone(self, names: Iterable[str]) -> list[Node]:
        """The nodes that these values can depend on at any time, in evaluation order."""
        found: set[Node] = set()
        pending = set(names)
        while pending:
            nodes = {self[name] for name in pending if name[0] in "svcur"} - found
            found |= nodes
            pending = {name.removeprefix(LAST) for node in nodes for name in node.reads}
        return in_order(found)

    def __missing__(self, name: str) -> Node:
        beat()
        kind, k, i, later = self._parse(name)
        own = self.name(k, i)
        node = self._delay(k, i, later) if kind == "r" else self._neuron(k, i) if name == own else self[own]
        self[name] = node
        return node

    def _parse(self, name: str) -> tuple[str, int, int, int]:
        match, layers = NAME.fullmatch(name), self.network.layers
        if match is None or (k := int(match[2])) >= len(layers) or (i := int(match[3])) >= len(layers[k]):
            raise InputError(f"the network has no value named {name[:40]!a}")
        return match[1], k, i, int(match[4] or 0)

    def _synapses(self, k: int, i: int, delay: int) -> list[tuple[str, Any]]:
        sources = [s for s in self._incoming(k) if s.delay == delay]
        return [(self.name(s.layer, j), w) for s in sources for j, w in s.W.rows[i].items()]

    def _first_alike(self, k: int) -> dict[int, int]:
        """Neurons with the same delayed synapses share one r: that of the first of them."""
        delayed = [s.W.rows for s in self._incoming(k) if s.delay]
        first: dict[object, int] = {}
        alike = {}
        for i in sorted({i for rows in delayed for i, row in enumerate(rows) if row}):
            # A symbol cannot be compared, so it is alike only to itself.
            key = tuple(
                tuple((j, w if hasattr(w, "denominator") else (id(w),)) for j, w in rows[i].items()) for rows in delayed
            )
            alike[i] = first.setdefault(key, i)
        return alike

    def _neuron(self, k: int, i: int) -> Node:
        layer = self.network.layers[k]
        settings = [layer.at(f.name, i) for f in fields(Cell)]
        key = tuple(map(id, settings))
        if (cell := self._cells.get(key)) is None:
            cell = self._cells[key] = Cell(*settings)
        synapses = self._synapses(k, i, 0)
        if any(s.delay and s.W.rows[i] for s in self._incoming(k)):
            synapses.append((f"{LAST}r{k}.{self._delayed(k)[i]}", 1))
        c = "" if is_zero(cell.alpha) else f"c{k}.{i}"
        u = "" if is_zero(cell.beta) and not (cell.fires and cell.reset in LATE) else f"u{k}.{i}"
        return self._node(self.name(k, i), c, u, (k, i), cell, layer.at("b", i), synapses)

    def _delay(self, k: int, i: int, later: int) -> Node:
        synapses = self._synapses(k, i, later + 1)
        require(not any(type(w) is Gate for _, w in synapses), "a gate cannot weigh a delayed synapse")
        if any(s.delay > later + 1 and s.W.rows[i] for s in self._incoming(k)):
            synapses.append((f"{LAST}r{k}.{i}+{later + 1}", 1))
        name = f"r{k}.{i}+{later}" if later else f"r{k}.{i}"
        return self._node(name, "", "", (len(self.network.layers) + k, i), WIRE, 0, synapses)

    def _node(
        self, name: str, c: str, u: str, rank: tuple[int, int], cell: Cell, bias: Any, synapses: list[tuple[str, Any]]
    ) -> Node:
        plain = [(source, w) for source, w in synapses if type(w) is not Gate]
        gated = [(source, w) for source, w in synapses if type(w) is Gate]
        reads = (
            LAST + c if c else NOTHING,
            LAST + u if u else NOTHING,
            *[source for source, _ in plain + gated],
            *[f"g{gate.index}" for _, gate in gated],
        )
        weights = tuple([w for _, w in plain])
        # The stored law keeps its parts alive, so their ids are never reused.
        law = self._laws.setdefault((id(cell), id(bias), *map(id, weights)), Law(cell, bias, weights))
        return Node(name, c, u, rank, law, reads, itemgetter(*reads))


def in_order(nodes: Iterable[Node]) -> list[Node]:
    """Sorted so that each node comes after those whose present value it reads."""
    return sorted(nodes, key=lambda node: (node.rank, node.name))


def state_of(nodes: Iterable[Node]) -> list[str]:
    """The state variables that these nodes read."""
    past = (name.removeprefix(LAST) for node in nodes for name in node.reads if name.startswith(LAST))
    return list(dict.fromkeys(past))
