"""List every state that can be reached, breadth first. If the list ends, it is a proof for all T."""

from typing import Any

from prover.kernel.boxes import Known, Stage, State, blank
from prover.model.circuit import state_of
from prover.search.findings import Findings
from prover.search.trees import Unmet, grow, note_growth
from prover.search.unroll import Trail, extended, rows_of

NAME = "closed set of states"


def close(found: Findings) -> None:
    question = found.question
    circuit, unknown = question.circuit, blank(question)
    nodes = circuit.cone(circuit.outputs)
    live = state_of(nodes)
    start = question.spec.start, tuple(map(circuit.initial, live))
    numbers = {start: 0}
    queue: list[tuple[tuple[Any, tuple[Any, ...]], Trail, int]] = [(start, None, 1)]
    states: list[State] = []
    spec_states = set()

    def land(successor: Any, known: Known) -> int:
        key = successor, tuple(map(known.__getitem__, live))
        if (number := numbers.setdefault(key, len(queue))) == len(queue):
            queue.append((key, extended(trail, question, known), step + 1))
        return number

    for (state, values), trail, step in queue:
        found.cleared(NAME, min(step - 1, found.horizon))
        spec_states.add(state)
        note_growth(question, len(states), len(spec_states))
        box = dict(zip(live, values, strict=True))
        try:
            states.append(State(state, box, grow(question, state, unknown.after(box), nodes, live, land)))
        except Unmet as unmet:
            if step <= found.horizon:
                found.violated(NAME, rows_of(extended(trail, question, unmet.known)), shortest=True)
            return
    found.proved(NAME, Stage({}, (), tuple(states)))
