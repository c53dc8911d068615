"""Lemmas about runs, held against the independent simulator."""

import random
import runpy
from pathlib import Path

import oracle
import pytest

from prover import InputError, Layer, Network, Source, matrix
from prover.model.circuit import Circuit, state_of
from prover.model.dynamics import trace
from prover.model.symbols import unknown
from prover.symbolic import conjunction, equal, implies, induct, integers, now, prev, reals

w, beta = reals("w beta")
k, T = integers("k T")
t, x, y, u = now.t, now.x(0), now.y(0), now.u(0, 0)
COUNTER = Network(1, [Layer([["1/4"]], beta=1)])


def test_the_symbolic_step_is_the_simulators():
    """Pin the input, list each moment in the invariant, and claim the simulator's outputs, then others."""
    rng = random.Random(0)
    for _ in range(40):
        network = oracle.random_network(rng)
        rows = [(rng.getrandbits(1),) for _ in range(4)]
        circuit = Circuit(network)
        state = state_of(circuit.cone(circuit.outputs))
        moments = [{name: circuit.initial(name) for name in state}, *trace(circuit, circuit.outputs, rows)]
        invariant = [
            implies(equal(t, step), conjunction(equal(unknown("real", name), moment[name]) for name in state))
            for step, moment in enumerate(moments)
        ]
        pinned = [implies(equal(t, step), equal(x, row[0])) for step, row in enumerate(rows, 1)]
        outputs = [row[0] for row in oracle.simulate(network, rows)]
        wrong = rng.randrange(1, 5)
        right, changed = (
            induct(
                network,
                [implies(equal(t, step), equal(y, v + (step == bad))) for step, v in enumerate(outputs, 1)],
                steps=4,
                assume=pinned,
                invariant=invariant,
            )
            for bad in (0, wrong)
        )
        assert right.verdict == "proved", right
        assert (changed.verdict, changed.counterexample.input) == ("refuted", tuple(rows[:wrong]))


def test_a_counterexample_brings_its_network():
    found = induct(Network(1, [Layer([[w]], beta=beta)]), equal(y, 0), given=[w < 1, beta > 0, beta < 1]).counterexample
    assert found.step == 2 and found.network.layers[0].beta == found.values["beta"]
    assert [tuple(row) for row in oracle.simulate(found.network, found.input)] == [(0,), (1,)]


def test_the_horizon_is_exact():
    results = [induct(COUNTER, equal(y, 0), steps=steps, invariant=u <= t / 4) for steps in (3, 4)]
    assert [result.verdict for result in results] == ["proved", "refuted"]


def test_binary_and_real_inputs_differ():
    copy = Network(1, [Layer([[1]])])
    assert induct(copy, equal(y, x))
    assert induct(copy, equal(y, x), binary=False).verdict == "refuted"


@pytest.mark.parametrize(("invariant", "part"), [(u < 0, "at the start"), (u <= 0, "after a step"), (True, "the goal")])
def test_a_bad_invariant_proves_and_refutes_nothing(invariant, part):
    result = induct(COUNTER, implies(equal(x, 0), equal(y, 0)), invariant=invariant)
    assert result.verdict == "undecided" and part in result.scope


def test_a_failure_beyond_the_unrolling_is_not_proved():
    slow = Network(1, [Layer([["1/50"]], beta=1)])
    assert induct(slow, equal(y, 0), invariant=u <= t / 50).verdict == "undecided"


def test_ghosts_count():
    seen = reals("seen")
    ghosts = {k: (0, prev(k) + y), seen: (0, prev(seen) + x)}
    invariant = [equal(4 * (u + k), seen), u >= 0, equal(u, 0) | equal(4 * u, 1) | equal(2 * u, 1) | equal(4 * u, 3)]
    assert induct(COUNTER, 4 * k <= seen, ghosts=ghosts, invariant=invariant)
    assert induct(COUNTER, 5 * k <= seen, ghosts=ghosts, invariant=invariant).counterexample.step == 4


def test_a_long_delay_is_state():
    late = Network(1, [Layer([[0]], sources=[Source(-1, 2, matrix([[1]]))])])
    old = reals("old")
    kept = [equal(now.r(0, 0), old), equal(old, 0) | equal(old, 1)]
    assert induct(late, equal(y, prev(old)), ghosts={old: (0, prev(x))}, invariant=kept)
    assert induct(late, equal(y, old), ghosts={old: (0, prev(x))}, invariant=kept).verdict == "refuted"


def test_a_divisor_in_an_idle_neuron_is_an_obligation():
    result = induct(Network(1, [Layer([[1], [1 / w]]), Layer([[1, 0]])]), equal(y, x))
    assert result.verdict == "undecided" and "the divisor w" in result.scope


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"given": [w > 1, w < 0]}, "contradictory"),
        ({"assume": x > 1}, "contradictory"),
        ({"steps": T, "given": T < 1}, "contradictory"),
        ({"steps": 0}, "does not satisfy"),
        ({"given": t > 3}, "cannot be a parameter"),
        ({"steps": t}, "cannot be a parameter"),
        ({"invariant": prev(u) >= 0}, "neither a parameter nor a present value"),
        ({"invariant": u >= w}, "neither a parameter nor a present value"),
        ({"invariant": now.u(0, 1) >= 0}, "no value named"),
        ({"invariant": now.c(0, 0) >= 0}, "no value named c0.0"),
        ({"assume": now.x(1) >= 0}, "no value named x1"),
        ({"ghosts": {k: (0, k + 1)}}, r"write prev\(k\)"),
        ({"ghosts": {k: (0, prev(k) + u)}}, "is an integer"),
        ({"ghosts": {k: ("1/2", prev(k))}}, "is an integer"),
        ({"ghosts": {k: (x, prev(k))}}, "cannot be a parameter"),
        ({"ghosts": {y: (0, 0)}}, "is taken"),
        ({"ghosts": {k + 1: (0, 0)}}, "plain unknown"),
    ],
)
def test_an_empty_or_ill_formed_lemma_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        induct(COUNTER, y >= 0, **options)


def test_the_example_is_proved_and_sharp():
    claim = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "my_claims.py"))["refractory"]
    assert (claim.check().verdict, claim.twin().verdict) == ("proved", "refuted")
