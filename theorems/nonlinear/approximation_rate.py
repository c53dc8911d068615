"""Theorems A.2 and 4.2: the error of a width-m RNN falls like 1/m^alpha.

The paper leaves C(alpha) open, so no finite run can confirm or refute the rate. Each error here is certified,
and the constant C that the narrow networks need must then do for the wide ones. So errors that stall fail.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from math import factorial
from typing import Any

from prover import Claim, Counterexample, Erratum, Number, Result, require, tracked, witness
from prover.symbolic import prove, reals
from theorems.nonlinear import PAPER
from theorems.nonlinear.tanh_rescaling import bound_holds

STATEMENT = (
    "If exp(beta t) rho^(k-1)(t) / beta^k tends to 0 and is at most gamma in size for k = 1, ..., alpha + 1, "
    "then some tanh RNN of width m stays within C(alpha) gamma / m^alpha of the convolution with rho."
)
NARROW, WIDE = (2, 4, 8), (16, 32, 64)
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


def against_rate(rho: Any, widths: tuple[int, ...], alpha: int, C: Number | None) -> Iterator[Result]:
    """The constant is what the first three widths need, or C if that is less: a large C would test nothing."""
    from prover.analysis.approximation import at_width, error_at_most
    from prover.analysis.enclosures import lower, upper
    from prover.analysis.fits import decay_rate
    from prover.analysis.norms import require_resolved

    require_resolved(rho)
    beta = decay_rate(rho)
    gamma = least_gamma(rho, alpha, beta)
    networks = {m: at_width(rho, m) for m in tracked("widths", widths)}
    needed = upper(max(networks[m].error * m**alpha / gamma for m in widths[: len(NARROW)]), 2)
    C = needed if C is None else min(C, needed)
    for m, found in networks.items():
        # Six digits, like the certified errors, so that rounding down loses none that meets the rate.
        rate = lower(C * gamma / m**alpha, 6)
        result = error_at_most(found, rate)
        yield replace(result, details={**result.details, "beta": beta, "gamma": gamma, "C": C, "rate": rate})


def check(
    kernel: Any = None,
    m: int | None = None,
    alpha: int = 1,
    C: Number | None = None,
    rates: Any = None,
    weights: Any = None,
) -> Result:
    from prover.analysis.approximation import with_bound
    from prover.analysis.argument import follows
    from prover.analysis.enclosures import above
    from prover.analysis.kernels import chosen

    require(1 <= alpha <= MAX_ALPHA, f"alpha must be from 1 to {MAX_ALPHA}")
    require(C is None or C > 0, "C must be positive")
    kernels, widths = chosen(kernel, rates, weights), NARROW + WIDE if m is None else (m,)
    require(
        m is None or len(kernels) == 1, "one width shows no rate; for one network add a kernel, such as kernel=airy"
    )
    cases = [case for rho in kernels for case in against_rate(rho, widths, alpha, C)]
    largest = above(max(case.details["C"] for case in cases))
    if m is not None:
        return with_bound(bound_holds(), cases[0]).noting(
            f"The tolerance is the rate at alpha = {alpha} and C = {largest}. This speaks of one network, not of "
            "the theorem."
        )
    constant = f"C at most {largest}, and for each kernel no more than m <= {NARROW[-1]} needs"
    scope = f"{' and '.join(map(str, kernels))}; m = {', '.join(map(str, widths))}; alpha = {alpha}; {constant}"
    # A better fit or a larger constant may exist, so a miss says nothing against the theorem.
    return follows(STATEMENT, [bound_holds(), *cases], scope=scope, at_most="tested").noting(
        "Each error is certified. The paper leaves C(alpha) open, so no finite run can settle the rate itself."
    )


def twin() -> Result:
    """One of the same networks, with a constant that is too small for it."""
    return check("airy", m=8, C=Fraction(1, 100))


def too_fast() -> Counterexample:
    """A step response that rises and falls, sped up by any factor. No single neuron follows it."""
    import sympy

    from prover.analysis.argument import follows
    from prover.analysis.evidence import backed_by
    from prover.analysis.identities import identity

    # y = E (1 - E)^3 with E = exp(-2 beta t), as the weights of the powers of E.
    terms, least = {1: 1, 2: -3, 3: 3, 4: -1}, Fraction(1, 20)
    gamma = max(sum(abs(w) * (2 * j) ** k for j, w in terms.items()) for k in (1, 2))

    def y(E: Any) -> Any:
        return sum(w * E**j for j, w in terms.items())

    b, t = sympy.symbols("beta t", positive=True)
    s, response = sympy.exp(-b * t), y(sympy.exp(-2 * b * t))
    beta, C, error, early, late = reals("beta C error early late")
    # Under constant input, h' = sigma(w h + u) cannot change sign, as h cannot pass a point of rest.
    monotone = ((early >= 0) & (late >= early)) | ((early <= 0) & (late <= early))
    steps = [
        *(
            identity(
                f"exp(beta t) y^({k}) / beta^{k} is a sum of decaying terms whose weights are free of beta.",
                response.diff(t, k) / (s * b**k),
                sum(w * (-2 * j) ** k * s ** (2 * j - 1) for j, w in terms.items()),
            )
            for k in (1, 2)
        ),
        *(identity(f"y^({k}) is 0 at time 0.", response.diff(t, k).subs(t, 0), 0) for k in (0, 1, 2)),
        prove(
            error >= least,
            [monotone, abs(early - y(Fraction(1, 4))) <= error, abs(late - y(Fraction(1, 1000))) <= error],
        ),
        prove(C * gamma / beta < least, [C > 0, beta > C * gamma / least]),
    ]
    values = {
        "step response": "y = E (1 - E)^3, with E = exp(-2 beta t)",
        "for every beta": {"alpha": 1, "gamma": gamma},
        "error of every tanh RNN of width 1 on the unit step, at least": least,
        "the printed bound is less for": f"beta > {gamma / least} C(1)",
    }
    proof = follows("No C(1) will do.", steps, scope="every beta", assumes=["ODE uniqueness", "triangle inequality"])
    return backed_by(proof, Counterexample(values=values))


def errata() -> Iterator[Erratum]:
    from prover.analysis.enclosures import less
    from prover.analysis.kernels import KERNELS

    yield Erratum(
        "Theorems A.2 and 4.2, Eqs. (14) and (29)",
        "statement",
        "The bound has a factor 1/beta too many. Speeding up time multiplies beta, and changes neither gamma nor "
        "the best error, so the bound can be made as small as one likes. A fixed limit K on the slope of the "
        "inputs would stop this, but C would then depend on K.",
        "Bound the error by C(alpha) gamma d / m^alpha, which is the printed bound at beta = 1.",
        too_fast(),
    )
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
    formula=r"\sup_t \|H_t - \tilde H_t\| \le \frac{C(\alpha)\,\gamma}{m^\alpha}",
    check=check,
    twin=twin,
    errata=errata,
    differs="false: its bound has a further factor 1/beta, which a change of the unit of time makes arbitrarily small.",
    depends=("linear-universality", "tanh-rescaling"),
)
