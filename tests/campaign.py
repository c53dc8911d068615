"""Try to make the checker lie. `python tests/campaign.py` runs the whole campaign; CI runs a slice.

Random questions go through each engine alone, and every finding is held against the brute-force oracle.
Corrupted certificates go through the reader and the kernel, and whatever is still proved must still be true.
Checks raise Lie, so that they also work under `python -O`.
"""

import argparse
import json
import random
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, suppress
from fractions import Fraction as F
from functools import cache
from unittest.mock import patch

from oracle import EXTREME, TIES, all_inputs, nudged, random_network, simulate
from test_properties import meaning, random_text

import prover
from prover import EveryMap, InputError, Layer, Machine, Network, Rule, budget
from prover.formats import certificates, kinds
from prover.kernel import boxes, cases, induction
from prover.kernel.findings import Rejected
from prover.model.error_bound import ErrorBound
from prover.model.network import Gate
from prover.model.properties import Property
from prover.model.run_lemmas import with_numbers
from prover.model.specs import Question
from prover.model.twins import Twin
from prover.results import certificates_of
from prover.search import enumeration
from prover.search.engines import engines, enumerate_inputs
from prover.search.findings import Findings
from prover.search.turns import race
from prover.symbolic import integers, prove, reals
from prover.verbs.judge import replayed

WORK = 1000  # for each engine on each question: some two milliseconds


class Lie(Exception):
    pass


def expect(holds, *what):
    if not holds:
        raise Lie(*what)


def wrong_step(question, x):
    """The first step at which the spec is violated on input x, straight from each spec's definition."""
    spec, y = question.spec, simulate(question.network, x)
    steps = range(1, len(x) + 1)
    if isinstance(spec, Twin):
        other = simulate(spec.other, x)
        return next((t for t in steps if y[t - 1] != other[t - 1]), None)
    state = spec.start
    for t in steps:
        if isinstance(spec, Property):
            if spec.assume is not None and not meaning(spec.assume, x, y, t):
                return None
            if not meaning(spec.text, x, y, t):
                return t
            continue
        rules = [r for r in spec.rules.get(state, ()) if matches(r.when, x[t - 1])]
        if not all(matches(rule.then, y[t - 1]) for rule in rules):
            return t
        if (state := next((rule.to for rule in rules if rule.to is not None), None)) is None:
            return None
    return None


def matches(cube, row):
    return all(c == "-" or int(c) == v for c, v in zip(cube, row, strict=True))


def shortest(question, depth):
    return min(
        filter(None, (wrong_step(question, x) for x in all_inputs(question.network.inputs, depth))), default=None
    )


def random_machine(rng, network, n, m):
    """A partial machine that mostly follows the network's first step, so that not all fail at once."""
    states = ["a", "b", "c"][: rng.randint(1, 3)]

    def rule(x):
        (y,) = simulate(network, [x])
        then = "".join(rng.choice([str(int(v == 1))] * 3 + ["-"]) for v in y)
        return Rule("".join(map(str, x)), then, rng.choice([*states, *states, None]))

    rules = {q: tuple(rule(x) for x in prover.bit_vectors(n) if rng.random() < 0.9) for q in states}
    return Machine(n, m, "a", rules | {"a": (*rules["a"], Rule("-" * n, "-" * m, None))})


def random_question(rng):
    n, m, numbers = rng.choice([1, 1, 2]), rng.choice([1, 1, 2]), rng.choice([TIES, TIES, TIES + EXTREME, EXTREME])
    network, depth = random_network(rng, n, m, numbers), rng.randint(2, 5) if n == 1 else 2
    kind = rng.choice([Twin, Twin, Machine, Property])
    if kind is Twin:
        spec = Twin(nudged(rng, network, numbers))
    elif kind is Machine:
        spec = random_machine(rng, network, n, m)
    else:
        text = rng.choice(["not y0", "not (y0 and prev(y0))", random_text(rng, ["x0", "y0"], 2)])
        spec = Property(text, rng.choice([None, None, random_text(rng, ["x0"], 1)]))
    return Question(network, spec, rng.choice([depth, depth, depth, None])), depth


@budget.limit(60)  # an engine that never gives up its turn is a fault too
@patch("prover.search.turns.TURN", WORK // 10)
@patch("prover.search.sampling.SAMPLES", 2)
def ask(seed):
    """One random question through every engine. Counts what was found."""
    rng = random.Random(seed)
    while True:
        with suppress(InputError):  # a machine that constrains nothing
            question, depth = random_question(rng)
            break
    truth, counts = shortest(question, depth), Counter(questions=1)

    def counterexample(rows, is_shortest):
        expect(wrong_step(question, rows) == len(rows), seed, "a counterexample does not replay")
        expect(replayed(question, rows).verdict == "refuted", seed, "the kernel does not replay a counterexample")
        expect(not is_shortest or len(rows) == truth or (truth is None and len(rows) > depth), seed, "not shortest")
        counts["counterexamples"] += 1

    found = Findings(question)
    for engine in engines(found, None):
        if engine.run.func is enumerate_inputs:  # it takes no turns, so it gets a horizon of its own below
            continue
        vars(found).update(vars(Findings(question)))
        with closing(race([engine])) as turns:
            next((work for work in turns if work > WORK or found.rows), None)
        expect(truth is None or found.safe < truth, seed, f"{found.safe_by} cleared a step that fails")
        if found.rows:
            counterexample(found.rows, found.is_shortest)
        if found.proof is not None:
            boxes.check(found.proof)
        if found.proof is not None or found.trusted_by:
            expect(truth is None, seed, f"a false proof by {found.proof_by or found.trusted_by}")
            if question.steps is None:
                long = [[rng.randint(0, 1) for _ in range(question.network.inputs)] for _ in range(24)]
                expect(wrong_step(question, long) is None, seed, "a proof for all lengths fails on a long input")
            counts["proofs"] += 1
    bounded = Question(question.network, question.spec, depth)
    if enumeration.cost(bounded) is not None:
        if (rows := enumeration.first_violation(bounded)) is not None:
            counterexample(rows, True)
        expect((rows is None) == (truth is None), seed, "a false proof by enumeration")
        counts["enumerations"] += 1
    return counts


@cache
def genuine():
    """A certificate of each kind, as text."""
    halver, creeper = (Network(1, [Layer([["1/2"]], beta=beta)]) for beta in (1, "1/2"))
    late = Network(1, [Layer([["1/2"]], beta=1, theta="3/4", fires=">", reset="zero")])
    (a, b), k = reals("a b"), integers("k")
    results = {
        "machine": prover.check("binary-causal", n=1, m=1, T=2, seed=1),
        "every-map": prover.check("binary-causal", n=1, m=1, T=2),
        "network": prover.equiv(halver, late, certify=True),
        "property": prover.holds(creeper, "not y0", assume="x0 or not prev(x0)", certify=True),
        "error": prover.check("continuous-causal", T=1, eps=1),
        "cases": prove((a / b < 1) & (2 * k >= 2), given=[a >= 0, a < b, k > a]),
        "induction": prover.check("extraction", n=1),
    }
    return {kind: certificates.dumps(certificates_of(result)[:1]) for kind, result in results.items()}


def corrupted(rng, text):
    """The certificate with a value changed, dropped, repeated or copied from elsewhere, once or twice."""
    data = json.loads(text)
    for _ in range(rng.choice([1, 1, 2])):
        places, pending = [], [data["proofs"][0]["proof"]]
        for holder in pending:
            for key in holder if isinstance(holder, dict) else range(len(holder)):
                places.append((holder, key))
                pending += [holder[key]] if isinstance(holder[key], dict | list) else []
        holder, key = rng.choice(places)
        value, move = holder[key], rng.random()
        if move < 0.2:
            del holder[key]
        elif move < 0.25 and isinstance(holder, list):
            holder.insert(key, json.loads(json.dumps(value)))
        elif move < 0.3:
            holder[key] = rng.choice([None, True, [], {}, "", -1, 10**30, "1/0", 0.5])
        elif type(value) is int and move < 0.8:
            holder[key] = rng.choice([value + 1, value - 1, -value, 0, 2 * value, f"{2 * value + 1}/2"])
        else:
            alike = [h[k] for h, k in places if type(h[k]) is type(value)]
            holder[key] = json.loads(json.dumps(rng.choice(alike)))
    return json.dumps(data)


def is_false(rng, proof):
    """Whether brute force or sampling finds a case against the statement that the proof now holds."""
    if isinstance(proof, boxes.BoxProof):
        question = proof.question
        spec, network, depth = question.spec, question.network, min(question.steps or 6, 6)
        if isinstance(spec, ErrorBound):
            grid = [F(k, 4) for k in range(-4, 5)]
            inputs = (tuple(tuple(rng.choices(grid, k=network.inputs)) for _ in range(depth)) for _ in range(30))
            return any(replayed(question, x).verdict == "refuted" for x in inputs)
        if isinstance(spec, EveryMap):
            return any(table_fails(rng, question, depth) for _ in range(16))
        plain = with_numbers(network, lambda w: rng.randint(0, 1) if type(w) is Gate else w)
        return shortest(Question(plain, spec, question.steps), min(depth, 6 // network.inputs or 1)) is not None
    for _ in range(60):
        values = [0, 1, 2, 3, 5, -1]
        kinds_of = proof.lemma.parameters.items()
        point = {name: rng.choice(values + [F(1, 2), F(-3, 2)] * (kind == "real")) for name, kind in kinds_of}
        with suppress(Rejected):
            if isinstance(proof, cases.CaseProof):
                cases.replay(proof.lemma, point)
            else:
                x = [[rng.randint(0, 1) for _ in range(proof.lemma.network.inputs)] for _ in range(5)]
                induction.replay(proof.lemma, point, x)
            return True
    return False


def table_fails(rng, question, depth):
    spec, bit = question.spec, cache(lambda index: rng.randint(0, 1))
    network = with_numbers(question.network, lambda w: bit(w.index) if type(w) is Gate else w)
    f = prover.causal_map(lambda t, x, y: [bit(g.index) for g in spec(t, x, y)], n=spec.n, m=spec.m, T=depth)
    return shortest(Question(network, f.machine, depth), depth) is not None


def forge(seed):
    """One corrupted certificate. Anything but a clear error, a rejection or a true statement is a fault."""
    rng = random.Random(seed)
    text = corrupted(rng, rng.choice(list(genuine().values())))
    try:
        with budget.limit(20):
            (proof,) = certificates.loads(text)
            kinds.by_value("proof", proof).check(proof, budget.tick)
    except InputError:
        return Counter(certificates=1, unreadable=1)
    except Rejected:
        return Counter(certificates=1, rejected=1)
    expect(not is_false(rng, proof), seed, "a corrupted certificate proves a false statement")
    return Counter({"certificates": 1, "still true": 1})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=100_000)
    parser.add_argument("--certificates", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    with ProcessPoolExecutor(options.jobs) as pool:
        for trial, count in ((forge, options.certificates), (ask, options.questions)):
            seeds = range(options.seed, options.seed + count)
            print(dict(sum(pool.map(trial, seeds, chunksize=200), Counter())), flush=True)
