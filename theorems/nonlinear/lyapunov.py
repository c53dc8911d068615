"""Equation (27) and Appendix A.7: a Lyapunov function for the velocity v = h' of a tanh RNN."""

from collections.abc import Iterator
from fractions import Fraction
from math import atanh
from typing import Any

from prover import Claim, Counterexample, Curves, Erratum, Result, decided
from prover.analysis.argument import follows, or_refuted
from prover.analysis.decay import form_at_most, negative_bound
from prover.analysis.evidence import backed_by
from prover.analysis.sketches import sketch
from prover.analysis.stability import scaled, special_hurwitz
from prover.analysis.velocity import field, velocity_equation
from prover.analysis.weights import Square, Vector, text
from theorems.nonlinear import PAPER

STATEMENT = (
    "Let W = DN with D positive and diagonal. Under constant input the velocity v of a tanh RNN makes "
    "V = sum over i and j >= 1 of v_i^(2j) / (2j D_i) change by V' = v.Nv. So if N is negative definite, "
    "V falls wherever v != 0."
)
HALF = Fraction(1, 2)
D_FIGURE_4, N_FIGURE_4 = (1, HALF), ((-2, -1), (-1, -2))
W_FIGURE_4, RISING = scaled(D_FIGURE_4, N_FIGURE_4), (Fraction(199, 200), Fraction(-1, 4))


def falls(D: Vector, N: Square, weights: str = "1/(2j)") -> Result:
    from prover.analysis.lyapunov import changes_by

    return follows(
        f"Under constant input, the tanh RNN with W = DN, D = diag{text(D)} and N = {text(N)} has "
        f"V' = v.Nv < 0 wherever v != 0, for V with the weights {weights}.",
        [*changes_by(weights, D, scaled(D, N), N), form_at_most(N, negative_bound(N))],
        scope="this W, all v",
    )


def figure_4(weights: str = "1/(2j)") -> Result:
    from prover.analysis.lyapunov import not_falling

    proof = falls(D_FIGURE_4, N_FIGURE_4, weights)
    return or_refuted(proof, lambda s: not_falling(s, weights, D_FIGURE_4, W_FIGURE_4, RISING)).named("Figure 4")


def check(D: Any = None, N: Any = None) -> Result:
    from prover.analysis.lyapunov import each_neuron, groundwork

    if D is not None or N is not None:
        return falls(*special_hurwitz(D, N))
    return follows(
        STATEMENT, [*groundwork("1/(2j)"), each_neuron("1/(2j)"), figure_4()], scope="all widths, D, N and v"
    )


def leaves_the_box() -> Counterexample:
    """From a corner of the box |v_i| <= 1/2, the first entry grows."""
    W, v = special_hurwitz(None, ((-1, 2), (2, -5)))[1], (HALF, HALF)
    velocity, points = field(W, v), sketch(W, list(map(atanh, v)), until=2, steps=80)
    series = {f"v{i + 1}": [(p.t, p.v[i]) for p in points] for i in (0, 1)}
    picture = Curves("t", "v", series | {"the starting bound": [(0, 0.5), (2, 0.5)]})
    found = Counterexample(values={"W": W, "v": v, "v'": velocity}, curves=picture)
    grows = decided("v1 grows.", velocity[0] > 0, scope="one point", trusts=["engine"])
    return backed_by(follows("v leaves the box.", [velocity_equation(), grows], scope="one point"), found)


def errata() -> Iterator[Erratum]:
    from prover.analysis.lyapunov import rise

    yield Erratum(
        "Equation (27), Appendix C.1",
        "typo",
        "The weights read 1/2^j. That series sums to v_i^2 / (D_i (2 - v_i^2)), which can rise, even for the "
        "matrix of Figure 4. A.7 defines V with 1/(2j), and its computation is right.",
        "Use 1/(2j) throughout, in theta too. Then V = -sum log(1 - v_i^2) / (2 D_i).",
        rise("1/2^j", D_FIGURE_4, W_FIGURE_4, RISING, 0.6),
    )
    yield Erratum(
        "Appendix A.7, the constant theta",
        "proof",
        "A bound on the entries of v at time 0 is used at all times, but the velocity can leave that box.",
        "Use the sublevel sets of V, which it cannot leave.",
        leaves_the_box(),
    )
    yield Erratum(
        "Appendix A.7, the set-up",
        "typo",
        "v is written with sigma' for sigma; v(0) is given as 0, and then with W for U; alpha_m has the sign "
        "of n_m, which is negative.",
        "v = sigma(Wh + Ux), v(0) = sigma(U x_0), and alpha_m is built from |n_m|.",
    )
    yield Erratum(
        "Figures 4 to 7",
        "typo",
        "The size of W is called the input dimension d.",
        "It is the hidden width m.",
    )


claim = Claim(
    name="lyapunov",
    paper=PAPER,
    place="Equation (27)",
    numbers=("27", "A.7", "C.1"),
    statement=STATEMENT,
    formula=r"V(v)=-\sum_i \frac{\log(1-v_i^2)}{2D_{ii}},\qquad \frac{dV}{dt}=v^\top N v",
    check=check,
    twin=lambda: figure_4("1/2^j"),
    errata=errata,
    differs="Equation (27) has the weights 1/2^j, with which V can rise.",
)
