"""Certified bounds against mpmath's quadrature and trajectories, which share no code with them."""

import json
import random
from fractions import Fraction
from itertools import pairwise

import pytest
from mpmath import mp

import prover
from prover import InputError
from prover.analysis import approximation, functionals, rescaling, tanh_bounds, witnesses
from prover.analysis.approximation import at_width, certify, error_at_most, kernel_of, within
from prover.analysis.argument import Argument
from prover.analysis.enclosures import ball, between, lower, upper
from prover.analysis.functionals import parity_floor
from prover.analysis.kernels import KERNELS, Airy, chosen, exponential_sum
from prover.analysis.norms import integrals
from prover.analysis.rescaling import rescaling_error
from prover.analysis.rnn import RNN, diagonal_rnn, real
from prover.budget import Exhausted, limit
from prover.claims import find
from prover.symbolic import prove, reals
from theorems.nonlinear import approximation_rate, cubic_approximation, tanh_rescaling

seeds = pytest.mark.parametrize("seed", range(6))


@pytest.fixture(autouse=True)
def digits():
    with mp.workdps(30):
        yield


def function(rho):
    if isinstance(rho, Airy):
        return lambda t: mp.airyai(mp.mpf(5) / 2 * (t - 3))
    terms = [(real(a), real(w)) for a, w in rho.terms]
    return lambda t: mp.fsum(w * mp.exp(-a * t) for a, w in terms)


def quadrature(f, points):
    return mp.quad(f, points, method="gauss-legendre", maxdegree=3)


def signed_pieces(f, until, samples=200):
    """The integrals of f between its zeros on [0, until], each with its starting time."""
    grid = [until * (mp.mpf(k) / samples) ** 3 for k in range(samples + 1)]
    values = list(map(f, grid))
    zeros = [
        mp.findroot(f, ends, solver="illinois", verify=False, maxsteps=10)
        for ends, (p, q) in zip(pairwise(grid), pairwise(values), strict=True)
        if p * q < 0
    ]
    return [(a, quadrature(f, [a, *(t for t in grid[::20] if a < t < b), b])) for a, b in pairwise([0, *zeros, until])]


def assert_inside(value, enclosure):
    slack = 1e-9 * abs(value)  # the quadrature's own error
    assert real(lower(enclosure)) - slack <= value <= real(upper(enclosure)) + slack


def random_kernel(draw):
    rates = draw.sample(range(2, 30), draw.randint(1, 4))
    return exponential_sum((Fraction(a, 8), Fraction(draw.choice([-1, 1]) * draw.randint(1, 9), 3)) for a in rates)


def random_input(draw, until):
    """Mostly at the bounds, where the errors are largest."""
    starts = sorted({0, *(Fraction(draw.randrange(4 * until), 4) for _ in range(5))})
    return [(start, draw.choice([-1, 1, -1, 1, Fraction(1, 2)])) for start in starts]


def target(rho, x, t, p=1):
    """The integral of rho(s) x(t - s)^p."""
    ends = [min(start, t) for start, _ in x] + [t]
    return mp.fsum(
        real(value) ** p * mp.quad(function(rho), [real(t - b), real(t - a)], method="gauss-legendre")
        for (_, value), (a, b) in zip(x, pairwise(ends), strict=True)
        if a < b
    )


def worst_error(net, rho, x, times, p=1, digits=20):
    return max(abs(state.y - target(rho, x, state.t, p)) for state in net.trajectory(x, times, digits))


@seeds
def test_quadrature_is_inside_the_enclosures_of_a_random_kernel_and_its_fit(seed):
    draw = random.Random(seed)
    rho = random_kernel(draw)
    f, fitted = function(rho), kernel_of(at_width(rho, draw.choice([2, 5, 9])).tanh)
    areas = [area for _, area in signed_pieces(f, 200)]
    assert_inside(max(sum(a for a in areas if a > 0), -sum(a for a in areas if a < 0)), parity_floor(rho))
    g, found = function(fitted), integrals(rho, fitted)
    areas = [area for _, area in signed_pieces(lambda t: f(t) - g(t), 250)]
    assert_inside(sum(areas), found.signed)
    assert_inside(sum(map(abs, areas)), found.absolute)
    assert real(upper(found.absolute)) <= 1.2 * sum(map(abs, areas))


@pytest.mark.parametrize("m", [8, 16])
def test_the_worst_input_comes_between_the_bounds_for_airy(m):
    rho, until = KERNELS["airy"], 12
    found = at_width(rho, m)
    f, g = function(rho), function(kernel_of(found.tanh))
    pieces = signed_pieces(lambda t: f(t) - g(t), 60)
    distance = sum(abs(area) for _, area in pieces)
    assert real(found.least_error) <= distance <= real(found.kernel_error) <= real(found.error)
    # x(until - s) is the sign of the kernel's error at s.
    changes = [(Fraction(round(1000 * s), 1000), 1 if area > 0 else -1) for s, area in pieces if s < until]
    x = [(until - end, sign) for (_, sign), (end, _) in pairwise([*changes, (until, 0)])][::-1]
    assert 0.9 * distance <= worst_error(found.tanh, rho, x, [until], digits=14) <= real(found.error)


@pytest.mark.parametrize(("start", "end"), [(0, 1), (3, 4), (20, 22)])
def test_airys_coefficients_on_a_cell_hold_those_at_its_points(start, end):
    enclosures = KERNELS["airy"].taylor(12)(between(start, end))
    for t in mp.linspace(start, end, 3):
        for k in (0, 1, 11):
            assert_inside(mp.airyai(2.5 * (t - 3), derivative=k) * 2.5**k / mp.factorial(k), enclosures[k])


def test_the_airy_tail_is_bounded():
    rho = KERNELS["airy"]
    for t in (Fraction(7, 2), 5):
        assert 0 < quadrature(function(rho), mp.linspace(real(t), 12, 5)) <= real(upper(rho.tail(ball(t))))
    assert not rho.tail(ball(3)).is_finite()


@seeds
def test_a_constructed_network_stays_within_its_bound(seed):
    draw = random.Random(seed)
    rho, eps = random_kernel(draw), Fraction(1, 10 ** draw.randint(1, 9))
    found = within(rho, eps)
    assert 0 < worst_error(found.tanh, rho, random_input(draw, 5), [1, 3, 5]) <= real(found.error) <= real(eps)


@seeds
def test_tanh_and_hardtanh_follow_a_linear_network_with_two_channels(seed):
    draw = random.Random(seed)
    net = diagonal_rnn(
        [draw.randint(1, 3), -draw.randint(1, 3)],
        [Fraction(draw.randint(1, 8), 4) for _ in range(2)],
        [[draw.randint(1, 2), draw.randint(-2, 2)] for _ in range(2)],
    )
    x, times = [(start, [value, draw.choice([-1, 1])]) for start, value in random_input(draw, 6)], range(1, 8)
    M = 2 * max(abs(a) + abs(b) for a, b in net.U)
    linear, tanh, hard = (
        [s.y for s in net.rescaled(M, f).trajectory(x, times)] for f in ("linear", "tanh", "hardtanh")
    )
    bound = real(rescaling_error(net.rescaled(M, "tanh")))
    assert 0 < max(abs(a - b) for a, b in zip(linear, tanh, strict=True)) <= bound
    assert max(abs(a - b) for a, b in zip(linear, hard, strict=True)) < 1e-18


def test_one_flip_shows_the_order_is_sharp_and_the_twin_false():
    net, x, t = RNN([1], [[-1]], [1]), [(0, 1), (15, -1)], 15 + Fraction(11, 20)
    tanh, linear = (net.rescaled(100, f).trajectory(x, [t], 12)[0].y for f in ("tanh", "linear"))
    assert 1 / 3 < 100**2 * abs(tanh - linear) == pytest.approx(8 / (9 * 3**0.5), abs=1e-3)


@seeds
def test_the_cubic_network_stays_within_its_bound(seed):
    draw = random.Random(seed)
    details = prover.check("cubic-approximation", delta=Fraction(1, draw.choice([10, 30, 100]))).details
    net = RNN(details["c"], details["W"], details["U"])
    error = worst_error(net, exponential_sum([(1, 1)]), random_input(draw, 6), range(1, 7), p=3)
    assert real(details["error"]) / 100 < error <= real(details["error"])


def test_the_cubic_twin_really_misses():
    net = RNN(*cubic_approximation.weights(Fraction(1, 10), feedback=1))
    assert worst_error(net, exponential_sum([(1, 1)]), [(0, 1)], [2], p=3) > 1


@seeds
def test_a_random_network_is_no_better_than_the_parity_floor(seed):
    draw = random.Random(seed)
    c, U, *W = ([Fraction(draw.randint(-4, 4), 4) for _ in range(3)] for _ in range(5))
    rho = exponential_sum([(1, 1)])
    errors = [worst_error(RNN(c, W, U), rho, [(0, sign)], [6], p=2, digits=8) for sign in (1, -1)]
    assert max(errors) >= real(lower(parity_floor(rho))) - mp.exp(-6) - 1e-8


def test_the_floors_of_our_kernels():
    for kernel, floor in (("exponential", 3.5723), ("airy", 0.7165)):
        assert prover.check("homogeneous", kernel=kernel).details["floor"] == pytest.approx([floor] * 2, abs=1e-4)
    assert prover.check("statistical", q="1,0,1/2").details["floor"] == Fraction(3, 2)


def test_the_bound_comes_from_the_weights():
    rho = exponential_sum([(1, 1)])
    eps, nets = Fraction(1, 1000), [RNN([c], [[-1]], [Fraction(1, M)]) for c, M in ((100, 100), (101, 100), (1, 1))]
    assert [error_at_most(certify(rho, net), eps).verdict for net in nets] == ["proved", "refuted", "undecided"]
    for W in ([[-1, 1], [0, -1]], [[-1, 0], [0, 0]]):
        with pytest.raises(InputError, match="diagonal W with negative entries"):
            certify(rho, RNN([1, 1], W, [1, 1]))


def test_running_out_of_time_gives_no_bound():
    with pytest.raises(Exhausted), limit(1e-9):
        at_width(KERNELS["airy"], 20)


def test_the_command_prints_a_network_that_certifies_again(cli):
    done = cli("check", "linear-universality", "kernel=airy", "eps=1e-6", "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["verdict"]) == (0, "proved")
    net = diagonal_rnn(*(result["details"][key] for key in ("c", "rates", "U")))
    assert certify(KERNELS["airy"], net).error == prover.exact(result["details"]["error"]) <= Fraction(1, 10**6)


@pytest.mark.parametrize("rates", ["1,1/2", "[1, 0.5]", "(1e0, .5)", [1, 0.5]])
def test_ways_to_write_a_kernel(rates):
    assert chosen(rates=rates, weights="2,-1") == [exponential_sum([(1, 2), (Fraction(1, 2), -1)])]


@pytest.mark.parametrize(
    ("name", "parameters", "verdict"),
    [
        ("linear-universality", {"kernel": "exponential"}, "verified"),
        ("linear-universality", {"rates": "1,2", "weights": "1,-1", "eps": "1e-40"}, "proved"),
        ("approximation-rate", {"rates": "1"}, "tested"),
        ("approximation-rate", {"rates": "1", "C": "1e-6"}, "undecided"),
        ("approximation-rate", {"m": 4, "kernel": "airy"}, "proved"),
        ("tanh-rescaling", {}, "proved"),
        ("tanh-rescaling", {"rates": "1,2", "c": "1,-3", "M": 100}, "proved"),
    ],
)
def test_a_verdict_is_as_strong_as_its_statement_allows(name, parameters, verdict):
    assert prover.check(name, **parameters).verdict == verdict


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("linear-universality", {"rates": "1,0"}, "rate must be positive"),
        ("linear-universality", {"rates": "2**3"}, "not a number"),
        ("linear-universality", {"rates": "1,2", "weights": "1"}, "one weight for each rate"),
        ("linear-universality", {"rates": "1,1", "weights": "1,-1"}, "kernel zero"),
        ("linear-universality", {"weights": "1"}, "needs rates"),
        ("linear-universality", {"kernel": "airy", "rates": "1"}, "do not go with"),
        ("linear-universality", {"kernel": "bessel"}, "airy or exponential"),
        ("linear-universality", {"kernel": "airy", "eps": "1e-50"}, "out of reach"),
        ("linear-universality", {"eps": 0}, "eps must be positive"),
        ("approximation-rate", {"m": 0, "kernel": "airy"}, "from 1 to 128"),
        ("approximation-rate", {"m": 129, "kernel": "airy"}, "from 1 to 128"),
        ("approximation-rate", {"m": 4}, "one width shows no rate"),
        ("approximation-rate", {"rates": f"1,1.{1:050}", "weights": "1,-1"}, "cancel"),
        ("homogeneous", {"rates": f"1,1.{1:050}", "weights": "1,-1"}, "cancel"),
        ("approximation-rate", {"alpha": 0}, "alpha must be"),
        ("tanh-rescaling", {"rates": "-1"}, "rate must be positive"),
        ("tanh-rescaling", {"rates": "1", "M": 0}, "M must be positive"),
        ("homogeneous", {"p": 3}, "p must be even"),
        ("homogeneous", {"rates": "1,1e12"}, "times apart"),
        ("statistical", {"q": "1,-1"}, "no negative"),
        ("cubic-approximation", {"delta": "1/5"}, "at most 1/10"),
    ],
)
def test_parameters_outside_the_hypotheses_are_refused(name, parameters, message):
    with pytest.raises(InputError, match=message):
        prover.check(name, **parameters)


@pytest.mark.parametrize(
    ("name", "module", "attribute", "broken"),
    [
        ("tanh-rescaling", rescaling, "CONSTANT", Fraction(5, 2)),
        ("tanh-rescaling", rescaling, "neuron_error", lambda c, b, a: c * rescaling.drift(b) / a),
        ("tanh-rescaling", tanh_bounds, "remainder", lambda z, s, order: s + z),
        ("linear-universality", rescaling, "neuron_error", lambda c, b, a: abs(c) * rescaling.drift(b)),
        ("linear-universality", approximation, "within", lambda rho, eps: at_width(rho, 2)),
        ("cubic-approximation", cubic_approximation, "K", 6),
        ("cubic-approximation", cubic_approximation, "Y", 1),
        ("cubic-approximation", cubic_approximation, "error_bound", lambda w: 6 * w),
        ("cubic-approximation", tanh_bounds, "remainder", lambda z, s, order: s - z),
        ("homogeneous", functionals, "_larger_part", lambda absolute, signed: absolute),
        ("statistical", functionals, "read_at", lambda t, s: t + s),
        ("functional-properties", functionals, "read_at", lambda t, s: t + s),
    ],
)
def test_a_broken_step_neither_proves_nor_refutes_a_true_claim(monkeypatch, name, module, attribute, broken):
    monkeypatch.setattr(module, attribute, broken)
    assert prover.check(name).verdict == "undecided"


def test_an_argument_uses_only_what_it_has_shown():
    h, u = reals("h u")

    def verdict(build):
        A = Argument(h=u - h)
        build(A, A.suppose(abs(u) <= 1))
        return A.shows("", scope="").verdict

    assert verdict(lambda A, drive: A.inwards("", A.invariant(h, u - h, 1), drive)) == "proved"
    for build in (
        lambda A, drive: A.so("", h <= 2, h <= 1),  # a premise from nowhere
        lambda A, drive: A.so("", h <= 1, A.invariant(h, u - h, 1)),  # an invariant left on credit
        lambda A, drive: A.inwards("", A.invariant(h, -h, 0)),  # the wrong derivative
        lambda A, drive: A.inwards("", A.invariant(h - 5, u - h, 7), drive),  # not 0 at the start
        lambda A, drive: A.cite(prove(h > 0), h > 0),
    ):
        assert verdict(build) == "undecided"
    with pytest.raises(InputError, match="must be new"):
        verdict(lambda A, drive: A.so("", abs(2 * h) <= 1, drive, naming={"u": 2 * h}))


@seeds
def test_a_trajectory_is_inside_the_enclosure_of_a_witness(seed):
    draw = random.Random(seed)
    c, U, *W = ([Fraction(draw.randint(-4, 4), 4) for _ in range(2)] for _ in range(4))
    net = RNN(c, W, U)
    enclosure = witnesses.output(net, [(1, 1), (-1, Fraction(1, 2))])
    assert_inside(net.trajectory([(0, 1), (1, -1)], [Fraction(3, 2)])[0].y, enclosure)
    assert enclosure.rad() < 0.01


def test_the_twins_witnesses_refute_their_statements():
    flip = tanh_rescaling.claim.twin().counterexample.values
    assert flip["input"] == "1 for a time of 2, then -1 for a time of 3/5"
    half = exponential_sum([(1, Fraction(1, 2))])
    assert worst_error(RNN([1], [[-1]], ["1/2"]), half, [(0, 1), (2, -1)], [Fraction(13, 5)]) > real(flip["right"])
    assert "c = [1000, -500]" in cubic_approximation.claim.twin().counterexample.values["network"]
    for name in ("homogeneous", "statistical"):
        assert find(name).twin().counterexample.values["its error, at most"] == "0.07"
    assert "x(s + tau)" in find("functional-properties").twin().statement
    assert not cubic_approximation.beats_zero("", lambda x: x**5).counterexample


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("C", [None, 10**9])
def test_errors_that_stall_do_not_pass_for_a_rate(monkeypatch, kernel, C):
    monkeypatch.setattr(approximation, "at_width", lambda rho, m: at_width(rho, min(m, 8)))
    assert prover.check("approximation-rate", kernel=kernel, C=C).verdict == "undecided"


def test_the_rate_does_not_depend_on_the_unit_of_time():
    slow, fast = (prover.check("approximation-rate", rates=a, weights=a, m=4).details for a in (1, 1000))
    assert fast["beta"] == 1000 * slow["beta"]
    assert [fast[key] for key in ("error", "gamma", "C")] == pytest.approx(
        [slow[key] for key in ("error", "gamma", "C")], rel=0.01
    )
    assert approximation_rate.too_fast().values["for every beta"] == {"alpha": 1, "gamma": 224}


def test_a_witness_carries_what_its_proof_assumes():
    assert "Nagumo's theorem" in cubic_approximation.counterexample().assumes
    assert approximation_rate.too_fast().trusts == ("kernel", "sympy")
