"""Rule 3 without any search: an obligation has a solution exactly where its statement fails."""

import random
from fractions import Fraction as F
from math import prod

import pytest
from test_symbolic import condition

from prover import Layer, Network, Source, readout
from prover.kernel import cases, induction
from prover.kernel.cases import CaseProof, Contradiction, Cut, Split, Term
from prover.kernel.findings import Rejected, Theorem
from prover.kernel.induction import InductionProof
from prover.kernel.obligations import Context
from prover.model import polynomials as poly
from prover.model.lemmas import Lemma
from prover.model.polynomials import FALSE, ONE, Either, Fact
from prover.model.run_lemmas import Ghost, RunLemma
from prover.symbolic import equal, iff, integers, now, prev, reals, where

a, b, w = reals("a b w")
j, k = integers("j k")
t, x, y, u = now.t, now.x(0), now.y(0), now.u(0, 0)


def value(p, point):
    return sum(c * prod(point.get(name, 0) for name in m) for m, c in p)


def true(part, point):
    if isinstance(part, Either):
        return any(all(true(inner, point) for inner in case) for case in part.cases)
    v = value(part.p, point)
    return {">": v > 0, ">=": v >= 0, "=": v == 0}[part.relation]


def facts(formula):
    for part in formula:
        yield from (f for case in part.cases for f in facts(case)) if isinstance(part, Either) else [part]


def solvable(obligation, point):
    """At this point (0 where it is silent), trying for each `where` every value that an equation gives it."""
    equations = [f.p for f in facts(obligation.formula) if f.relation == "="]
    points = [point]
    while any((name := f"#{len(points[0]) - len(point)}") in m for p in equations for m, _ in p):
        lines = [(q, value(p, q | {name: 0}), value(p, q | {name: 1})) for q in points for p in equations]
        found = [q | {name: F(at0, at0 - at1)} for q, at0, at1 in lines if at0 != at1] or [points[0] | {name: 0}]
        points = list({tuple(q.values()): q for q in found}.values())
    whole = (q for q in points if all(F(q.get(name, 0)).denominator == 1 for name in obligation.integers))
    return any(all(true(part, q) for part in obligation.formula) for q in whole)


def failing(obligations, point):
    return [obligation.label for obligation in obligations if solvable(obligation, point)]


def needed(goal, *given):
    return cases.obligations(Lemma(given, goal)).obligations


def test_random_conditions_mean_what_python_makes_of_them():
    rng = random.Random(2)
    for _ in range(150):
        goal, truth = condition(rng, rng.randrange(2), divide=True)
        as_goal, as_given = needed(goal), needed(False, goal)
        for _ in range(3):
            at = {"a": F(rng.randint(-4, 4), 2), "k": rng.randint(-2, 2)}
            try:
                holds = truth(at)
            except ZeroDivisionError:
                continue
            assert failing(as_goal, at) == ["the goal"] * (not holds), (goal, at)
            assert failing(as_given, at) == ["the goal"] * holds, (goal, at)


@pytest.mark.parametrize(
    "f",
    [
        lambda a, b: 1 / (2 * a) + 1 / (a + b) - b / 3,
        lambda a, b: (a / b) / (b / (a * a)),
        lambda a, b: (1 / a) * (1 / a) * (1 / (a + b)) ** 3,
        lambda a, b: (1 / a) / (1 / a) + 1 / a / b,
        lambda a, b: abs(1 / a) + abs(1 / b) - abs(a),
    ],
)
def test_quotients_keep_their_value_and_sign(f):
    for p, q in [(2, 3), (-2, 3), (2, -3), (-2, -3)]:
        v, at = f(F(p), F(q)), {"a": p, "b": q}
        for c in (v - F(1, 100), v, v + F(1, 100)):
            for goal, holds in [(f(a, b) >= c, v >= c), (f(a, b) <= c, v <= c), (equal(f(a, b), c), v == c)]:
                assert failing(needed(goal), at) == ["the goal"] * (not holds)
                assert failing(needed(False, goal), at) == ["the goal"] * holds


def test_joined_conditions_follow_their_truth_tables():
    for p, q in [(0, 0), (0, 1), (1, 0), (1, 1)]:
        for goal, holds in [(iff(a > 0, b > 0), p == q), ((a > 0) & False, False), ((a > 0) | True, True)]:
            assert bool(failing(needed(goal), {"a": p, "b": q})) != holds
            assert bool(failing(needed(False, goal), {"a": p, "b": q})) == holds


def test_a_divisor_is_vouched_for_only_by_what_does_not_need_it():
    assert failing(needed(True, 1 / a > 0), {"a": 0}) == ["the divisor a is not 0"]
    assert failing(needed(True, 1 / a > 0, a > 0), {"a": 0}) == []
    assert failing(needed(True, a > 0, b > 0), {"a": 1, "b": 1}) == failing(needed(False, a > 0, b > 0), {"b": 1}) == []
    assert len(needed(1 / a + 2 / a + a / 2 > 0)) == 2
    assert failing(needed(1 / (a - a) > 0), {"a": 1})[0] == "the divisor a - a is not 0"


def test_what_is_whole():
    numbers = [k, 2 * k * j, where(a > 0, k, 1), abs(k), a, k / 2, k / j, where(k > 0, k, a), where(k > 0, a, k)]
    assert list(map(Context().is_whole, numbers)) == [True] * 4 + [False] * 5


def test_equal_choices_are_one_variable_and_others_are_not():
    context = Context()
    same = [where(a > 0, 1 / a, 1 / b), where(2 * a > 0, 1 / a, 1 / b)]
    pairs = [(2 / a, 1 / b), (1 / b, 1 / b), (1 / a, 2 / b), (1 / a, 1 / a)]
    others = [where(a > 1, 1 / a, 1 / b), *(where(a > 0, *pair) for pair in pairs)]
    assert len({context.meaning(v).top for v in same}) == 1
    assert len({context.meaning(v).top for v in same + others}) == 6


def test_alternatives_are_listed_flat():
    (obligation,) = needed(False, (a > 0) | (b > 0) | (w > 0))
    assert [len(part.cases) for part in obligation.formula] == [3]


def fact(comparison):
    (found,) = Context().meaning(comparison)[0]
    return found


def leaf(*comparisons):
    return Contradiction(tuple(Term(1, (fact(c),)) for c in comparisons))


ABSURD = Contradiction((Term(1, (FALSE,)),))
OUTSIDE = (a > 1) | (a < -1)
SQUARE = Lemma((OUTSIDE,), a * a > 1)
ABOVE, BELOW = (
    Contradiction((Term(1, (fact(c), fact(c))), Term(2, (fact(c),)), Term(1, (fact(a * a <= 1),))))
    for c in (a > 1, a < -1)
)


def test_a_split_needs_each_case_in_its_own_branch():
    theorem = cases.check(CaseProof(SQUARE, {"a": 2}, (Split(fact(OUTSIDE), (ABOVE, BELOW)),)))
    assert theorem == Theorem("For all real a with (a > 1 or a < -1): a*a > 1.", SQUARE.scope, ("kernel",))
    for tree, reason in [
        (Split(fact(OUTSIDE), (ABOVE, ABOVE)), "a - 1 > 0 is used in a case where it is not known"),
        (Split(fact(OUTSIDE), (BELOW, BELOW)), "-a - 1 > 0 is used in a case where it is not known"),
        (Split(fact(OUTSIDE), (BELOW, Cut(ONE, (BELOW, BELOW)))), "-a - 1 > 0 is used in a case where it is not known"),
        (Split(fact(OUTSIDE), (ABOVE,)), "a split has 2 cases and 1 branches"),
        (Split(Either(((fact(a > 1),),)), (ABOVE,)), "a split is on cases that are not known to cover everything"),
        (Contradiction((Term(F(-1, 2), ()),)), "a weight must be positive, but is -1/2"),
        (Contradiction((Term(0, ()),)), "a weight must be positive, but is 0"),
        (Contradiction((Term(F(1, 2), ()),)), "the terms of a leaf must sum to 0, but give 1/2"),
        (Contradiction((Term(1, (), ()),)), "no term of a leaf is strictly positive"),
    ]:
        with pytest.raises(Rejected, match=f"^the goal: {reason}$"):
            cases.check(CaseProof(SQUARE, {"a": 2}, (tree,)))
    with pytest.raises(Rejected, match=r"^the statement has 1 obligations, and the proof 0 trees$"):
        cases.check(CaseProof(SQUARE, {"a": 2}, ()))


def test_a_cut_skips_the_gap_between_integers_only():
    def proof(z, *rounding):
        rest = (Term(1, (fact(z * z < z),)), *rounding)
        sides = fact(z >= 1), fact(z <= 0)
        leaves = tuple(Contradiction((Term(1, (side, side)), Term(1, (side,)), *rest)) for side in sides)
        return CaseProof(Lemma((), z * z >= z), {"k": 0}, (Cut(sides[0].p, leaves),))

    assert cases.check(proof(k, Term(1, ())))
    with pytest.raises(Rejected, match="-k >= 0 is used in a case where it is not known"):
        cases.check(proof(reals("k")))


def test_only_a_multiple_of_an_equation_may_have_any_sign():
    A, minus = poly.variable("a"), poly.constant(-2)
    for relation, scale, positive in [("=", -2, False), (">=", 4, False), (">", 4, True)]:
        assert Term(3, (Fact(A, relation),), minus).value == poly.scale(3 * scale, A)
        assert Term(1, (Fact(A, ">"), Fact(A, relation)), poly.constant(1)).positive == positive
    assert not Term(1, (Fact(A, ">"),), A).positive
    assert Term(1, (), A).value == poly.multiply(A, A)
    assert Term(1, (Fact(ONE, ">"), Fact(A, "=")), minus).value == poly.scale(-2, A)


@pytest.mark.parametrize(
    ("instance", "reason"),
    [
        ({"a": 1}, "the instance gives no integer value to k"),
        ({"k": 1}, "the instance gives no real value to a"),
        ({"a": 1, "k": F(1, 2)}, "the instance gives no integer value to k"),
        ({"a": -1, "k": 1}, "the instance does not satisfy the hypothesis k/a > 0"),
        ({"a": 0, "k": 1}, "k/a > 0: division by zero at this point"),
    ],
)
def test_the_instance_must_meet_the_hypotheses(instance, reason):
    lemma = Lemma((k / a > 0,), a > 1)
    cases.replay(lemma, {"a": F(1, 2), "k": 1})
    with pytest.raises(Rejected, match=f"^{reason}$"):
        cases.replay(lemma, instance)


def test_no_proof_without_an_instance_and_no_counterexample_where_the_goal_holds():
    with pytest.raises(Rejected, match="hypothesis a < 0"):
        cases.check(CaseProof(Lemma((a > 0, a < 0), False), {"a": 1}, (leaf(a > 0, a < 0),)))
    with pytest.raises(Rejected, match=r"^the goal holds at this point$"):
        cases.replay(SQUARE, {"a": 2})


COUNTER = Network(1, [Layer([["1/4"]], beta=1)])
COPY = Network(1, [readout([[1]])])
ECHO = Network(1, [Layer([[1]], [[1]])])
LATE = Network(1, [readout([[0]], sources=[Source(-1, 2, [[1]])])])
START, STEP, GOAL = "the invariant at the start", "the invariant after a step", "the goal"
COUNT = (Ghost(k, 0, prev(k) + y),)


@pytest.mark.parametrize(
    ("lemma", "invariant", "moment", "fails"),
    [
        (RunLemma(COUNTER, (), True), u < 0, {}, [START]),
        (RunLemma(COUNTER, (), True), u <= 0, {"x0": 1}, [STEP]),
        (RunLemma(COUNTER, (), y < 1), u < 1, {"x0": 1, "prev(u0.0)": F(3, 4)}, [GOAL]),
        (RunLemma(COUNTER, (), y < 1), u < F(3, 4), {"x0": 1, "prev(u0.0)": F(3, 4)}, []),
        (RunLemma(COUNTER, (), False), True, {}, [GOAL]),
        (RunLemma(COUNTER, (), False), True, {"t": 0}, []),
        (RunLemma(COUNTER, (), False), True, {"t": F(3, 2)}, []),
        (RunLemma(COUNTER, (), False, 3), True, {"t": 3}, [GOAL]),
        (RunLemma(COUNTER, (), False, 3), True, {"t": 4}, []),
        (RunLemma(COUNTER, (), equal(prev(t), t - 1) & (t < 2)), t <= 1, {"t": 2}, [STEP, GOAL]),
        (RunLemma(COUNTER, (), equal(prev(t), t - 1)), True, {"t": 5}, []),
        (RunLemma(COUNTER, (w > 0,), False), w > 0, {"w": 0}, []),
        (RunLemma(COUNTER, (w > 0,), False), w > 1, {"w": 1}, [START]),
        (RunLemma(COPY, (), False), True, {"x0": 2}, []),
        (RunLemma(COPY, (), x <= 0, binary=False), True, {"x0": F(1, 2)}, [GOAL]),
        (RunLemma(COPY, (), False, assume=x > 0), True, {"x0": 0}, []),
        (RunLemma(COPY, (), prev(x) < 1), True, {"prev(x0)": 1}, [GOAL]),
        (RunLemma(COPY, (), prev(x) < 1), True, {"prev(x0)": 2}, []),
        (RunLemma(COPY, (), prev(x) < 1, binary=False), True, {"prev(x0)": F(3, 2)}, [GOAL]),
        (RunLemma(COPY, (), prev(y) < 1), True, {"prev(v0.0)": F(3, 2)}, [GOAL]),
        (RunLemma(COUNTER, (), prev(y) < 1), True, {"prev(s0.0)": 2}, []),
        (RunLemma(ECHO, (), y < 1), True, {"prev(s0.0)": 1}, [GOAL]),
        (RunLemma(ECHO, (), y < 1), True, {"prev(r0.0)": 1}, []),
        (RunLemma(LATE, (), y < 1), True, {"prev(r0.0)": F(3, 2)}, [GOAL]),
        (RunLemma(COUNTER, (), k < 1, ghosts=COUNT), True, {"prev(k)": 1}, [GOAL]),
        (RunLemma(COUNTER, (), k < 1, ghosts=COUNT), True, {"prev(k)": F(3, 2)}, []),
        (RunLemma(COUNTER, (), a < 1, ghosts=(Ghost(a, F(1, 2), prev(a)),)), True, {"prev(a)": F(3, 2)}, [GOAL]),
        (
            RunLemma(Network(1, [Layer([[1], [1 / w]]), Layer([[1, 0]])]), (), True),
            True,
            {},
            ["the divisor w is not 0"],
        ),
    ],
)
def test_the_step_starts_from_any_moment_and_from_no_impossible_one(lemma, invariant, moment, fails):
    assert failing(induction.induction(lemma, invariant).obligations, {"t": 1} | moment) == fails


def test_bits_are_integers_and_the_search_is_shown_the_step():
    plan = induction.induction(RunLemma(ECHO, (), prev(x) <= y), True)
    assert {"t", "x0", "prev(x0)", "prev(s0.0)"} <= plan.context.integers
    assert str(plan.now["x0"]) == "x0"


@pytest.mark.parametrize(
    ("ghost", "invariant", "reason"),
    [
        (Ghost(k, F(1, 2), prev(k)), True, "the ghost k is an integer, but its start or update may not be"),
        (Ghost(k, 0, prev(k) + u), True, "the ghost k is an integer, but its start or update may not be"),
        (Ghost(k, 0, 0), prev(u) > 0, r"the invariant mentions prev\(u0.0\), which is neither"),
        (Ghost(k, 0, 0), u > w, "the invariant mentions w, which is neither"),
    ],
)
def test_an_ill_formed_induction_is_rejected(ghost, invariant, reason):
    with pytest.raises(Rejected, match=reason):
        induction.induction(RunLemma(COUNTER, (), True, ghosts=(ghost,)), invariant)


def test_an_invariant_may_speak_of_neurons_that_the_goal_does_not():
    idle = Network(1, [Layer([[1], [1]]), Layer([[1, 0]])])
    assert failing(induction.induction(RunLemma(idle, (), True), now.s(0, 1) < 1).obligations, {"t": 1, "x0": 1})


def test_an_induction_needs_a_first_step_and_every_tree():
    lemma = RunLemma(COPY, (w > 0,), True, binary=False, assume=x > w)
    trees = (ABSURD,) * 3
    assert induction.check(InductionProof(lemma, True, {"w": F(1, 3), "x0": F(1, 2)}, trees)) == Theorem(
        lemma.statement, lemma.scope
    )
    for invariant, instance, reason in [
        (False, {"w": 1, "x0": 2}, "the invariant at the start"),
        (True, {"w": 1}, "no real value to x0"),
        (True, {"x0": 1}, "no real value to w"),
        (True, {"w": 0, "x0": 1}, "hypothesis w > 0"),
        (True, {"w": 1, "x0": 1}, "hypothesis x0 > w"),
    ]:
        with pytest.raises(Rejected, match=reason):
            induction.check(InductionProof(lemma, invariant, instance, trees))


def test_a_run_is_replayed_within_the_lemma():
    network = Network(1, [Layer([[w], [1 / a]], beta=1), Layer([[1, 0]])])
    lemma, point = RunLemma(network, (w < 1,), y < w, 3), {"w": F(1, 2), "a": 1}
    assert induction.replay(lemma, point, ((1,), (0,), (1,))) == 3
    for changes, rows, reason in [
        ({}, ((1,), (0,)), "^the goal holds on this input$"),
        ({}, ((1,), (0,), (0,), (1,)), "does not satisfy"),
        ({}, ((2,),), "does not satisfy"),
        ({"w": 1}, ((1,),), "hypothesis w < 1"),
        ({"a": 0}, ((1,), (1,)), "division by zero"),
    ]:
        with pytest.raises(Rejected, match=reason):
            induction.replay(lemma, point | changes, rows)


def test_a_replay_reads_the_parameters_in_an_assumption():
    lemma = RunLemma(COPY, (w > 0,), False, binary=False, assume=x > w)
    assert induction.replay(lemma, {"w": 1}, ((2,),)) == 1
    with pytest.raises(Rejected, match="does not satisfy"):
        induction.replay(lemma, {"w": 2}, ((2,),))


def test_both_checks_give_up_when_told_to():
    def tick():
        raise TimeoutError

    with pytest.raises(TimeoutError):
        cases.check(CaseProof(Lemma((), True), {}, (ABSURD,)), tick)
    with pytest.raises(TimeoutError):
        induction.check(InductionProof(RunLemma(COPY, (), True), True, {"x0": 0}, (ABSURD,) * 3), tick)
