"""The remarks after Theorem E.1: how large S_T^prime is, and how fast the count of Theorem E.4 grows.

y(1) and two steps for each odd prime are fixed, and no step twice, so 2^(T - 2 pi(T) + 1) trains remain.
With K = floor((T-3)/6) and r = n1 - 2, the binomial C(K, r) is a polynomial in K with leading term K^r / r!.
"""

from collections.abc import Callable
from fractions import Fraction
from math import factorial
from typing import Any

from prover import (
    Claim,
    Counterexample,
    Erratum,
    Result,
    all_of,
    bit_vectors,
    decided,
    every,
    require,
    tracked,
    undecided,
    within_limit,
    witness,
)
from theorems.spiking import PAPER
from theorems.spiking.prime_plain import is_member, pattern, prime
from theorems.spiking.prime_recurrent import promised
from theorems.spiking.prime_sharp import pi


def members(T: int) -> int:
    """By listing them while that is quick, and from the free steps of the pattern beyond."""
    return sum(map(is_member, bit_vectors(T))) if T <= 10 else 1 << pattern(T).count(None)


def size(T: int, exponent: Callable[[int], int] = lambda T: T - 2 * pi(T) + 1) -> Result:
    found = Counterexample(values={"T": T, "claimed": 2 ** exponent(T), "members": members(T)})
    holds = found.values["claimed"] == found.values["members"]
    return decided(
        f"S_{T}^prime has 2^{exponent(T)} members.", holds, scope=f"T = {T}", trusts=["engine"], witness=found
    )


def _limits(n1: int, growth: Callable[[Any], Any]) -> set[Any]:
    """The limits of binomial / growth(T), along each residue of T modulo 6."""
    import sympy

    K = sympy.Symbol("K", positive=True)
    binomial = sympy.ff(K, n1 - 2) / factorial(n1 - 2)
    return {sympy.limit(sympy.expand_func(binomial) / growth(6 * K + 3 + rest), K, sympy.oo) for rest in range(6)}


def growth(n1: int) -> Result:
    limits = _limits(n1, lambda T: (T / 6) ** (n1 - 2) / factorial(n1 - 2))
    if not all(limit.is_Rational for limit in limits):
        return undecided(f"The binomial's growth for n1 = {n1}.", "SymPy found no limit")
    return decided(
        f"For n1 = {n1}, C(floor((T-3)/6), n1-2) is asymptotic to (T/6)^{n1 - 2} / {n1 - 2}!.",
        limits == {1},
        scope="T to infinity",
        trusts=["sympy"],
        witness=Counterexample(values={"limits": sorted(map(str, limits))}),
    )


def check(n1: int | None = None, T: int | None = None) -> Result:
    require(T is None or T >= 2, "the count needs T >= 2")
    require(n1 is None or n1 >= 3, "the binomial needs n1 >= 3")
    within_limit(n1 or 0, 100, "hidden neurons in a symbolic limit")
    lengths, widths = range(2, 201) if T is None else [T], range(3, 9) if n1 is None else [n1]
    over = f"T = {T or '2 to 200'}", f"n1 = {n1 or '3 to 8'}"
    parts = [
        every(
            "S_T^prime has 2^(T - 2 pi(T) + 1) members at these T.",
            map(size, tracked("T", lengths)),
            scope=over[0],
            at_most="proved",
        ),
        every(
            "The binomial is asymptotic to (T/6)^(n1-2) / (n1-2)! at these n1.",
            map(growth, widths),
            scope=over[1],
            at_most="proved",
        ),
    ]
    scope = f"the count for {over[0]}, the limit for {over[1]}"
    if n1 is not None and T is not None:
        return all_of(" ".join(part.statement for part in parts), parts, scope=scope, at_most="proved")
    return all_of(claim.statement, parts, scope=scope)


def _differing(name: str, limit: Any, claimed: int | str, **more: Any) -> Counterexample:
    """A limit that is surely not what was claimed: a number, or "above 0"."""
    if not (limit.is_number and (limit.is_zero if isinstance(claimed, str) else (limit - claimed).is_nonzero)):
        raise RuntimeError(f"the limit of {name} is {limit}, which refutes nothing")
    return Counterexample(values={f"limit of {name}": str(limit), "claimed": claimed, **more})


def errata() -> list[Erratum]:
    import sympy

    n = sympy.Symbol("n", positive=True)
    T = prime(3) + 1
    (ratio,) = _limits(5, lambda T: T**5 / factorial(5))
    at_a_million = Fraction(promised(5, 10**6) * factorial(5), 10**30)
    stirling = sympy.limit(sympy.factorial(n) / (sympy.sqrt(n) * (n / sympy.E) ** n), n, sympy.oo)
    logs = sympy.limit((sympy.log(n * sympy.log(n)) - sympy.log(n)) / sympy.log(n), n, sympy.oo)
    return [
        Erratum(
            "After E.1, the size of S_T^prime",
            "statement",
            "The set is said to have at least 2^(T - 2 n1 + 2) members. It is smaller; here n1 = 1.",
            "It has exactly 2^(T - 2 pi(T) + 1).",
            witness(size(T, lambda T: T - 2 * 1 + 2)),
        ),
        Erratum(
            "After E.1, the binomial's growth",
            "statement",
            "The binomial is said to be asymptotic to T^n1 / n1!. For fixed n1 the ratio tends to 0.",
            "For fixed n1 it is asymptotic to (T/6)^(n1-2) / (n1-2)!.",
            _differing("binomial / (T^5 / 5!)", ratio, 1, n1=5, **{"ratio at T = 10^6": at_a_million}),
        ),
        Erratum(
            "After E.1, Stirling's formula",
            "typo",
            "The step from n1! to sqrt(n1) (n1/e)^n1 drops a constant.",
            "Restore the factor sqrt(2 pi).",
            _differing("n! / (sqrt(n) (n/e)^n)", stirling, 1),
        ),
        Erratum(
            "After E.1, the logarithm",
            "statement",
            "n1 log T - n1 log n1 is said to be at least of order n1 log n1. At T = n1 log n1, the scale that the "
            "paper names, the ratio of the two tends to 0.",
            "At that T the expression is n1 log log n1.",
            _differing("(log T - log n1) / log n1", logs, "above 0"),
        ),
    ]


claim = Claim(
    name="prime-count",
    paper=PAPER,
    place="After Theorem E.1",
    statement="S_T^prime has 2^(T - 2 pi(T) + 1) members for T >= 2, and for fixed n1 the count of Theorem E.4 is "
    "asymptotic to (T/6)^(n1-2) / (n1-2)!.",
    formula=r"|S_T^{\mathrm{prime}}| = 2^{T - 2\pi(T) + 1}, \quad "
    r"\binom{\lfloor (T-3)/6 \rfloor}{n_1-2} \sim \frac{(T/6)^{n_1-2}}{(n_1-2)!}",
    check=check,
    twin=lambda: size(12, lambda T: T - 2 * pi(T) + 2),
    errata=errata,
    differs="it gives a larger set and a faster growth, and both are false.",
    depends=("prime-recurrent",),
)
