"""Theorem E.3. If T > p_(n1+2), no plain network with n1 hidden IF neurons outputs a member of S_T^prime.

S_T^prime holds the trains with y(1) = 1 and, for each odd prime p <= T, y(p-1) = 1 and y(p) = 0. The input is
constant, so whatever n0 is, hidden neuron j feels one constant current w_j: the weight of one input that is 1.

Each hidden neuron is silent or periodic (Lemma E.2). Some odd prime p <= T is the period of none of them, so the
output neuron gets the same current at step p as at step 1, from the same potential 0: it fires at both.
At theta = 0, which that argument leaves out, every neuron fires always or never.
"""

from collections.abc import Callable, Sequence
from itertools import compress
from math import isqrt
from typing import Any

from prover import (
    Claim,
    Erratum,
    Layer,
    Network,
    Number,
    Result,
    all_of,
    brief,
    check_steps,
    every,
    require,
    tracked,
    within_limit,
)
from prover.solver import no_network
from prover.symbolic import equal, iff, implies, induct, now, prev, reals
from theorems.spiking import PAPER, if_periodicity


def primes(T: int) -> list[int]:
    """The primes up to T, by the sieve."""
    check_steps(T)
    sieve = [False, False] + [True] * (T - 1)
    for d in range(2, isqrt(T) + 1):
        sieve[d * d :: d] = [False] * len(range(d * d, T + 1, d))
    return list(compress(range(T + 1), sieve))


def prime(k: int) -> int:
    """p_k, where p_1 = 2."""
    within_limit(k, 10_000, "primes")
    return primes(12 * k)[k - 1]  # p_k < 12k in this range


def pattern(T: int) -> list[int | None]:
    """S_T^prime: the value that y(t) must have, or None where it is free."""
    odd = primes(T)[1:]
    fixed = {1: 1} | {p - 1: 1 for p in odd} | dict.fromkeys(odd, 0)
    return [fixed.get(t) for t in range(1, T + 1)]


def is_member(y: Sequence[Any]) -> bool:
    return all(wanted in (None, got) for wanted, got in zip(pattern(len(y)), y, strict=True))


def shallow(
    w: Sequence[Any], a: Sequence[Any], theta: Any = 1, R: Any = None, R2: Any = None, reset: str = "zero"
) -> Network:
    """Eq. (14): hidden currents w, output weights a, no leak, no bias, and recurrence R and R2 if given."""
    options = {"beta": 1, "theta": theta, "reset": reset}
    return Network(1, [Layer([[w_j] for w_j in w], R, **options), Layer([list(a)], R2, **options)])


def impossible(n1: int, T: int, reset: str = "zero", theta: Number | None = None) -> Result:
    """Ask Z3 about the steps that the theorem needs, and about all T only if those leave a way."""
    currents = [f"w{j}" for j in range(1, n1 + 1)]
    thresholds = "all theta >= 0" if theta is None else f"theta = {brief(theta)}"

    def family(real: Callable[[str], Any]) -> Network:
        a = [real(f"a{j}") for j in range(1, n1 + 1)]
        return shallow(list(map(real, currents)), a, real("theta") if theta is None else theta, reset=reset)

    def first(steps: int) -> Result:
        return no_network(
            f"For {thresholds} and the reset {reset}, no plain IF network with {n1} hidden neuron{'s' * (n1 > 1)} "
            f"outputs a member of S_{T}^prime on a constant input.",
            family,
            [([[1]] * steps, [[y] for y in pattern(T)[:steps]])],
            scope="all real weights, with the hidden neurons numbered by falling current",
            nonnegative=["theta"],
            falling=currents,
        )

    result = first(steps := min(T, prime(n1 + 2) + 1))
    return first(T) if result.verdict == "refuted" and steps < T else result


def lemmas() -> list[Result]:
    """Each neuron, for all T. The output neuron's input x0 is its whole current."""
    w, theta = reals("w theta")
    fresh = equal(now.t, 1) | equal(prev(now.y(0)), 1)
    output = induct(
        Network(1, shallow([1], [1], theta).layers[1:]),
        implies(fresh, iff(equal(now.y(0), 1), now.x(0) >= theta)),
        given=theta > 0,
        binary=False,
        invariant=implies(equal(now.t, 0) | equal(now.y(0), 1), equal(now.u(0, 0), 0)),
    )
    return [
        if_periodicity.silent(w, theta).named("silent hidden neuron"),
        if_periodicity.periodic(w, theta).named("periodic hidden neuron"),
        output.named("output neuron"),
    ]


def require_setting(theta: Number | None, n0: int | None) -> None:
    require(theta is None or theta >= 0, "Appendix E needs theta >= 0")
    require(n0 is None or n0 >= 1, "n0 must be at least 1")


def _at_sizes(n1: int | None, T: int | None, theta: Number | None, n0: int | None, reset: str, widest: int) -> Result:
    require_setting(theta, n0)
    require(n1 is None or n1 >= 1, "n1 must be at least 1")
    widths = [n1] if n1 else [k for k in range(1, widest + 1) if T is None or k == 1 or prime(k + 2) < T]
    sizes = [(k, prime(k + 2) + 1 if T is None else T) for k in widths]
    for k, steps in sizes:
        require(steps > prime(k + 2), f"Theorem E.3 needs T > p_(n1+2) = {prime(k + 2)}; prime-sharp covers smaller T")
    notes = ["The unknowns are the hidden neurons' currents, so this holds for any n0."] * (n0 is not None)
    if n1 is not None and T is not None:
        return impossible(n1, T, reset, theta).noting(*notes)
    thresholds = "all theta >= 0" if theta is None else f"theta = {brief(theta)}"
    scope = f"(n1, T) = {', '.join(map(str, sizes))}; all real weights and {thresholds}; the reset {reset}"
    cases = (impossible(*size, reset, theta) for size in tracked("widths", sizes))
    whole = every("No plain network of these sizes does.", cases, scope=scope, at_most="proved")
    return all_of(claim.statement, [whole, *(lemmas() if reset == "zero" else [])], scope=scope).noting(*notes)


def check(n1: int | None = None, T: int | None = None, theta: Number | None = None, n0: int | None = None) -> Result:
    return _at_sizes(n1, T, theta, n0, "zero", widest=8)


def printed(n1: int | None = None, T: int | None = None, theta: Number | None = None, n0: int | None = None) -> Result:
    """It holds under Eq. (14) as printed too."""
    return _at_sizes(n1, T, theta, n0, "printed-1", widest=4)


def errata() -> list[Erratum]:
    return [
        Erratum(
            "E.3, theta = 0",
            "proof",
            "The theorem allows theta = 0, but its proof uses Lemma E.2, which needs theta > 0.",
            "Add that at theta = 0 every neuron fires always or never, so the output is constant.",
        ),
    ]


claim = Claim(
    name="prime-plain",
    paper=PAPER,
    place="Theorem E.3",
    numbers=("E.3",),
    statement="For theta >= 0 and T > p_(n1+2), no plain IF network with n1 hidden neurons, on a constant input, "
    "outputs a member of S_T^prime.",
    formula=r"T > p_{n_1+2},\ R^1 = 0,\ R^2 = 0 \implies (s^2(t))_{t \in [T]} \notin S_T^{\mathrm{prime}}",
    check=check,
    twin=lambda: impossible(2, 8, reset="subtract"),
    errata=errata,
    printed=printed,
    depends=("if-periodicity",),
)
