"""Proposition 4.1: some homogeneous functionals are out of reach of every tanh RNN.

Our proof is by parity. A network's output is odd in its input, and a monomial of even degree is even.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from prover import Claim, Erratum, Result, require
from prover.symbolic import equal, prove, reals
from theorems.nonlinear import PAPER, cubic_approximation

STATEMENT = (
    "There are a homogeneous functional of degree p > 1 and an eps > 0 such that no tanh RNN, of any width, "
    "comes within eps of it."
)


def floor(rho: Any, p: int) -> Result:
    from prover.analysis import norms
    from prover.analysis.enclosures import less, lower, shown, upper
    from prover.analysis.functionals import parity_floor

    least = parity_floor(rho)
    statement = f"For x^{p} and rho = {rho}, the error of the zero network is in {shown(least, 6)}, and so above 0."
    result = less(statement, 0, least, scope="tail included", assumes=[*norms.FACTS, *rho.facts])
    return replace(result, details={"floor": [lower(least, 9), upper(least, 9)]})


def monomial(p: int, kernels: list[Any]) -> Result:
    from prover.analysis.argument import follows, or_refuted
    from prover.analysis.functionals import best_is_zero
    from prover.analysis.kernels import exponential_sum

    kappa, x = reals("kappa x")
    parts = [
        prove(equal((kappa * x) ** p, kappa**p * x**p), name="homogeneous"),
        best_is_zero(lambda x: x**p),
        *(floor(rho, p) for rho in kernels),
    ]
    result = follows(
        f"No tanh RNN is closer than the zero network to the integral of x(t - s)^{p} rho(s), where rho "
        f"is {' or '.join(map(str, kernels))}.",
        parts,
        scope="every width and all weights",
    )
    if exponential_sum([(1, 1)]) in kernels:
        result = or_refuted(result, lambda said: cubic_approximation.beats_zero(said, lambda x: x**p))
    return replace(result, details=parts[-1].details) if result and len(kernels) == 1 else result


def check(p: int | None = None, kernel: Any = None, rates: Any = None, weights: Any = None) -> Result:
    from prover.analysis.argument import follows
    from prover.analysis.functionals import MAX_DEGREE
    from prover.analysis.kernels import chosen

    degree, kernels = 2 if p is None else p, chosen(kernel, rates, weights)
    require(2 <= degree <= MAX_DEGREE, f"p must be from 2 to {MAX_DEGREE}")
    require(degree % 2 == 0, "p must be even: parity says nothing of odd degrees (see cubic-approximation)")
    result = monomial(degree, kernels)
    return follows(STATEMENT, result.parts, scope=result.scope) if p is None and len(kernels) > 1 else result


def twin() -> Result:
    from prover.analysis.kernels import exponential_sum

    return monomial(3, [exponential_sum([(1, 1)])])


def errata() -> Iterator[Erratum]:
    yield Erratum(
        "Proof of Proposition 4.1",
        "proof",
        "It is circular: the tolerance depends on t, t on the network, and the network on the tolerance. "
        "Remark A.3 runs the same argument for any degree, where it would rule out the network below.",
        "Argue by parity.",
        cubic_approximation.counterexample(),
    )


claim = Claim(
    name="homogeneous",
    paper=PAPER,
    place="Proposition 4.1",
    numbers=("4.1",),
    statement=STATEMENT,
    formula=r"\inf_{\tilde H} \sup_t \|H_t - \tilde H_t\| = \max\left(\int \rho^+, \int \rho^-\right)",
    check=check,
    twin=twin,
    errata=errata,
    differs="it stands, but Remark A.3 wrongly extends its argument to odd degrees; see cubic-approximation.",
)
