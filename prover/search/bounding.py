"""Bound all runs step by step in a few boxes. This rules out the steps that come too early for a violation."""

from collections.abc import Hashable, Iterator
from fractions import Fraction
from itertools import count, islice
from typing import Any

from prover.kernel.boxes import Known, Stage, State
from prover.model.intervals import Value, hull, span
from prover.model.numbers import Number
from prover.search.findings import Findings
from prover.search.grouping import Grouping, outward
from prover.search.trees import Unmet

NAME = "interval bounds"
# A leak lengthens the numbers at every step. Past this many bits they are rounded outwards.
BITS = 512


def bound(found: Findings) -> None:
    for level in count():
        stages = []
        try:
            for step, stage in enumerate(_stages(Grouping(found.question, level)), 1):
                found.cleared(NAME, step)
                if found.question.steps is not None:
                    stages.append(stage)
                if step == found.question.steps or not stage.states:
                    # Stages without end would fill memory, so they are made again if they do end.
                    return found.proved(NAME, *(stages or islice(_stages(Grouping(found.question, level)), step)))
                if step >= found.horizon:
                    return None
        except Unmet:
            continue


def _stages(grouping: Grouping) -> Iterator[Stage]:
    following = [(grouping.question.spec.start, dict(grouping.start))]
    numbers: dict[Hashable, int] = {}

    def land(successor: Any, known: Known) -> int:
        number = numbers.setdefault(grouping.key(successor, known), len(following))
        if number == len(following):
            following.append((successor, {name: known[name] for name in grouping.live}))
        box = following[number][1]
        box.update({name: hull(v, known[name]) for name, v in box.items()})
        return number

    while True:
        boxes = [
            (state, {name: _shortened(v, grouping.scales[name]) for name, v in box.items()}) for state, box in following
        ]
        following.clear()
        numbers.clear()
        yield Stage({}, (), tuple(State(state, box, grouping.tree(state, box, land)) for state, box in boxes))


def _shortened(v: Value, scale: Number) -> Value:
    ends = span(v)
    if all(end is None or end.denominator.bit_length() <= BITS for end in (ends.lo, ends.hi)):
        return v
    grid = Fraction(scale) / 2 ** (BITS // 2)
    return outward(ends, grid, grid)
