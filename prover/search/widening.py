"""Grow boxes until every step from them lands in them again: a proof for all T, however many states there are."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import chain, count
from typing import Any

from prover.kernel.boxes import Known, Leaf, Split, Stage, State
from prover.model.intervals import Value, contains, hull, span
from prover.model.numbers import Number
from prover.search.findings import Findings
from prover.search.grouping import Grouping, outward
from prover.search.trees import Unmet

NAME = "widened boxes"


@dataclass
class _Box:
    """`tree` was grown for `bounds`, unless the box is waiting; `reached` is what has landed since."""

    spec: Any
    bounds: dict[str, Value]
    reached: dict[str, Value] = field(default_factory=dict)
    moves: dict[str, list[int]] = field(default_factory=dict)
    tree: Leaf | Split = field(init=False)


def widen(found: Findings) -> None:
    # A coarse grid closes sooner, and a fine one overshoots less.
    for level, bits in chain([(0, 4), (0, 8), (1, 4), (2, 2), (2, 6)], zip(count(3), count(5))):
        if found.rows:
            return
        try:
            states = _closed(Grouping(found.question, level), bits)
        except Unmet:
            continue
        return found.proved(NAME, Stage({}, (), states))


def _closed(grouping: Grouping, bits: int) -> tuple[State, ...]:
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
            if name not in grouping.discrete:
                v = _wider(box.bounds[name], v, grouping.scales[name], bits, box.moves.setdefault(name, [0, 0]))
            box.bounds[name] = v
        box.reached = {}
        box.tree = grouping.tree(box.spec, box.bounds, land)
    return tuple(State(box.spec, box.bounds, box.tree) for box in boxes)


def _wider(old: Value, new: Value, scale: Number, bits: int, moves: list[int]) -> Value:
    """`new`, with each end that has moved pushed out to a grid of `bits` bits; lower ends matter less.

    Within the scale a grid has finitely many points. Beyond it, an end that keeps moving goes ever faster,
    and at last to infinity.
    """
    a, b = span(old), span(new)
    grids: list[Fraction | None] = [None, None]
    for upper, end, moved in (
        (0, b.lo, (a.lo, a.lo_open) != (b.lo, b.lo_open)),
        (1, b.hi, (a.hi, a.hi_open) != (b.hi, b.hi_open)),
    ):
        if end is None or not moved:
            continue
        power = -bits if upper else 2 - bits
        if not -scale <= end <= scale:
            moves[upper] += 1
            power += max(0, moves[upper] - 2 ** (bits - 2))
        if power > 2:
            b = replace(b, hi=None, hi_open=True) if upper else replace(b, lo=None, lo_open=True)
        grids[upper] = scale * Fraction(2) ** power
    return outward(b, *grids)
