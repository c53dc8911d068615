"""Lemma E.2. A neuron without leak, on a constant current w, is silent or fires with period ceil(theta/w).

Here w stands for the paper's current w^T x, which can be any real number whatever n0 is: it is the weight of one
input that is always 1. Between spikes the potential is w times the number of steps since the last.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from math import ceil
from typing import Any

from prover import (
    Claim,
    Erratum,
    Layer,
    Machine,
    Network,
    Number,
    Result,
    Rule,
    all_of,
    brief,
    check_steps,
    equiv,
    require,
    witness,
)
from prover.symbolic import cross_checked, equal, iff, induct, integers, now, prev, prove, reals
from theorems.spiking import PAPER

ALWAYS_ON = equal(now.x(0), 1)


def neurons(currents: Sequence[Any], theta: Any, reset: str = "zero", fires: str = ">=") -> Network:
    """Eq. (15), once for each current."""
    return Network(1, [Layer([[w] for w in currents], beta=1, theta=theta, reset=reset, fires=fires)])


def silent(w: Any, theta: Any, T: int | None = None) -> Result:
    """Part 1."""
    return induct(
        neurons([w], theta),
        equal(now.y(0), 0),
        given=[w <= 0, theta > 0],
        steps=T,
        assume=ALWAYS_ON,
        invariant=now.u(0, 0) <= 0,
    )


def periodic(w: Any, theta: Any, T: int | None = None, reset: str = "zero") -> Result:
    """Part 2. P is ceil(theta/w), and k counts the spikes, which the goal shows to be floor(t/P)."""
    t, k, ratio = now.t, integers("k"), Fraction(1) * theta / w
    P = ceil(ratio) if isinstance(ratio, Fraction) else integers("P")
    window = (k * P <= t) & (t < (k + 1) * P)
    return induct(
        neurons([w], theta, reset),
        [window, iff(equal(now.y(0), 1), equal(t, k * P))],
        given=[w > 0, theta > 0, ratio > P - 1, ratio <= P],
        steps=T,
        assume=ALWAYS_ON,
        ghosts={k: (0, prev(k) + now.y(0))},
        invariant=[window, equal(now.u(0, 0), (t - k * P) * w)],
        splits=[t >= (prev(k) + 1) * P],
    )


def instances(currents: Sequence[Number], theta: Number, T: int, reset: str = "zero", fires: str = ">=") -> Result:
    """Run the neurons, against the lemma's formula."""
    periods = [max(1, ceil(Fraction(theta) / w)) if w > 0 else T + 1 for w in currents]
    spikes = {t: "".join(str(int(t % P == 0)) for P in periods) for t in range(1, T + 1)}
    rules = {f"t={t}": (Rule("1", y, f"t={t + 1}" if t < T else None),) for t, y in spikes.items()}
    result = equiv(neurons(currents, theta, reset, fires), Machine(1, len(currents), "t=1", rules, T))
    which = f"w={brief(currents[0])}" if len(currents) == 1 else f"{len(currents)} currents"
    statement = f"With theta={brief(theta)} and {which}, the spikes are those of the formula up to T={T}."
    return replace(result, statement=statement, scope="the input that is always 1") if result.trusts else result


def _hypotheses(theta: Number | None, T: int | None, n0: int | None = None) -> None:
    require(theta is None or theta > 0, "Lemma E.2 needs theta > 0")
    require(n0 is None or n0 >= 1, "n0 must be at least 1")
    if T is not None:
        check_steps(T)


def build(w: Number = Fraction(1, 3), theta: Number = 1) -> Network:
    _hypotheses(theta, None)
    return neurons([w], theta)


def check(w: Number | None = None, theta: Number | None = None, T: int | None = None, n0: int | None = None) -> Result:
    _hypotheses(theta, T, n0)
    if n0 is not None:
        return check(w, theta, T).noting("Here w is the whole current w^T x, so this holds for any n0.")
    threshold = reals("theta") if theta is None else theta
    if w is not None and theta is not None and T is not None and T <= 1000:
        return instances([w], theta, T)
    if w is not None:
        return (periodic if w > 0 else silent)(w, threshold, T)
    parts = [part(reals("w"), threshold, T).named(part.__name__) for part in (silent, periodic)]
    if theta is not None or T is not None:
        fixed = " and ".join(f"{name}={brief(q)}" for name, q in (("theta", theta), ("T", T)) if q is not None)
        statement = f"With {fixed}, the neuron is silent for w <= 0, and else has period ceil(theta/w)."
        return all_of(statement, parts, scope="all real w, in exact arithmetic", at_most="proved")
    # 1/P reaches the threshold exactly.
    currents = [Fraction(1, P) for P in range(1, 66)] + [Fraction(k, 101) for k in range(-20, 116) if k != 101]
    return cross_checked(claim.statement, parts, instances(currents, 1, 64))


def printed(
    w: Number | None = None, theta: Number | None = None, T: int | None = None, n0: int | None = None
) -> Result:
    """A parameter that is left free is chosen so that w = theta/2, which fails at step 2."""
    require(theta is None or theta >= 0, "Appendix E needs theta >= 0")
    _hypotheses(None, T, n0)
    threshold = theta if theta is not None else 2 * w if w is not None and w > 0 else 1
    current = Fraction(threshold, 2) if w is None else w
    steps = min(T or 1000, 1000)
    run = instances([current], threshold, steps, "printed-15")
    if not run or (w, theta, T) == (current, threshold, steps):
        return run
    statement = "Eq. (15) as printed gives the lemma's spikes, for all values of the parameters that were left free."
    return all_of(statement, [run], scope=f"one run of {steps} step{'s' * (steps > 1)}", at_most="tested")


def twin() -> Result:
    """Reset by subtraction keeps what is left over, so the spikes drift. The paper does not claim this."""
    return periodic(reals("w"), reals("theta"), reset="subtract")


def errata() -> list[Erratum]:
    half, (w, theta), P = Fraction(1, 2), reals("w theta"), integers("P")
    return [
        Erratum(
            "E.2, Eq. (15)",
            "statement",
            "A slip in the reset keeps the potential only after a spike, so a current below the threshold never "
            "fires. The proof uses the reset that was meant.",
            "Multiply by 1 - s(t), not by s(t).",
            witness(instances([half], 1, 8, reset="printed-15")),
        ),
        Erratum(
            "E.2, theta = 0",
            "statement",
            "The lemma takes theta in R_+, and Theorems E.1 and E.3 use it at theta = 0 too. On that reading it is "
            "false: a neuron with no current fires.",
            "Require theta > 0, as the lemma's proof does.",
            witness(instances([0], 0, 8)),
        ),
        Erratum(
            "Eq. (14)",
            "typo",
            "As in Eq. (1), a silent neuron loses the threshold at each step, and the lemma fails for these dynamics.",
            "u(t) = (u(t-1) + i(t)) (1 - s(t)).",
            witness(instances([half], 1, 8, reset="printed-1")),
        ),
        Erratum(
            "E.2, H(0)",
            "typo",
            "H(0) is never defined. With H(0) = 0 the lemma fails where w divides theta, already at T = 1.",
            "Define H(0) = 1.",
            witness(instances([1], 1, 8, fires=">")),
        ),
        Erratum(
            "E.2, proof of part 2",
            "typo",
            "With P = ceil(theta/w), the proof has P w > theta, and the two are equal where w divides theta.",
            "Write >=.",
            witness(prove(P * w > theta, given=[w > 0, theta > 0, theta / w > P - 1, theta / w <= P])),
        ),
    ]


claim = Claim(
    name="if-periodicity",
    paper=PAPER,
    place="Lemma E.2",
    numbers=("E.2",),
    statement="For all real w, theta > 0 and all t, a neuron without leak on the constant current w is silent if "
    "w <= 0, and otherwise fires exactly at the multiples of ceil(theta/w).",
    formula=r"s(t) = 1 \iff w > 0 \text{ and } \lceil \vartheta / w \rceil \mid t",
    check=check,
    twin=twin,
    errata=errata,
    printed=printed,
    differs="false, since Eq. (15) has s(t) for 1 - s(t); and Appendix E allows theta = 0, where it fails too.",
    build=build,
)
