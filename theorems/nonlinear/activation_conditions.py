"""Equation (9): which activations Theorems 4.1 and 4.2 admit."""

from typing import Any

from prover import Claim, Number, Result, all_of, brief, require
from prover.analysis.velocity import LOWEST, SIGMA, SLOPE, step, velocity_equation
from prover.symbolic import equal, negation, prove, reals, where
from theorems.nonlinear import PAPER

STATEMENT = (
    "tanh is increasing and meets the conditions (9) exactly when M >= 2. "
    "Sigmoid, ReLU and hardtanh meet them for no M."
)
s, z, h, E = reals("s z h E")


def bounds(M: Any, s: Any) -> Any:
    """The three inequalities of (9) for tanh, at a point where its value is s."""
    first = SLOPE["tanh"](s)
    second = -2 * s * first
    return (abs(first) <= M) & (abs(first - 1) <= M * abs(s)) & (abs(second) <= M * abs(first))


def calculus() -> Result:
    import sympy

    from prover.analysis.identities import identity

    x = sympy.Symbol("z", real=True)
    tanh, at_zero = SIGMA["tanh"](sympy.exp(x)), SIGMA["tanh"](E)
    return step(
        "tanh(0) = 0 and tanh'(0) = 1; with s = tanh z, tanh' = 1 - s^2 > 0 and tanh'' = -2s (1 - s^2); "
        "s takes exactly the values between -1 and 1.",
        velocity_equation(),
        prove(equal(at_zero, 0) & equal(SLOPE["tanh"](at_zero), 1), given=equal(E, 1)),
        identity("The second derivative.", tanh.diff(x, 2), -2 * tanh * SLOPE["tanh"](tanh)),
        prove((SLOPE["tanh"](s) > 0) & ((1 + s) / (1 - s) > 0), given=[s > -1, s < 1]),
        prove(equal(SIGMA["tanh"](E), s), given=[equal(E * E * (1 - s), 1 + s), s < 1]),
        scope="all z",
    )


def admits(M: Any, *given: Any) -> Result:
    return prove(bounds(M, s), given=[s > LOWEST["tanh"], s < 1, *given])


def relu(z: Any) -> Any:
    return where(z > 0, z, 0)


def hardtanh(z: Any) -> Any:
    return where(z > 1, 1, where(z < -1, -1, z))


def kink(name: str, sigma: Any, at: int, left: int, right: int) -> Result:
    """The difference quotients on the two sides are different constants."""
    middle = sigma(z)
    slopes = equal(middle - sigma(z - h), left * h) & equal(sigma(z + h) - middle, right * h)
    return step(
        f"{name} has no derivative at {at}: its slope is {left} on the left and {right} on the right.",
        prove(slopes & (left != right), given=[equal(z, at), h > 0, h < 1]),
        scope="all steps below 1",
    )


def check(M: Number | None = None) -> Result:
    if M is not None:
        require(M > 0, "M must be positive")
        statement = f"tanh meets the conditions (9) with M = {brief(M)}."
        return all_of(statement, [calculus(), admits(M)], scope="all z", at_most="proved")
    bound = reals("M")
    worst = (bound + 2) / 4
    too_small = (worst > 0) & (worst < 1) & negation(bounds(bound, worst))
    parts = [
        calculus(),
        step("Every M >= 2 gives the three bounds.", admits(bound, bound >= 2), scope="all z"),
        step(
            "For M < 2 they fail where tanh z = (M + 2)/4.",
            prove(too_small, given=[bound > 0, bound < 2]),
            scope="all 0 < M < 2",
        ),
        step(
            "Sigmoid is 1/2 at 0, not 0.",
            prove(equal(2 * SIGMA["sigmoid"](E), 1), given=equal(E, 1)),
            scope="one point",
        ),
        kink("ReLU", relu, at=0, left=0, right=1),
        kink("Hardtanh", hardtanh, at=1, left=1, right=0),
    ]
    return all_of(STATEMENT, parts, scope="all z and all M > 0", at_most="proved")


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
