"""Grow one state's decision tree: split on a bit only while the spec or the next state depends on it."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from prover import budget
from prover.kernel.boxes import Known, Leaf, Split, bounds, narrowed
from prover.model.circuit import Circuit, Node
from prover.model.intervals import Interval
from prover.model.machines import Machine
from prover.model.specs import Question
from prover.search import turns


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
    choose: Callable[[Known, bool], str | None] | None = None,
) -> Leaf | Split:
    """The tree for spec state `state`. `land` numbers the state that a leaf reaches, given the spec's.

    `choose` names the next bit to split on, given whether the outputs have been refused. Without it,
    inputs are split until the outputs are accepted and all of `live` is exact.
    """
    spec, circuit = question.spec, question.circuit

    def branch(known: Known, pending: list[Node], changed: set[str] | None, later: list[Node]) -> Leaf | Split:
        """`later` holds sums that are put off, and out of date, while more splits are sure to come."""
        budget.tick()
        bit = spec.open_bit(state, known)
        if later and bit is None and spec.step(state, known, [known[name] for name in circuit.outputs]) == []:
            return Leaf((), ())
        run, pending = refine(pending, known, changed)
        if bit is None and choose and (pending or later):
            bit = choose(known, False)
        if bit is not None:
            while pending and pending[-1].name[0] != "s":
                later = [pending.pop(), *later]
        else:
            if later:
                more, later = refine(later, known, None)
                run, pending, later = run + more, pending + later, []
            successors = spec.step(state, known, [known[name] for name in circuit.outputs])
            if pending and successors != []:
                if choose is None:
                    bit = _open_bit(circuit, known, circuit.outputs if successors is None else live)
                elif successors is None:
                    bit = choose(known, True)
            if bit is None:
                if successors is None:
                    raise Unmet(known)
                return Leaf(run, tuple([land(successor, known) for successor in successors]))
        cases = [branch(narrowed(circuit, known, bit, value), pending, {bit}, later) for value in (0, 1)]
        return Split(run, bit, 1, *cases)

    return branch(known, list(nodes), None, [])


def note_growth(question: Question, states: int, spec_states: int) -> None:
    """While a search has hardly more states than the machine that it follows, it is sure to be the best one."""
    turns.set_discount(1 / 64 if isinstance(question.spec, Machine) and states <= 2 * spec_states + 2 else 1)


def refine(nodes: Sequence[Node], known: Known, changed: set[str] | None) -> tuple[tuple[str, ...], list[Node]]:
    """Evaluate the nodes that read a changed value (None: all). Give those that moved, and those still open."""
    moved, pending, work = [], [], 8 + len(nodes) // 8
    for node in nodes:
        if changed is not None and changed.isdisjoint(node.reads):
            pending.append(node)
            continue
        out, c, u = bounds(node, node.read(known))
        # After a split, a node with few synapses mostly meets values whose bounds are remembered.
        work += len(node.reads) + 4 if changed is None or len(node.reads) > 16 else 2
        if work > turns.TURN:  # one step of a large network is many turns
            budget.tick()
            turns.spend(work)
            work = 0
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
    turns.spend(work)
    return tuple(moved), pending


def _open_bit(circuit: Circuit, known: Known, goals: Iterable[str]) -> str | None:
    """An unset input bit or gate that some undetermined goal depends on."""
    pending = [name for name in goals if type(known[name]) is Interval][::-1]
    seen = set(pending)
    while pending:
        name = pending.pop()
        if name[0] in "xg":
            return name
        if name[0] in "svcur":
            reads = [r for r in circuit[name].reads[::-1] if r not in seen and type(known[r]) is Interval]
            seen.update(reads)
            pending += reads
    return None
