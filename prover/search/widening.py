"""Grow boxes until every step from them lands in them again: a proof for all T, however many states there are."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from prover.kernel.boxes import Known, Leaf, Split, Stage, State
from prover.model.intervals import Value, contains, hull, span
from prover.search.findings import Findings
from prover.search.grouping import Grouping, groupings, outward
from prover.search.trees import Unmet

NAME = "widened boxes"


@dataclass
class _Box:
    """`tree` was grown for `bounds`, unless the box is waiting; `reached` is what has landed since."""

    spec: Any
    bounds: dict[str, Value]
    reached: dict[str, Value] = field(default_factory=dict)
    moves: Counter[tuple[str, int]] = field(default_factory=Counter)
    tree: Leaf | Split = Leaf((), ())


def widen(found: Findings) -> None:
    for grouping in groupings(found.question):
        if found.rows:
            return
        try:
            states = _closed(grouping)
        except Unmet:
            continue
        return found.proved(NAME, Stage({}, (), states))


def _closed(grouping: Grouping) -> tuple[State, ...]:
    boxes = [_Box(grouping.question.spec.start, dict(grouping.start))]
    numbers: dict[Hashable, int] = {}
    waiting = {0: None}  # a queue without repeats

    def land(successor: Any, known: Known) -> int:
        number = numbers.setdefault(grouping.key(successor, known), len(boxes))
        if number == len(boxes):
            boxes.append(_Box(successor, {name: known[name] for name in grouping.live}))
            waiting[number] = None
        box = boxes[number]
        for name, allowed in box.bounds.items():
            if not contains(allowed := box.reached.get(name, allowed), known[name]):
                box.reached[name] = hull(allowed, known[name])
                waiting[number] = None
        return number

    while waiting:
        del waiting[number := next(iter(waiting))]
        box = boxes[number]
        for name, v in box.reached.items():
            box.bounds[name] = _wider(grouping, name, box.bounds[name], v, box.moves)
        box.reached = {}
        box.tree = grouping.tree(box.spec, box.bounds, land)
    return tuple(State(box.spec, box.bounds, box.tree) for box in boxes)


def _wider(grouping: Grouping, name: str, old: Value, new: Value, moves: Counter[tuple[str, int]]) -> Value:
    """`new`, with each end that has moved pushed out to a grid. The grid doubles with each move, so moves end."""
    if name in grouping.discrete:
        return new
    a, b, scale = span(old), span(new), grouping.scales[name]
    grids: list[Fraction | None] = []
    for side, before, (end, is_open) in (
        (0, (a.lo, a.lo_open), (b.lo, b.lo_open)),
        (1, (a.hi, a.hi_open), (b.hi, b.hi_open)),
    ):
        if end is None or (end, is_open) == before:
            grids.append(None)
            continue
        moves[name, side] += 1
        power = moves[name, side] - FINE[0] - FINE[1] * grouping.level
        if abs(end) <= scale:  # never leap over a threshold, or over a cell
            power = min(power, 0, 2 - grouping.level)
        elif power > 2:
            b = replace(b, hi=None, hi_open=True) if side else replace(b, lo=None, lo_open=True)
        grids.append(scale * Fraction(2) ** power)
    return outward(b, *grids)


FINE = [4, 1]
