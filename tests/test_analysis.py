"""The tools under the nonlinear paper's claims: trajectories, identities and enclosures."""

from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from mpmath import mp

from prover import InputError
from prover.analysis.enclosures import above, ball, below, between, less, lower, precision, upper
from prover.analysis.identities import identity
from prover.analysis.rnn import ACTIVATIONS, RNN, real
from prover.budget import Exhausted

x, y = sympy.symbols("x y", real=True)


def test_trajectories_match_closed_forms_to_forty_digits():
    with mp.workdps(50):
        tanh = RNN([1], [[-1]], [2]).trajectory([(0, 1)], [3], digits=40)[0]
        assert abs(tanh.y - (2 - mp.asinh(mp.sinh(2) * mp.exp(-3)))) < 1e-40
        sigmoid = RNN([1], [[-1]], [0], "sigmoid").trajectory([(0, 1)], [10], digits=40)[0]
        assert abs(sigmoid.v[0] - 1 / (1 + mp.lambertw(mp.exp(11)))) < 1e-40
        # Saturated until t = 2, linear until the input drops at 5, then saturated the other way.
        late = RNN([1], [[-1]], [3], "hardtanh").trajectory([(0, 1), (5, 0)], [1, 5, 6], digits=40)
        wanted = [1, 3 - mp.exp(-3), 2 - mp.exp(-3)]
        assert all(abs(state.y - w) < 1e-38 for state, w in zip(late, wanted, strict=True))


@pytest.mark.parametrize("activation", ["linear", "tanh", "sigmoid"])
def test_a_coupled_trajectory_matches_mpmaths_solver(activation):
    net, sigma = RNN([1, -2], [[-1, 2], [-3, "1/2"]], [[1, 0], [2, -1]], activation), ACTIVATIONS[activation]
    flow = mp.odefun(lambda _, h: [sigma(-h[0] + 2 * h[1] + 1), sigma(-3 * h[0] + h[1] / 2 + 1.5)], 0, [0, 0])
    assert abs(net.trajectory([(0, [1, "1/2"])], [2])[0].y - mp.fdot([1, -2], flow(2))) < 1e-12


def test_the_state_rests_until_the_input_starts():
    early, late = RNN([1], [[-1]], [1], "linear").trajectory([(2, 1)], [1, 3])
    assert early.y == 0 and abs(late.y - (1 - mp.exp(-1))) < 1e-15


@pytest.mark.parametrize(
    "make",
    [
        lambda: RNN([1], [[1, 2]], [1]),
        lambda: RNN([1], [[1]], [1, 2]),
        lambda: RNN([1], [[1]], [1], "relu"),
        lambda: RNN([1], [[1]], [1]).trajectory([(0, [1, 1])], [1]),
        lambda: RNN([1], [[1]], [1]).trajectory([(1, 1), (0, 1)], [1]),
        lambda: RNN([1], [[1]], [1]).trajectory([(0, 1)], [2, 1]),
    ],
)
def test_a_malformed_network_or_input_is_refused(make):
    with pytest.raises(InputError):
        make()


@pytest.mark.parametrize(
    ("left", "right", "conditions"),
    [
        ((1 - x**2) / (1 - x), 1 + x, {"nonzero": [x - 1]}),
        (1 / x + 1 / y, (x + y) / (x * y), {"nonzero": [x * y]}),
        (sympy.log(1 - x**2).diff(x) + sympy.log(y), sympy.log(y) - 2 * x / (1 - x**2), {"positive": [1 - x**2, y]}),
        (sympy.sqrt(x) * (1 + sympy.sqrt(x)), x + sympy.sqrt(x), {"positive": [x]}),
    ],
)
def test_a_side_condition_is_never_dropped(left, right, conditions):
    assert identity("", left, right).verdict == "undecided"
    assert identity("", left, right, **conditions).verdict == "proved"


def test_contradictory_conditions_prove_nothing():
    assert identity("", x, x, positive=[x, -x]).verdict == "undecided"


@pytest.mark.parametrize("narrow", [{"even": True}, {"prime": True}, {"rational": True}, {"integer": False}])
def test_a_symbol_is_no_narrower_than_the_scope_says(narrow):
    k, whole = sympy.Symbol("k", **narrow), sympy.Symbol("k", integer=True, positive=True)
    assert identity("", k, k).verdict == "undecided"
    assert identity("", whole, whole).scope == "all real k with k whole, k > 0"


def test_what_sympy_cannot_simplify_is_undecided():
    result = identity("", sympy.atan(sympy.exp(x)) + sympy.atan(sympy.exp(-x)), sympy.pi / 2)
    assert (result.verdict, "could not simplify" in result.scope) == ("undecided", True)
    # False, though only where no point is tried.
    assert identity("", sympy.Abs(x + 100), x + 100).verdict == "undecided"


def test_a_false_identity_has_a_point_that_shows_it():
    result = identity("", sympy.tanh(x + y), sympy.tanh(x) + sympy.tanh(y))
    a, b = (real(result.counterexample.values[name]) for name in "xy")
    assert result.verdict == "refuted" and abs(mp.tanh(a + b) - mp.tanh(a) - mp.tanh(b)) > 1e-6


def test_text_and_floats_never_reach_sympy():
    with pytest.raises(sympy.SympifyError):
        identity("", "1 + 1", 2)
    with pytest.raises(TypeError):
        identity("", 0.5 * x, x / 2)


@given(st.fractions(), st.integers(1, 12))
def test_rounding_goes_outwards(q, digits):
    with precision(20):
        for value in (q, ball(q)):
            assert lower(value, digits) <= lower(value) <= q <= upper(value) <= upper(value, digits)
            assert Fraction(below(value, digits)) <= q <= Fraction(above(value, digits))


def test_comparisons_are_three_valued():
    def verdict(a, b, **options):
        return less("", a, b, scope="", **options).verdict

    assert [verdict(1, 1), verdict(1, 1, strict=False), verdict(2, 1, strict=False)] == ["refuted", "proved", "refuted"]
    assert [verdict(between(0, 2), b) for b in (-1, 1, 3)] == ["refuted", "undecided", "proved"]
    with pytest.raises(Exhausted):
        verdict(ball(-1).log(), 0)
