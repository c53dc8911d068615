"""A result as one line of JSON."""

import json
from typing import Any

from prover.formats import network_json
from prover.formats.exact_json import plain
from prover.results import Counterexample, Erratum, Result


def _counterexample(found: Counterexample | None, with_network: bool) -> dict[str, Any] | None:
    if found is None:
        return None
    rows = {"input": found.input, "step": found.step, "expected": found.expected, "got": found.got}
    data: dict[str, Any] = plain({**found.values, **(rows if found.input else {})})
    if with_network and found.network is not None:
        data["network"] = network_json.encode(found.network)
    return data


def _erratum(erratum: Erratum) -> dict[str, Any]:
    words = {key: getattr(erratum, key) for key in ("where", "kind", "summary", "repair")}
    return words | {"counterexample": _counterexample(erratum.counterexample, True)}


def encode(result: Result) -> dict[str, Any]:
    return {
        "name": result.name,
        "verdict": result.verdict,
        "statement": result.statement,
        "scope": result.scope,
        "trusts": list(result.trusts),
        "assumes": list(result.assumes),
        "seconds": round(result.seconds, 4),
        "parts": [encode(part) for part in result.parts],
        "errata": [_erratum(erratum) for erratum in result.errata],
        # A user's own network is already in their hands; a paper's printed one is not.
        "counterexample": _counterexample(result.counterexample, bool(result.errata)),
        "notes": list(result.notes),
        "details": plain(result.details),
    }


def dumps(result: Result) -> str:
    return json.dumps(encode(result))
