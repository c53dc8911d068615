"""Definition 3.1 and Eq. (8): the linear functionals of this paper are the convolutions.

H_t(x) is the integral over s >= 0 of rho(s) x(t - s). Each property is checked on the integrand, for
unknown functions rho and x.
"""

from collections.abc import Iterator
from dataclasses import replace

from prover import Claim, Counterexample, Erratum, Result, witness
from prover.symbolic import equal, prove, reals, where
from theorems.nonlinear import PAPER


def statement(delay: int = 1) -> str:
    return (
        "On bounded measurable scalar inputs, the convolution with an integrable kernel rho is linear, continuous "
        "with norm |rho|_1, causal, regular along uniformly bounded sequences, and time-homogeneous: "
        f"H_{{t+tau}} of the input x(s {'-' if delay > 0 else '+'} tau) is H_t(x)."
    )


def shifted_step(said: str, delay: int) -> Result:
    """With rho = exp(-s), a unit step at time p gives 1 - exp(p - t). Shifting moves p from 0 to delay * tau."""
    import sympy

    from prover.analysis.identities import identity

    t, tau = sympy.symbols("t tau", positive=True)
    result = identity(said, 1 - sympy.exp(delay * tau - (t + tau)), 1 - sympy.exp(-t))
    if result.counterexample is None:
        return result
    values = {"rho": "exp(-s)", "x": "the unit step", **result.counterexample.values}
    return replace(result, counterexample=Counterexample(values=values))


def properties(delay: int) -> Iterator[Result]:
    from prover.analysis.functionals import is_causal, is_time_homogeneous

    a, b, B, rho, x, y = reals("a b B rho x y")
    yield prove(equal(rho * (a * x + b * y), a * (rho * x) + b * (rho * y)), name="linear")
    yield prove(abs(rho * x) <= B * abs(rho), [abs(x) <= B], name="continuous and regular, by an integrable bound")
    yield prove(equal(rho * where(rho >= 0, 1, -1), abs(rho)), name="the sign of rho attains the norm")
    yield is_time_homogeneous(delay)
    yield is_causal()


def convolution(delay: int) -> Result:
    """The shifted input is x(s - delay * tau)."""
    from prover.analysis.argument import follows, or_refuted

    facts = ["triangle inequality", "dominated convergence"]
    proof = follows(statement(delay), properties(delay), scope="every integrable kernel", assumes=facts)
    return or_refuted(proof, lambda said: shifted_step(said, delay))


def check() -> Result:
    return convolution(delay=1).noting(
        "The converse, Theorem 3.1 with Eq. (8), is cited and not checked. linear-universality assumes it."
    )


def errata() -> Iterator[Erratum]:
    yield Erratum(
        "Definition 3.1, item 3",
        "typo",
        "The shift has the wrong sign, so that no convolution is time-homogeneous. Below, "
        "left is H_{t+tau} of x(s + tau), and right is H_t(x).",
        "Shift the input to x(s - tau).",
        witness(convolution(delay=-1)),
    )
    K, slope = reals("K slope")
    yield Erratum(
        "Section 3, the input space and Eq. (4)",
        "typo",
        "With a fixed bound K on the slope, the inputs are no linear space: doubling this one leaves it. The "
        "steps that Theorems 4.2 and 4.3 use are not among them, and the minimum in (4) need not be attained.",
        "Take bounded, piecewise continuous inputs that are 0 before time 0, and an infimum.",
        witness(prove(2 * slope <= K, [K > 0, slope > 0, slope <= K])),
    )
    yield Erratum(
        "Definition 3.1, items 2 and 5",
        "typo",
        "Item 2 is boundedness, which is continuity only for linear functionals. Once the slope bound is "
        "dropped, item 5 needs a uniformly bounded sequence.",
        "Say so.",
    )
    yield Erratum(
        "Theorem 3.1 and Eq. (8)",
        "statement",
        "They are cited for the space C_0, and fail on the paper's own. Under a bound on the slope, reading "
        "off x(t) has all five properties and no integrable kernel. Inputs vanish before time 0, so the "
        "measure there is not unique.",
        "State them on C_0.",
    )


claim = Claim(
    name="functional-properties",
    paper=PAPER,
    place="Definition 3.1",
    numbers=("3.1", "Theorem 3.1"),
    statement=statement(),
    formula=r"H_t(x) = \int_0^\infty \rho(s)\, x_{t-s} \, ds, \qquad \sup_t \|H_t\| = \|\rho\|_{L^1}",
    check=check,
    twin=lambda: convolution(delay=-1),
    errata=errata,
    differs="the time shift has the other sign, and the inputs have a bounded slope.",
)
