"""The functionals H_t(x) = integral over s >= 0 of P(x(t - s)) rho(s), and what parity says about them.

P(x) = x is the convolution (8), P(x) = x^p is a monomial functional, and a polynomial P gives Eq. (21).
"""

from collections.abc import Callable, Iterator
from typing import Any

import sympy

from prover.analysis import norms, tanh_bounds
from prover.analysis.enclosures import Ball, ball, precision
from prover.analysis.identities import identity
from prover.analysis.kernels import Kernel
from prover.results import Result, all_of
from prover.symbolic import conjunction, equal, implies, prove, reals

MAX_DEGREE = 12


def powers(x: Any) -> list[Any]:
    """Hints for the kernel's search: the roots of the even powers that P may have."""
    return [x**k for k in range(1, MAX_DEGREE // 2 + 1)]


def is_causal() -> Result:
    s, t, t0 = reals("s t t0")
    return prove(t - s <= t0, [s >= 0, t <= t0], name="causal, as H_t reads the input only at the times t - s")


def is_time_homogeneous(delay: int = 1) -> Result:
    """H_{t+tau} of the input x(s - delay * tau) is H_t(x)."""
    s, t, tau = sympy.symbols("s t tau", real=True)
    P, x, rho = sympy.symbols("P x rho", cls=sympy.Function, real=True)

    def integrand(signal: Callable[[Any], Any], now: Any) -> Any:
        return P(signal(now - s)) * rho(s)

    return identity(
        "H_{t+tau} of the shifted input and H_t(x) have the same integrand.",
        integrand(lambda r: x(r - delay * tau), t + tau),
        integrand(x, t),
    ).named("time-homogeneous")


def networks_are_odd() -> Result:
    """If h solves the RNN's equation for the input x, then -h solves it for -x."""
    j, m, d = sympy.symbols("j m d", integer=True, positive=True)
    c, W, U, h, x = (f(j) for f in sympy.symbols("c W U h x", cls=sympy.Function, real=True))

    def velocity(h: Any, x: Any) -> Any:  # of any one neuron, whose rows of weights are W and U
        return sympy.tanh(sympy.Sum(W * h, (j, 1, m)) + sympy.Sum(U * x, (j, 1, d)))

    def output(h: Any) -> Any:
        return sympy.Sum(c * h, (j, 1, m))

    return all_of(
        "The output of a tanh RNN changes sign with its input.",
        [
            tanh_bounds.is_odd(),
            identity("Negating h and x negates h'.", velocity(-h, -x), -velocity(h, x)),
            identity("Negating h negates the output.", output(-h), -output(h)),
        ],
        scope="every width and all weights",
        at_most="proved",
        assumes=["ODE uniqueness"],
    )


def _floor_steps(P: Callable[[Any], Any]) -> Iterator[Result]:
    x, H, y, error, value, top, rho = reals("x H y error value top rho")
    yield prove(equal(P(-x), P(x)), name="the target is even")
    yield networks_are_odd()
    yield prove(error >= abs(H), [abs(H - y) <= error, abs(H + y) <= error], name="so x or -x is missed by |H(x)|")
    yield prove(
        conjunction([equal(P(0), 0), P(x) >= 0, P(x) <= P(1)]),
        [x**2 <= 1],
        squares=powers(x),
        name="P runs from P(0) = 0 to P(1)",
    )
    yield prove(
        implies(rho >= 0, (value * rho >= 0) & (value * rho <= top * rho))
        & implies(rho <= 0, (value * rho <= 0) & (value * rho >= top * rho)),
        [value >= 0, value <= top],
        name="so |H| is largest for x = 1 where rho has one sign, and 0 elsewhere",
    )


def best_is_zero(P: Callable[[Any], Any]) -> Result:
    """No tanh RNN is closer to the functional of an even polynomial P than the zero network is.

    >>> best_is_zero(lambda x: x**2).verdict, best_is_zero(lambda x: x**3).verdict
    ('proved', 'refuted')
    """
    return all_of(
        f"For P(x) = {P(reals('x'))} the least error of a tanh RNN is that of the zero network: "
        "P(1) times the larger of the integrals of the positive and the negative part of rho.",
        _floor_steps(P),
        scope="every width, all weights and every integrable kernel",
        at_most="proved",
        assumes=["triangle inequality"],
    )


def parity_floor(rho: Kernel) -> Ball:
    """The larger of the integrals of the positive and the negative part of rho.

    >>> from prover.analysis.enclosures import shown
    >>> from prover.analysis.kernels import KERNELS
    >>> shown(parity_floor(KERNELS["airy"]), 4)
    '[0.7164, 0.7165]'
    """
    found = norms.integrals(rho, depth=12)
    with precision():
        return ball((found.absolute + abs(found.signed)) / 2)
