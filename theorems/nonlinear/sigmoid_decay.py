"""Remark A.4: with sigmoid the Lyapunov identity holds, but the velocity never decays exponentially."""

from collections.abc import Iterator
from fractions import Fraction
from math import log
from typing import Any

from prover import Claim, Counterexample, Curves, Erratum, Number, Result, decided
from prover.analysis.argument import Argument, follows, or_refuted
from prover.analysis.evidence import backed_by, refuted_by
from prover.analysis.sketches import sketch
from prover.analysis.stability import dot, largest_entry
from prover.analysis.velocity import along, field, slope, velocity_equation
from prover.analysis.weights import Square, square, text
from prover.symbolic import equal, prove, reals
from theorems.nonlinear import PAPER

STATEMENT = (
    "Under constant input a sigmoid RNN with W = DN has V' = v.Nv for V = -sum log(1 - v_i) / D_i. "
    "But for every W, the sum S of the v_i obeys S(t) >= 1 / (1/S(0) + Kt), where K = max |W_ij|."
)


def each_term() -> Result:
    """S' is the sum over i and j of slope(v_i) W_ij v_j, and S^2 is that of v_i v_j."""
    a, b, w, K = reals("v_i v_j W_ij K")
    given = [a > 0, a < 1, b > 0, w >= -K, K >= 0]
    products = [[a > 0, b > 0, a < 1, w >= -K], [a > 0, b > 0, a > 0, K >= 0]]
    lemma = prove(slope(a, "sigmoid") * w * b >= -K * a * b, given=given, products=products)
    return follows("If no |W_ij| exceeds K, then S' >= -K S^2, term by term.", [lemma], scope="every pair of neurons")


def comparison() -> Result:
    import sympy

    from prover.analysis.identities import identity

    S, (K, t) = sympy.Symbol("S0", positive=True), sympy.symbols("K t", nonnegative=True)
    floor = 1 / (1 / S + K * t)
    return follows(
        "1 / (1/S(0) + Kt) solves S' = -K S^2, so S stays above it.",
        [
            identity("It solves the equation.", floor.diff(t), -K * floor**2),
            identity("It starts at S(0).", floor.subs(t, 0), S),
        ],
        scope="all t >= 0",
        assumes=["comparison principle"],
    )


def falls_faster(statement: str, W: Square, K: Number) -> Result:
    """Refutes the floor, if from v_i = 1/4 the sum starts to fall faster than it."""
    v = [Fraction(1, 4)] * len(W)
    change, allowed = sum(field(W, v, "sigmoid")), -K * sum(v) ** 2
    faster = decided("S'(0) < -K S(0)^2.", change < allowed, scope="one point", trusts=["engine"])
    proof = follows(faster.statement, [velocity_equation("sigmoid"), faster], scope="one point")
    return refuted_by(
        statement, proof, Counterexample(values={"v(0)": v, "S'(0)": change, "the floor's slope": allowed})
    )


def slow(W: Square, K: Number) -> Result:
    statement = (
        f"Under any constant input, the sum S of the velocities of a sigmoid RNN with W = {text(W)} obeys "
        f"S(t) >= 1 / (1/S(0) + {text(K)} t), so it does not decay exponentially."
    )
    within = decided(f"No |W_ij| exceeds {text(K)}.", largest_entry(W) <= K, scope="this W", trusts=["engine"])
    steps = [velocity_equation("sigmoid"), within, each_term(), comparison()]
    proof = follows(statement, steps, scope="this W, every U and all t >= 0")
    return or_refuted(proof, lambda s: falls_faster(s, W, K))


def check(W: Any = None) -> Result:
    from prover.analysis.lyapunov import each_neuron

    if W is not None:
        W = square("W", W)
        return slow(W, largest_entry(W))
    steps = [velocity_equation("sigmoid"), each_neuron("sigmoid"), each_term(), comparison()]
    return follows(STATEMENT, steps, scope="all widths, weights and times")


def two_neurons() -> Result:
    """With W = -I, each 1/v_i rises at a rate from 1/2 to 1 once v_i <= 1/2, and their gaps hardly change."""
    import sympy

    from prover.analysis.identities import identity

    a, b = v = sympy.symbols("a b", positive=True)
    gap = 1 / b - 1 / a

    def change(f: Any) -> Any:
        return along(f, ((-1, 0), (0, -1)), v, "sigmoid")

    return follows(
        "If W = -I, then (1/v_i)' = 1 - v_i. A gap r = 1/v_j - 1/v_i > 0 rises, and r / (1 - v_i) falls.",
        [
            velocity_equation("sigmoid"),
            identity("The reciprocal.", change(1 / a), 1 - a),
            identity("The gap.", change(gap), gap * a * b),
            identity("Its ceiling.", change(gap / (1 - a)), -((gap * a) ** 2) * b / (1 - a), positive=[1 - a]),
        ],
        scope="all t >= 0",
        assumes=["mean value theorem", "comparison principle"],
    )


def long_memory() -> Counterexample:
    """The target is the network's own step response. Below, the 1/v_i are g, g + r and g + r + R."""
    W, c, start = ((-1, 0, 0), (0, -1, 0), (0, 0, -1)), (1, -2, 1), (Fraction(1, 2), Fraction(1, 3), Fraction(1, 6))
    (g, r, R, t), A = reals("g r R t"), Argument()
    reciprocals, first = (g, g + r, g + r + R), [1 / x for x in start]

    def gap(now: Any, i: int) -> Any:
        return (now >= first[i + 1] - first[i]) & (now <= (first[i + 1] - first[i]) / (1 - start[i]))

    smooth = dot(c, start) == 0 == dot(c, field(W, start, "sigmoid"))
    A.cite(decided("y'(0) = y''(0) = 0, so y is smooth enough at 0.", smooth, scope="one case", trusts=["engine"]))
    rising = (g >= first[0] + (1 - start[0]) * t) & (g <= first[0] + t)
    facts = (*A.cite(two_neurons(), rising, gap(r, 0), gap(R, 1)), A.suppose(t >= 48))
    memory, top, bottom = -dot(c, [1 / x for x in reciprocals]), (R - r) * g - r * (r + R), (g + r) * (g + r + R)
    ratio = A.so("one fraction", equal(memory * g * bottom, top), *facts)
    tops = A.so("its numerator", (top >= g / 2) & (top <= 4 * g) & (g > 0), *facts)
    bottoms = A.so("its denominator", (4 * bottom >= (t + 4) ** 2) & (bottom <= (t + 9) ** 2) & (bottom > 0), *facts)
    names = {"y": memory, "top": top, "bottom": bottom}
    product = A.so("without g", (2 * memory * bottom >= 1) & (memory * bottom <= 4), ratio, tops, naming=names)
    A.so("the memory", (2 * memory * (t + 9) ** 2 >= 1) & (memory * (t + 4) ** 2 <= 16), product, bottoms, naming=names)
    bounds = "1 / (2 (t + 9)^2) <= -y'(t) <= 16 / (t + 4)^2"
    points = sketch(W, [log(x / (1 - x)) for x in start], until=200, steps=100, activation="sigmoid")[1:]
    series = {
        "|y'|": [(p.t, abs(dot(c, p.v))) for p in points],
        "proved lower bound": [(p.t, 0.5 / (p.t + 9) ** 2) for p in points if p.t >= 48],
    }
    values = {"W": W, "sigmoid U": start, "c": c, "from t = 48 on": bounds}
    found = Counterexample(values=values, curves=Curves("t", "memory", series, log_y=True))
    return backed_by(A.shows(f"{bounds}.", scope="all t >= 48"), found)


def errata() -> Iterator[Erratum]:
    yield Erratum(
        "Remark A.4, and sigmoid in Sections 4 and 4.3",
        "statement",
        "The identity for V' is right, but exponential decay does not follow: a sigmoid's velocity falls no "
        "faster than 1/t. These three neurons have exactly the step response of a linear target that is as "
        "smooth as (23) asks, and whose kernel y' is integrable but falls only like 1/t^2.",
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
    twin=lambda: slow(((-1,),), Fraction(1, 2)),
    errata=errata,
    differs="The remark says that Theorem 4.3 carries over to sigmoid, which is false.",
)
