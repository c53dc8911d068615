"""The facts that rule 3 rests on, against plain arithmetic on a grid."""

from fractions import Fraction as F
from itertools import product

import pytest
from test_obligations import true, value

from prover.model import polynomials as poly
from prover.model.polynomials import Fact

SLOPES = [-2, 0, F(2, 3), 4]
LINES = [
    poly.collect([(("j",), p), (("j", "k"), q), ((), r)])
    for p, q, r in product(SLOPES, SLOPES, [-3, -2, 0, F(1, 2), 1, 4])
]


@pytest.mark.parametrize("integers", ["", "j", "jk"])
def test_a_rounded_fact_holds_at_the_same_points_and_the_sides_of_a_cut_part_them(integers):
    axes = [range(-2, 3) if name in integers else [-1, 0, F(1, 4), F(1, 2)] for name in "jk"]
    points = [{"j": j, "k": k} for j, k in product(*axes)]
    for p in LINES:
        for relation in (">=", ">", "="):
            rounded = poly.fact(p, relation, integers)
            assert [true(rounded, at) for at in points] == [true(Fact(p, relation), at) for at in points]
        sides = poly.sides(p, integers)
        for at in points:
            assert [true(side, at) for side in sides] == [value(p, at) >= 0, value(p, at) < 0]


def test_sums_and_products_keep_their_values():
    at = {"j": 3, "k": F(-1, 7)}
    for p, q in product(LINES[::5], LINES[::7]):
        assert value(poly.add(p, poly.scale(3, q)), at) == value(p, at) + 3 * value(q, at)
        assert value(poly.multiply(p, poly.ONE, q), at) == value(p, at) * value(q, at)
        assert poly.multiply(p, q) == poly.multiply(q, p)
