"""Theorems A.2 and 4.2: the error of a width-m RNN falls like 1/m^alpha.

The paper leaves C(alpha) open, so no finite run can confirm or refute the rate. Each error here is certified,
and held against the rate with a constant C of our choice.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from math import factorial
from typing import Any

from prover import Claim, Erratum, Number, Result, all_of, brief, require, tracked, undecided, witness
from theorems.nonlinear import PAPER
from theorems.nonlinear.tanh_rescaling import bound_holds

STATEMENT = (
    "If exp(beta t) rho^(k-1)(t) / beta^k tends to 0 and is at most gamma in size for k = 1, ..., alpha + 1, "
    "then some tanh RNN of width m stays within C(alpha) gamma / (beta m^alpha) of the convolution with rho."
)
WIDTHS = (2, 4, 8, 16, 32, 64)
MAX_ALPHA = 10


def least_gamma(rho: Any, alpha: int, beta: Number) -> Fraction:
    """Any gamma that meets (13) is at least this, since the supremum is at least its value on a grid."""
    from prover.analysis.enclosures import ball, lower, precision

    with precision():
        taylor, b = rho.taylor(alpha + 1), ball(beta)
        sizes = (
            abs((b * t).exp() * coefficient * factorial(k) / b ** (k + 1))
            for t in (ball(step) / (64 * b) for step in range(160))
            for k, coefficient in enumerate(taylor(t))
        )
        return lower(max(size.abs_lower() for size in sizes), 4)


def against_rate(rho: Any, widths: tuple[int, ...], alpha: int, C: Number) -> Iterator[Result]:
    from prover.analysis.approximation import at_width, error_at_most
    from prover.analysis.enclosures import lower
    from prover.analysis.fits import decay_rate

    beta = decay_rate(rho)
    gamma = least_gamma(rho, alpha, beta)
    for m in tracked("widths", widths):
        found = at_width(rho, m)
        rate = lower(C * gamma / (beta * m**alpha), 4)
        result = error_at_most(found, rate)
        yield replace(result, details={**result.details, "beta": beta, "gamma": gamma, "rate": rate})


def check(
    kernel: Any = None, m: int | None = None, alpha: int = 1, C: Number = 1, rates: Any = None, weights: Any = None
) -> Result:
    from prover.analysis.enclosures import above
    from prover.analysis.kernels import chosen

    require(1 <= alpha <= MAX_ALPHA, f"alpha must be from 1 to {MAX_ALPHA}")
    require(C > 0, "C must be positive")
    kernels, widths = chosen(kernel, rates, weights), WIDTHS if m is None else (m,)
    cases = [case for rho in kernels for case in against_rate(rho, widths, alpha, C)]
    constants = f"alpha = {alpha} and C = {brief(C)}"
    if len(cases) == 1:
        scope, details = f"{cases[0].scope}; {constants}", cases[0].details
        result = all_of(cases[0].statement, [bound_holds(), *cases], scope=scope, at_most="proved")
        return replace(result, details=details).noting("This speaks of one network and one C, not of the theorem.")
    if missed := [case for case in cases if not case]:
        # A better fit or a larger constant may exist, so this says nothing against the theorem.
        return undecided(STATEMENT, f"with {constants}, not shown: {missed[0].statement} Try a larger C.")
    enough = max(C * case.details["error"] / case.details["rate"] for case in cases)
    scope = f"{' and '.join(map(str, kernels))}; m = {', '.join(map(str, widths))}; {constants}"
    return all_of(STATEMENT, [bound_holds(), *cases], scope=scope, at_most="tested").noting(
        f"Each error is certified, and C = {above(enough, 2)} is enough for them all. The paper leaves C(alpha) "
        "open, so no finite run can settle the rate itself."
    )


def twin() -> Result:
    """The same networks, with a constant that is too small for them."""
    from prover.analysis.kernels import KERNELS

    return next(against_rate(KERNELS["airy"], (8,), 1, Fraction(1, 100)))


def errata() -> Iterator[Erratum]:
    from prover.analysis.enclosures import less
    from prover.analysis.kernels import KERNELS

    jump = abs(KERNELS["airy"].at(0))
    yield Erratum(
        "Theorems A.2 and 4.2",
        "typo",
        "The step response is 0 before time 0, so to be smooth on the whole line it needs rho(0) = 0. That "
        "leaves out the paper's own Airy kernel, whose rho(0) is shown as left.",
        "Ask for smoothness on t >= 0.",
        witness(less("rho(0) = 0.", jump, 0, strict=False, scope="", values={"rho": str(KERNELS["airy"])})),
    )
    yield Erratum(
        "Proof of Theorem 4.2",
        "proof",
        "Sending the scale M to infinity gives an infimum, and no network that attains it.",
        "Stop at a finite M, and double C(alpha).",
    )


claim = Claim(
    name="approximation-rate",
    paper=PAPER,
    place="Theorem 4.2",
    numbers=("4.2", "A.2", "Theorem A.2"),
    statement=STATEMENT,
    formula=r"\sup_t \|H_t - \tilde H_t\| \le \frac{C(\alpha)\,\gamma}{\beta\, m^\alpha}",
    check=check,
    twin=twin,
    errata=errata,
    depends=("linear-universality", "tanh-rescaling"),
)
