"""Find a real floating-point run that changes a spike, and replay it on the whole network."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from types import SimpleNamespace
from typing import Any

import numpy as np

from prover import budget
from prover.model.circuit import Circuit
from prover.model.numbers import Number, exact
from prover.model.rule import Decide, compare
from prover.model.specs import Rows
from prover.rounding.machine import ORDERS, Run
from prover.rounding.precision import Precision
from prover.rounding.shadow import Departure, Fired, Shadow, TooMany, explore, fired_in, follow

# For each order of summation. Past this, the answer is that a neuron comes too close.
MOST_MOVES = 2000


@dataclass(frozen=True)
class Witness:
    order: str
    departure: Departure


def _shadows(circuit: Circuit, names: Collection[str], p: Precision) -> Iterator[tuple[str, Shadow]]:
    return ((order, Shadow(circuit, names, Run(p, order))) for order in ORDERS)


@np.errstate(all="ignore")
def on_input(
    circuit: Circuit, names: Collection[str], p: Precision, rows: Rows, spikes: Sequence[Fired]
) -> Witness | None:
    """An order in which one of these neurons departs from the exact `spikes` on `rows`."""
    for order, shadow in _shadows(circuit, names, p):
        if departure := follow(shadow, rows, spikes):
            return Witness(order, departure)
    return None


@np.errstate(all="ignore")
def on_any_input(
    circuit: Circuit, names: Collection[str], p: Precision, choices: Sequence[Any], steps: int | None
) -> Witness | None:
    for order, shadow in _shadows(circuit, names, p):
        try:
            with suppress(TooMany):
                for _ in islice(explore(shadow, choices, MOST_MOVES), steps):
                    pass
        except Departure as departure:
            return Witness(order, departure)
    return None


@np.errstate(all="ignore")
def replay(circuit: Circuit, names: Collection[str], p: Precision, order: str, rows: Rows) -> list[Fired]:
    """Who fires at each step when all of `names` run in floating point, with no help from the exact run."""
    shadow = Shadow(circuit, names, Run(p, order))
    state, spikes = shadow.start, []
    for row in budget.tracked("replay", rows):
        values, state = shadow.advance(state, row, frozenset())
        spikes.append(fired_in(values))
    return spikes


@np.errstate(all="ignore")
def potentials(
    circuit: Circuit, name: str, p: Precision, order: str, rows: Rows, spikes: Sequence[Fired]
) -> tuple[Number, float]:
    """What a neuron holds against its threshold at the last step, exactly and in floating point."""
    run, seen = Run(p, order), []

    def last(number: Any, stored: Any, decide: Decide) -> Any:
        def watch(v: Any, *rest: Any) -> tuple[Any, Any]:
            seen.append(stored(v))
            return decide(v, *rest)

        follow(Shadow(circuit, [name], SimpleNamespace(number=number, stored=stored, decide=watch)), rows, spikes)
        return seen[-1]

    return last(exact, exact, compare), float(last(run.number, run.stored, run.decide).value)
