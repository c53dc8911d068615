"""What each step of an unrolling has to compute: fold constants forwards, then trace demand backwards."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from prover import budget
from prover.kernel.boxes import Box, Known, blank, evaluate
from prover.model.circuit import LAST, Circuit, Node, in_order, state_of
from prover.model.intervals import Interval
from prover.model.specs import Question


@dataclass(frozen=True)
class Step:
    """`common` and `folded` are the same on every input. `nodes` depend on it, and carry `live` onwards."""

    common: Box
    folded: list[Node]
    nodes: list[Node]
    live: tuple[str, ...]


def fold(question: Question, steps: int) -> list[Known]:
    """Bounds on every value at each step, with the input unknown. Only what changes is evaluated again."""
    circuit = question.circuit
    nodes = circuit.cone(circuit.outputs)
    state = state_of(nodes)
    known = blank(question).after({name: circuit.initial(name) for name in state})
    evaluate(nodes, known)
    history = [known]
    while len(history) < steps:
        budget.tick()
        moved = {name: known[name] for name in state if known[name] != known[LAST + name]}
        known = known.after(moved)
        changed = {LAST + name for name in moved}
        for node in nodes if changed else ():
            if not changed.isdisjoint(node.reads):
                before = known[node.name]
                evaluate((node,), known)
                if known[node.name] != before:
                    changed.add(node.name)
        history.append(known)
    return history


def plan(question: Question, steps: int) -> list[Step]:
    """The work of each step. A value that folds to a number cuts off all that lies behind it."""
    circuit, unknown = question.circuit, blank(question)
    result: list[Step] = []
    live: list[str] = []
    common: Box = {}
    for known in reversed(fold(question, steps)):
        budget.tick()
        nodes, reached = _behind(circuit, [*circuit.outputs, *live], lambda v, k=known: type(k[v]) is Interval)
        constants = [name for name in reached if type(known[name]) is not Interval]
        folded, used = _behind(circuit, [*constants, *common], lambda v, k=known: k[v] != unknown[v])
        common = {
            name.removeprefix(LAST): known[name]
            for name in used
            if name.startswith(LAST) and known[name] != unknown[name]
        }
        result.append(Step(common, folded, nodes, tuple(live)))
        live = [n.removeprefix(LAST) for n in reached if n.startswith(LAST) and type(known[n]) is Interval]
    return result[::-1]


def _behind(circuit: Circuit, names: Iterable[str], follow: Callable[..., bool]) -> tuple[list[Node], list[str]]:
    """The nodes behind `names` within one step, going only through values that `follow`; and all names met."""
    reached = list(dict.fromkeys(names))
    seen, nodes = set(reached), set()
    for name in reached:
        if name[0] in "svcur" and follow(name) and (node := circuit[name]) not in nodes:
            nodes.add(node)
            new = [read for read in dict.fromkeys(node.reads) if read not in seen]
            seen.update(new)
            reached += new
    return in_order(nodes), reached
