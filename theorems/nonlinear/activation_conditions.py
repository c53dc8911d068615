"""Equation (9): which activations Theorems 4.1 and 4.2 admit."""

from fractions import Fraction
from typing import Any

from prover import Claim, Counterexample, Number, Result, brief, decided, require
from prover.analysis.argument import follows
from prover.analysis.evidence import refuted_by
from prover.analysis.velocity import LOWEST, SIGMA, slope, velocity_equation
from prover.symbolic import equal, negation, prove, reals, where
from theorems.nonlinear import PAPER

STATEMENT = (
    "tanh is increasing and meets the conditions (9) exactly when M >= 2. "
    "Sigmoid, ReLU and hardtanh meet them for no M."
)
s, z, h, E = reals("s z h E")


def bounds(M: Any, s: Any) -> Any:
    """The three inequalities of (9) for tanh, at a point where its value is s."""
    return (abs(slope(s)) <= M) & (abs(slope(s) - 1) <= M * abs(s)) & (abs(second(s)) <= M * abs(slope(s)))


def second(s: Any) -> Any:
    return -2 * s * slope(s)


def calculus() -> Result:
    import sympy

    from prover.analysis.identities import identity

    x = sympy.Symbol("z", real=True)
    tanh, at_zero = sympy.tanh(x), SIGMA["tanh"](E)
    return follows(
        "tanh(0) = 0 and tanh'(0) = 1; with s = tanh z, tanh' = 1 - s^2 > 0 and tanh'' = -2s (1 - s^2); "
        "s takes exactly the values between -1 and 1.",
        [
            velocity_equation(),
            prove(equal(at_zero, 0) & equal(slope(at_zero), 1), given=equal(E, 1)),
            identity("The second derivative.", tanh.diff(x, 2), second(tanh)),
            prove((slope(s) > 0) & ((1 + s) / (1 - s) > 0), given=[s > -1, s < 1]),
            prove(equal(SIGMA["tanh"](E), s), given=[equal(E * E * (1 - s), 1 + s), s < 1]),
        ],
        scope="all z",
        assumes=["mean value theorem"],
    )


def enough() -> Result:
    M = reals("M")
    lemma = prove(bounds(M, s), given=[s > LOWEST["tanh"], s < 1, M >= 2])
    return follows("Every M >= 2 gives the three bounds.", [lemma], scope="all z")


def fails(M: Any) -> Any:
    """That (M + 2)/4 is a value of tanh, at which the bounds do not hold."""
    worst = (M + 2) * Fraction(1, 4)
    return (worst > 0) & (worst < 1) & negation(bounds(M, worst))


def relu(z: Any) -> Any:
    return where(z > 0, z, 0)


def hardtanh(z: Any) -> Any:
    return where(z > 1, 1, where(z < -1, -1, z))


def kink(name: str, sigma: Any, at: int, left: int, right: int) -> Result:
    """The difference quotients on the two sides are different constants."""
    middle = sigma(z)
    slopes = equal(middle - sigma(z - h), left * h) & equal(sigma(z + h) - middle, right * h)
    return follows(
        f"{name} has no derivative at {at}: its slope is {left} on the left and {right} on the right.",
        [prove(slopes & (left != right), given=[equal(z, at), h > 0, h < 1])],
        scope="all steps below 1",
    )


def with_constant(M: Number) -> Result:
    require(M > 0, "M must be positive")
    statement = f"tanh meets the conditions (9) with M = {brief(M)}."
    if M >= 2:
        return follows(statement, [calculus(), enough()], scope="all z")
    there = decided("The bounds fail where tanh z = (M + 2)/4.", fails(M), scope="one point", trusts=["engine"])
    found = Counterexample(values={"tanh z": Fraction(M + 2, 4)})
    return refuted_by(statement, follows(there.statement, [calculus(), there], scope="one point"), found)


def check(M: Number | None = None) -> Result:
    if M is not None:
        return with_constant(M)
    bound = reals("M")
    too_small = prove(fails(bound), given=[bound > 0, bound < 2])
    half = prove(equal(2 * SIGMA["sigmoid"](E), 1), given=equal(E, 1))
    parts = [
        calculus(),
        enough(),
        follows("For M < 2 they fail where tanh z = (M + 2)/4.", [too_small], scope="all 0 < M < 2"),
        follows("Sigmoid is 1/2 at 0, not 0.", [velocity_equation("sigmoid"), half], scope="one point"),
        kink("ReLU", relu, at=0, left=0, right=1),
        kink("Hardtanh", hardtanh, at=1, left=1, right=0),
    ]
    return follows(STATEMENT, parts, scope="all z and all M > 0")


claim = Claim(
    name="activation-conditions",
    paper=PAPER,
    place="Equation (9)",
    numbers=("9",),
    statement=STATEMENT,
    formula=r"\sigma(0)=0,\ \sigma'(0)=1,\ |\sigma'|\le M,\ |\sigma'-1|\le M|\sigma|,\ |\sigma''|\le M|\sigma'|",
    check=check,
    twin=lambda: check(M=1),
)
