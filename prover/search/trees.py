"""Grow one state's decision tree: split on a bit only while the spec or the next state depends on it."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from prover import budget
from prover.kernel.boxes import Known, Leaf, Split, bounds
from prover.model.circuit import Circuit, Node
from prover.model.intervals import Interval
from prover.model.specs import Question


class Unmet(Exception):
    """The spec does not accept the outputs in `known`, and no bit is left to split on."""

    def __init__(self, known: Known) -> None:
        self.known = known


def grow(
    question: Question,
    state: Any,
    known: Known,
    nodes: Sequence[Node],
    live: Sequence[str],
    land: Callable[[Any, Known], int],
) -> Leaf | Split:
    """The tree for spec state `state`. `land` numbers the state that a leaf reaches, given the spec's."""
    spec, circuit = question.spec, question.circuit

    def branch(known: Known, pending: Sequence[Node], changed: set[str] | None) -> Leaf | Split:
        budget.tick()
        run, pending = _refine(pending, known, changed)
        bit = spec.open_bit(state, known)
        if bit is None:
            successors = spec.step(state, known, [known[name] for name in circuit.outputs])
            if pending and successors != []:
                bit = _open_bit(circuit, known, circuit.outputs if successors is None else live)
            if bit is None:
                if successors is None:
                    raise Unmet(known)
                return Leaf(run, tuple([land(successor, known) for successor in successors]))
        cases = []
        for value in (0, 1):
            case = Known(known)
            case[bit] = value
            cases.append(branch(case, pending, {bit}))
        return Split(run, bit, 1, *cases)

    return branch(known, nodes, None)


def _refine(
    nodes: Sequence[Node], known: Known, changed: set[str] | None
) -> tuple[tuple[str, ...], list[Node]]:
    """Evaluate the nodes that read a changed value (None: all). Give those that moved, and those still open."""
    moved, pending = [], []
    for node in nodes:
        if changed is not None and changed.isdisjoint(node.reads):
            pending.append(node)
            continue
        out, c, u = bounds(node, node.read(known))
        if node.c or node.u or out != known[node.name]:
            moved.append(node.name)
            known[node.name] = out
            if changed is not None:
                changed.add(node.name)
        if node.c:
            known[node.c] = c
        if node.u:
            known[node.u] = u
        if type(out) is Interval or (node.c and type(c) is Interval) or (node.u and type(u) is Interval):
            pending.append(node)
    return tuple(moved), pending


def _open_bit(circuit: Circuit, known: Known, goals: Iterable[str]) -> str | None:
    """An unset input bit or gate that some undetermined goal depends on."""
    todo = [name for name in goals if type(known[name]) is Interval][::-1]
    seen = set(todo)
    while todo:
        name = todo.pop()
        if name[0] in "xg":
            return name
        if name[0] in "svcur":
            reads = [r for r in circuit[name].reads[::-1] if r not in seen and type(known[r]) is Interval]
            seen.update(reads)
            todo += reads
    return None
