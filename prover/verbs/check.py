"""Check a claim, repaired or as printed, and build its network."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from prover import budget
from prover.alarm import interrupting
from prover.claims import Claim, call, find
from prover.model.errors import InputError
from prover.model.network import Network
from prover.results import SOFTWARE, Erratum, Result
from prover.verbs.judge import timed


def check(
    claim: str | Claim, /, *, as_printed: bool = False, timeout: float | None = None, **parameters: Any
) -> Result:
    """Check a claim, given by name, by number or as a Claim.

    >>> check("extraction", n=1, T=4, t0=2).verdict
    'proved'
    """
    found = find(claim) if isinstance(claim, str) else claim
    if not as_printed:
        return _timed(found, timeout, lambda: _repaired(found, parameters))
    if parameters and found.printed is not None:
        return _timed(found, timeout, lambda: _case_as_printed(found, found.printed, parameters))
    return both(found, timeout=timeout, **parameters)[1]


def both(claim: Claim, /, *, timeout: float | None = None, **parameters: Any) -> tuple[Result, Result]:
    """The claim repaired and as printed, with the work that they share done once."""
    with budget.limit(timeout):
        repaired = check(claim, **parameters)
        printed = _timed(claim, None, lambda: _as_printed(claim, parameters, repaired))
    return repaired, replace(printed, seconds=printed.seconds + repaired.seconds)


def _timed(claim: Claim, timeout: float | None, work: Callable[[], Result]) -> Result:
    """A claim's code may be a user's, or a long construction, and so cannot be relied on to tick."""
    return timed(claim.name, claim.statement, timeout, interrupting()(work))


def _result(claim: Claim, function: Any, parameters: dict[str, Any]) -> Result:
    result = call(claim.name, function, parameters)
    if not isinstance(result, Result):
        raise InputError(f"the check of {claim.name} returned {type(result).__name__}, not a Result")
    return result


def _repaired(claim: Claim, parameters: dict[str, Any]) -> Result:
    result = _result(claim, claim.check, parameters)
    return result.noting(f"As printed: {claim.differs}") if claim.differs else result


def _is_false(erratum: Erratum) -> bool:
    return erratum.kind == "statement" and erratum.counterexample is not None


def _as_printed(claim: Claim, parameters: dict[str, Any], repaired: Result) -> Result:
    """The printed claim as a whole: an erratum with a witness refutes it."""
    errata = tuple(claim.errata())
    found = [e.counterexample for e in sorted(errata, key=_is_false, reverse=True) if e.counterexample]
    if not found:
        result = repaired if claim.printed is None else _result(claim, claim.printed, parameters)
        note = ["Its errata rest on reading alone, and refute nothing."] if errata else []
        return replace(result, errata=errata).noting(*note)
    false = any(map(_is_false, errata))
    return Result(
        "refuted",
        f"{claim.place or claim.name}: the printed "
        f"{'statements are true' if false else 'construction does what the text says'}.",
        f"{len(found)} defect{'s' * (len(found) > 1)} with a computed witness"
        + " (found without the parameters)" * bool(parameters),
        tuple(tool for tool in SOFTWARE if any(tool in (c.trusts or ["engine"]) for c in found)),
        tuple(dict.fromkeys(fact for c in found for fact in c.assumes)),
        errata=errata,
        counterexample=found[0],
        notes=(_standing(false, repaired, bool(parameters)),),
    )


def _case_as_printed(claim: Claim, printed: Any, parameters: dict[str, Any]) -> Result:
    """The printed text at the user's parameters, which may lie outside the hypotheses of the repaired claim."""
    result, errata = _result(claim, printed, parameters), tuple(claim.errata())
    if result.verdict == "refuted":
        try:
            note = _standing(any(map(_is_false, errata)), check(claim, **parameters), True)
        except InputError as outside:
            note = f"The repaired claim leaves this case out: {outside}."
        result = result.noting(note)
    note = "The verdict is for these parameters. The errata are those of the whole claim."
    return replace(result, errata=errata).noting(*[note] * bool(errata))


def _standing(false: bool, repaired: Result, special: bool) -> str:
    verdict = repaired.verdict + " for these parameters" * special
    if false:
        return f"A printed statement is false. The repaired claim is {verdict}."
    return f"{'The theorem stands: with' if repaired else 'With'} the repairs it is {verdict}."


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
