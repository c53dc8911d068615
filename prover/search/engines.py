"""The engines that suit a question, and the share of the work that each gets."""

import time
from bisect import bisect_right
from dataclasses import replace
from functools import partial
from math import inf

from prover import budget
from prover.model.maps import EveryMap
from prover.model.twins import Twin
from prover.search import bounding, matching, probing, reachable, sampling, turns, widening
from prover.search.findings import Findings
from prover.search.trees import note_growth
from prover.search.turns import SECOND, Engine
from prover.search.unroll import Violation, unroll

MATCHING = "matching of neurons"
UNROLLING = "unrolling"
ENUMERATION = "enumeration"
FIRST_SAVING = 0.1  # seconds
DECISIVE = 24  # a run that would settle the question may cost this many times the savings
OVERRUN = 8  # a run is broken off at this many times its estimate: ties can make it far slower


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
        Engine(partial(enumerate_inputs, found, cluster), waits=wait + FIRST_SAVING * SECOND),
    ]
    # Where a single exact step takes long, loading compiled code is no delay.
    late = SECOND / 3 if question.spec.horizon or question.network.synapses < SECOND / 10 else 0
    chosen.append(Engine(partial(sampling.sample, found), price=2, waits=wait + late))
    if question.spec.horizon is None:
        chosen.append(Engine(partial(widening.widen, found), price=1 / 4, waits=wait))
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

    def note(states: int, spec_states: int) -> None:
        if question.steps:  # else unrolling proves only a spec that ends, and earns no discount
            note_growth(question, states, spec_states)

    while horizons[-1] >= 16 and question.spec.horizon is None:
        horizons.append(horizons[-1] // 8)
    for steps in reversed(horizons):
        stages = []
        note(1, 1)
        if question.spec.horizon is None:
            turns.spend(min(steps, found.horizon) * question.network.synapses)
        try:
            for stage in unroll(question, min(steps, found.horizon)):
                stages.append(stage)
                found.cleared(UNROLLING, len(stages))
                note(len(stage.states), len({state.spec for state in stage.states}))
        except Violation as violation:
            return found.violated(UNROLLING, violation.rows, shortest=True)
        if len(stages) == question.steps or not stages[-1].states:
            return found.proved(UNROLLING, *stages)


def enumerate_inputs(found: Findings, cluster: str | None) -> None:
    """Try every input. Compiled code takes no turns, so it saves up seconds, and runs what it can afford."""
    from prover.search import enumeration

    def cost(steps: int) -> float:
        seconds = enumeration.cost(replace(found.question, steps=steps))
        return inf if seconds is None else seconds * pace

    # An estimate knows nothing of pruning or of a cluster's size, so it is corrected by the runs so far.
    saved, pace = FIRST_SAVING, 1 if cluster is None else 1 / 16
    while found.safe < found.horizon and not found.trusted_by and cost(found.safe + 1) < budget.remaining():
        steps = found.horizon
        if cost(steps) > min(saved * DECISIVE, budget.remaining()):
            deeper = range(found.safe + 1, min(found.horizon, found.safe + 1000))
            steps = found.safe + bisect_right(deeper, min(saved, budget.remaining()), key=cost)
        if steps > found.safe:
            start, estimate = time.perf_counter(), cost(steps)
            try:
                with budget.limit(OVERRUN * (estimate + FIRST_SAVING) if cluster is None else inf):
                    rows = enumeration.first_violation(replace(found.question, steps=steps), cluster)
            except enumeration.Unfinished as partly:
                found.cleared(ENUMERATION, partly.clear)
                found.violated(ENUMERATION, partly.rows or found.rows)
                if cluster is not None:
                    raise
                budget.tick()
                pace *= OVERRUN
            else:
                if rows is not None:
                    return found.violated(ENUMERATION, rows, shortest=True)
                found.cleared(ENUMERATION, steps)
                found.trusted_by = ENUMERATION if steps == found.question.steps else ""
                pace *= min(1, (time.perf_counter() - start + 0.1) / estimate)
        turns.spend(saved / 2 * SECOND)
        saved = min(1.5 * saved, budget.remaining())
