"""Which runs may share a box. Each level keeps more of them apart, at more cost.

Level 0 tells runs apart by what the spec and its monitor remember. Level 1 also takes each input bit and spike
as a case of its own, level 2 tells runs apart by their last spikes, and each later level halves the cells
into which potentials fall.
"""

from collections.abc import Callable, Hashable
from fractions import Fraction
from typing import Any

from prover.kernel.boxes import Box, Known, Leaf, Split, blank
from prover.model.circuit import Node, state_of
from prover.model.intervals import Interval, Value, between, span
from prover.model.numbers import Number, lowest
from prover.model.specs import Question
from prover.search.trees import grow


class Grouping:
    def __init__(self, question: Question, level: int) -> None:
        self.question, self.level = question, level
        circuit = question.circuit
        self.nodes = circuit.cone(circuit.outputs)
        self.live = state_of(self.nodes)
        self.start: Box = {name: circuit.initial(name) for name in self.live}
        self.scales = {name: _scale(circuit[name]) for name in self.live}
        self._unknown = blank(question)
        own = len(question.network.layers)
        monitor = [node for node in self.nodes if _layer(node.name) >= own]
        # A current that only bits feed takes finitely many values; one that a potential feeds need not.
        analog = {_line(node.name) for node in self.nodes if any(read[0] == "v" for read in node.reads)}
        self.discrete = {name for name in self.live if name[0] == "r" and _line(name) not in analog}
        keyed = self.nodes if level >= 2 else monitor
        self._exact = [n.name for n in keyed if n.name in self.discrete or (n.name[0] == "s" and n.u)]
        self._cells = [name for name in self.live if name not in self.discrete] if level >= 3 else []
        met, watched = _touched(self.nodes), _touched(monitor)
        self._all = [n for n in (*circuit.inputs, *(n.name for n in self.nodes)) if n in met and n[0] in "xs"]
        self._wanted = self._all if level >= 1 else [name for name in self._all if name in watched]

    def key(self, successor: Any, known: Known) -> Hashable:
        """Runs with the same key share a box."""
        return successor, *map(known.__getitem__, self._exact), *[self._cell(n, known[n]) for n in self._cells]

    def _cell(self, name: str, v: Value) -> Hashable:
        """At first by the upper end alone, which decides whether a neuron can fire, and with few cells below zero."""
        n, ends = 1 << (self.level - 2), span(v)
        lowest_cell = min(_layer(name) < len(self.question.network.layers) - 1, 9 - n)
        return tuple(
            None if end is None else max(lowest_cell, min(2 * n, -(-end * n // self.scales[name])))
            for end in ((ends.hi, ends.lo) if n > 4 else (ends.hi,))
        )

    def tree(self, state: Any, box: Box, land: Callable[[Any, Known], int]) -> Leaf | Split:
        """The cases of one step from `box`. Raises Unmet if one of them may violate the spec."""

        def choose(known: Known, refused: bool) -> str | None:
            names = self._all if refused else self._wanted
            return next((name for name in names if type(known[name]) is Interval), None)

        return grow(self.question, state, self._unknown.after(box), self.nodes, self.live, land, choose)


def outward(v: Interval, below: Fraction | None, above: Fraction | None) -> Value:
    """`v` with its ends moved out to multiples of `below` and `above`. A grid of None leaves an end alone.

    >>> str(outward(Interval(Fraction(1, 3), 1), Fraction(1, 4), Fraction(1, 4)))
    '(1/4, 1]'
    """
    lo = v.lo if below is None or v.lo is None else lowest(v.lo // below * below)
    hi = v.hi if above is None or v.hi is None else lowest(-(-v.hi // above) * above)
    wider = between(lo, hi, v.lo_open or lo != v.lo, v.hi_open or hi != v.hi, v.whole)
    return v if wider is None else wider


def _touched(nodes: list[Node]) -> set[str]:
    return {name for node in nodes for name in (node.name, *node.reads)}


def _line(name: str) -> str:
    """The same for all the stages of one delay."""
    return name.partition("+")[0]


def _layer(name: str) -> int:
    return int(name[1:].partition(".")[0])


def _scale(node: Node) -> Number:
    """The size of the values that matter to a node."""
    size: Number = (node.law.cell.fires and abs(node.law.cell.theta)) or max(map(abs, node.law.weights), default=0) or 1
    return size
