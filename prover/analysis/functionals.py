"""The functionals H_t(x) = integral over s >= 0 of P(x(t - s)) rho(s), and what parity says about them.

P(x) = x is the convolution (8), P(x) = x^p is a monomial functional, and a polynomial P gives Eq. (21).
"""

from collections.abc import Callable
from typing import Any

import sympy

from prover.analysis import norms, tanh_bounds
from prover.analysis.argument import Argument, follows
from prover.analysis.enclosures import Ball, ball, precision
from prover.analysis.identities import identity
from prover.analysis.kernels import Kernel
from prover.results import Result
from prover.symbolic import equal, prove, reals, where

MAX_DEGREE = 12


def powers(x: Any) -> list[Any]:
    """Hints for the kernel's search: the roots of the even powers that P may have."""
    return [x**k for k in range(1, MAX_DEGREE // 2 + 1)]


def read_at(t: Any, s: Any) -> Any:
    """The time of the input that H_t weighs with rho(s)."""
    return t - s


def is_causal() -> Result:
    s, t, t0 = reals("s t t0")
    return prove(read_at(t, s) <= t0, [s >= 0, t <= t0], name="causal, as H_t reads the input only at the times t - s")


def is_time_homogeneous(delay: int = 1) -> Result:
    """H_{t+tau} of the input x(s - delay * tau) is H_t(x)."""
    s, t, tau = sympy.symbols("s t tau", real=True)
    P, x, rho = sympy.symbols("P x rho", cls=sympy.Function, real=True)

    def integrand(signal: Callable[[Any], Any], now: Any) -> Any:
        return P(signal(read_at(now, s))) * rho(s)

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

    return follows(
        "The output of a tanh RNN changes sign with its input.",
        [
            tanh_bounds.is_odd(),
            identity("Negating h and x negates h'.", velocity(-h, -x), -velocity(h, x)),
            identity("Negating h negates the output.", output(-h), -output(h)),
        ],
        scope="every width and all weights",
        assumes=["ODE uniqueness"],
    )


def _larger_part(absolute: Any, signed: Any) -> Any:
    """Of the integrals of rho's positive and negative part, from those of |rho| and rho."""
    return (absolute + abs(signed)) / 2


def best_is_zero(P: Callable[[Any], Any]) -> Result:
    """No tanh RNN is closer to the functional of an even polynomial P than the zero network is.

    >>> best_is_zero(lambda x: x**2).verdict, best_is_zero(lambda x: x**3).verdict
    ('proved', 'undecided')
    """
    x, rho, H, H_minus, y, y_minus, error, p, n = reals("x rho H H_minus y y_minus error p n")
    A = Argument()
    # H and y are the outputs of the target and the network on x; H_minus and y_minus are those on -x.
    even = A.cite(prove(equal(P(-x), P(x)), name="the target is even"), equal(H_minus, H))
    odd = A.cite(networks_are_odd(), equal(y_minus, -y))
    within = A.suppose((abs(H - y) <= error) & (abs(H_minus - y_minus) <= error))
    A.so("so x or -x is missed by |H|", error >= abs(H), *even, *odd, within)
    runs = A.so("P runs from 0 to P(1)", (P(x) >= 0) & (P(x) <= P(1)), A.suppose(x**2 <= 1), squares=powers(x))
    most, least = P(1) * where(rho > 0, rho, 0), P(1) * where(rho < 0, rho, 0)
    A.so("which bounds the integrand", (least <= P(x) * rho) & (P(x) * rho <= most), runs, naming={"P": P(x)})
    A.so(
        "x = 1 where rho has one sign, and 0 elsewhere, meets these bounds",
        equal(where(rho > 0, P(1), P(0)) * rho, most) & equal(where(rho < 0, P(1), P(0)) * rho, least),
    )
    A.so("the larger of the parts p and n of rho", equal(_larger_part(p + n, p - n), where(p > n, p, n)))
    return A.shows(
        f"For P(x) = {P(x)} the least error of a tanh RNN is that of the zero network: "
        "P(1) times the larger of the integrals of the positive and the negative part of rho.",
        # Those inputs are then piecewise continuous. They start at time 0, so the bound is met only as t grows.
        scope="every width, all weights and every integrable, analytic kernel",
        assumes=["triangle inequality", "dominated convergence"],
    )


def parity_floor(rho: Kernel) -> Ball:
    """The larger of the integrals of the positive and the negative part of rho.

    >>> from prover.analysis.enclosures import shown
    >>> from prover.analysis.kernels import KERNELS
    >>> shown(parity_floor(KERNELS["airy"]), 4)
    '[0.7164, 0.7165]'
    """
    norms.require_resolved(rho)
    found = norms.integrals(rho, depth=12)
    with precision():
        return ball(_larger_part(found.absolute, found.signed))
