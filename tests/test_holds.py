"""`holds`, and each engine alone, against brute force."""

import json
import random
from contextlib import closing
from fractions import Fraction as F
from functools import partial
from math import inf

import pytest
from oracle import all_inputs, random_network, simulate
from test_properties import meaning, random_text

import prover
from prover import InputError, Layer, Machine, Network, Rule, budget
from prover.kernel import boxes
from prover.kernel.replay import first_violation
from prover.model.properties import Property
from prover.model.specs import Question
from prover.search import bounding, engines, enumeration, probing, reachable, sampling, turns, widening
from prover.search.assuming import lifetime
from prover.search.findings import Findings
from prover.verbs import answer

NEVER, NEVER_TWICE = "not y0", "not (y0 and prev(y0))"


def brute_force(network, text, assume, steps):
    """The first step at which some input violates the property, or None."""
    wrong = []
    for xs in all_inputs(network.inputs, steps):
        ys = simulate(network, xs)
        for t in range(1, steps + 1):
            if not meaning(assume or "1", xs, ys, t):
                break
            if not meaning(text, xs, ys, t):
                wrong.append(t)
    return min(wrong, default=None)


def random_question(rng):
    text = rng.choice([NEVER, NEVER_TWICE, "count(y0) <= count(x0)", "count(y0) <= 2", None, None])
    assume = rng.choice([None, None, "not (x0 and prev(x0))", "count(x0) <= 2"])
    return random_network(rng), text or random_text(rng, ["x0", "y0"], 2), assume


def test_agrees_with_brute_force():
    rng = random.Random(0)
    for _ in range(300):
        network, text, assume = random_question(rng)
        result, wrong = prover.holds(network, text, assume=assume, steps=4), brute_force(network, text, assume, 4)
        assert result.verdict == ("proved" if wrong is None else "refuted")
        assert wrong is None or result.counterexample.step == wrong


@pytest.mark.parametrize("engine", [reachable.close, widening.widen, bounding.bound, probing.probe, sampling.sample])
def test_no_engine_contradicts_brute_force(engine):
    rng, answers = random.Random(1), 0
    for _ in range(100):
        network, text, assume = random_question(rng)
        wrong = brute_force(network, text, assume, 5)
        found = Findings(Question(network, Property(text, assume), 5))
        with closing(turns.race([turns.Engine(partial(engine, found))])) as race:
            any(work > turns.TURN for work in race)
        assert found.safe < (wrong or inf)
        if found.proof is not None:
            assert wrong is None
            boxes.check(found.proof)
        if found.rows:
            assert first_violation(found.question, found.rows) >= wrong
        answers += bool(found.proof or found.rows)
    assert answers >= 20


@pytest.mark.parametrize("steps", [None, 1000])
@pytest.mark.parametrize("engine", [bounding.bound, engines._unroll])
def test_a_search_ends_with_a_proof_once_the_spec_has_ended_on_every_input(engine, steps):
    """The neuron can fire at step 3, when the machine asks nothing any more."""
    network = Network(1, [Layer([["2/5"]], beta="9/10")])
    machine = Machine(1, 1, "a", {"a": (Rule("-", "0", "b"),), "b": (Rule("-", "0", None),)})
    found = Findings(Question(network, machine, steps))
    with budget.limit(10):
        engine(found)
    assert [bool(stage.states) for stage in found.proof.stages] == [True, True, False]
    boxes.check(found.proof)


def leaky(rng):
    """3 to 8 neurons: a recurrent layer, and one output neuron."""
    n, inputs = rng.randint(2, 7), rng.randint(1, 2)
    kind = {"beta": rng.choice([F(1, 2), F(3, 4), F(9, 10)]), "fires": rng.choice([">", ">="])}

    def weights(height, width):
        return [[F(rng.randint(-8, 8), 10) for _ in range(width)] for _ in range(height)]

    return Network(inputs, [Layer(weights(n, inputs), weights(n, n), **kind), Layer(weights(1, n), **kind)])


def test_most_questions_about_leaky_networks_are_decided_for_all_time():
    """With half a second of work each, so that the test is quick; the hard ones take some seconds."""
    rng, verdicts = random.Random(7), []
    for network in [leaky(rng) for _ in range(16)]:
        for text in (NEVER, NEVER_TWICE):
            found = Findings(Question(network, Property(text), None))
            with closing(turns.race(engines.engines(found, None))) as race:
                any(found.proof or found.rows or work > turns.SECOND / 2 for work in race)
            if found.proof:
                boxes.check(found.proof)
                assert brute_force(network, text, None, 6 // network.inputs) is None
            elif found.rows:
                assert not meaning(text, found.rows, simulate(network, found.rows), len(found.rows))
            verdicts.append("proved" if found.proof else "refuted" if found.rows else "open")
    assert verdicts.count("open") <= len(verdicts) / 4
    assert min(verdicts.count("proved"), verdicts.count("refuted")) >= 1


def slow_neuron(steps, gap=1):
    """Reaches its threshold exactly, and only, on `steps` input spikes that are `gap` steps apart."""
    beta = F(99, 100)
    return Network(1, [Layer([[1]], beta=beta, theta=sum(beta ** (gap * k) for k in range(steps)))])


@pytest.mark.parametrize("steps", [None, 100, 1_000_000])
def test_a_fault_that_needs_a_hundred_steady_steps(steps):
    result = prover.holds(slow_neuron(100), NEVER, steps=steps)
    assert result.counterexample.input == ((1,),) * 100
    assert result.details["shortest"]


def test_one_step_fewer_is_proved_by_bounds():
    result = prover.holds(slow_neuron(50, gap=2), NEVER, assume="not (x0 and prev(x0))", steps=98)
    assert (result.verdict, result.trusts, result.details["engine"]) == ("proved", ("kernel",), bounding.NAME)


def test_a_deep_fault_under_an_assumption():
    result = prover.holds(slow_neuron(50, gap=2), NEVER, assume="not (x0 and prev(x0))")
    assert result.counterexample.input == ((1,), (0,)) * 49 + ((1,),)
    assert result.details["shortest"]


@pytest.mark.parametrize(
    ("layer", "text", "assume"),
    [
        (Layer([["1/2"]], beta="1/2"), NEVER, None),  # the potential only tends to the threshold
        (Layer([["3/5"]], beta="9/10", fires=">"), NEVER_TWICE, None),
        (Layer([["3/10"]], alpha="1/2", beta="9/10"), NEVER_TWICE, None),
        (Layer([["3/5"]], beta="9/10"), "2 * count(y0) <= count(x0)", None),
        (Layer([["3/5"]], beta="1/2"), NEVER, "not (x0 and prev(x0))"),
        (Layer([["1/10"]], beta="9/10", b="1/2"), "t < 3 or y0 or prev(y0) or prev(prev(y0))", None),
        (Layer([[1]], beta="9/10", fires=None), "y0 <= 11", None),
    ],
)
def test_proved_for_all_time_with_a_certificate(layer, text, assume, tmp_path):
    result = prover.holds(Network(1, [layer]), text, assume=assume)
    assert result.verdict == "proved"
    prover.save_certificate(result, tmp_path / "proof.json")
    again = prover.recheck(tmp_path / "proof.json")
    assert (again.verdict, again.statement, again.scope) == ("proved", result.statement, result.scope)


def stop_after(monkeypatch, turns_allowed):
    """Run out of time after a fixed number of turns."""

    def race(engines):
        yield from (work for work, _ in zip(turns.race(engines), range(turns_allowed), strict=False))
        raise budget.Exhausted("out of time")

    monkeypatch.setattr(answer, "race", race)


def test_an_open_question_gives_the_depth_that_was_proved(monkeypatch):
    stop_after(monkeypatch, 12)
    result = prover.holds(Network(1, [Layer([[1]], beta=1, theta=5000)]), NEVER)
    assert result.verdict == "undecided"
    assert 0 < result.details["depth"] < 5000
    assert f"first {result.details['depth']:,} steps" in result.scope


def test_a_counterexample_that_may_not_be_shortest_says_so(monkeypatch):
    monkeypatch.setattr(answer, "engines", lambda found, _: [turns.Engine(partial(probing.probe, found))])
    stop_after(monkeypatch, 3)
    result = prover.holds(slow_neuron(20), NEVER)
    assert (result.verdict, result.details["shortest"]) == ("refuted", False)
    assert "shorter" in result.notes[-1]


def test_an_enumeration_that_overruns_leaves_time_for_the_other_engines(monkeypatch):
    allowed = []

    def overrun(question, cluster):
        allowed.append(budget.remaining())
        raise enumeration.Unfinished("out of time", 0, None)

    monkeypatch.setattr(enumeration, "first_violation", overrun)
    monkeypatch.setattr(enumeration, "cost", lambda question: 0.05)
    found = Findings(Question(slow_neuron(20), Property(NEVER), 30))
    with budget.limit(1000):
        engines.enumerate_inputs(found, None)
    assert allowed[0] <= engines.OVERRUN * (0.05 + engines.FIRST_SAVING)
    assert (found.safe, found.trusted_by) == (0, "")


def test_a_dense_network_is_enumerated():
    rng = random.Random(4)
    hidden = Layer(
        *([[F(rng.randint(-60, 70), 128) for _ in range(n)] for _ in range(16)] for n in (2, 16)), beta="9/10"
    )
    twice = Network(2, [hidden, Layer([[F(rng.randint(0, 64), 128) for _ in range(16)]] * 2, beta="9/10")])
    result = prover.holds(twice, "y0 == y1", steps=9)
    assert (result.verdict, result.trusts, result.details["engine"]) == ("proved", ("engine",), engines.ENUMERATION)


def test_lifetime_agrees_with_brute_force():
    rng, seen = random.Random(5), set()
    for _ in range(300):
        assume = f"{random_text(rng, ['x0'], 2)} and {random_text(rng, ['x0'], 2)}"
        longest = max(next((t for t in range(5) if not meaning(assume, xs, (), t + 1)), 5) for xs in all_inputs(1, 5))
        met = lifetime(assume, 1, 5)
        assert (min(met.steps, 5), met.ends) == (longest, longest < 5), assume
        seen.add(longest)
    assert {0, 1, 2, 5} <= seen


@pytest.mark.parametrize(
    ("assume", "steps", "step"),
    [("x0 and not x0", 3, 1), ("t < 5", 5, 5), ("t < 2000", None, 2000), (["x0", "count(x0) <= 3"], None, 4)],
)
def test_an_assumption_that_nothing_satisfies_names_the_step(assume, steps, step):
    with pytest.raises(InputError, match=rf"no input satisfies the assumption through step {step}\b"):
        prover.holds(slow_neuron(1), NEVER, assume=assume, steps=steps)


def test_a_violation_counts_only_while_the_assumption_holds():
    assert prover.holds(slow_neuron(3), NEVER, assume="count(x0) <= 2").verdict == "proved"
    assert prover.holds(slow_neuron(3), NEVER, assume="count(x0) <= 3").counterexample.step == 3


def test_command(cli, tmp_path):
    prover.save(slow_neuron(2), tmp_path / "net.json")
    done = cli("holds", "net.json", NEVER_TWICE, "--json", "--certificate", "proof.json")
    assert (done.returncode, json.loads(done.stdout)["verdict"]) == (0, "proved")
    assert NEVER_TWICE in cli("recheck", "proof.json").stdout
    bad = cli("holds", "net.json", "y3")
    assert (bad.returncode, bad.stdout, bad.stderr.count("\n")) == (2, "", 1)
