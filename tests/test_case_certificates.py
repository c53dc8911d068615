"""Certificates of rule 3: they check again from the file, and each forgery is refused for its own reason."""

import copy
import json
import pickle
import random
import subprocess
import sys
from dataclasses import replace
from functools import cache

import pytest

import prover
from prover import InputError, Layer, Network
from prover.formats import certificates, kinds
from prover.kernel import cases, induction
from prover.kernel.cases import CaseProof, Contradiction, Cut, Split, Term
from prover.kernel.findings import Rejected
from prover.model.lemmas import Lemma
from prover.model.polynomials import ONE, Either, Fact, constant, variable
from prover.symbolic import equal, induct, integers, now, prove, reals

a, b = reals("a b")
A, MINUS_A = variable("a"), ((("a",), -1),)


@cache
def saved(name):
    result = {
        "means": lambda: prove(a / b + b / a >= 2, [a > 0, b > 0]),
        "parity": lambda: prove(~equal(integers("n"), 2 * integers("k")), equal(integers("n"), 2 * integers("j") + 1)),
        "clock": lambda: prover.check("extraction", n=1),
        "period": lambda: prover.check("if-periodicity", w="2/7"),
        "unsorted": lambda: induct(
            Network(2, [Layer([[1, 0], [0, 1]]), Layer([{1: a, 0: a}])]), equal(now.y(0), 0), given=2 * a < 1
        ),
    }[name]()
    assert result.verdict == "proved"
    return result, certificates.dumps(result.certificates)


def checked(file):
    (proof,) = certificates.loads(json.dumps(file))
    return kinds.by_value("proof", proof).check(proof)


@pytest.mark.parametrize("name", ["means", "parity", "clock", "period", "unsorted"])
def test_the_file_and_the_pickle_prove_the_same_statement(name):
    result, text = saved(name)
    theorem = checked(json.loads(text))
    assert (theorem.statement, theorem.scope) == (result.statement, result.scope)
    (proof,) = pickle.loads(pickle.dumps(result.certificates))
    assert kinds.by_value("proof", proof).check(proof) == theorem


def test_recheck_needs_no_solver(tmp_path):
    (tmp_path / "clock.json").write_text(saved("clock")[1])
    script = "import sys, prover; print(prover.recheck('clock.json').verdict, {'z3', 'sympy'} & set(sys.modules))"
    run = subprocess.run([sys.executable, "-O", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert run.stdout == "proved set()\n", run.stderr


def first(proof, key):
    return next(entry for entry in proof["trees"][-1] if key in entry)


def drop_a_leaf(proof):
    tree = proof["trees"][-1]
    i = next(i for i, entry in enumerate(tree) if "split" in entry and "terms" in tree[i + 1])
    tree[i]["branches"] -= 1
    del tree[i + 1]


@pytest.mark.parametrize(
    ("forge", "reason"),
    [
        (lambda p: p["network"]["layers"][1].update(R=[[0, 0], [0, -1]]), "not known"),
        (lambda p: p["network"]["layers"][2].update(W=[[1, 1]]), "not known"),
        (lambda p: p["network"]["layers"][1].update(reset="printed-1"), "not known"),
        (lambda p: p["network"]["layers"][1].update(u0=[0, "1/2"]), "the invariant at the start"),
        (lambda p: p.update(steps=None), "not known"),
        (lambda p: p.update(binary=False), "not known"),
        (lambda p: p.update(invariant=True), "not known"),
        (lambda p: p.update(goal=False), "the goal: .* not known"),
        (lambda p: p["given"].pop(0), "the divisor t0 is not 0: .* not known"),
        (lambda p: p["instance"].update(t0=0), "does not satisfy the hypothesis t0 >= 1"),
        (lambda p: p["instance"].pop("T"), "no integer value to T"),
        (lambda p: p["instance"].update(x0="1/2"), "does not satisfy"),
        (lambda p: p["trees"].pop(), "5 obligations, and the proof 4 trees"),
        (drop_a_leaf, "2 cases and 1 branches"),
        (lambda p: first(p, "terms")["terms"].pop(0), "must sum to 0"),
        (lambda p: first(p, "terms")["terms"].clear(), "no term of a leaf is strictly positive"),
        (lambda p: first(p, "terms")["terms"][0].__setitem__(0, 77), "must sum to 0"),
        (lambda p: first(p, "terms")["terms"][0].__setitem__(0, -1), "a weight must be positive, but is -1"),
    ],
)
def test_a_forged_certificate_is_rejected(forge, reason):
    file = json.loads(saved("clock")[1])
    forge(file["proofs"][0]["proof"])
    with pytest.raises(Rejected, match=reason):
        checked(file)


def leaf(*terms):
    return Contradiction(terms)


@pytest.mark.parametrize(
    ("tree", "reason"),
    [
        (leaf(Term(1, (Fact(A, ">="),)), Term(1, (Fact(MINUS_A, ">="),))), "strictly positive"),
        (leaf(Term(1, (), ())), "strictly positive"),
        (leaf(Term(0, ())), "a weight must be positive"),
        (leaf(Term(1, (Fact(A, ">"),)), Term(1, (Fact(MINUS_A, ">="),))), "a > 0 is used in a case"),
        (leaf(Term(1, ()), Term(1, (), constant(-1))), "must sum to 0, but give 2"),
        (Split(Either(()), ()), "not known to cover"),
        (Cut(A, (leaf(Term(1, ())),)), "2 cases and 1 branches"),
    ],
)
def test_no_leaf_proves_that_a_is_positive_from_being_non_negative(tree, reason):
    with pytest.raises(Rejected, match=reason):
        cases.check(CaseProof(Lemma((a >= 0,), a > 0), {"a": 1}, (tree,)))


def test_only_integers_are_rounded():
    (proof,) = prove(integers("a") >= 1, integers("a") > 0).certificates
    with pytest.raises(Rejected, match="not known"):
        cases.check(replace(proof, lemma=Lemma((a > 0,), a >= 1)))


def test_contradictory_hypotheses_have_no_instance():
    tree = leaf(Term(1, (Fact(A, ">"),), ONE), Term(1, (Fact(MINUS_A, ">"),), ONE))
    with pytest.raises(Rejected, match="does not satisfy the hypothesis a < 0"):
        cases.check(CaseProof(Lemma((a > 0, a < 0), a > 5), {"a": 1}, (tree,)))


def test_a_false_counterexample_does_not_replay():
    with pytest.raises(Rejected, match="the goal holds"):
        cases.replay(Lemma((), a > 0), {"a": 1})
    with pytest.raises(Rejected, match="division by zero"):
        cases.replay(Lemma((), 1 / a > 0), {"a": 0})
    lemma = saved("unsorted")[0].certificates[0].lemma
    for point, row, reason in [(0, (1, 1), "the goal holds"), (1, (1, 1), "2\\*a < 1"), (0, (2, 1), "not satisfy")]:
        with pytest.raises(Rejected, match=reason):
            induction.replay(lemma, {"a": point}, (row,))


def places(data):
    for key in range(len(data)) if isinstance(data, list) else data:
        yield data, key
        if isinstance(data[key], list | dict):
            yield from places(data[key])


@pytest.mark.parametrize("name", ["means", "period"])
def test_damage_anywhere_gives_a_clear_answer(name):
    rng, original, refused = random.Random(0), json.loads(saved(name)[1]), 0
    for _ in range(500):
        file = copy.deepcopy(original)
        holder, key = rng.choice(list(places(file["proofs"][0]["proof"])))
        holder[key] = rng.choice([None, True, 0, -1, 2, 10**30, 0.5, "", "@1", "@999", "#0", "real", "^", [], [[]], {}])
        try:
            checked(file)
        except (InputError, Rejected):
            refused += 1
    assert refused > 400


def test_a_short_file_cannot_stand_for_a_huge_formula():
    file = json.loads(saved("means")[1])
    proof = file["proofs"][0]["proof"]
    for _ in range(60):
        proof["expressions"].append(["iff", proof["goal"], proof["goal"]])
        proof["goal"] = f"@{len(proof['expressions']) - 1}"
    with pytest.raises(InputError, match="past the limit"):
        checked(file)
