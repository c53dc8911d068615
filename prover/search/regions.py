"""Box proofs on real inputs: split where the first layer's neurons switch, and merge runs that go on alike."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from heapq import nlargest
from itertools import islice, product
from operator import itemgetter
from typing import TypeAlias

from prover import budget
from prover.kernel.boxes import BoxProof, Known, Leaf, Split, Stage, State, blank, evaluate
from prover.model.circuit import Node
from prover.model.error_bound import Course, ErrorBound, ends, joined
from prover.model.expressions import Undefined
from prover.model.intervals import Interval, Value, halves, hull
from prover.model.numbers import Number, lowest
from prover.model.specs import Question, Rows
from prover.search.plan import Step, plan
from prover.search.trees import refine

# The input cell and the output at each step of a run.
Trail: TypeAlias = tuple[tuple[tuple[Value, ...], tuple[Value, ...]], ...]
# Runs that give the same answer to alike(t, output at step t) are merged.
Alike: TypeAlias = Callable[[int, tuple[Number, ...]], Hashable]
Cuts: TypeAlias = dict[str, list[Number]]

SUSPECTS = 8
CORNERS = 32


class Loose(Exception):
    """The bound on the error reaches eps at `step`. One of the `suspects` may show that the error does too."""

    def __init__(self, step: int, bound: Number | None, suspects: Iterator[Rows]) -> None:
        self.step, self.bound, self.suspects = step, bound, suspects


@dataclass
class _Group:
    """Runs merged into one state of the proof. `trail` is the one with the largest error."""

    number: int
    course: Course
    live: tuple[Value, ...]
    trail: Trail

    def absorb(self, course: Course, live: tuple[Value, ...], trail: Trail) -> None:
        if course.error[1] > self.course.error[1]:
            self.trail = trail
        self.course = joined(self.course, course)
        if live != self.live:
            self.live = tuple(map(hull, self.live, live))


@dataclass
class _Stage:
    """Grows the trees of step t, and collects where their leaves land."""

    question: Question
    spec: ErrorBound
    t: int
    step: Step
    alike: Alike | None
    following: dict[Hashable, _Group] = field(default_factory=dict)
    failures: list[tuple[Number | None, Trail]] = field(default_factory=list)

    def __post_init__(self) -> None:
        # Wide sums are slow on undecided spikes and nothing in this step reads them, so they wait for a leaf.
        last = len(self.question.network.layers) - 1
        self.early = [node for node in self.step.nodes if node.rank[0] < last]
        self.late = [node for node in self.step.nodes if node.rank[0] >= last]
        self.late_names = tuple(node.name for node in self.late)
        self.read = self.spec.target.reads(self.t)

    def tree(self, group: _Group, known: Known, all_cuts: Cuts) -> Leaf | Split:
        first, undecided = refine(self.early, known, None)
        late = [_without_silent(node, known) for node in self.late]

        def branch(run: tuple[str, ...], pending: list[Node], cuts: Cuts) -> Leaf | Split:
            budget.tick()
            x = next((x for x in cuts if cuts[x] and x in self.read), None)
            if x is None:
                evaluate(late, known)
                run += self.late_names
                z = tuple(map(known.__getitem__, self.question.circuit.outputs))
                live = tuple(map(known.__getitem__, self.step.live))
                if Interval not in map(type, z + live) or (x := next(filter(cuts.get, cuts), None)) is None:
                    return Leaf(run, self.land(group, known, z, live))
            j, cases = len(cuts[x]) // 2, []
            # Putting back the few values that a case changes is far quicker than copying them all.
            changing = [x, *(name for node in pending for name in (node.name, node.c, node.u) if name)]
            before = {name: known[name] for name in changing}
            for part, rest in zip(halves(known[x], cuts[x][j]), (cuts[x][:j], cuts[x][j + 1 :]), strict=True):
                known[x] = known[x] if part is None else part
                cases.append(branch(*refine(pending, known, {x}), cuts | {x: rest}))
                known.update(before)
            return Split(run, x, cuts[x][j], *cases)

        return branch(first, undecided, all_cuts)

    def land(self, group: _Group, known: Known, z: tuple[Value, ...], live: tuple[Value, ...]) -> tuple[int, ...]:
        course = self.spec.after(group.course, known, z)
        trail = (*group.trail, (tuple([known[x] for x in self.question.circuit.inputs]), z))
        if course is None or course.error[1] >= self.spec.eps:
            self.failures.append((course and course.error[1], trail))
            return ()
        key = live if self.alike is None else self.alike(self.t, tuple([ends(v)[0] for v in z]))
        if key in self.following:
            self.following[key].absorb(course, live, trail)
        else:
            self.following[key] = _Group(len(self.following), course, live, trail)
        return (self.following[key].number,)


def _without_silent(node: Node, known: Known) -> Node:
    """The node less its synapses from neurons that are known not to fire, which is nearly all of them."""
    count = len(node.law.weights)
    kept = [i for i, name in enumerate(node.reads[2 : 2 + count]) if name[0] != "s" or known[name] != 0]
    reads = (*node.reads[:2], *[node.reads[2 + i] for i in kept], *node.reads[2 + count :])
    law = replace(node.law, weights=tuple([node.law.weights[i] for i in kept]))
    return replace(node, law=law, reads=reads, read=itemgetter(*reads))


def switches(question: Question) -> Cuts:
    """For each input, the points inside K where a first-layer neuron that reads it alone meets its threshold."""
    first, inputs = question.network.layers[0], question.circuit.inputs
    cuts: list[set[Number]] = [set() for _ in inputs]
    for i, row in enumerate(first.W.rows):
        if len(row) == 1:
            ((k, w),) = row.items()
            cut = lowest(Fraction(first.at("theta", i) - first.at("b", i) - first.at("b_v", i), w))
            if None not in halves(question.spec.domain(k), cut):
                cuts[k].add(cut)
    return dict(zip(inputs, map(sorted, cuts), strict=True))


def cover(question: Question, spec: ErrorBound, T: int, alike: Alike | None) -> tuple[BoxProof, Number]:
    """A proof for T steps, and the bound on the error that it reaches. Raises Loose."""
    cuts, groups, stages = switches(question), [_Group(0, spec.start, (), ())], []
    tracked: tuple[str, ...] = ()
    for t, step in enumerate(plan(question, T), 1):
        shared = blank(question).after(step.common)
        evaluate(step.folded, shared)
        stage, states = _Stage(question, spec, t, step, alike), []
        for group in budget.tracked(f"step {t} of {T}", groups):
            box = dict(zip(tracked, group.live, strict=True))
            states.append(State(group.course, box, stage.tree(group, shared.after(box), cuts)))
        if stage.failures:
            worst = nlargest(SUSPECTS, stage.failures, key=lambda failure: failure[0] or spec.eps)
            raise Loose(t, worst[0][0], (rows for _, trail in worst for rows in _corners(spec, trail)))
        stages.append(Stage(step.common, tuple(node.name for node in step.folded), tuple(states)))
        groups, tracked = list(stage.following.values()), step.live
    return BoxProof(question, tuple(stages)), max(group.course.error[1] for group in groups)


def _corners(spec: ErrorBound, trail: Trail) -> list[Rows]:
    """Inputs at the corners of the trail's cells whose error may reach eps, the largest first."""
    runs: list[tuple[Course, Rows]] = [(spec.start, ())]
    for cell, z in trail:
        longer = []
        for (course, rows), row in product(runs, islice(product(*map(_extremes, cell)), CORNERS)):
            budget.tick()
            try:
                longer.append((spec.target.advance(course, [*map(ends, row)], [*map(ends, z)]), (*rows, row)))
            except Undefined:
                continue
        runs = nlargest(CORNERS, longer, key=lambda run: run[0].error[1])
    return [rows for course, rows in runs[:2] if course.error[1] >= spec.eps]


def _extremes(side: Value) -> list[Number]:
    lo, hi = ends(side)
    if not isinstance(side, Interval):
        return [lo]
    return [lo, lowest(hi - Fraction(hi - lo, 1024)) if side.hi_open else hi]
