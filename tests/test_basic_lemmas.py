"""Lemmas D.5, D.6 and E.2: the proofs depend on the constructors and on the neuron rule."""

import subprocess
import sys

import oracle
import pytest

import prover
from prover import InputError, Network
from prover.claims import find
from prover.model import rule
from prover.symbolic import integers
from theorems.spiking import extraction, if_periodicity

T, t0 = integers("T t0")


def bits(rows):
    return "".join(str(row[0]) for row in rows)


@pytest.mark.parametrize(
    ("weight", "period", "verdict"), [(1, t0, "refuted"), (T, t0 + 1, "refuted"), (2 * T, t0, "proved")], ids=str
)
def test_the_proof_follows_the_constructor(monkeypatch, weight, period, verdict):
    layers = extraction.layers
    monkeypatch.setattr(extraction, "layers", lambda n, T, t0: layers(n, weight, period))
    assert prover.check("extraction", n=1).verdict == verdict


@pytest.mark.parametrize(
    ("name", "parameters"), [("identity", {"n": 1}), ("extraction", {"n": 1}), ("if-periodicity", {"theta": 1})]
)
def test_the_proof_follows_the_neuron_rule(monkeypatch, name, parameters):
    assert prover.check(name, **parameters).verdict == "proved"
    monkeypatch.setitem(rule.RESETS, "zero", rule.RESETS["printed-1"])
    assert prover.check(name, **parameters).verdict == "refuted"


def test_the_built_network_extracts_on_the_simulator():
    network = prover.build("extraction", n=2, T=4, t0=3)
    for rows in oracle.all_inputs(2, 4):
        assert list(map(tuple, oracle.simulate(network, rows))) == [(0, 0), (0, 0), tuple(rows[2]), (0, 0)]


def test_subtraction_keeps_extraction_and_not_periodicity():
    assert extraction.instance(2, 7, 3, "subtract")
    assert if_periodicity.instances([prover.exact("2/3")], 1, 8, "subtract").counterexample.got == ((0,), (1,), (1,))
    assert not extraction.extracts(Network(1, extraction.layers(1, T, t0, "none")), T, t0)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("identity", {"n": 3}),
        ("identity", {"beta": 0}),
        ("identity", {"n": 2, "T": 5, "beta": "0.9"}),
        ("extraction", {"n": 3}),
        ("extraction", {"T": 9}),
        ("extraction", {"t0": 1}),
        ("extraction", {"T": 10**6, "t0": 999}),
        ("if-periodicity", {"w": -1}),
        ("if-periodicity", {"w": "1/3", "theta": 2}),
        ("if-periodicity", {"w": "1/3", "theta": 2, "T": 20}),
        ("if-periodicity", {"T": 20}),
    ],
)
def test_any_parameters_may_be_fixed(name, parameters):
    assert prover.check(name, **parameters).verdict == "proved"


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("identity", {"beta": 2}),
        ("identity", {"n": 0}),
        ("extraction", {"T": 3, "t0": 4}),
        ("extraction", {"t0": 0}),
        ("extraction", {"T": 0}),
        ("if-periodicity", {"theta": 0}),
    ],
)
def test_parameters_outside_the_hypotheses_are_refused(name, parameters):
    with pytest.raises(InputError):
        prover.check(name, **parameters)


@pytest.mark.parametrize(
    ("name", "rows"),
    [("identity", ("01", "01", "00")), ("extraction", ("01", "01", "00")), ("if-periodicity", ("11", "01", "00"))],
)
def test_the_printed_text_fails_on_its_smallest_case(name, rows):
    claim = find(name)
    for found in (claim.errata()[0].counterexample, claim.printed().counterexample):
        assert tuple(map(bits, (found.input, found.expected, found.got))) == rows


def test_one_instance_loads_no_solver():
    check = "prover.check('extraction', T=64, t0=49).verdict"
    script = f"import sys, prover; print({check}, set(sys.modules).intersection(['z3', 'sympy']))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "proved set()\n"
