"""Answer a question about all binary inputs: race the engines, and let the kernel judge what they find."""

from contextlib import closing
from dataclasses import replace

from prover import budget
from prover.kernel import boxes
from prover.model.specs import Question
from prover.results import Result
from prover.search.engines import engines
from prover.search.findings import Findings
from prover.search.turns import SECOND, race
from prover.verbs.judge import certified, replayed

# The work spent on bettering an answer that is already in hand: a shorter counterexample, or a certificate.
PATIENCE = 20 * SECOND


def answer(question: Question, certify: bool = False, cluster: str | None = None) -> Result:
    """With `certify`, go on looking for a proof that the kernel can check after another has been found."""
    found = Findings(question)
    why = "no engine can go further"
    try:
        _search(found, certify, cluster)
    except (budget.Exhausted, MemoryError) as reason:
        why = str(reason) or "out of memory"
    if found.rows:
        return _refuted(found)
    if found.proof is not None:
        try:
            return _by(found.proof_by, certified(question.statement, boxes.check, found.proof))
        except budget.Exhausted as reason:
            why = f"{reason} while the kernel was checking a proof"
    if found.trusted_by:
        return _by(found.trusted_by, Result("proved", question.statement, question.scope, ("engine",)))
    return _open(found, why)


def _search(found: Findings, certify: bool, cluster: str | None) -> None:
    answered = None
    with closing(race(engines(found, cluster))) as turns:
        for work in turns:
            if found.proof is not None or found.is_shortest or (found.trusted_by and not certify):
                return
            if found.rows or found.trusted_by:
                answered = work if answered is None else answered
                if work - answered > PATIENCE:
                    return
            budget.tick()


def _by(engine: str, result: Result) -> Result:
    if result.verdict == "undecided":
        return result
    return replace(result, details={**result.details, "engine": engine}).noting(f"Answered by {engine}.")


def _refuted(found: Findings) -> Result:
    result = replayed(found.question, found.rows)
    if result.counterexample is None:
        return result
    shortest = found.safe >= len(result.counterexample.input) - 1
    result = _by(found.rows_by, replace(result, details={"shortest": shortest}))
    if shortest:
        return result
    return result.noting(f"A shorter counterexample may exist, but none of {_steps(found.safe)} or fewer.")


def _open(found: Findings, why: str) -> Result:
    """Undecided, with the depth to which there is no violation."""
    question = found.question
    safe = min(found.safe, found.horizon)
    reach = f"it holds for the first {_steps(safe)}, by {found.safe_by}" if safe else "no step was proved"
    scope = "; ".join(filter(None, [why, reach, question.network.reading]))
    return Result("undecided", question.statement, scope, ("engine",) * (safe > 0), details={"depth": safe})


def _steps(count: int) -> str:
    return f"{count:,} step{'s' * (count != 1)}"
