"""The compiled step against the plain exact rule: runs, enumeration and flips."""

import gc
import os
import random
import weakref
from dataclasses import replace
from fractions import Fraction
from itertools import cycle, product

import compiled_cases as cases
import numpy as np
import pytest

import prover
from prover import Layer, Machine, Network, Rule, budget
from prover.kernel import replay
from prover.model.circuit import state_of
from prover.model.dynamics import step
from prover.model.properties import Property
from prover.model.specs import Question
from prover.model.twins import Twin
from prover.search import enumeration, runs
from prover.search.compiled import layout, referee
from prover.verbs import run

ROUNDS = int(os.environ.get("PROVER_ROUNDS", 1))  # more, for a longer hunt


@pytest.fixture(autouse=True)
def both_layouts(monkeypatch):
    """Every other network is laid out as a large one would be."""
    lay_out, sizes = layout._lay_out, cycle([layout.CACHE, 0])

    def in_turn(*arguments):
        monkeypatch.setattr(layout, "CACHE", next(sizes))
        return lay_out(*arguments)

    monkeypatch.setattr(layout, "_lay_out", in_turn)


@pytest.fixture
def compiled(monkeypatch):
    """Even the smallest job takes the compiled path."""
    monkeypatch.setattr(run, "is_small", lambda *sizes: False)
    monkeypatch.setattr(runs, "is_small", lambda *sizes: False)


@pytest.fixture
def exact_steps(monkeypatch):
    """The length in bits of the potential at each exact step that the referee takes."""
    lengths, update = [], referee.update

    def counted(cell, c, u, *rest):
        lengths.append(getattr(u, "lo", u).denominator.bit_length())
        return update(cell, c, u, *rest)

    monkeypatch.setattr(referee, "update", counted)
    return lengths


def agree(network, x, samples):
    fast, plain = prover.run(network, x), runs.plain(network, len(network.layers) - 1, samples)
    assert fast.samples == plain.samples
    assert (fast.ties, fast.tie) == (plain.ties, plain.tie)
    assert (fast.closest is None) == (plain.closest is None)
    if plain.closest and plain.closest.distance > Fraction(1, 10**50):
        assert abs(fast.closest.distance / Fraction(plain.closest.distance) - 1) < 0.01
    return fast


@pytest.mark.parametrize("family", cases.FAMILIES)
def test_runs_agree(compiled, family):
    r, ties = random.Random(family), 0
    for _ in range(25 * ROUNDS):
        n, steps = r.randint(1, 3), r.choice([3, 12, 60])
        network = cases.network(r, family, n, r.randint(1, 3))
        samples = [cases.spikes(r, steps, n) for _ in range(2)]
        ties += agree(network, np.array(samples).swapaxes(0, 1), samples).ties
    assert ties or family == "float32"


@pytest.mark.parametrize("family", ["quarters", "tenths", "float32"])
def test_wide_layers_agree(compiled, family):
    r = random.Random(family)
    for n in (9, 64, 70) * ROUNDS:
        network = cases.network(r, family, n, r.choice([33, 65]), widest=130)
        x = cases.spikes(r, 4, n)
        agree(network, np.array(x, np.float32), [x])


@pytest.mark.parametrize("family", ["whole", "quarters", "tenths", "float32", "hair", "int64", "huge", "tiny"])
def test_real_inputs_agree(compiled, family):
    r = random.Random(family)
    for _ in range(10 * ROUNDS):
        network = cases.network(r, r.choice(["whole", "tenths"]), 2, 2)
        x = tuple((cases.FAMILIES[family](r), cases.FAMILIES[family](r)) for _ in range(15))
        agree(network, x, [x])
        if family in ("whole", "quarters", "float32"):
            agree(network, np.array(x, np.float32), [x])


@pytest.mark.parametrize("levels", [2, 5])
def test_the_order_of_an_array_in_memory_does_not_matter(compiled, levels):
    rng = np.random.default_rng(levels)
    network, x = Network(5, [Layer(rng.integers(-2, 4, (11, 5)), beta="1/2")]), rng.integers(0, levels, (9, 4, 5))
    x = x / (levels - 1)
    for view in (np.asfortranarray(x), np.asfortranarray(x[:, :1]), x[::-1, ::2, ::-1]):
        samples = [[[Fraction(v) for v in row] for row in rows] for rows in view.swapaxes(0, 1).tolist()]
        agree(network, view, samples)


def test_a_run_does_not_keep_its_input_alive(compiled):
    x = np.ones((3, 2, 1))
    prover.run(Network(1, [Layer([[1]])]), x)
    x = weakref.ref(x)
    gc.collect()
    assert x() is None


def test_integers_past_float64_stay_exact(compiled):
    network = Network(2, [Layer([[1, -1]])])
    x = np.array([[2**62 + 1, 2**62], [2**62, 2**62], [2**63 - 1, 2**63 - 2]])
    assert prover.run(network, x).rows == ((1,), (0,), (1,))


@pytest.mark.parametrize(
    "settings",
    [
        {"W": [["1/2"]], "beta": "1/2"},
        {"W": [["1/10"]], "beta": "9/10", "reset": "subtract-late"},
        {"W": [["1/3"]], "alpha": "1/3", "beta": "1/2", "reset": "subtract-snntorch"},
        {"W": [["1/6"]], "beta": "1/2", "theta": "1/3"},
    ],
)
def test_a_creeping_neuron_never_fires_and_stays_linear(compiled, exact_steps, settings):
    found = prover.run(Network(1, [Layer(**settings)]), np.ones((3000, 1)))
    assert not np.asarray(found).any() and not found.ties
    assert len(exact_steps) <= 3 * 3000
    assert max(exact_steps[-2000:]) <= referee.LONG


def test_a_neuron_that_creeps_past_the_bounds_still_fires(compiled):
    network = Network(1, [Layer([["1/2"]], beta="1/2", theta=1 - Fraction(1, 2**1500))])
    assert np.flatnonzero(np.asarray(prover.run(network, np.ones((1600, 1))))).tolist() == [1499]


@pytest.mark.parametrize("beta", [1, Fraction(1, 2), Fraction(9, 10), cases.single(0.9)])
def test_ties_of_short_weights_need_no_exact_arithmetic(compiled, exact_steps, beta):
    r = random.Random(1)
    W = [[Fraction(r.randint(0, 5), 10) for _ in range(8)] for _ in range(8)]
    x = tuple(tuple(r.randint(0, 1) for _ in range(8)) for _ in range(300))
    assert agree(Network(8, [Layer(W, beta=beta)]), x, [x]).ties > 20
    assert not exact_steps


def shortest(question):
    """The step of the earliest violation, by the plain rule on every prefix."""
    circuit, spec = question.circuit, question.spec
    nodes = circuit.cone(circuit.outputs)
    level = [({name: circuit.initial(name) for name in state_of(nodes)}, spec.start)]
    for t in range(1, question.steps + 1):
        following = []
        for (state, place), x in product(level, product((0, 1), repeat=len(circuit.inputs))):
            values = step(nodes, state, dict(zip(circuit.inputs, x, strict=True)))
            if (after := spec.step(place, values, [values[name] for name in circuit.outputs])) is None:
                return t
            following += [({name: values[name] for name in state}, place) for place in after]
        level = following
    return None


def random_spec(r, family, network):
    kind = r.choice(["twin", "property", "property", "machine"])
    if kind == "twin":
        k = r.randrange(len(network.layers))
        change = r.choice([{}, {"fires": ">" if network.layers[k].fires else None}, {"beta": r.choice(cases.DECAYS)}])
        return Twin(
            Network(network.inputs, [replace(l, **change) if j == k else l for j, l in enumerate(network.layers)])
        )
    if kind == "property":
        bound = r.randint(0, 4)
        texts = [f"count(y0) <= {bound}", "not (y0 and prev(y0))", f"t < {bound + 2} or not y1", "y0 <= y1 + 1"]
        texts += [f"count(y0) - count(y1) < {bound + 1}", f"t != {bound + 1} or y0", "not (y0 and y1 and prev(y1))"]
        return Property(r.choice(texts), r.choice([None, None, "not (x0 and prev(x0))", "count(x0) <= 1"]))
    free = "-" * (network.inputs - 1)
    rules = {
        str(s): tuple(
            Rule(bit + free, r.choice(["0-", "-1"]) if s == 3 else "--", r.choice([str((s + 1) % 4)] * 4 + ["0", None]))
            for bit in "01"
        )
        for s in range(4)
    }
    rules["0"] = (Rule("0" + free, "--", "1"), Rule("1" + free, "--", "3"))
    return Machine(network.inputs, 2, "0", rules)


@pytest.mark.parametrize("family", cases.FAMILIES)
def test_enumeration_agrees(monkeypatch, family):
    r, outcomes = random.Random(family), set()
    monkeypatch.setattr(enumeration, "PIECE_BITS", 3)
    for _ in range(25 * ROUNDS):
        n = r.randint(1, 2)
        network = cases.network(r, family, n, 2, widest=3)
        question = Question(network, random_spec(r, family, network), r.randint(2, 6 // n))
        rows, expected = enumeration.first_violation(question), shortest(question)
        assert (rows and len(rows)) == expected
        assert rows is None or replay.first_violation(question, rows) == expected
        outcomes.add(expected)
    assert None in outcomes and len(outcomes) > 1


@pytest.mark.parametrize("family", ["whole", "quarters", "tenths", "float32", "hair", "large"])
def test_pruning_keeps_the_one_input_that_reaches_the_peak(family):
    """A readout's greatest value, by brute force, is reached and is not passed."""
    r = random.Random(family)
    for _ in range(15 * ROUNDS):
        inner, steps = cases.network(r, family, 1, 3, widest=3), r.randint(2, 6)
        W, beta = [[cases.FAMILIES[family](r) for _ in range(3)]], r.choice(cases.DECAYS)
        summed = Network(1, [*inner.layers, prover.readout(W, beta=beta)])
        inputs = list(product([(0,), (1,)], repeat=steps))
        peak = max(y for rows in runs.plain(summed, len(inner.layers), inputs).samples for (y,) in rows)
        for fires in (">", ">="):
            network = Network(1, [*inner.layers, Layer(W, beta=beta, theta=peak, fires=fires, reset="none")])
            rows = enumeration.first_violation(Question(network, Property("not y0"), steps))
            assert (rows is None) == (fires == ">")


def test_pruning_settles_what_could_never_be_enumerated():
    network = Network(2, [Layer([["1/2", "1/3"]], beta="9/10")])
    with budget.limit(300):
        assert enumeration.first_violation(Question(network, Property("count(y0) <= 30"), 30)) is None


def test_a_wide_machine_is_enumerated():
    network = Network(1, [Layer([[1]] * 69 + [["1/3"]], beta=1)])
    machine = Machine(1, 70, "a", {"a": (Rule("1", "1" * 69 + "0", "a"), Rule("0", "0" * 70, "a"))})
    assert enumeration.first_violation(Question(network, machine, 9)) == ((1,),) * 3


def test_cost_refuses_what_it_cannot_serve():
    wire, loop = Network(1, [Layer([[1]])]), Network(1, [prover.readout([[1]], R=[[1]])])
    costs = [enumeration.cost(Question(wire, Twin(wire), steps)) for steps in (20, 40, 10**6, None)]
    assert costs[0] < costs[1] < costs[2] and costs[3] is None
    assert enumeration.cost(Question(loop, Twin(wire), 5)) is None


@pytest.mark.parametrize("family", cases.FAMILIES)
def test_flips_agree(monkeypatch, family):
    r, leads = random.Random(family), set()
    for _ in range(12 * ROUNDS):
        network, x = cases.network(r, family, 2, r.randint(2, 3), fires=True, widest=3), cases.spikes(r, 6, 2)
        results = []
        for small in (True, False):
            monkeypatch.setattr(runs, "is_small", lambda *sizes, small=small: small)
            results.append(replace(prover.robust(network, x, flips=2), seconds=0))
        assert results[0] == results[1]
        leads.add(results[0].details["lead"])
    assert len(leads) > 1


@pytest.mark.parametrize("winner", [0, 8, 69])
def test_flips_count_many_outputs(monkeypatch, winner):
    r = random.Random(winner)
    W = [[Fraction(r.randint(0, 2), 4) for _ in range(2)] for _ in range(70)]
    network = Network(2, [Layer(W, b=[int(j == winner) for j in range(70)], beta=1)])
    x, results = [[1, 0], [0, 0], [0, 1], [0, 0], [0, 0], [1, 0]], []
    for small in (True, False):
        monkeypatch.setattr(runs, "is_small", lambda *sizes, small=small: small)
        results.append(replace(prover.robust(network, x, flips=2), seconds=0))
    assert results[0] == results[1] and results[0].details["winner"] == winner
