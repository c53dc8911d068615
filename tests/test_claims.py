"""Every claim, found by discovery: it holds, its twin does not, and its errata replay."""

import json

import pytest

import prover
from prover.claims import find, modules
from prover.formats import network_json, result_json

each_claim = pytest.mark.parametrize("name", modules())


@each_claim
def test_claim(name):
    result = prover.check(name, timeout=600)
    assert result, result
    assert result.name == name


@each_claim
def test_broken_twin_is_refuted(name):
    result = find(name).twin()
    assert result.verdict == "refuted", result
    assert result.counterexample is not None


@each_claim
def test_errata_replay_from_their_json(name):
    claim = find(name)
    assert set(claim.depends) <= set(modules())
    errata = tuple(claim.errata())
    if any(e.kind == "statement" and e.counterexample for e in errata):
        assert claim.differs, "plain check must say that the printed statement is false"
    carrier = prover.Result("undecided", "", "", errata=errata)
    for erratum in json.loads(result_json.dumps(carrier))["errata"]:
        found = erratum["counterexample"]
        if found and "network" in found and "input" in found:
            got = prover.exact_outputs(network_json.decode(found["network"]), found["input"])
            assert got == tuple(tuple(map(prover.exact, row)) for row in found["got"])
            assert found["got"] != found["expected"]
