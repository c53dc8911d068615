"""Theorems A.1 and 4.1: a tanh RNN comes within any eps of a linear functional with an integrable kernel."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from prover import Claim, Erratum, Number, Result, witness
from prover.symbolic import prove, reals
from theorems.nonlinear import PAPER
from theorems.nonlinear.tanh_rescaling import bound_holds

STATEMENT = (
    "A linear functional with the properties of Definition 3.1 is the convolution with an integrable kernel rho. "
    "For every such rho and every eps > 0, some tanh RNN stays within eps of it, at all times and on all inputs "
    "bounded by 1."
)
TOLERANCES = (Fraction(1, 10**2), Fraction(1, 10**6))


def check(kernel: Any = None, eps: Number | None = None, rates: Any = None, weights: Any = None) -> Result:
    from prover.analysis.approximation import error_at_most, with_bound, within
    from prover.analysis.argument import follows
    from prover.analysis.enclosures import above
    from prover.analysis.kernels import chosen

    kernels, tolerances = chosen(kernel, rates, weights), TOLERANCES if eps is None else (eps,)
    cases = [(within(rho, tolerance), tolerance) for rho in kernels for tolerance in tolerances]
    parts = [bound_holds(), *(error_at_most(*case) for case in cases)]
    if len(cases) > 1:
        scope = f"{' and '.join(map(str, kernels))}; eps = {' and '.join(map(above, tolerances))}"
        return follows(STATEMENT, parts, scope=scope, at_most="verified", assumes=["Riesz representation"])
    found = cases[0][0]
    largest = max(max(c, -c) for c in found.tanh.c)
    return with_bound(*parts).noting(
        f"Of the error, {above(found.kernel_error)} bounds the L1 distance of the kernels, tail included, and the "
        f"rest is for tanh. The readout weights reach {above(largest, 2)}; --json gives all "
        "the weights, exactly."
    )


def twin() -> Result:
    """Sixteen neurons are too few for the Airy kernel, if they are fitted as we fit them."""
    from prover.analysis.approximation import at_width, error_at_most, with_bound
    from prover.analysis.kernels import KERNELS

    return with_bound(bound_holds(), error_at_most(at_width(KERNELS["airy"], 16), TOLERANCES[0]))


def errata() -> Iterator[Erratum]:
    T, norm = reals("T norm")
    yield Erratum(
        "Eq. (15)",
        "typo",
        "It allows w_i = 0. That term is constant: its integral up to T is T, so no norm bounds it.",
        "Ask for w_i < 0.",
        witness(prove(norm >= T, [T > 0, norm > 0])),
    )


claim = Claim(
    name="linear-universality",
    paper=PAPER,
    place="Theorem 4.1",
    numbers=("4.1", "A.1", "Theorem A.1"),
    statement=STATEMENT,
    formula=r"\sup_t \sup_{\|x\| \le 1} |H_t(x) - \tilde H_t(x)| \le \epsilon",
    check=check,
    twin=twin,
    errata=errata,
    depends=("functional-properties", "tanh-rescaling"),
)
