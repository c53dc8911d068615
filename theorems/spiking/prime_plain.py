"""Theorem E.3. If T > p_(n1+2), no plain network with n1 hidden IF neurons outputs a member of S_T^prime.

S_T^prime holds the trains with y(1) = 1 and, for each odd prime p <= T, y(p-1) = 1 and y(p) = 0. The input is
constant, so a hidden neuron j feels one constant current w_j, and one input channel at 1 loses nothing.

Each hidden neuron is silent or periodic (Lemma E.2). Some odd prime p <= T is the period of none of them, so the
output neuron gets the same current at step p as at step 1, from the same potential 0: it fires at both.
"""

from collections.abc import Callable, Sequence
from itertools import count, islice
from math import isqrt
from typing import Any

from prover import (
    Claim,
    Erratum,
    Layer,
    Network,
    Result,
    all_of,
    bit_vectors,
    check_steps,
    every,
    require,
    tracked,
    within_limit,
)
from prover.solver import no_network
from prover.symbolic import equal, iff, implies, induct, now, prev, reals
from theorems.spiking import PAPER, if_periodicity


def is_prime(k: int) -> bool:
    return k >= 2 and all(k % d for d in range(2, isqrt(k) + 1))


def prime(k: int) -> int:
    """p_k, where p_1 = 2."""
    within_limit(k, 10_000, "primes")
    return next(islice(filter(is_prime, count()), k - 1, None))


def pattern(T: int) -> list[int | None]:
    """S_T^prime: the value that y(t) must have, or None where it is free."""
    check_steps(T)
    odd_prime = [t > 2 and t <= T and is_prime(t) for t in range(T + 2)]
    return [0 if odd_prime[t] else 1 if t == 1 or odd_prime[t + 1] else None for t in range(1, T + 1)]


def is_member(y: Sequence[Any]) -> bool:
    return all(wanted in (None, got) for wanted, got in zip(pattern(len(y)), y, strict=True))


def shallow(
    w: Sequence[Any], a: Sequence[Any], theta: Any = 1, R: Any = None, R2: Any = None, reset: str = "zero"
) -> Network:
    """Eq. (14): hidden currents w, output weights a, no leak, no bias, and recurrence R and R2 if given."""
    options = {"beta": 1, "theta": theta, "reset": reset}
    return Network(1, [Layer([[w_j] for w_j in w], R, **options), Layer([list(a)], R2, **options)])


def impossible(n1: int, T: int, reset: str = "zero") -> Result:
    currents = [f"w{j}" for j in range(1, n1 + 1)]

    def family(real: Callable[[str], Any]) -> Network:
        return shallow(list(map(real, currents)), [real(f"a{j}") for j in range(1, n1 + 1)], real("theta"), reset=reset)

    return no_network(
        f"No plain IF network with {n1} hidden neuron{'s' * (n1 > 1)} outputs a member of S_{T}^prime "
        "on a constant input.",
        family,
        [([[1]] * T, [[y] for y in pattern(T)])],
        scope="all real weights and all theta > 0, with the hidden neurons numbered by falling current",
        positive=["theta"],
        falling=currents,
    )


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


def check(n1: int | None = None, T: int | None = None) -> Result:
    require(n1 is None or n1 >= 1, "n1 must be at least 1")
    widths = [n1] if n1 is not None else [k for k in range(1, 9) if T is None or k == 1 or prime(k + 2) < T]
    sizes = [(k, prime(k + 2) + 1 if T is None else T) for k in widths]
    for k, steps in sizes:
        require(steps > prime(k + 2), f"Theorem E.3 needs T > p_(n1+2) = {prime(k + 2)}; prime-sharp covers smaller T")
    if n1 is not None and T is not None:
        return impossible(n1, T)
    scope = f"(n1, T) = {', '.join(map(str, sizes))}; all real weights and all theta > 0"
    cases = (impossible(*size) for size in tracked("widths", sizes))
    whole = every("No plain network of these sizes does.", cases, scope=scope, at_most="proved")
    return all_of(claim.statement, [whole, *lemmas()], scope=scope)


def errata() -> list[Erratum]:
    members = [y for y in bit_vectors(6) if is_member(y)]
    sizes = {"T": 6, "members with p <= T": len(members), "members if p = 7 counts": sum(y[5] for y in members)}
    return [
        Erratum(
            "Definition of S_T^prime",
            "typo",
            f"It does not say what a prime above T asks. At T = 6 the set has {sizes['members with p <= T']} members, "
            f"or {sizes['members if p = 7 counts']} if p = 7 forces y(6) = 1. The theorem holds on both readings.",
            "Use the odd primes p <= T.",
        ),
        Erratum(
            "E.3, theta = 0",
            "proof",
            "The theorem allows theta = 0, but its proof uses Lemma E.2, which needs theta > 0.",
            "Require theta > 0, as Section 2 does.",
        ),
    ]


claim = Claim(
    name="prime-plain",
    paper=PAPER,
    place="Theorem E.3",
    numbers=("E.3",),
    statement="For theta > 0 and T > p_(n1+2), no plain IF network with n1 hidden neurons, on a constant input, "
    "outputs a member of S_T^prime.",
    formula=r"T > p_{n_1+2},\ R^1 = 0,\ R^2 = 0 \implies (s^2(t))_{t \in [T]} \notin S_T^{\mathrm{prime}}",
    check=check,
    twin=lambda: impossible(2, 8, reset="subtract"),
    errata=errata,
    differs="it also allows theta = 0, which its proof does not cover and we do not claim.",
    depends=("if-periodicity",),
)
