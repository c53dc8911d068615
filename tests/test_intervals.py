"""Interval arithmetic against membership, point by point, on a grid that hits every end."""

import operator
from fractions import Fraction as F
from itertools import product

import pytest

from prover.model.intervals import ANY, BIT, Interval, between, both, contains, halves, hull, shown
from prover.model.rule import RESETS, Cell, compare, update

GRID = [F(k, 4) for k in range(-12, 13)]
ENDS = [None, -1, 0, F(1, 2), 2]
RAW = list(product(ENDS, ENDS, (False, True), (False, True), (False, True)))
VALUES = list(dict.fromkeys(v for v in (between(*raw) for raw in RAW) if v is not None))


def member(q, v):
    if not isinstance(v, Interval):
        return v is not None and q == v
    return (
        (v.lo is None or q > v.lo or (q == v.lo and not v.lo_open))
        and (v.hi is None or q < v.hi or (q == v.hi and not v.hi_open))
        and (q.denominator == 1 or not v.whole)
    )


def points(v):
    return {q for q in GRID if member(q, v)}


POINTS = {v: points(v) for v in VALUES}


def test_between_keeps_exactly_the_numbers_between():
    for raw in RAW:
        value, wanted = between(*raw), points(Interval(*raw))
        assert points(value) == wanted
        assert (value is None) == (not wanted)
        assert isinstance(value, Interval) or len(wanted) <= 1


def test_an_interval_is_closed_and_real_unless_it_says_otherwise():
    assert between(0, 1) == Interval(0, 1)


def test_a_single_number_meets_the_test_that_is_asked():
    assert [both(1, 1, strict, lambda s, v: (s, v)) for strict in (False, True)] == [(1, 1), (0, 1)]
    assert shown(F(9, 10) ** 50) == "~0.00515378"


def test_contains_is_inclusion():
    for a, b in product(VALUES, VALUES):
        assert contains(a, b) == (POINTS[b] <= POINTS[a]), (a, b)


def test_hull_holds_both_and_no_more_than_it_must():
    for a, b in product(VALUES, VALUES):
        joined = points(hull(a, b))
        assert joined >= POINTS[a] | POINTS[b]
        assert (min(joined), max(joined)) == (min(POINTS[a] | POINTS[b]), max(POINTS[a] | POINTS[b]))


@pytest.mark.parametrize("strict", [False, True])
def test_halves_part_the_values_at_the_test(strict):
    for v, at in product(VALUES, [-2, -1, 0, F(1, 4), F(1, 2), 1, 2]):
        below, above = halves(v, at, strict)
        passing = {q for q in POINTS[v] if q > at or (q == at and not strict)}
        assert (points(below), points(above)) == (POINTS[v] - passing, passing)


@pytest.mark.parametrize("op", [operator.add, operator.sub, operator.mul])
def test_arithmetic_holds_every_result(op):
    corners = {v: {min(p), max(p), sorted(p)[len(p) // 2]} for v, p in POINTS.items()}
    for a, b in product(VALUES, VALUES):
        result = op(a, b)
        assert all(member(op(p, q), result) for p in corners[a] for q in corners[b]), (a, b)


def test_ends_stay_open_and_bits_stay_whole():
    clock = Interval(0, 1, hi_open=True)
    assert shown(clock + 1, -2 * clock, 1 - clock, ANY, F(1, 2)) == "[1, 2) (-2, 0] (0, 1] (-inf, inf) 1/2"
    assert halves(BIT + BIT * BIT, 1)[0] == 0


def test_no_precision_is_lost_without_need():
    above = Interval(0, 1, lo_open=True)
    assert (Interval(0, 2, whole=True), Interval(-2, 0, whole=True), BIT) == (2 * BIT, -2 * BIT, BIT * BIT)
    assert -above == Interval(-1, 0, hi_open=True)
    assert (hull(0, 1), hull(ANY, 0)) == (BIT, ANY)
    assert above + 0 is above


@pytest.mark.parametrize("reset", RESETS)
def test_an_interval_step_holds_every_exact_step(reset):
    for fires, u, current in product((">=", ">"), VALUES[::5], VALUES[::7]):
        cell = Cell(beta=F(1, 2), theta=F(1, 2), v_reset=-1, fires=fires, reset=reset)
        s, _, stored = update(cell, 0, u, current, both)
        given = [update(cell, 0, u, current, lambda *a, k=k: both(*a, spike=k))[2] for k in (0, 1)]
        for p, q in product(sorted(POINTS[u])[::2], sorted(POINTS[current])[::3]):
            spike, _, value = update(cell, 0, p, q, compare)
            assert member(spike, s)
            assert member(value, stored)
            assert member(value, given[spike])
