"""Lemmas about numbers, held against Python's own arithmetic."""

import operator
import pickle
import random
from fractions import Fraction
from itertools import product

import pytest

from prover import InputError
from prover.symbolic import disjunction, equal, iff, implies, integers, negation, prove, reals, value_at, where

a, b, c, d = reals("a b c d")
j, k, P, r = integers("j k P r")
COMPARISONS = [operator.lt, operator.le, operator.gt, operator.ge]


def number(rng, depth, divide):
    """A random symbol, and a plain function that computes it."""
    if depth == 0:
        name, q = rng.choice("aakkq"), rng.choice([-2, -1, 1, 2, 3, Fraction(1, 2)])
        return {"a": a, "k": k, "q": q + 0 * a}[name], lambda at: Fraction(at.get(name, q))
    (x, f), (y, g) = number(rng, depth - 1, divide), number(rng, rng.randrange(depth), divide)
    if rng.random() < 0.15:
        test, h = condition(rng, 0, divide)
        return where(test, x, y), lambda at: [g(at), f(at)][h(at)]
    binary = [operator.add, operator.sub, operator.mul] + [operator.truediv] * 2 * divide
    op = rng.choice([*binary, *binary, lambda x, y: abs(x), lambda x, y: -x, lambda x, y: x**2])
    return op(x, y), lambda at: op(f(at), g(at))


def condition(rng, depth, divide):
    if depth == 0:
        (x, f), (y, g) = number(rng, rng.randrange(3), divide), number(rng, 0, divide)
        ours, plain = rng.choice([*zip(COMPARISONS, COMPARISONS, strict=True), (equal, operator.eq)])
        return ours(x, y), lambda at: plain(f(at), g(at))
    (x, f), (y, g) = condition(rng, depth - 1, divide), condition(rng, depth - 1, divide)
    ours, plain = rng.choice(
        [
            (operator.and_, lambda p, q: p and q),
            (operator.or_, lambda p, q: p or q),
            (implies, lambda p, q: q or not p),
            (iff, lambda p, q: p == q),
            (lambda x, y: ~x, lambda p, q: not p),
        ]
    )
    return ours(x, y), lambda at: plain(f(at), g(at))


def test_with_its_unknowns_pinned_a_condition_is_proved_exactly_if_true():
    rng, seen = random.Random(0), set()
    for _ in range(400):
        goal, truth = condition(rng, rng.randrange(3), divide=True)
        at = {"a": Fraction(rng.randint(-4, 4), 2), "k": rng.randint(-2, 2)}
        try:
            expected = "proved" if truth(at) else "refuted"
        except ZeroDivisionError:
            continue
        assert prove(goal, [equal(a, at["a"]), equal(k, at["k"])], instance=at).verdict == expected, (goal, at)
        seen.add(expected)
    assert len(seen) == 2


def test_random_lemmas_agree_with_a_grid():
    rng, verdicts = random.Random(1), []
    grid = [{"a": Fraction(p, 2), "k": q} for p, q in product(range(-4, 5), range(-2, 3))]
    for _ in range(120):
        goal, truth = condition(rng, 1, divide=False)
        result = prove(goal, [a >= -2, a <= 2, k >= -2, k <= 2], instance={"a": 0, "k": 0}, timeout=2)
        verdicts.append(result.verdict)
        if result:
            assert all(map(truth, grid)), result
        elif result.verdict == "refuted":
            assert not truth(result.counterexample.values), result
    assert verdicts.count("proved") > 10 and verdicts.count("refuted") > 10


@pytest.mark.parametrize(
    ("goal", "given"),
    [
        (a * a + b * b + c * c >= a * b + b * c + a * c, []),
        ((a * c + b * d) ** 2 <= (a * a + b * b) * (c * c + d * d), []),
        (1 / (1 + a * a) <= 1, []),
        (abs(a + b) <= abs(a) + abs(b), []),
        (1 / a < 0, [a < 0]),
        (a < 1, [1 / a > 1, a > 0]),
        (a**3 <= a, [a >= 0, a <= 1]),
        (a * b * c * d**2 * k > 0, [a > 0, b > 0, c > 0, d > 0, k > 0]),
        (equal((1 - a**5) / (1 - a), 1 + a + a**2 + a**3 + a**4), [a < 1]),
        (equal(a * a * b, c * a), [equal(a * b, c)]),
        (k * k >= k, []),
        (~equal(r, 2 * k), [equal(r, 2 * j + 1)]),
        (~equal(k * P + r, j * P), [r > 0, r < P]),
        (disjunction(equal(k, n) for n in range(3)), [2 * k > -1, 2 * k < 5]),
    ],
    ids=str,
)
def test_proved(goal, given):
    result = prove(goal, given)
    assert (result.verdict, result.trusts) == ("proved", ("kernel",)), result


@pytest.mark.parametrize(
    ("goal", "given"),
    [
        (a >= 1, [a > 0]),
        (a * a >= a, []),
        (abs(a) > a, [a >= -1]),
        (1 / a <= 1 / b, [a > b, ~equal(a, 0), ~equal(b, 0)]),
        (k > 1, [2 * k > 1]),
    ],
    ids=str,
)
def test_refuted_at_a_point_that_replays(goal, given):
    point = prove(goal, given).counterexample.values
    assert all(value_at(h, point) for h in given) and not value_at(goal, point)


def test_an_irrational_counterexample_gives_no_verdict():
    assert prove(~equal(a * a, 2)).verdict == "undecided"


@pytest.mark.parametrize(
    ("goal", "given"),
    [
        (equal(a / a, 1), []),
        (equal(0 * (1 / a), 0), []),
        (equal((1 - a**2) / (1 - a), 1 + a), []),
        (where(1 / a > 0, 1, 2) > 0, []),
        (equal(1 / (1 / a), a), []),
        (a >= 0, [1 / a > 0]),
        (equal(1 / (a - a), 1 / (a - a)), []),
    ],
    ids=str,
)
def test_every_divisor_is_an_obligation(goal, given):
    result = prove(goal, given)
    assert result.verdict == "undecided" and "the divisor" in result.scope


def test_hints_reach_what_the_search_does_not():
    p, q = a * b - c * d + a, a * c - b * d + b
    assert prove(c * p**2 + d * q**2 >= 0, [c >= 0, d >= 0], products=[[c >= 0, p], [d >= 0, q]])
    assert prove(equal(p, 0), p**4 <= 0, products=[[p > 0] * 4, [p < 0] * 4])
    assert prove((p * q) ** 2 - 2 * p * q >= -1, squares=[p * q - 1])
    factors = [a + b, b + c, c + d, a + d, a + c]
    given = [f > 0 for f in factors]
    assert prove(factors[0] * factors[1] * factors[2] * factors[3] * factors[4] > 0, given, products=[given])
    assert prove(~equal(3 * k * P + r, j * P), [r > 0, r < P], splits=[j > 3 * k])


def test_a_large_identity_and_a_long_sum():
    v = reals(" ".join(f"v{i}" for i in range(12)))
    assert prove(equal(sum(v) ** 4, sum(v) ** 2 * sum(v[::-1]) ** 2))
    result = pickle.loads(pickle.dumps(prove(equal(sum([a] * 3000), 3000 * a))))
    assert result and result.statement.count(" + a") == 2999


def test_wording_keeps_the_brackets_that_matter():
    written = [a - (b - c), a / (b * c), (-a) ** 2, -(a**2), Fraction(1, 2) ** 1 * a, a / Fraction(1, 2), abs(a - b)]
    assert list(map(str, written)) == ["a - (b - c)", "a/(b*c)", "(-a)^2", "-a^2", "1/2*a", "a/(1/2)", "|a - b|"]
    assert str(negation((a > 0) | (b > 0)) & ((a > 1) | (b > 1))) == "not (a > 0 or b > 0) and (a > 1 or b > 1)"
    assert prove(a + k > 0, [(a > 1) | (a > 2), k >= 0]).statement == (
        "For all real a and all integer k with (a > 1 or a > 2) and k >= 0: a + k > 0."
    )


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: prove(a > 5, [a > 1, a < 0]), "contradictory hypotheses"),
        (lambda: prove(k > 5, [k > 0, k < 1]), "contradictory hypotheses"),
        (lambda: prove(a > 5, [a > 1, a < 0], instance={"a": 2}), "does not satisfy the hypothesis a < 0"),
        (lambda: prove(k > 5, [k > 0, k < 1], instance={"k": "1/2"}), "no integer value to k"),
        (lambda: prove(a > 5, [False]), "does not satisfy"),
        (lambda: prove(reals("k") > k), "both as a real and as an integer"),
        (lambda: prove(a + 1), "expected a condition"),
        (lambda: 0 < a < 1, "no truth value"),
        (lambda: a == 1, "use equal"),
        (lambda: a != 1, "use equal"),
        (lambda: a + (a > 0), "not a number"),
        (lambda: a * (1 / 3), "use a Fraction"),
        (lambda: a**0.5, "whole number"),
        (lambda: reals("#0"), "cannot name"),
        (lambda: prove((a**1000) ** 1000 >= 0), "past the limit"),
    ],
)
def test_misuse_is_refused(misuse, message):
    with pytest.raises(InputError, match=message):
        misuse()
