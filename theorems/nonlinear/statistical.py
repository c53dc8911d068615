"""Proposition 4.2: some sub-homogeneous functionals of the form (21) are out of reach of every tanh RNN.

The target is the integral of P(x(t - s)) exp(-s), with P(x) = q_1 x^2 + q_2 x^4 + ... and no q_k negative.
Its kernel has integral 1, so by parity the least error is exactly P(1).
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

from prover import Claim, Erratum, Result, brief, require, witness
from prover.symbolic import equal, prove, reals
from theorems.nonlinear import PAPER, cubic_approximation

STATEMENT = (
    "There are a continuous, causal, disjoint-additive, time-homogeneous and 2-sub-homogeneous functional of "
    "the form (21) and an eps > 0 such that no tanh RNN, of any width, comes within eps of it."
)


def properties(P: Callable[[Any], Any]) -> Iterator[Result]:
    import sympy

    from prover.analysis.functionals import best_is_zero, is_causal, is_time_homogeneous, powers
    from prover.analysis.identities import identity

    kappa, x, y = reals("kappa x y")
    yield best_is_zero(P)
    s = sympy.Symbol("s", real=True)
    rho = sympy.exp(-s)
    yield identity("exp(-s) is not negative.", abs(rho), rho)
    mass = identity(
        f"exp(-s) has integral 1, so |H| has the supremum {brief(P(1))}.", sympy.Integral(rho, (s, 0, sympy.oo)), 1
    )
    yield mass.named("continuous")
    yield is_causal()
    yield is_time_homogeneous()
    yield prove(equal(P(x + y), P(x) + P(y)), [equal(x, 0) | equal(y, 0)], name="disjoint-additive")
    yield prove(
        P(kappa * x) <= kappa**2 * P(x),
        [kappa**2 < 1],
        products=[[kappa**2 < 1, a, b] for a in powers(kappa) for b in powers(x)],
        name="sub-homogeneous",
    )


def polynomial_target(P: Callable[[Any], Any]) -> Result:
    from prover.analysis.argument import follows, or_refuted

    result = follows(
        f"The integral of P(x(t - s)) exp(-s), with P(x) = {P(reals('x'))}, is continuous, causal, "
        "disjoint-additive, time-homogeneous and 2-sub-homogeneous, and the least error of a tanh RNN is "
        f"exactly {brief(P(1))}.",
        properties(P),
        scope="every width and all weights",
    )
    if not result:
        return or_refuted(result, lambda said: cubic_approximation.beats_zero(said, P))
    return replace(result, details={"floor": P(1)})


def check(q: Any = None) -> Result:
    """`q` lists the coefficients of x^2, x^4, ... in P."""
    from prover.analysis.argument import follows
    from prover.analysis.functionals import MAX_DEGREE
    from prover.analysis.weights import vector

    coefficients = vector("q", (1, 1) if q is None else q, MAX_DEGREE // 2)
    require(min(coefficients) >= 0 < max(coefficients), "q needs a positive entry, and no negative one")
    result = polynomial_target(lambda x: sum(c * x ** (2 * k) for k, c in enumerate(coefficients, 1) if c))
    if q is not None:
        return result
    return replace(follows(STATEMENT, [result], scope=result.scope), details=result.details)


def errata() -> Iterator[Erratum]:
    from prover.analysis.enclosures import ball, less

    def pulse(start: int) -> Any:
        """H_2 of the input that is 1 from `start` to `start` + 1, for P(x) = x^2."""
        return ball(start - 1).exp() - ball(start - 2).exp()

    yield Erratum(
        "Definition 4.1, Eqs. (19) to (21) and Proposition 4.2",
        "statement",
        "A delayed input is equimeasurable with the original, so a causal statistical functional is constant, "
        "and an additive one is 0. Read literally, the proposition is then false. The weighted integrals (21) "
        "are not statistical: left and right are H_2 of a unit pulse on [1, 2] and on [0, 1].",
        "Drop the word statistical, and speak of the functionals (21).",
        witness(less("They agree.", pulse(1), pulse(0), strict=False, scope="", values={"f(x, s)": "x^2 exp(-s)"})),
    )

    def ratio(x: Fraction) -> Fraction:
        """H(x/2) / H(x) on a constant input, for P(x) = x^3 + x^5."""
        return ((x / 2) ** 3 + (x / 2) ** 5) / (x**3 + x**5)

    a, b = Fraction(1, 4), Fraction(-1, 2)
    yield Erratum(
        "Definition 4.2, the example",
        "statement",
        "Not every polynomial whose degrees are above 1 qualifies. Where H is negative, (22) turns round: at "
        "kappa = 1/2 the first input needs kappa^p >= left, and the second needs kappa^p <= right. No p does both.",
        "Take even powers with coefficients >= 0, and rho >= 0.",
        witness(
            less(
                "Some p fits.", ratio(a), ratio(b), strict=False, scope="", values={"P": "x^3 + x^5", "inputs": [a, b]}
            )
        ),
    )
    kappa, H = reals("kappa H")
    yield Erratum(
        "Definition 4.2",
        "typo",
        "Without absolute values it does not mean a degree above 1: minus the weighted integral of |x| has "
        "degree 1, and meets (22) for every p. Below, H(x) = H and H(kappa x) = kappa H meet it at p = 2.",
        "Put absolute values on both sides of (22).",
        witness(prove(abs(kappa * H) <= kappa**2 * abs(H), [kappa > 0, kappa < 1, kappa * H <= kappa**2 * H])),
    )
    yield Erratum(
        "Proof of Proposition 4.2",
        "proof",
        "It repeats the circular argument of Proposition 4.1, and would also rule out x^3, which is "
        "sub-homogeneous and can be approximated.",
        "Argue by parity.",
        cubic_approximation.counterexample(),
    )


claim = Claim(
    name="statistical",
    paper=PAPER,
    place="Proposition 4.2",
    numbers=("4.2", "Definition 4.1", "Definition 4.2"),
    statement=STATEMENT,
    formula=r"H_t(x) = \int_0^\infty P(x_{t-s})\, e^{-s} \, ds, \qquad "
    r"\inf_{\tilde H} \sup_t \|H_t - \tilde H_t\| = P(1)",
    check=check,
    twin=lambda: polynomial_target(lambda x: x**3),
    errata=errata,
    differs="it also asks for a statistical functional, which by Definition 4.1 leaves only the zero functional.",
)
