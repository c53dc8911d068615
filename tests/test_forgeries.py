"""Hostile certificates and calls: none may misword a statement, outlast the time limit or end in a traceback."""

import json
import random
from fractions import Fraction as F

import pytest

import prover
from prover import EveryMap, InputError, Layer, Machine, Matrix, Network, Rule, Source, budget
from prover.formats import certificates
from prover.kernel import boxes, cases, induction
from prover.kernel.findings import Rejected
from prover.model import cubes
from prover.model.circuit import Circuit
from prover.model.lemmas import Lemma
from prover.model.network import Gate
from prover.model.pulse import pulse
from prover.model.run_lemmas import RunLemma
from prover.model.specs import Question
from prover.symbolic import Condition, Symbol, now, prove, reals, value_at

a, b = reals("a b")
COPY = Network(1, [Layer([[1]])])


def silent(state="q", rules=None, steps=None, run=1, **layer):
    """A file that proves a neuron without weights silent."""
    spec = {"inputs": 1, "outputs": 1, "initial": state, "rules": rules or {state: [["0", "0", state]]}, "last": None}
    stage = {"common": {}, "run": 0, "states": [{"spec": state, "box": {}, "tree": [[run, [0]]]}]}
    network = {"inputs": 1, "layers": [{"W": [[0]], **layer}]}
    proof = {"network": network, "against": "machine", "spec": spec, "steps": steps, "runs": ["", "s0.0"]}
    return json.dumps({"format": 1, "proofs": [{"rule": "boxes", "proof": proof | {"stages": [stage]}}]})


def checked(text):
    return boxes.check(*certificates.loads(text))


@pytest.mark.parametrize(
    ("name", "shown"),
    [("q", "q"), ("q, or never", "'q, or never'"), ("\x1b[2J\n", r"'\x1b[2J\n'"), ("\ud800", r"'\ud800'")],
    ids=["plain", "comma", "control", "surrogate"],
)
def test_a_states_name_cannot_pass_for_words_of_the_scope(name, shown):
    assert checked(silent(name)).scope.endswith(f"as with input 1 in state {shown}")


def test_a_refusal_prints_no_control_character():
    assert str(Rejected("\x1b[2Jproved β\n")) == r"\x1b[2Jproved β\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"W": [["g0"]], "theta": 2}, "holds a Gate"),
        ({"b": "g0"}, "holds a Gate"),
        ({"steps": 1, "rules": {"q": [["-", "-", "r"]], "r": [["-", "1", "r"]]}}, "constrains no output"),
        ({"run": 2}, "not listed"),
        ({"run": -1}, "not listed"),
    ],
)
def test_a_file_with_stray_gates_or_an_empty_spec_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        checked(silent(**options))


@pytest.mark.parametrize("weights", [[[a]], [[Gate(0)]], Matrix(({0: 0.1},), 1)], ids=["symbol", "gate", "float"])
def test_equiv_takes_exact_numbers_only(weights):
    strange = Network(1, [Layer(weights)])
    for pair in [(strange, COPY), (COPY, strange)]:
        with pytest.raises(InputError, match="exact numbers"):
            prover.equiv(*pair)


def test_every_map_takes_gates_as_weights_only():
    with pytest.raises(InputError, match="holds a Gate"):
        Question(Network(1, [Layer([[1], [1]], theta=[1, Gate(0)]), Layer([[1, 1]])]), EveryMap(1, 1, 1), 1)


@pytest.mark.parametrize(
    "forge", [lambda: Symbol("real", "#0"), lambda: Symbol("^", a, -1), lambda: Condition("<", a, 0.1)]
)
def test_no_expression_is_made_unchecked(forge):
    with pytest.raises(InputError, match="symbols come from"):
        forge()


@pytest.mark.parametrize("name", ["x\u00b2", "\u00bd", "\u0430", "a\u3164or\u3164b", "s\u0660.0", "not"], ids=ascii)
def test_no_name_looks_like_something_else(name):
    with pytest.raises(InputError, match="cannot name"):
        reals(name)
    assert str(reals("β_1")) == "β_1"


def test_a_long_statement_hides_nothing():
    long, escape = sum([a] * 600), b > F(1, 77)
    network = Network(1, [Layer([[long + F(1, 77)]])])
    for words in [
        Lemma((), (long > a) | escape).statement,
        Lemma(((long > a) & escape,), True).statement,
        RunLemma(COPY, (), (long > now.t) | escape).statement,
        RunLemma(network, (), True).scope,
    ]:
        assert "1/77" in words and words.count(" + a") == 599 and "#2 stands for (#1 + a" in words


def test_a_huge_number_in_the_wrong_place_is_named_briefly():
    with pytest.raises(InputError, match="expected a condition, found ~1"):
        prove(10**5000)


def test_a_tower_of_powers_is_not_computed():
    with pytest.raises(InputError, match="bits in a number is past the limit"):
        value_at(abs(abs(a**1000) ** 1000) ** 1000, {"a": 3})


class Enough(Exception):
    pass


def patience(ticks):
    left = iter(range(ticks))

    def tick():
        if next(left, None) is None:
            raise Enough

    return tick


DELAYED = Network(1, [Layer([[0]], sources=[Source(-1, 20_000, [[1]])])])
SPEC = Machine(1, 1, "q", {"q": (Rule("-", "0", "q"),)})
LONG_RUN = boxes.Stage({}, (), (boxes.State("q", {}, boxes.Leaf(("s0.0",) * 2000, (0,))),))


@pytest.mark.parametrize(
    "work",
    [
        lambda tick: cases.check(cases.CaseProof(Lemma((), (a + b + 1) ** 30 > 0), {}, ()), tick),
        lambda tick: induction.check(induction.InductionProof(RunLemma(DELAYED, (), True), True, {}, ()), tick),
        lambda tick: boxes.check(boxes.BoxProof(Question(COPY, SPEC, None), (LONG_RUN,)), tick),
        lambda tick: pulse(tick)(Circuit(DELAYED).cone)(["s0.0"]),
        lambda tick: pulse(tick)(list)(cubes.overlaps([f"{k:011b}-" for k in range(2000)])),
    ],
    ids=["power", "delay", "run", "cone", "overlaps"],
)
def test_much_work_from_a_few_words_can_be_stopped(work):
    with pytest.raises(Enough):
        work(patience(1000))


def test_reading_a_certificate_and_expanding_a_lemma_are_within_the_time_limit(monkeypatch):
    with budget.limit(1e-9), pytest.raises(budget.Exhausted):
        certificates.loads(silent())
    monkeypatch.setattr(budget, "tick", patience(1000))
    with pytest.raises(Enough):
        prove((a + b + 1) ** 30 > 0)


def test_tangled_rows_are_refused_and_a_full_table_is_not(monkeypatch):
    monkeypatch.setattr(cubes, "SPARE_WORK", 0)
    assert cubes.gap([f"{k:08b}" for k in range(256) if k != 255], 8) == "1" * 8
    rng = random.Random(0)
    fixed = [{k: rng.choice("01") for k in rng.sample(range(80), 3)} for _ in range(400)]
    with pytest.raises(InputError, match="past the limit"):
        cubes.gap(["".join(bits.get(k, "-") for k in range(80)) for bits in fixed], 80)
