"""The claims about decay, against mpmath's own ODE solver and eigenvalues."""

import random
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from mpmath import mp

import prover
from prover.analysis import lyapunov, stability
from prover.analysis.lyapunov import closed_form, rise
from prover.analysis.rnn import real
from prover.analysis.velocity import stays
from prover.budget import Exhausted
from prover.claims import find
from theorems.nonlinear import _slow_memories as slow
from theorems.nonlinear import sigmoid_decay

HALF = Fraction(1, 2)
DECAY = ("lyapunov", "memory-decay", "sigmoid-decay", "hurwitz-decay", "quasi-lyapunov")


def velocity(W, U, sigma=mp.tanh):
    """v(t) of h' = sigma(Wh + U), from the model's own equation and not from that of the velocity."""
    W = [list(map(real, row)) for row in W]

    def right(t, h):
        return [sigma(mp.fdot(row, h) + u) for row, u in zip(W, U, strict=True)]

    h = mp.odefun(right, 0, [0] * len(W), tol=1e-11, degree=8)
    return lambda t: right(t, h(t))


def drawn(draw, m, most=4):
    return tuple(tuple(Fraction(draw.randint(-most, most), 2) for _ in range(m)) for _ in range(m))


def special(draw, m):
    """D and a negative definite N that is not symmetric."""
    while True:
        N = tuple(tuple(w - (i == j) for j, w in enumerate(row)) for i, row in enumerate(drawn(draw, m, 2)))
        if np.linalg.eigvalsh(np.array(N, float) + np.array(N, float).T)[-1] < -0.05:
            return [Fraction(draw.randint(1, 4), 2) for _ in range(m)], N


def assert_within_the_bound(result, W, U, times):
    D, rate = result.details["D"], result.details["rate"]
    v = velocity(W, U)
    Q = mp.fprod((1 - x**2) ** -real(Fraction(min(D)) / d) for x, d in zip(v(0), D, strict=True)) - 1
    for t in times:
        bound = real(result.details["ratio"]) * Q * mp.exp(-2 * real(rate) * t)
        assert mp.fdot(v(t), v(t)) <= bound * (1 + 1e-7)
    return mp.fdot(v(t), v(t)) / bound


@pytest.mark.parametrize("seed", range(6))
def test_trajectories_stay_within_the_certified_decay(seed):
    draw = random.Random(seed)
    D, N = special(draw, 1 + seed % 3)
    result = prover.check("memory-decay", D=D, N=N)
    assert result.verdict == "proved"
    top = np.linalg.eigvalsh(np.array(N, float) + np.array(N, float).T)[-1] / 2
    assert float(result.details["rate"]) == pytest.approx(-top * min(D), rel=1e-5)
    U = [draw.uniform(-2, 2) for _ in D]
    assert_within_the_bound(result, stability.scaled(D, N), U, (0, 0.3, 1, 3))


def test_a_wide_float32_matrix():
    N = (np.random.default_rng(0).normal(size=(16, 16)) - 7 * np.eye(16)).astype("float32")
    result = prover.check("memory-decay", N=N)
    assert result.verdict == "proved"
    assert float(result.details["n"]) == pytest.approx(np.linalg.eigvalsh(N + N.T)[-1] / 2, rel=1e-4)


def test_the_bound_is_attained_by_one_neuron():
    result = prover.check("memory-decay", D=2, N=-1)
    assert assert_within_the_bound(result, [[-2]], [1], [3]) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_factors_are_found_and_their_bound_holds(seed):
    draw = random.Random(seed)
    D, N = special(draw, 2 + seed % 2)
    W = stability.scaled(D, N)
    result = prover.check("hurwitz-decay", W=W)
    assert result.verdict == "proved"
    assert result.details["rate"] > -stability.top_eigenvalue(N) * min(D) * Fraction(95, 100)
    assert_within_the_bound(result, W, [draw.uniform(-2, 2) for _ in D], (0, 1, 2))


@pytest.mark.parametrize("W", [[[2, -1], [7, -3]], [[2, 1], [-7, -3]], [[-1, 2, 3], [0, 0, 1], [-2, 3, 0]]])
def test_trapped_trajectories_stay_in_their_box(W):
    result = prover.check("hurwitz-decay", W=W)
    assert result.verdict == "refuted" and np.linalg.eigvals(np.array(W, float)).real.max() < 0
    found = result.counterexample.values
    v = velocity(W, [mp.atanh(real(x)) for x in found["v(0)"]])
    for t in (0, 0.5, 2):
        assert all(real(low) <= x <= real(high) for x, (low, high) in zip(v(t), found["v stays in"], strict=True))


def test_a_matrix_with_neither_certificate_is_undecided():
    assert prover.check("hurwitz-decay", W="[[1,-1],[3,-2]]").verdict == "undecided"


def test_a_wrong_proposal_proves_nothing(monkeypatch):
    monkeypatch.setattr("prover.analysis.decay.top_eigenvalue", lambda N: Fraction(-1001, 1000))
    for name in ("memory-decay", "lyapunov"):
        assert prover.check(name, N=[[-2, -1], [-1, -2]]).verdict == "undecided"
    assert prover.check("hurwitz-decay", W=[[-2, -1], [-1, -2]]).verdict == "undecided"
    assert prover.check("quasi-lyapunov").verdict == "undecided"
    monkeypatch.setattr("theorems.nonlinear.hurwitz_decay.trapping_corner", lambda W: ((1, 1), HALF))
    assert prover.check("hurwitz-decay", W="[[1,-1],[3,-2]]").verdict == "undecided"


@pytest.mark.parametrize("name", ["activation-conditions", *DECAY])
def test_a_failed_lemma_refutes_nothing(monkeypatch, name):
    monkeypatch.setattr("prover.analysis.velocity.SLOPES", {"tanh": (1, 0, -2), "sigmoid": (0, 1, -2)})
    assert prover.check(name).verdict == "undecided"
    assert find(name).twin().verdict == "undecided"


def test_the_bound_needs_the_tangents_of_exp(monkeypatch):
    monkeypatch.setattr("prover.analysis.decay.tangent", lambda x, exp_x, y, exp_y: exp_x >= exp_y * (x - y))
    assert prover.check("memory-decay", N=-1).verdict == "undecided"


def test_the_twins_fail_on_real_trajectories():
    found = find("memory-decay").twin().counterexample.values
    v = velocity(slow.W_SKEW, [mp.atanh(real(x)) for x in found["v(0)"]])
    assert v(1)[0] ** 2 > 10 / 3 * mp.exp(-6)
    v = velocity([[-1]], [mp.log(mp.mpf(1) / 3)], mp.sigmoid)
    assert find("sigmoid-decay").twin().counterexample.values["v(0)"] == [Fraction(1, 4)]
    assert v(1)[0] < 1 / (4 + 1 / 2)


def test_the_sigmoid_floor_depends_on_the_matrix():
    assert sigmoid_decay.slow(((-3,),), 3).verdict == "proved"
    assert sigmoid_decay.slow(((-3,),), 2).verdict == "refuted"
    assert sigmoid_decay.slow(((3,),), 2).verdict == "undecided"  # true, but not by this argument


@pytest.mark.parametrize("seed", range(3))
def test_sigmoid_trajectories_stay_above_the_floor(seed):
    draw = random.Random(seed)
    W = drawn(draw, 1 + seed)
    assert prover.check("sigmoid-decay", W=W).verdict == "proved"
    v, K = velocity(W, [draw.uniform(-2, 2) for _ in W], mp.sigmoid), max(abs(w) for row in W for w in row)
    assert all(sum(v(t)) >= 1 / (1 / sum(v(0)) + real(K) * t) - 1e-9 for t in (0.5, 2, 5))


def memory(c, v):
    return lambda t: mp.fdot(c, v(t))


def assert_smooth_at_0(y):
    assert abs(y(0)) < 1e-12 and abs(y(1e-5)) < 1e-7


def test_the_sigmoid_witness():
    (found,) = witnesses("sigmoid-decay")
    U = [mp.log(real(x / (1 - x))) for x in found.values["sigmoid U"]]
    assert_smooth_at_0(memory(found.values["c"], velocity(found.values["W"], U, mp.sigmoid)))

    def exactly(t):
        return [1 / (1 + mp.lambertw(mp.exp(t - u + mp.exp(-u)))) for u in U]

    assert float(exactly(10)[0]) == pytest.approx(0.10180526, abs=1e-8)
    y = memory(found.values["c"], exactly)
    assert all(0.5 / (t + 9) ** 2 <= -y(t) <= 16 / (t + 4) ** 2 for t in (48, 100, 10**4))


def test_the_skew_witness_is_a_smooth_target():
    found = witnesses("memory-decay")[1].values
    U = [mp.atanh(real(x)) for x in found["tanh U"]]
    y = memory(found["c"], velocity(stability.scaled(found["D"], found["N"]), U))
    assert_smooth_at_0(y)
    assert mp.exp(3) * y(1.5) >= 1.5 - 5 * mp.exp(-1.5) > 0


def test_the_lyapunov_function_changes_by_the_form():
    D, N = special(random.Random(1), 3)
    assert prover.check("lyapunov", D=D, N=N).verdict == "proved"
    v, step = velocity(stability.scaled(D, N), [1, -0.5, 0.7]), mp.mpf("1e-4")

    def V(t):
        return sum(x ** (2 * j) / (2 * j * real(d)) for x, d in zip(v(t), D, strict=True) for j in range(1, 200))

    form = sum(v(1)[i] * real(N[i][j]) * v(1)[j] for i in range(3) for j in range(3))
    assert float((V(1 + step) - V(1 - step)) / (2 * step)) == pytest.approx(float(form), rel=1e-4)


def test_the_closed_forms_are_part_of_the_verdicts(monkeypatch):
    assert closed_form("1/2^j").verdict == closed_form("1/(2j)").verdict == "proved"
    monkeypatch.setitem(lyapunov.WEIGHTS, "1/2^j", lambda j: 3**-j)
    with pytest.raises(Exhausted):
        witnesses("lyapunov")
    monkeypatch.setitem(lyapunov.WEIGHTS, "1/(2j)", lambda j: 1 / j)
    assert prover.check("quasi-lyapunov").verdict == "undecided"


def witnesses(name):
    return [erratum.counterexample for erratum in find(name).errata() if erratum.counterexample]


def test_exact_witnesses_and_their_pictures():
    (weights_27, box), (general, weights_c2, figure_6) = witnesses("lyapunov"), witnesses("quasi-lyapunov")
    assert weights_27.values["V'"] == Fraction(438376692834, 7842140560805)
    assert general.values["V'"] == Fraction(1, 4)
    assert weights_c2.values["V'"] == Fraction(41124, 354025)
    assert figure_6.values["N"][1] == (Fraction(-11, 5), Fraction(-176, 85))
    for found in (weights_27, box, general, weights_c2):
        points = next(iter(found.curves.series.values()))
        assert points[1][1] > points[0][1]


def test_a_rise_must_be_strict_and_in_range():
    for W, v in ((-1, HALF), (0, HALF), (1, 2)):
        with pytest.raises(Exhausted):
            rise("1/(2j)", (1,), ((W,),), (v,), 1)


@pytest.mark.parametrize("name", DECAY)
def test_witnesses_say_what_they_rest_on(name):
    assert all(found.trusts and "assumes" not in found.values for found in witnesses(name))
    result = prover.check(name, as_printed=True)
    assert result.verdict == "refuted"
    assert ("Nagumo's theorem" in result.assumes) == (name in ("memory-decay", "hurwitz-decay"))


def test_the_paper_states_nothing_false_about_the_quasi_lyapunov_function():
    assert "statement" not in [erratum.kind for erratum in find("quasi-lyapunov").errata()]


def test_a_region_must_hold_the_start_and_turn_the_velocity_back():
    faces = [(a, -HALF) for a in ((1, 0), (-1, 0), (0, 1), (0, -1))]
    assert stays("", ((-2, 1), (1, -2)), (0, 0), faces).verdict == "proved"
    assert not stays("", ((-2, 1), (1, -2)), (Fraction(3, 4), 0), faces)
    assert not stays("", ((-1, 2), (2, -5)), (0, 0), faces)


def test_the_slow_memories_of_theorem_4_3():
    v = velocity([[Fraction(-1, 10)]], [mp.asinh(1)])
    assert float(mp.exp(10) * v(10)[0]) == pytest.approx(7604.808, abs=1e-3)
    assert witnesses("memory-decay")[0].values["exp(10 beta) v1(10)"].startswith("[7604.808")
    v = velocity([[-1, 2], [-20, -50]], [mp.atanh(0.5), 0])
    assert all(-v(t)[0] / 2 <= v(t)[1] <= 0 and v(t)[0] >= mp.exp(-2 * t) / 2 for t in (0.05, 0.5))


@pytest.mark.parametrize("order", slow.ORDERS)
def test_wide_networks_approach_the_slow_target(order):
    by_rate, s0, bound = slow.network(order)
    with mp.workdps(120):

        def error(t):
            s = {a: real(s0) * mp.exp(-real(a) * t) for a in by_rate}
            got = sum(real(w / s0) * mp.tanh(mp.asinh(s[a])) for a, w in by_rate.items())
            return got - (mp.exp(-t / 2) - 3 * mp.exp(-t) + 2 * mp.exp(-5 * t / 4))

        times = [mp.mpf(k * order) / 8 for k in range(16)]
        worst = max(max(abs(error(t)), abs(mp.diff(error, t))) for t in times)
        assert worst <= real(bound) <= 3 * 0.6 ** (order + 1)


def test_the_limit_is_refuted_at_all_orders_by_one_lemma(monkeypatch):
    assert slow.one_filter().verdict == "proved"
    monkeypatch.setattr(slow, "GAIN", Fraction(59, 100))
    with pytest.raises(Exhausted):
        slow.limit()


@pytest.mark.parametrize(
    ("M", "verdict"), [(2, "proved"), (7, "proved"), ("1.999", "refuted"), ("1." + "9" * 5000, "refuted")], ids=range(4)
)
def test_the_least_constant_of_tanh_is_2(M, verdict):
    assert prover.check("activation-conditions", M=M).verdict == verdict


def test_only_steps_joined_in_words_leave_a_claim_verified():
    assert {name for name in DECAY if prover.check(name).verdict != "proved"} == {"memory-decay"}
    assert prover.check("memory-decay").verdict == "verified"


def test_exact_tests_agree_with_numerical_eigenvalues():
    draw, seen = random.Random(0), set()
    for _ in range(400):
        A = drawn(draw, draw.randint(1, 4))
        A = tuple(tuple(w - draw.randint(0, 2) * (i == j) for j, w in enumerate(r)) for i, r in enumerate(A))
        X = np.array(A, float)
        top, rightmost = np.linalg.eigvalsh(X + X.T)[-1] / 2, np.linalg.eigvals(X).real.max()
        v = stability.not_negative_at(A)
        assert (v is None) == (top < -1e-9)
        assert v is None or (any(v) and stability.dot(v, stability.apply(A, v)) >= 0)
        assert stability.is_hurwitz(A) == (rightmost < -1e-5)
        assert top - 1e-12 <= stability.top_eigenvalue(A) <= top + 1e-4
        seen.add((v is None, stability.is_hurwitz(A)))
    assert len(seen) == 3


def test_quasi_lyapunov_decides_either_way():
    assert prover.check("quasi-lyapunov", S="2,1;1,2", N="-1,0;0,-1").verdict == "proved"
    found = prover.check("quasi-lyapunov", S="1,1;1,2", N="-1,2;2,-5").counterexample.values
    v = velocity(found["W"], [mp.atanh(real(x)) for x in found["v"]])
    values = [-mp.log(1 - v(t)[0] ** 2) / 2 - mp.log(1 - v(t)[1] ** 2) / 4 for t in (0, 0.01, 0.02)]
    assert all(a < b for a, b in pairwise(values))
