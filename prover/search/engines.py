"""The engines that suit a question, and the share of the work that each gets."""

from dataclasses import replace
from functools import partial

from prover import budget
from prover.model.maps import EveryMap
from prover.model.twins import Twin
from prover.search import bounding, matching, probing, reachable, turns, widening
from prover.search.findings import Findings
from prover.search.trees import note_growth
from prover.search.turns import SECOND, Engine
from prover.search.unroll import Violation, unroll

MATCHING = "matching of neurons"
UNROLLING = "unrolling"
ENUMERATION = "enumeration"


def engines(found: Findings, cluster: str | None) -> list[Engine]:
    """Structure first, then reachability, then enumeration. A later one waits, so that easy cases never start it."""
    question = found.question
    unrolling, closing = Engine(partial(_unroll, found)), Engine(partial(reachable.close, found))
    if isinstance(question.spec, EveryMap):  # only unrolling splits on table bits
        return [unrolling]
    wait = SECOND / 50 + 8 * question.network.neurons
    first, second = (closing, unrolling) if question.steps is None else (unrolling, closing)
    chosen = [
        replace(first, price=2),
        Engine(partial(bounding.bound, found), price=2, waits=wait),
        Engine(partial(probing.probe, found), price=2, waits=wait),
        Engine(partial(_enumerate, found, cluster), waits=wait + SECOND / 10),
    ]
    if question.spec.horizon is None:
        chosen.append(Engine(partial(widening.widen, found), price=1 / 2, waits=wait))
        chosen.append(replace(second, price=4, waits=wait))
    if isinstance(question.spec, Twin):
        chosen.insert(0, Engine(partial(_match, found, question.spec), price=1 / 64, waits=-wait))
    return chosen


def _match(found: Findings, twin: Twin) -> None:
    if matching.matched(found.question.network, twin.other):
        found.trusted_by = MATCHING


def _unroll(found: Findings) -> None:
    """Planning costs time for every step, so a long horizon is approached in stages: a fault may be shallow."""
    question = found.question
    horizons = [question.steps or 4 * 8**6]
    while horizons[-1] >= 16 and question.spec.horizon is None:
        horizons.append(horizons[-1] // 8)
    for steps in reversed(horizons):
        stages = []
        note_growth(question, 1, 1)
        if question.spec.horizon is None:
            turns.spend(min(steps, found.horizon) * question.network.synapses)
        try:
            for stage in unroll(question, min(steps, found.horizon)):
                stages.append(stage)
                found.cleared(UNROLLING, len(stages))
                note_growth(question, len(stage.states), len({state.spec for state in stage.states}))
        except Violation as violation:
            return found.violated(UNROLLING, violation.rows, shortest=True)
        if len(stages) == question.steps:
            return found.proved(UNROLLING, *stages)


def _enumerate(found: Findings, cluster: str | None) -> None:
    """Try every input, to one horizon after another. The others get their share of each before it starts."""
    try:
        from prover.search import enumeration
    except ImportError:
        return

    def cost(steps: int) -> float:
        seconds = enumeration.cost(replace(found.question, steps=steps))
        return float("inf") if seconds is None else seconds

    while found.safe < found.horizon and not found.trusted_by:
        steps = found.safe + 1
        least, stride = cost(steps), 1
        while stride:  # as far as a few times the least cost goes
            if steps + stride <= found.horizon and cost(steps + stride) <= 4 * least < float("inf"):
                steps, stride = steps + stride, stride * 2
            else:
                stride //= 2
        if cost(steps) > budget.remaining():
            steps = found.safe + 1
        if least == float("inf") or (cluster is None and least > budget.remaining()):
            return
        decisive = cost(found.horizon) < budget.remaining()
        turns.spend(cost(steps) * SECOND / (16 if decisive else 2))
        if found.safe >= steps:
            continue
        rows = enumeration.first_violation(replace(found.question, steps=steps), cluster)
        if rows is not None:
            return found.violated(ENUMERATION, rows, shortest=True)
        found.cleared(ENUMERATION, steps)
        if steps == found.question.steps:
            found.trusted_by = ENUMERATION
