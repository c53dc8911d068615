"""The bounds behind `floats`, against hardware, PyTorch and random legal runs of random networks."""

import math
import random
from fractions import Fraction as F

import numpy as np
import oracle
import pytest
from float_runs import DTYPES, changes_a_spike, dense, near_ties, rounded

from prover import Layer, Network, floats, readout
from prover.model.circuit import Circuit
from prover.rounding import search
from prover.rounding.bounds import Bounds
from prover.rounding.exact import exact_spikes
from prover.rounding.machine import bfloat16
from prover.rounding.precision import PRECISIONS
from prover.rounding.screen import close_neurons
from prover.rounding.shadow import Shadow, TooMany, follow
from prover.rounding.sweep import close_calls


def check_witness(network, result):
    found = result.counterexample
    exact = oracle.layer_outputs(network, found.input)
    k = -1 if found.values["compared"] == "outputs" else network.spiking_layer(found.values["layer"]) + 1
    assert found.expected == tuple(tuple(step[k]) for step in exact)
    assert found.expected[: found.step - 1] == found.got[: found.step - 1]
    assert found.expected[found.step - 1] != found.got[found.step - 1]


@pytest.mark.parametrize("dtype", DTYPES)
def test_no_legal_run_contradicts_a_proof_on_one_input(dtype):
    rng, verdicts = random.Random(dtype), []
    for _ in range(120):
        network = oracle.random_network(rng, 2, 2, near_ties(dtype), readout=False)
        rows = [[rng.choice([0, 1, 1, F(1, 3), F(1, 2)]) for _ in range(2)] for _ in range(4)]
        result = floats(network, rows, dtype=dtype)
        verdicts.append(result.verdict)
        if result:
            assert not any(changes_a_spike(network, rows, dtype, rng) for _ in range(4))
        elif result.verdict == "refuted":
            check_witness(network, result)
    assert verdicts.count("proved") > 50 and verdicts.count("refuted") > 2


@pytest.mark.parametrize("dtype", DTYPES)
def test_no_legal_run_contradicts_a_proof_on_all_inputs(dtype):
    rng, verdicts = random.Random(dtype), []
    for _ in range(40):
        network = oracle.random_network(rng, 1, 1, near_ties(dtype), readout=False)
        result = floats(network, steps=3, dtype=dtype)
        verdicts.append(result.verdict)
        if result:
            assert not any(changes_a_spike(network, rows, dtype, rng) for rows in oracle.all_inputs(1, 3))
        elif result.verdict == "refuted":
            check_witness(network, result)
    assert verdicts.count("proved") > 15 and "refuted" in verdicts


@pytest.mark.parametrize("dtype", DTYPES)
def test_the_screen_passes_no_neuron_that_the_exact_bound_doubts(dtype):
    rng, p, passed = random.Random(dtype), PRECISIONS[dtype], 0
    for _ in range(80):
        network = oracle.random_network(rng, 2, 2, near_ties(dtype), max_layers=3, readout=False)
        rows = tuple(tuple(rng.choice([0, 1, 1, 1, F(1, 3)]) for _ in range(2)) for _ in range(5))
        circuit, layers = Circuit(network), search.watched(network)
        names = search.names_in(circuit, layers)
        fired = exact_spikes(circuit, names, rows)
        for name in set(names) - close_neurons(circuit, layers, p, rows, fired):
            passed += 1
            assert follow(Shadow(circuit, [name], Bounds(p)), rows, fired) is None
    assert passed > 100


def test_a_wide_network_gets_the_same_answer_by_the_quick_ways(monkeypatch):
    rng = random.Random(0)
    network = Network(3, [*dense(rng, 3, 20).layers, readout([["1/3"] * 20]), Layer([[0]] * 4, b="1/10", beta=1)])
    rows = [[rng.randrange(2) for _ in range(3)] for _ in range(20)]
    answers = []
    for quick in (False, True):
        monkeypatch.setattr(search, "LONG", 0 if quick else math.inf)
        monkeypatch.setattr("prover.rounding.exact.is_small", lambda *_, quick=quick: not quick)
        results = [floats(network, rows, dtype=dtype) for dtype in DTYPES]
        answers.append([(r.verdict, r.counterexample and r.counterexample.got) for r in results])
    assert answers[0] == answers[1] and {verdict for verdict, _ in answers[0]} >= {"proved", "refuted"}


@pytest.mark.parametrize("reset", oracle.RESETS)
def test_the_sweep_misses_no_changed_spike(reset, monkeypatch):
    monkeypatch.setattr("prover.rounding.sweep.RARE", 1)
    monkeypatch.setattr("prover.rounding.sweep.LANES", 8)
    rng, cleared = random.Random(reset), 0
    for _ in range(3):
        network = dense(rng, 1, 2, reset)
        circuit = Circuit(network)
        close = set(close_calls(circuit, circuit.outputs, PRECISIONS["bfloat16"], [(0,), (1,)], 5))
        for rows in oracle.all_inputs(1, 5):
            if not any(rows[:t] in close for t in range(1, 6)):
                cleared += 1
                assert not changes_a_spike(network, rows, "bfloat16", rng)
    assert cleared > 10


def test_the_sweep_finds_the_one_input_that_goes_wrong():
    """The potential spells the input in base 3, so one input of 2^14 meets the threshold."""
    rng = random.Random(1)
    bits = [1, *(rng.randrange(2) for _ in range(13))]
    beta = F(2, 3)
    weights = [[1 + F(1, 997)], [0]]
    theta = sum(beta**k * bit for k, bit in enumerate(reversed(bits))) * weights[0][0]
    network = Network(1, [Layer(weights, beta=beta, theta=[theta, 1], reset="none")])
    result = floats(network, steps=14, dtype="float64")
    assert not result and floats(network, steps=13, dtype="float64")
    assert (result.counterexample.input if result.counterexample else result.details["input"]) == tuple(zip(bits))


def test_the_sweep_gives_way_to_merging_where_ties_are_by_design():
    circuit = Circuit(Network(1, [Layer([[1]])]))
    with pytest.raises(TooMany):
        list(close_calls(circuit, circuit.outputs, PRECISIONS["float32"], [(0,), (1,)], 5))


def test_a_dense_network_is_cleared_on_a_million_inputs():
    assert floats(dense(random.Random(0), 2, 4), steps=10, dtype="float64")


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_rounding_is_the_hardwares(dtype):
    rng, p = random.Random(0), PRECISIONS[dtype]
    for _ in range(2000):
        x = math.ldexp(
            rng.randint(-(2 ** (p.bits + 2)), 2 ** (p.bits + 2)), rng.randint(-p.depth - 4, p.top - p.bits - 3)
        )
        wanted = F(float(np.dtype(dtype).type(x)))
        assert p.nearest(F(x)) == rounded(F(x), dtype) == wanted == F(p.rounded(int(F(x) * p.one)), p.one)


def test_bfloat16_is_pytorchs(torch):
    rng = np.random.default_rng(0)
    a, b = torch.from_numpy(rng.integers(-(2**15), 2**15, (2, 20000), dtype=np.int16)).view(torch.bfloat16)
    b[::2] = a[::2] * torch.from_numpy(rng.normal(size=10000)).bfloat16()  # near enough in size to round
    for operation in (lambda x, y: x + y, lambda x, y: x * y):
        ours = [bfloat16(operation(x, y)) for x, y in zip(a.tolist(), b.tolist(), strict=True)]
        np.testing.assert_array_equal(ours, operation(a, b).double().numpy())
