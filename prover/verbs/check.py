"""Check a claim, repaired or as printed, and build its network."""

from dataclasses import replace
from typing import Any

from prover import budget
from prover.claims import Claim, call, find
from prover.model.errors import InputError
from prover.model.network import Network
from prover.results import Result
from prover.verbs.judge import timed


def check(
    claim: str | Claim, /, *, as_printed: bool = False, timeout: float | None = None, **parameters: Any
) -> Result:
    """Check a claim, given by name, by number or as a Claim.

    >>> check("extraction", n=1, T=4, t0=2).verdict
    'proved'
    """
    found = find(claim) if isinstance(claim, str) else claim
    if as_printed:
        return both(found, timeout=timeout, **parameters)[1]
    return timed(found.name, found.statement, timeout, lambda: _repaired(found, parameters))


def both(claim: Claim, /, *, timeout: float | None = None, **parameters: Any) -> tuple[Result, Result]:
    """The claim repaired and as printed, with the work that they share done once."""
    with budget.limit(timeout):
        repaired = check(claim, **parameters)
        printed = timed(claim.name, claim.statement, None, lambda: _as_printed(claim, parameters, repaired))
    return repaired, replace(printed, seconds=printed.seconds + repaired.seconds)


def _repaired(claim: Claim, parameters: dict[str, Any]) -> Result:
    result = call(claim.name, claim.check, parameters)
    if not isinstance(result, Result):
        raise InputError(f"the check of {claim.name} returned {type(result).__name__}, not a Result")
    return result.noting(f"As printed: {claim.differs}") if claim.differs else result


def _as_printed(claim: Claim, parameters: dict[str, Any], repaired: Result) -> Result:
    errata = tuple(claim.errata())
    shown = [erratum for erratum in errata if erratum.counterexample is not None]
    false = [erratum for erratum in shown if erratum.kind == "statement"]
    place = claim.place or claim.name
    if not shown:
        note = ["Its errata rest on reading alone, and refute nothing."] if errata else []
        return replace(repaired, errata=errata).noting(*note)
    if parameters and claim.printed is not None:
        result: Result = call(claim.name, claim.printed, parameters)
    else:
        result = Result(
            "refuted",
            f"{place}: the printed {'statements are true' if false else 'construction does what the text says'}.",
            f"{len(shown)} defect{'s' * (len(shown) > 1)} with a computed witness"
            + " (found without the parameters)" * bool(parameters),
            repaired.trusts or ("engine",),
            repaired.assumes if false else (),
            counterexample=(false or shown)[0].counterexample,
        )
    if false:
        standing = f"A printed statement is false. The repaired claim is {repaired.verdict}."
    elif repaired:
        standing = f"The theorem stands: with the repairs it is {repaired.verdict}."
    else:
        standing = f"With the repairs it is {repaired.verdict}."
    return replace(result, errata=errata).noting(standing)


def build(claim: str | Claim, /, **parameters: Any) -> Network:
    """The network that a claim constructs.

    >>> build("identity", n=2)
    <Network 2-2: 2 neurons, 2 synapses>
    """
    found = find(claim) if isinstance(claim, str) else claim
    if found.build is None:
        raise InputError(f"{found.name} constructs no spiking network")
    network: Network = call(found.name, found.build, parameters)
    return network
