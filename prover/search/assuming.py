"""How long an assumption about the inputs can be met. A proof under one that nothing meets would say nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from typing import Any

from prover import budget
from prover.kernel.boxes import Known, blank, evaluate
from prover.model.circuit import state_of
from prover.model.intervals import Interval
from prover.model.network import Layer, Network
from prover.model.properties import Property
from prover.model.specs import Question

State = tuple[Any, ...]


@dataclass(frozen=True)
class Lifetime:
    """Some input meets the assumption for `steps` steps. If `ends`, none meets it for longer."""

    steps: float
    ends: bool = False


def lifetime(assume: str, inputs: int, steps: int | None) -> Lifetime:
    """Search depth first for an input that meets the assumption for `steps` steps, or that can repeat for ever.

    >>> lifetime("count(x0) <= 2 and (x0 or prev(x0))", 1, None)
    Lifetime(steps=4, ends=True)
    """
    question = Question(Network(inputs, [Layer([{}])]), Property("True", assume), None)
    circuit = question.circuit
    held = circuit.outputs[1]
    nodes = circuit.cone([held])
    live = state_of(nodes)
    bits = list(dict.fromkeys(read for node in nodes for read in node.reads if read[0] == "x"))

    def successors(state: State) -> Iterator[State]:
        pending = [blank(question).after(dict(zip(live, state, strict=True)))]
        while pending:
            budget.tick()
            evaluate(nodes, known := pending.pop())
            after = tuple(map(known.__getitem__, live))
            if known[held] == 1 and Interval not in map(type, after):
                yield after
            elif known[held] != 0:
                bit = next(name for name in bits if type(known[name]) is Interval)
                pending += [Known(known | {bit: value}) for value in (1, 0)]

    # A counter that drifts for ever never repeats. Stop well after every constant has had its say.
    patience = 1000 + 4 * sum(abs(node.law.bias) + abs(node.law.cell.theta) for node in nodes)
    enough = min(steps or inf, patience)
    start = tuple(map(circuit.initial, live))
    path = {start: successors(start)}
    left = {start: 0}  # for each state, the most steps found that can follow it
    while path:
        state = next(reversed(path))
        if len(path) - 1 + left[state] >= enough:
            return Lifetime(enough)
        after = next(path[state], None)
        if after in path:
            return Lifetime(inf)
        if after is None:
            after, _ = path.popitem()
            state = next(reversed(path), start)
        elif after not in left:
            path[after], left[after] = successors(after), 0
            continue
        if path:
            left[state] = max(left[state], left[after] + 1)
    return Lifetime(left[start], ends=True)
