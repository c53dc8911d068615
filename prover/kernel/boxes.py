"""Rule 2. A closed set of boxes.

A box bounds some of a network's state variables; the others are unknown. The invariant before step t is:
the network lies in stage t's common box, and, with the spec, in one of stage t's states.

Premises: the first stage holds at the start; from each state, on each leaf of its tree, one interval step
    gives outputs that the spec accepts and lands in a state of the next stage. A last stage that is not
    the question's last step is its own next stage.
Conclusion: the network meets the spec on every input, through the question's steps.
Refuses: a start, an output or a successor that is not shown to be inside, and a case that is missing.

The certificate only says which nodes to evaluate and where to split. Any such choice is sound: a value not
yet computed is unknown, and a bound that holds in a case holds in its subcases.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, TypeAlias

from prover.kernel.findings import Rejected, Theorem
from prover.model.circuit import LAST, NOTHING, Circuit, Node
from prover.model.dynamics import respond
from prover.model.intervals import ANY, BIT, Value, both, contains, halves, shown
from prover.model.numbers import Number
from prover.model.pulse import beat, pulse
from prover.model.rule import Decide
from prover.model.specs import Question

Box: TypeAlias = Mapping[str, Value]


@dataclass(frozen=True, slots=True)
class Leaf:
    """Evaluate the nodes in `run`; the step then lands in the next stage's states numbered `into`."""

    run: tuple[str, ...]
    into: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Split:
    """Evaluate the nodes in `run`; then take the cases `name` < `at` and `name` >= `at`."""

    run: tuple[str, ...]
    name: str
    at: Number
    below: "Leaf | Split"
    above: "Leaf | Split"


@dataclass(frozen=True, slots=True)
class State:
    spec: Any
    box: Box
    tree: Leaf | Split


@dataclass(frozen=True)
class Stage:
    """`common` holds in all of `states`, and evaluating `run` on it needs nothing of them or of the input."""

    common: Box
    run: tuple[str, ...]
    states: tuple[State, ...]


@dataclass(frozen=True)
class BoxProof:
    question: Question
    stages: tuple[Stage, ...]


class Known(dict[str, Value]):
    """Bounds on the values of one step. Spikes and gates are bits; of the rest nothing is known at first."""

    def __missing__(self, name: str) -> Value:
        return BIT if name.startswith(("s", "g")) else ANY

    def after(self, box: Box) -> "Known":
        """With the previous step's state in `box`."""
        known = Known(self)
        known.update({LAST + name: value for name, value in box.items()})
        return known


def blank(question: Question) -> Known:
    """What is known at any step: that the input lies in its domain."""
    return Known({NOTHING: 0} | {name: question.spec.domain(k) for k, name in enumerate(question.circuit.inputs)})


_remembered = lru_cache(maxsize=1 << 16)(respond)
_GIVEN_SPIKE = partial(both, spike=0), partial(both, spike=1)


def bounds(node: Node, values: tuple[Value, ...], decide: Decide = both) -> tuple[Value, Value, Value]:
    """One interval step of a node. Small nodes meet the same values again and again; large ones would fill memory."""
    return (_remembered if len(values) < 300 else respond)(node.law, values, decide)


def evaluate(nodes: Iterable[Node], known: Known) -> None:
    for node in nodes:
        known[node.name], c, u = bounds(node, node.read(known))
        if node.c:
            known[node.c] = c
        if node.u:
            known[node.u] = u


def narrowed(circuit: Circuit, known: Known, name: str, part: Value) -> Known:
    """The case in which `name` lies in `part`. A neuron's spike also tells on which side its potential fell."""
    case = Known(known)
    case[name] = part
    if name.startswith("s") and isinstance(part, int) and (node := circuit[name]).name == name and node.u:
        case[node.u] = bounds(node, node.read(known), _GIVEN_SPIKE[part])[2]
    return case


def check(proof: BoxProof, tick: Callable[[], None] = lambda: None) -> Theorem:
    """Check the proof, or raise Rejected. `tick` is called often, and may raise to give up."""
    question = proof.question
    with pulse(tick):
        _stages(question, proof.stages[: question.steps])
        return Theorem(question.statement, question.scope, question.spec.trusts)


def _stages(question: Question, stages: tuple[Stage, ...]) -> None:
    spec, circuit = question.spec, question.circuit
    if not stages or not stages[0].states or not spec.covers(stages[0].states[0].spec, spec.start):
        raise Rejected("the first state is not the one in which the spec starts")
    for box in (stages[0].common, stages[0].states[0].box):
        _inside(box, {name: circuit.initial(name) for name in box}, "at the start")
    for t, stage in enumerate(stages, 1):
        beat()
        following = None if t == question.steps else stages[min(t, len(stages) - 1)]
        known = blank(question).after(stage.common)
        evaluate(_nodes(circuit, stage.run), known)
        if following is not None:
            _inside(following.common, known, f"step {t}, common box")
        for i, state in enumerate(stage.states):
            _cases(question, state, known.after(state.box), following, f"step {t}, state {i}")


def _nodes(circuit: Circuit, run: tuple[str, ...]) -> Iterator[Node]:
    for name in run:
        beat()
        yield circuit[name]


def _cases(question: Question, state: State, known: Known, following: Stage | None, where: str) -> None:
    spec, circuit = question.spec, question.circuit
    pending = [(state.tree, known)]
    while pending:
        beat()
        tree, known = pending.pop()
        evaluate(_nodes(circuit, tree.run), known)
        if isinstance(tree, Split):
            for branch, part in zip((tree.below, tree.above), halves(known[tree.name], tree.at), strict=True):
                if part is not None:
                    pending.append((branch, narrowed(circuit, known, tree.name, part)))
            continue
        y = [known[name] for name in circuit.outputs]
        successors = spec.step(state.spec, known, y)
        if successors is None:
            x = [known[name] for name in circuit.inputs]
            raise Rejected(f"{where}: the spec does not accept output {shown(*y)} on input {shown(*x)}")
        if following is not None:
            listed = [following.states[i] for i in tree.into if 0 <= i < len(following.states)]
            for successor in successors:
                beat()
                target = next((s for s in listed if spec.covers(s.spec, successor)), None)
                if target is None:
                    raise Rejected(f"{where}: the spec moves to {successor!r}, and the leaf lists no such state")
                _inside(target.box, known, where)


def _inside(box: Box, known: Mapping[str, Value], where: str) -> None:
    for name, allowed in box.items():
        found = known[name]
        if found is not allowed and not contains(allowed, found):
            raise Rejected(f"{where}: {name} must lie in {shown(allowed)}, but is {shown(found)}")
