"""Remark A.4: with sigmoid the Lyapunov identity holds, but the velocity never decays exponentially."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from prover import Claim, Counterexample, Curves, Erratum, Result, all_of
from prover.analysis.sketches import sketch
from prover.analysis.stability import dot, largest_entry, scaled
from prover.analysis.velocity import SIGMA, SLOPE, field, shown_by, step, unknowns, velocity_equation
from prover.analysis.weights import Square, square, text
from prover.symbolic import equal, prove, reals
from theorems.nonlinear import PAPER

STATEMENT = (
    "Under constant input a sigmoid RNN with W = DN has V' = v.Nv for V = -sum log(1 - v_i) / D_i. "
    "But for every W, the sum S of the v_i obeys S(t) >= 1 / (1/S(0) + Kt), where K = max |W_ij|."
)


def each_term(strength: Fraction = Fraction(1)) -> Result:
    """S' is the sum over i and j of slope(v_i) W_ij v_j, and S^2 is that of v_i v_j."""
    a, b, w, K = reals("v_i v_j W_ij K")
    given = [a > 0, a < 1, b > 0, w >= -K, K >= 0]
    products = [[a > 0, b > 0, a < 1, w >= -K], [a > 0, b > 0, a > 0, K >= 0]]
    lemma = prove(SLOPE["sigmoid"](a) * w * b >= -strength * K * a * b, given=given, products=products)
    factor = "" if strength == 1 else f"{text(strength)} "
    return step(f"S' >= -{factor}K S^2, term by term.", lemma, scope="every pair of neurons")


def lower_bound() -> list[Result]:
    import sympy

    from prover.analysis.identities import identity

    S, (K, t) = sympy.Symbol("S0", positive=True), sympy.symbols("K t", nonnegative=True)
    floor = 1 / (1 / S + K * t)
    solution = step(
        "1 / (1/S(0) + Kt) solves S' = -K S^2, so S stays above it.",
        identity("It solves the equation.", floor.diff(t), -K * floor**2),
        identity("It starts at S(0).", floor.subs(t, 0), S),
        scope="all t >= 0",
        assumes=["comparison principle"],
    )
    return [velocity_equation("sigmoid"), each_term(), solution]


def slow(W: Square) -> Result:
    K = largest_entry(W)
    statement = (
        f"Under any constant input, the sum S of the velocities of a sigmoid RNN with W = {text(W)} obeys "
        f"S(t) >= 1 / (1/S(0) + {text(K)} t), so it does not decay exponentially."
    )
    return all_of(statement, lower_bound(), scope="this W, every U and all t >= 0", at_most="proved")


def check(W: Any = None) -> Result:
    from prover.analysis.lyapunov import changes_by, symbolic_factors

    if W is not None:
        return slow(square("W", W))
    identities = [changes_by("sigmoid", D, scaled(D, N), N) for D, N in map(symbolic_factors, (1, 2, 3))]
    return all_of(STATEMENT, [*lower_bound(), *identities], scope="the identity at widths 1 to 3, all weights")


def long_memory() -> Counterexample:
    """W = -I, U = (0, 1), c = (1, -1): the step response has y' = v1 - v2 = -r v1 v2, with r = 1/v1 - 1/v2.

    r starts at 1 - 1/e and rises, so v2 > v1 >= 1/(t + 2), and |y'| >= (1 - 1/e) / (t + 2)^2 > 1/(2 (t + 2)^2).
    As h = U - z and z2 > z1, y = z2 - z1 - 1 stays above -1, so y' is integrable.
    """
    W, (a, b), (E, r) = ((-1, 0), (0, -1)), unknowns(2), reals("E r")
    gap, positive = 1 / a - 1 / b, [a > 0, b > 0]
    change = dot([-1 / a**2, 1 / b**2], field(W, [a, b], "sigmoid"))
    first, second = SIGMA["sigmoid"](Fraction(1)), SIGMA["sigmoid"](E)
    proof = step(
        "|y'(t)| >= 1 / (2 (t + 2)^2).",
        slow(((-1,),)),
        prove(equal(change, gap * a * b), given=positive),
        prove(2 * (1 / first - 1 / second) > 1, given=E > 2),  # r(0), with E = e
        prove(2 * (b - a) >= a * a, given=[equal(b - a, r * a * b), 2 * r >= 1, *positive], splits=[b >= a]),
        scope="all t >= 0",
    )
    points = sketch(W, [0, 1], until=60, steps=120, activation="sigmoid")
    series = {
        "|y'|": [(p.t, p.v[1] - p.v[0]) for p in points],
        "proved lower bound": [(p.t, 0.5 / (p.t + 2) ** 2) for p in points],
    }
    values = {"W": W, "U": (0, 1), "c": (1, -1), "v1(t) at least": "1/(t + 2)", "|y'(t)| at least": "1/(2 (t + 2)^2)"}
    return shown_by(proof, Counterexample(values=values, curves=Curves("t", "memory", series, log_y=True)))


def errata() -> Iterator[Erratum]:
    yield Erratum(
        "Remark A.4, and sigmoid in Sections 4 and 4.3",
        "statement",
        "The identity for V' is right, but exponential decay does not follow: a sigmoid's velocity falls no "
        "faster than 1/t. These two neurons match, on the step input and t >= 0, a linear target whose kernel "
        "y' is integrable and falls no faster than 1/t^2.",
        "State Theorem 4.3 for tanh only.",
        long_memory(),
    )


claim = Claim(
    name="sigmoid-decay",
    paper=PAPER,
    place="Remark A.4",
    numbers=("A.4",),
    statement=STATEMENT,
    formula=r"\sum_i v_i(t)\ \ge\ \frac{1}{1/\sum_i v_i(0)+t\max_{ij}|W_{ij}|}",
    check=check,
    twin=lambda: each_term(Fraction(1, 2)),
    errata=errata,
    differs="The remark says that Theorem 4.3 carries over to sigmoid, which is false.",
)
