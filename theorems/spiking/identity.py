"""Lemma D.5. One layer with W = I and threshold 1 copies its input, whatever its leak.

The potential is 0 after every step: an input of 1 fires and resets it, and an input of 0 adds nothing.
The slips in the paper's definition of the model are listed here, as this is the first proof that they touch.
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
    Number,
    Result,
    Rule,
    brief,
    check_steps,
    equiv,
    every,
    eye,
    gives,
    require,
    tracked,
    within_limit,
    witness,
)
from prover.symbolic import Symbol, cross_checked, equal, implies, induct, now, reals
from theorems.spiking import PAPER


def network(n: int, beta: Any, reset: str = "zero", fires: str = ">=") -> Network:
    return Network(n, [Layer(eye(n), beta=beta, theta=1, reset=reset, fires=fires)])


def copying(n: int, to: str | None) -> tuple[Rule, ...]:
    """The rows of a spec that say y = x, a channel at a time."""
    cubes = ["-" * j + bit + "-" * (n - j - 1) for j in tracked("channels", range(n)) for bit in "01"]
    return tuple(Rule(cube, cube, to) for cube in cubes)


def copies(net: Network, beta: Any, T: int | None = None) -> Result:
    """By induction over t, for all beta in [0, 1] if it is a symbol."""
    J = range(net.inputs)
    goal = [equal(now.y(j), now.x(j)) for j in tracked("channels", J)]
    at_rest = [equal(now.u(0, j), 0) for j in J if isinstance(beta, Symbol) or beta > 0]
    invariant = [implies(T is None or now.t < T, rest) for rest in at_rest]
    return induct(net, goal, given=[beta >= 0, beta <= 1], steps=T, invariant=invariant)


def channels(n: int | None) -> int:
    """How many channels to check. Each has its own goal in a proof, so far fewer than can be built."""
    within_limit(n or 0, 10_000, "channels to check")
    return 1 if n is None else n


def _hypotheses(n: int, T: int | None, beta: Number | None) -> None:
    require(n >= 1, "n must be at least 1")
    within_limit(n, MAX_NEURONS, "neurons")
    require(beta is None or 0 <= beta <= 1, "Lemma D.5 needs 0 <= beta <= 1")
    if T is not None:
        check_steps(T)


def instance(n: int, T: int, beta: Number, reset: str = "zero", fires: str = ">=") -> Result:
    """On all inputs of one size."""
    _hypotheses(n, T, beta)
    result = equiv(network(n, beta, reset, fires), Machine(n, n, "any", {"any": copying(n, "any")}), steps=T)
    return replace(result, statement=f"With n={n}, T={T} and beta={brief(beta)}, the layer copies its input.")


def build(n: int = 1, beta: Number = 1) -> Network:
    _hypotheses(n, None, beta)
    return network(n, beta)


def check(n: int | None = None, T: int | None = None, beta: Number | None = None) -> Result:
    width, leak = channels(n), reals("beta") if beta is None else beta
    _hypotheses(width, T, beta)
    proof = copies(network(width, leak), leak, T)
    if (n, T, beta) != (None, None, None):
        return proof
    cases = every(
        "The layer copies its input for n <= 3, T <= 16 and beta = 0, 1/2, 9/10 and 1.",
        (instance(n, 16, Fraction(tenths, 10)) for n in (1, 2, 3) for tenths in (0, 5, 9, 10)),
        scope="12 networks, each on all inputs",
        at_most="proved",
    )
    return cross_checked(claim.statement, [proof], cases)


def printed(n: int | None = None, T: int | None = None, beta: Number | None = None) -> Result:
    """The input 01 breaks it, unless T = 1 or beta = 0."""
    width, leak = channels(n), 1 if beta is None else beta
    _hypotheses(width, T, beta)
    x = [[0] * width, [1] * width][:T]
    if not (run := gives(network(width, leak, "printed-1"), x, x)):
        return replace(run, statement=f"With beta={brief(leak)} and the printed reset, the layer copies its input.")
    free = reals("beta") if beta is None else beta
    return copies(network(width, free, "printed-1"), free, T)


def twin() -> Result:
    """Without a reset, a spike's charge stays and fires again."""
    beta = reals("beta")
    return copies(network(1, beta, reset="none"), beta)


def errata() -> list[Erratum]:
    as_printed, as_meant = (Network(1, [Layer([["1/2"]], beta=1, reset=rule)]) for rule in ("printed-1", "zero"))
    return [
        Erratum(
            "D.5, under Eq. (1)",
            "proof",
            "With the reset as printed, the potential is -1 after a silent step, so for beta > 0 the next 1 is lost.",
            "Reset to zero or by subtraction, or take beta = 0.",
            witness(instance(1, 4, 1, reset="printed-1")),
        ),
        Erratum(
            "Eq. (1), the reset",
            "typo",
            "It is called reset to zero, but it takes the threshold from a neuron that stays silent. "
            "A current of 1/2 then never adds up to a spike.",
            "u(t) = (beta u(t-1) + i(t)) (1 - s(t)).",
            witness(equiv(as_printed, as_meant, steps=4)),
        ),
        Erratum(
            "Eq. (1), H(0)",
            "typo",
            "H(0) is never defined. With H(0) = 0, the layer of D.5 maps 1 to 0.",
            "Define H(0) = 1.",
            witness(instance(1, 4, 1, fires=">")),
        ),
        Erratum("D.5, statement", "typo", "It fixes a step t0 that it never uses.", "Drop t0."),
        Erratum(
            "Eq. (2)",
            "typo",
            "The readout's current has a recurrent term in the readout's spikes, and the readout has none.",
            "Drop that term.",
        ),
        Erratum(
            "Definitions 2.1 and 2.2",
            "typo",
            "The tuples stop at layer L and so omit the readout. Section 2 asks for a positive threshold, while D.7 "
            "and D.8 use 0 and Appendix E allows it.",
            "Include layer L+1. Where beta = 0, a threshold of 1 with 1 added to the biases stands for 0.",
        ),
    ]


claim = Claim(
    name="identity",
    paper=PAPER,
    place="Lemma D.5",
    numbers=("D.5",),
    statement="For all beta in [0, 1] and all T, one layer maps each binary input of one channel to itself.",
    formula=r"s(t) = H(\beta u(t-1) + x(t) - 1) = x(t), \quad u(t) = 0",
    check=check,
    twin=twin,
    errata=errata,
    printed=printed,
    build=build,
)
