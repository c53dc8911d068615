"""Where search's findings become verdicts: nothing is proved or refuted here but by the kernel."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from prover import budget
from prover.kernel.findings import Rejected, Theorem
from prover.kernel.replay import first_violation
from prover.model.circuit import Circuit
from prover.model.dynamics import outputs
from prover.model.specs import Question, Rows
from prover.results import Counterexample, Result, undecided


def certified(statement: str, rule: Callable[[Any, Callable[[], None]], Theorem], proof: Any) -> Result:
    """`proved`, in the kernel's words, if `rule` accepts the proof. Else `statement` is undecided."""
    try:
        theorem = rule(proof, budget.tick)
    except Rejected as reason:
        return undecided(statement, f"the kernel rejected the certificate: {reason}")
    return Result("proved", theorem.statement, theorem.scope, theorem.trusts, certificates=(proof,))


def replayed(question: Question, rows: Rows) -> Result:
    """`refuted`, if the kernel sees the spec violated on `rows`."""
    try:
        step = first_violation(question, rows)
    except Rejected as reason:
        return undecided(question.statement, f"the kernel rejected the counterexample: {reason}")
    rows = rows[:step]
    got = tuple(outputs(Circuit(question.network), rows))
    found = Counterexample(rows, step, question.spec.expected(rows, got), got, question.network)
    return Result("refuted", question.statement, question.scope, question.spec.trusts, counterexample=found)


def timed(name: str, statement: str, timeout: float | None, work: Callable[[], Result]) -> Result:
    """Do the work within its budget. Running out leaves `statement` undecided."""
    start = time.perf_counter()
    try:
        with budget.limit(timeout):
            result = work()
    except budget.Exhausted as reason:
        result = undecided(statement, str(reason))
    except (MemoryError, RecursionError):
        result = undecided(statement, "out of memory")
    return replace(result, name=name, seconds=time.perf_counter() - start)
