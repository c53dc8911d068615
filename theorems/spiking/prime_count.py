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
    check_steps,
    decided,
    every,
    require,
    tracked,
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


def at_least(n1: int, T: int) -> Result:
    """The printed lower bound."""
    found = Counterexample(values={"n1": n1, "T": T, "claimed": 2 ** (T - 2 * n1 + 2), "members": members(T)})
    holds = found.values["members"] >= found.values["claimed"]
    statement = f"S_{T}^prime has at least 2^{T - 2 * n1 + 2} members."
    return decided(statement, holds, scope=f"n1 = {n1} and T = {T}", trusts=["engine"], witness=found)


def _limits(n1: int, growth: Callable[[Any], Any]) -> set[Any]:
    """The limits of binomial / growth(T) along each residue of T modulo 6, from the two leading terms."""
    import sympy

    K = sympy.Symbol("K", positive=True)
    binomial = sympy.ff(sympy.Poly(K), n1 - 2).as_expr() / factorial(n1 - 2)
    ratios = (sympy.LT(binomial, K) / sympy.LT(growth(sympy.Poly(6 * K + 3 + rest))) for rest in range(6))
    return {sympy.limit(ratio, K, sympy.oo) for ratio in ratios}


def growth(n1: int) -> Result:
    limits = _limits(n1, lambda T: T ** (n1 - 2) * Fraction(1, 6 ** (n1 - 2) * factorial(n1 - 2)))
    return decided(
        f"For n1 = {n1}, C(floor((T-3)/6), n1-2) is asymptotic to (T/6)^{n1 - 2} / {n1 - 2}!.",
        limits == {1},
        scope="T to infinity",
        trusts=["sympy"],
        witness=Counterexample(values={"limits": sorted(map(str, limits))}),
    )


def check(n1: int | None = None, T: int | None = None) -> Result:
    require(T is None or T >= 2, "the count needs T >= 2")
    require(n1 is None or n1 >= 1, "n1 must be at least 1")
    within_limit(n1 or 0, 100, "hidden neurons in a symbolic limit")
    lengths, widths = range(2, 201) if T is None else [T], range(3, 9) if n1 is None else [n1]
    over = f"T = {T or '2 to 200'}", f"n1 = {n1 or '3 to 8'}"
    count = f"S_T^prime has 2^(T - 2 pi(T) + 1) members for {over[0]}."
    parts = [every(count, map(size, tracked("T", lengths)), scope=over[0], at_most="proved")]
    if min(widths) >= 3:  # below that there is no binomial
        limit = f"The binomial is asymptotic to (T/6)^(n1-2) / (n1-2)! for {over[1]}."
        parts.append(every(limit, map(growth, widths), scope=over[1], at_most="proved"))
    scope = "; ".join(part.scope for part in parts)
    if n1 is not None and T is not None:
        return all_of(" ".join(part.statement for part in parts), parts, scope=scope, at_most="proved")
    return all_of(claim.statement, parts, scope=scope)


def printed(n1: int = 1, T: int | None = None) -> Result:
    require(n1 >= 1, "n1 must be at least 1")
    T = prime(n1 + 2) + 1 if T is None else T
    require(prime(n1 + 2) < T, f"Theorem E.1 needs T > p_(n1+2) = {prime(n1 + 2)}")
    check_steps(T)
    return at_least(n1, T)


def _two_readings(T: int) -> Counterexample:
    """T + 1 is an odd prime, which fixes y(T) if primes above T count."""
    sizes = {"members": members(T), f"members if p = {T + 1} counts": members(T + 1)}
    found = Counterexample(values={"T": T, **sizes})
    agree = len(set(sizes.values())) == 1
    return witness(decided("The two readings agree.", agree, scope=f"T = {T}", trusts=["engine"], witness=found))


def _differing(name: str, limit: Any, claimed: int | str, **more: Any) -> Counterexample:
    """A limit that is surely not what was claimed: a number, or "above 0"."""
    if not (limit.is_number and (limit.is_zero if isinstance(claimed, str) else (limit - claimed).is_nonzero)):
        raise RuntimeError(f"the limit of {name} is {limit}, which refutes nothing")
    return Counterexample(values={f"limit of {name}": str(limit), "claimed": claimed, **more}, trusts=("sympy",))


def errata() -> list[Erratum]:
    import sympy

    n = sympy.Symbol("n", positive=True)
    (ratio,) = _limits(5, lambda T: T**5 * Fraction(1, factorial(5)))
    at_a_million = {
        f"ratio at n1 = {n1}, T = 10^6": Fraction(promised(n1, 10**6) * factorial(n1), 10 ** (6 * n1)) for n1 in (5, 50)
    }
    stirling = sympy.limit(sympy.factorial(n) / (sympy.sqrt(n) * (n / sympy.E) ** n), n, sympy.oo)
    logs = sympy.limit((sympy.log(n * sympy.log(n)) - sympy.log(n)) / sympy.log(n), n, sympy.oo)
    return [
        Erratum(
            "After E.1, the size of S_T^prime",
            "statement",
            "The set is said to have at least 2^(T - 2 n1 + 2) members. It has fewer.",
            "It has exactly 2^(T - 2 pi(T) + 1).",
            witness(printed()),
        ),
        Erratum(
            "After E.1, the binomial's growth",
            "statement",
            "For large n1 the binomial is said to be asymptotic to T^n1 / n1!. The ratio tends to 0 as T grows, and a "
            "larger n1 only makes it smaller.",
            "For fixed n1 it is asymptotic to (T/6)^(n1-2) / (n1-2)!.",
            _differing("binomial / (T^5 / 5!)", ratio, 1, **at_a_million),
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
        Erratum(
            "Definition of S_T^prime",
            "typo",
            "It does not say what a prime above T asks, and the two readings give different sets. "
            "Theorem E.1 fares the same on both.",
            "Use the odd primes p <= T.",
            _two_readings(prime(4) - 1),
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
    printed=printed,
    differs="it gives a larger set and a faster growth, and both are false.",
    depends=("prime-recurrent",),
)
