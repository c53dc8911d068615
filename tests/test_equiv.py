"""`equiv`, and each engine behind it, against brute force."""

import json
import random
from dataclasses import replace
from fractions import Fraction as F
from functools import partial

import pytest
from oracle import EXTREME, TIES, first_difference, nudged, random_network, simulate

import prover
from prover import InputError, Layer, Network, Source, readout
from prover.kernel import boxes
from prover.model.specs import Question
from prover.model.twins import Twin
from prover.search import engines, reachable, turns
from prover.search.findings import Findings
from prover.search.matching import matched


def brute_force(a, b, steps):
    return first_difference(partial(simulate, a), partial(simulate, b), a.inputs, steps)


def random_pair(rng, numbers=TIES):
    a = random_network(rng, rng.choice([1, 1, 2]), rng.choice([1, 1, 2]), numbers)
    return a, nudged(rng, a, numbers)


@pytest.mark.parametrize(("seed", "pairs", "numbers"), [(0, 1000, TIES), (1, 1000, TIES), (2, 100, EXTREME)])
def test_agrees_with_brute_force(seed, pairs, numbers):
    rng, verdicts = random.Random(seed), set()
    for _ in range(pairs):
        a, b = random_pair(rng, numbers)
        steps = rng.randint(1, 4 // a.inputs)
        result, wrong = prover.equiv(a, b, steps=steps), brute_force(a, b, steps)
        assert result.verdict == ("proved" if wrong is None else "refuted"), (a.layers, b.layers)
        verdicts.add(result.verdict)
        if found := result.counterexample:
            assert found.step == len(found.input) == wrong
            assert (found.got, found.expected) == (simulate(a, found.input), simulate(b, found.input))
    assert verdicts == {"proved", "refuted"}


def disguised(rng, network):
    """The network with its spiking neurons rescaled, and those of the hidden layers shuffled."""
    orders = {k: rng.sample(range(len(layer)), len(layer)) for k, layer in enumerate(network.layers[:-1])}
    orders |= {-1: range(network.inputs), len(network.layers) - 1: range(network.outputs)}
    layers = []
    for k, layer in enumerate(network.layers):
        factors = [(i, rng.choice([1, 3, F(2, 7)]) if layer.fires else 1) for i in orders[k]]

        def moved(W, source, factors=factors):
            return [{orders[source].index(j): f * w for j, w in W.rows[i].items()} for i, f in factors]

        layers.append(
            replace(
                layer,
                W=moved(layer.W, k - 1),
                R=layer.R and moved(layer.R, k),
                sources=[Source(s.layer, s.delay, moved(s.W, s.layer)) for s in layer.sources],
                **{p: [layer.at(p, i) for i, _ in factors] for p in ("alpha", "beta")},
                **{p: [f * layer.at(p, i) for i, f in factors] for p in ("b", "b_v", "theta", "u0", "v_reset")},
            )
        )
    return Network(network.inputs, layers)


def test_matching_sees_through_order_and_scale_and_no_further():
    rng, near_misses = random.Random(3), 0
    for _ in range(400):
        a = random_network(rng, outputs=2, max_layers=3)
        copy = disguised(rng, a)
        assert matched(a, copy)
        k, name = rng.randrange(len(a.layers)), rng.choice(["b", "b_v", "theta", "u0", "v_reset", "alpha", "beta"])
        tweaked = [replace(layer, **{name: rng.choice(TIES)}) if i == k else layer for i, layer in enumerate(a.layers)]
        for other in (nudged(rng, copy), Network(1, tweaked)):
            if matched(a, other):
                near_misses += 1
                assert brute_force(a, other, 4) is None
    assert 50 < near_misses < 500


def test_matching_follows_a_long_ring_to_its_end():
    def ring(n):
        return Network(1, [Layer([[1]] + [[0]] * (n - 1), [{(i - 1) % n: 1} for i in range(n)]), Layer([{0: 1}])])

    assert not matched(ring(30), ring(31))
    assert prover.equiv(ring(30), ring(31)).counterexample.step == 31


def test_a_scaled_readout_is_no_copy():
    assert not matched(Network(1, [readout([[1]])]), Network(1, [readout([[2]])]))


def test_a_copy_is_proved_by_structure_unless_a_certificate_is_wanted():
    a = Network(1, [Layer([["1/3"]], beta=1)])
    b = disguised(random.Random(0), a)
    quick, certified = prover.equiv(a, b), prover.equiv(a, b, certify=True)
    assert (quick.verdict, quick.trusts, quick.details["engine"]) == ("proved", ("engine",), engines.MATCHING)
    assert (certified.verdict, certified.trusts, len(certified.certificates)) == ("proved", ("kernel",), 1)


def test_braille_equals_its_disguise_for_all_time(shared):
    braille = prover.load(shared / "data/braille/braille_noDelay_bias_zero.nir", dt="1e-4")
    result = prover.equiv(braille, disguised(random.Random(1), braille))
    assert result.verdict == "proved"
    assert "any length" in result.scope
    assert braille.reading in result.scope


def test_one_wrong_table_row_at_step_30_of_32():
    f = prover.random_map(n=2, m=2, T=32, seed=5)
    y = (0, 0)
    for t in range(1, 30):
        y = f(t, (1, 0), y)

    def spoilt(t, x, prev):
        right = f(t, x, prev)
        return (1 - right[0], right[1]) if (t, x, prev) == (30, (1, 1), y) else right

    network = prover.build("binary-causal", spec=f)
    assert prover.equiv(network, f).trusts == ("kernel",)
    found = prover.equiv(network, prover.causal_map(spoilt, n=2, m=2, T=32)).counterexample
    assert (found.step, found.input[-1], found.got[-2]) == (30, (1, 1), y)


def counter(period, errs=False):
    """Fires at every `period`-th input spike. One that errs also fires at the one before."""
    return Network(
        1, [Layer([[F(1, period)], [F(errs, period - 1)]], [{}, {0: -F(errs, period - 1)}], beta=1), Layer([[1, 1]])]
    )


@pytest.mark.parametrize("steps", [None, 199, 1_000_000])
def test_a_counter_that_errs_once_a_cycle(steps):
    result = prover.equiv(counter(200), counter(200, errs=True), steps=steps)
    assert result.counterexample.input == ((1,),) * 199
    assert result.details["shortest"]


def test_the_same_counters_agree_until_then():
    assert prover.equiv(counter(200), counter(200, errs=True), steps=198).verdict == "proved"


def test_a_shallow_fault_is_found_under_a_huge_horizon():
    a, b = (Network(1, [Layer([["3/5"]], beta=beta)]) for beta in ("9/10", "1/2"))
    assert prover.equiv(a, b, steps=1_000_000).counterexample.step == 2


def test_a_leaky_network_conforms_to_a_table_although_its_states_double():
    network = Network(1, [Layer([["-1/10"], [2]], beta="1/2"), Layer([[1, 1]], beta="1/3")])
    result = prover.equiv(network, prover.causal_map(lambda t, x, y: x, n=1, m=1, T=64))
    assert (result.verdict, result.trusts) == ("proved", ("kernel",))


def test_a_rejected_certificate_is_not_passed_on_to_another_engine(monkeypatch):
    def careless(found):
        found.trusted_by = "an engine"
        found.proved("a faulty engine", boxes.Stage({}, (), (boxes.State("", {}, boxes.Leaf((), (0,))),)))

    monkeypatch.setattr(reachable, "close", careless)
    result = prover.equiv(counter(3), counter(4))
    assert result.verdict == "undecided"
    assert "rejected" in result.scope


def test_an_engine_that_never_ends_starves_no_other():
    found = Findings(Question(counter(3), Twin(counter(3)), 5))

    def busy():
        while True:
            turns.spend(100)

    def slow():
        for step in range(1, 6):
            turns.spend(3 * turns.TURN)
            found.cleared("slow", step)

    work = next(work for work in turns.race([turns.Engine(busy), turns.Engine(slow)]) if found.safe == 5)
    assert work < 32 * turns.TURN


def test_the_spec_may_come_first():
    wrong = prover.equiv(prover.causal_map(lambda t, x, y: [1], n=1, m=1, T=2), Network(1, [Layer([[0]])]))
    assert (wrong.counterexample.got, wrong.counterexample.expected) == (((1,),), ((0,),))


TABLE = prover.random_map(n=1, m=1, T=3, seed=0)


@pytest.mark.parametrize(
    ("a", "b", "steps", "message"),
    [
        (counter(2), Network(2, [Layer([[1, 1]])]), None, "the widths differ"),
        (Network(1, [Layer([[1], [1]])]), TABLE, None, "the widths differ"),
        (TABLE, TABLE, None, "one must be a network"),
        (counter(2), "net.json", None, "prover.load"),
        (counter(2), TABLE, 4, "ends at step 3"),
        (counter(2), counter(2), 0, "at least 1"),
    ],
)
def test_bad_questions(a, b, steps, message):
    with pytest.raises(InputError, match=message):
        prover.equiv(a, b, steps=steps)


def test_command_saves_a_counterexample_that_run_replays(cli, tmp_path):
    prover.save(counter(3), tmp_path / "a.json")
    prover.save(counter(4), tmp_path / "b.json")
    done = cli("equiv", "a.json", "b.json", "--json", "-o", "x.csv", "--plot", "x.svg")
    assert done.returncode == 1
    assert json.loads(done.stdout)["counterexample"]["got"] == [[0], [0], [1]]
    assert cli("run", "a.json", "x.csv").stdout.split() == ["0", "0", "1"]
    assert (tmp_path / "x.svg").stat().st_size > 0
