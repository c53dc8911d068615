"""Lemma D.6. Three layers pass the input of step t0 and silence every other step.

A clock gains 1/t0 a step, so it fires at t0. Its spike then costs it T, which it cannot regain by step T.
"""

from dataclasses import replace
from fractions import Fraction
from typing import Any

from prover import (
    MAX_NEURONS,
    Claim,
    Erratum,
    Layer,
    Machine,
    Network,
    Result,
    Rule,
    blocks,
    check_steps,
    diagonal,
    equiv,
    every,
    eye,
    gives,
    require,
    tracked,
    within_limit,
    witness,
    zeros,
)
from prover.symbolic import cross_checked, equal, implies, induct, integers, now, where
from theorems.spiking import PAPER
from theorems.spiking.identity import channels, copying


def layers(n: int, T: Any, t0: Any, reset: str = "zero") -> list[Layer]:
    """Copy x; copy it again beside n clocks; AND the two. T and t0 may be symbols."""
    I, O = eye(n), zeros(n, n)
    half, gain = Fraction(1, 2) * I, Fraction(1) / t0
    return [
        Layer(blocks([[I], [O]]), b=[0] * n + [-1] * n, beta=1, reset=reset),
        Layer(diagonal([I, O]), diagonal([O, -T * I]), b=[0] * n + [gain] * n, beta=1, reset=reset),
        Layer(blocks([[half, half]]), beta=0, reset=reset),
    ]


def g(n: int, T: int, t0: int) -> Machine:
    """The map [x(1), ..., x(T)] to [0, ..., x(t0), ..., 0], with a state for each step."""
    after = {t: f"t={t + 1}" if t < T else None for t in range(1, T + 1)}
    rules = {f"t={t}": copying(n, to) if t == t0 else (Rule("-" * n, "0" * n, to),) for t, to in after.items()}
    return Machine(n, n, "t=1", rules, T)


def extracts(network: Network, T: Any, t0: Any) -> Result:
    """By induction over t, for all T and t0 that are symbols."""
    n, t = network.inputs, now.t
    goal, invariant = [], []
    for j in tracked("channels", range(n)):
        u, s = now.u(1, n + j), now.s(1, n + j)  # the clock
        goal += [equal(now.y(j), where(equal(t, t0), now.x(j), 0))]
        at_rest = equal(now.u(0, j), 0) & equal(now.u(1, j), 0)  # the two copies of x
        invariant += [
            implies(t < t0, at_rest & equal(u, t / t0) & equal(s, 0)),
            implies(t >= t0, u - T * s <= (t - t0) / t0 - T),
        ]
    return induct(network, goal, given=[t0 >= 1, t0 <= T], steps=T, invariant=invariant)


def _hypotheses(n: int, T: int | None, t0: int | None) -> None:
    require(n >= 1, "n must be at least 1")
    within_limit(5 * n, MAX_NEURONS, "neurons")
    require(t0 is None or 1 <= t0 <= (t0 if T is None else T), "Lemma D.6 needs 1 <= t0 <= T")
    for steps in (T, t0):
        if steps is not None:
            check_steps(steps)


def instance(n: int, T: int, t0: int, reset: str = "zero", fires: str = ">=") -> Result:
    """On all inputs of one size."""
    _hypotheses(n, T, t0)
    result = equiv(Network(n, [replace(layer, fires=fires) for layer in layers(n, T, t0, reset)]), g(n, T, t0))
    return replace(result, statement=f"With n={n} and T={T}, the network passes step t0={t0} and silences the rest.")


def build(n: int = 1, T: int = 8, t0: int = 1) -> Network:
    _hypotheses(n, T, t0)
    return Network(n, layers(n, T, t0))


def check(n: int | None = None, T: int | None = None, t0: int | None = None) -> Result:
    width = channels(n)
    if T is not None and t0 is not None and width <= 4 and T <= 1000:  # quicker than loading a solver
        return instance(width, T, t0)
    _hypotheses(width, T, t0)
    last, step = T or integers("T"), t0 or integers("t0")
    proof = extracts(Network(width, layers(width, last, step)), last, step)
    if (n, T, t0) != (None, None, None):
        return proof
    sizes = [(n, T, t0) for n in (1, 2, 3) for T in range(1, 17) for t0 in range(1, T + 1)]
    cases = every(
        "The network realises g for n <= 3 and every t0 <= T <= 16.",
        (instance(*size) for size in tracked("sizes", sizes)),
        scope=f"{len(sizes)} networks, each on all inputs",
        at_most="proved",
    )
    return cross_checked(claim.statement, [proof], cases)


def printed(n: int | None = None, T: int | None = None, t0: int | None = None) -> Result:
    """One spike at step t0 breaks it, unless t0 = 1."""
    width = channels(n)
    _hypotheses(width, T, t0)
    step = t0 or min(T or 2, 2)
    x = [[0] * width] * (step - 1) + [[1] * width]
    if not (run := gives(Network(width, layers(width, T or step, step, "printed-1")), x, x)):
        return replace(run, statement=f"With T={T or step} and the printed reset, the network passes step t0={step}.")
    last, first = T or integers("T"), t0 or integers("t0")
    return extracts(Network(width, layers(width, last, first, "printed-1")), last, first)


def twin() -> Result:
    """With -1 for -T, the clock comes round again."""
    T, t0 = integers("T t0")
    return extracts(Network(1, layers(1, 1, t0)), T, t0)


def _smallest(**reading: str) -> Result:
    sizes = (instance(1, T, t0, **reading) for T in range(1, 5) for t0 in range(1, T + 1))
    return every(claim.statement, sizes, scope="T <= 4")


def errata() -> list[Erratum]:
    return [
        Erratum(
            "D.6, under Eq. (1)",
            "proof",
            "With the reset as printed, a silent neuron loses the threshold at each step, so for t0 >= 2 the clock "
            "never fires.",
            "Reset to zero, as the text beside Eq. (1) says, or by subtraction.",
            witness(_smallest(reset="printed-1")),
        ),
        Erratum(
            "D.6, H(0)",
            "typo",
            "H(0) is never defined, and every spike of this network sits exactly on the threshold. With H(0) = 0 "
            "the lemma fails at T = 1.",
            "Define H(0) = 1.",
            witness(_smallest(fires=">")),
        ),
    ]


claim = Claim(
    name="extraction",
    paper=PAPER,
    place="Lemma D.6",
    numbers=("D.6",),
    statement="For all integers 1 <= t0 <= T, three layers map each binary input x(1), ..., x(T) of one channel to "
    "x(t0) at step t0 and to 0 at every other step.",
    formula=r"s^3(t) = \delta_{t,t_0}\, x(t) \quad \text{for all } 1 \le t \le T",
    check=check,
    twin=twin,
    errata=errata,
    printed=printed,
    build=build,
)
