"""Lemma D.4. A good approximation of f stays good when its input is slightly wrong.

Take Phi within eps/2 of f, and delta so small that f moves by less than eps/2. Then for x and x' in K that are
closer than delta, |Phi(x') - f(x)| <= |Phi(x') - f(x')| + |f(x') - f(x)| < eps.
"""

from dataclasses import replace
from fractions import Fraction
from typing import Any

from prover import Claim, Erratum, Number, Result, all_of, brief, exact
from prover.approximation import Target, certify, displaced
from theorems.spiking import PAPER
from theorems.spiking.static_approximation import BNN, approximant, network, on_inputs, static

EPS = Fraction(1, 4)
EXAMPLES = [("x**2", "1/10"), ("sqrt(abs(x))", "1/2"), ("x0*x1", "3/4")]
HALVINGS = 20


def tolerates(phi: BNN, F: Target, eps: Number, delta: Number, seed: int = 0) -> Result:
    """The network reads x' and ignores n more inputs, which say how far the true x is from it."""
    proof = certify(network(on_inputs(phi, 2 * F.n)), displaced(F, delta), 1, eps, seed=seed)
    statement = (
        f"The {network(phi).shape} network Phi has |Phi(x') - f(x)| < {brief(eps)} for f: {F}, "
        f"whenever x and x' differ by at most delta = {brief(delta)} in each coordinate."
    )
    whole = all_of(statement, [proof], scope=f"all real x and x' in {F.domain}", at_most="proved")
    return replace(whole, details={"delta": delta})


def instance(F: Target, eps: Number, seed: int) -> Result:
    phi = approximant(F, Fraction(eps, 2))
    delta = Fraction(max(hi - lo for lo, hi in F.K) or 1) * F.n / len(phi.W)  # about the width of a cell
    for _ in range(HALVINGS):
        if result := tolerates(phi, F, eps, delta := delta / 2, seed):
            return result
    # The lemma promises some delta, so those that fail refute nothing.
    return Result("undecided", claim.statement, f"no delta down to {brief(delta)} could be certified")


def check(
    eps: Number | None = None, f: Any = None, K: Any = None, n: int | None = None, m: int | None = None, seed: int = 0
) -> Result:
    if any(given is not None for given in (eps, f, K, n, m)):
        return instance(static(f, K, n, m), EPS if eps is None else eps, seed)
    parts = [instance(static(g, None), exact(bound), seed) for g, bound in EXAMPLES]
    return all_of(claim.statement, parts, scope=f"{len(parts)} functions, each on all real pairs in its box")


def whole_budget() -> Result:
    """A Phi that is only within eps of f leaves no room for the error of its input."""
    F = static(None, None)
    return tolerates(approximant(F, EPS), F, EPS, EPS / 4)


def errata() -> list[Erratum]:
    return [
        Erratum(
            "D.4, proof",
            "typo",
            "The last step allows a distance equal to delta, which uniform continuity was not asked to cover. "
            "Note too that the lemma needs both points in K, which D.8 overlooks.",
            "Read < delta, as in the statement.",
        )
    ]


claim = Claim(
    name="approximate-inputs",
    paper=PAPER,
    place="Lemma D.4",
    numbers=("D.4",),
    statement="If a class of functions approximates a continuous f on a compact K, then for every eps > 0 it has "
    "a Phi, and there is a delta > 0, with |Phi(x') - f(x)| < eps for all x and x' in K closer than delta.",
    formula=r"x, x' \in K, \; \|x - x'\| < \delta \implies \|\Phi(x') - f(x)\| < \epsilon",
    check=check,
    twin=whole_budget,
    errata=errata,
    depends=("static-approximation",),
)
