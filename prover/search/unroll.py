"""Unroll a question step by step on binary inputs, merging runs whose live state is equal."""

from collections.abc import Iterator
from typing import Any, TypeAlias

from prover import budget
from prover.kernel.boxes import Known, Stage, State, blank, evaluate
from prover.model.intervals import Interval
from prover.model.specs import Question, Rows
from prover.search.plan import plan
from prover.search.trees import Unmet, grow

# The inputs that lead to a state, as a linked list: (the trail before, this step's row).
Trail: TypeAlias = "tuple[Trail, tuple[int, ...]] | None"


class Violation(Exception):
    """An input on which, search believes, the spec is violated at the last step."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows


def extended(trail: Trail, question: Question, known: Known) -> Trail:
    """`trail` and one more step: the bits set in `known`, with 0 for the others."""
    return trail, tuple([int(type(known[x]) is not Interval and known[x] == 1) for x in question.circuit.inputs])


def rows_of(trail: Trail) -> Rows:
    rows = []
    while trail is not None:
        trail, row = trail
        rows.append(row)
    return tuple(rows[::-1])


def unroll(question: Question, steps: int) -> Iterator[Stage]:
    """The stages of a proof, one a step: the first k prove k steps. Raises a shortest Violation."""
    frontier: dict[tuple[Any, tuple[Any, ...]], tuple[int, Trail]] = {(question.spec.start, ()): (0, None)}
    tracked: tuple[str, ...] = ()
    for t, step in enumerate(plan(question, steps)):
        if not frontier:  # the spec has ended on every input, and an empty stage is its own next stage
            yield Stage({}, (), ())
            break
        budget.progress("unrolling", t, steps)
        shared = blank(question).after(step.common)
        evaluate(step.folded, shared)
        states = []
        following: dict[tuple[Any, tuple[Any, ...]], tuple[int, Trail]] = {}
        for (state, values), (_, trail) in frontier.items():

            def land(successor: Any, known: Known) -> int:
                key = (successor, tuple(map(known.__getitem__, step.live)))  # noqa: B023
                if (found := following.get(key)) is None:  # noqa: B023
                    found = following[key] = (len(following), extended(trail, question, known))  # noqa: B023
                return found[0]

            box = dict(zip(tracked, values, strict=True))
            try:
                states.append(State(state, box, grow(question, state, shared.after(box), step.nodes, step.live, land)))
            except Unmet as unmet:
                raise Violation(rows_of(extended(trail, question, unmet.known))) from None
        yield Stage(step.common, tuple(node.name for node in step.folded), tuple(states))
        frontier, tracked = following, step.live
    budget.progress("unrolling", steps, steps)
