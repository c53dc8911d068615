"""Prove a lemma about runs by induction over time, or find parameters and an input on which it fails."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from prover import budget
from prover.kernel import induction
from prover.kernel.findings import Rejected
from prover.model.errors import InputError
from prover.model.network import Network
from prover.model.numbers import scalar
from prover.model.pulse import pulse
from prover.model.run_lemmas import Ghost, RunLemma, Runner, with_numbers
from prover.model.symbols import Symbol, Truth, all_hold, apply, substitute, unknown
from prover.results import Counterexample, Result
from prover.verbs.instances import exact_outputs
from prover.verbs.judge import certified, timed
from prover.verbs.lemmas import Advice, an_instance, conditions, or_refuse, settle, solution

# How many steps are unrolled in search of a counterexample.
DEPTH = 10


def induct(
    network: Network,
    goal: Truth | Iterable[Truth],
    *,
    given: Truth | Iterable[Truth] = (),
    invariant: Truth | Iterable[Truth] = (),
    steps: Any = None,
    binary: bool = True,
    assume: Truth | Iterable[Truth] = (),
    ghosts: Mapping[Symbol, tuple[Any, Any]] | None = None,
    instance: Mapping[Any, Any] | None = None,
    squares: Sequence[Any] = (),
    products: Sequence[Sequence[Any]] = (),
    splits: Sequence[Truth] = (),
    name: str = "",
    timeout: float | None = None,
) -> Result:
    """Prove that `goal` holds at every step of every run, for all parameters that satisfy `given`.

    invariant: what holds before step 1 (t = 0) and after every step, and makes the goal follow.
    steps: the last step, a number or a symbol. Without it, all steps.
    binary: whether the inputs are bits, or any reals.
    assume: speak only of runs on which this has held at each step so far.
    ghosts: variables of your own, as {symbol: (start, update)}.
    instance, squares, products, splits: as for `prove`. The instance may also give a first input x0, x1, ...

    >>> from prover import Layer
    >>> from prover.symbolic import equal, now, reals
    >>> w = reals("w")
    >>> quiet = Network(1, [Layer([[w]], beta="1/2")])
    >>> induct(quiet, equal(now.y(0), 0), given=2 * w < 1, invariant=now.u(0, 0) < 1).verdict
    'proved'
    """
    lemma = RunLemma(
        with_numbers(network, scalar),  # a proof follows the order of the synapses, which a file may not keep
        conditions(given),
        all_hold(conditions(goal)),
        None if steps is None else scalar(steps),
        bool(binary),
        all_hold(conditions(assume)),
        tuple(Ghost(g, scalar(start), scalar(update)) for g, (start, update) in (ghosts or {}).items()),
    )
    kept = all_hold(conditions(invariant))

    @pulse(budget.tick)
    def work() -> Result:
        point = an_instance(instance, *induction.first_step(lemma))
        plan = or_refuse(induction.induction, lemma, kept)
        hints = Advice(squares, products, splits).hints(lambda x: plan.context.meaning(substitute(x, plan.now)))
        return settle(
            lemma.statement,
            plan.obligations,
            replace(hints, common=frozenset(["t", *lemma.parameters])),
            lambda trees: certified(
                lemma.statement, induction.check, induction.InductionProof(lemma, kept, point, trees)
            ),
            lambda seconds: _refuted(lemma, seconds),
        )

    return timed(name or "lemma", lemma.statement, timeout, work).named(name)


def _refuted(lemma: RunLemma, seconds: float) -> Result | None:
    """Unroll one step after another, and ask for a run that breaks the goal at the last."""
    runner, deadline = Runner(lemma), time.monotonic() + seconds
    moment, wanted, names = runner.start, list(lemma.given), []
    for t in range(1, DEPTH + 1):
        names.append([f"{name}_at_{t}" for name in runner.circuit.inputs])
        try:
            moment = runner.advance(moment, [unknown("real", name) for name in names[-1]])
            wanted += runner.allowed(moment)
            fails = apply("not", substitute(lemma.goal, moment))
        except InputError:  # a divisor is 0 at this step, so the goal is neither true nor false
            return None
        found = solution([*wanted, fails], [*lemma.parameters, *chain(*names)], deadline - time.monotonic())
        if found is not None:
            point = {name: found[name] for name in lemma.parameters}
            rows = tuple(tuple(found[name] for name in row) for row in names)
            try:
                step = induction.replay(lemma, point, rows)
            except (Rejected, InputError):
                continue
            network, rows = with_numbers(lemma.network, partial(substitute, values=point)), rows[:step]
            example = Counterexample(rows, step, got=exact_outputs(network, rows), network=network, values=point)
            return Result("refuted", lemma.statement, lemma.scope, ("kernel",), counterexample=example)
        if time.monotonic() > deadline:
            break
    return None
