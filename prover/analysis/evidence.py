"""Witnesses against a paper that rest on a proof of ours, not on a failed check."""

from dataclasses import replace

from prover.budget import Exhausted
from prover.results import Counterexample, Result, undecided


def backed_by(proof: Result, found: Counterexample) -> Counterexample:
    """`found`, provided that `proof` went through. An erratum built on it cannot outlive its evidence.

    >>> from prover import decided
    >>> proof = decided("9 is no prime.", 9 == 3 * 3, scope="one number", trusts=["engine"])
    >>> backed_by(proof, Counterexample(values={"n": 9})).values
    {'n': 9}
    """
    if proof.verdict == "undecided":
        raise Exhausted(proof.scope)
    if proof.verdict != "proved":
        raise RuntimeError(f"a witness needs a proof, but this is {proof.verdict}: {proof.statement}")
    return replace(found, trusts=proof.trusts, assumes=proof.assumes)


def refuted_by(statement: str, proof: Result, found: Counterexample) -> Result:
    """The refutation of `statement` by `found`, if `proof`, which shows that it is a witness, went through.

    >>> refuted_by("9 is prime.", undecided("9 = 3 * 3.", "out of time"), Counterexample()).verdict
    'undecided'
    """
    if proof.verdict != "proved":
        return undecided(statement, f"a witness was proposed, but this was not shown: {proof.statement}")
    return Result("refuted", statement, proof.scope, proof.trusts, proof.assumes, parts=(proof,), counterexample=found)
