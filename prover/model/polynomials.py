"""Polynomials with rational coefficients, and the facts about them that a case split works with."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from math import gcd, lcm
from typing import NamedTuple, TypeAlias

from prover.model.errors import within_limit
from prover.model.numbers import Number, brief, lowest
from prover.model.pulse import beat

Monomial: TypeAlias = tuple[str, ...]  # sorted names, each as often as its power
Polynomial: TypeAlias = tuple[tuple[Monomial, Number], ...]  # sorted, with no zero coefficient

ONE: Polynomial = (((), 1),)
MAX_PRODUCT = 5_000_000
MAX_FACTS = 1_000_000
MAX_DEGREE = 1000
MAX_BITS = 300_000  # one operation on such fractions takes about a second, and cannot be interrupted


def collect(terms: Iterable[tuple[Monomial, Number]]) -> Polynomial:
    """The sum of these terms, in the one form that each polynomial has."""
    total: dict[Monomial, Number] = {}
    for m, c in terms:
        beat()
        total[m] = total[m] + c if m in total else c
    return tuple(sorted((m, c if isinstance(c, int) else lowest(c)) for m, c in total.items() if c))


def constant(c: Number) -> Polynomial:
    return collect([((), c)])


def variable(name: str) -> Polynomial:
    return (((name,), 1),)


def add(*summands: Polynomial) -> Polynomial:
    return collect(term for p in summands for term in p)


def scale(k: Number, p: Polynomial) -> Polynomial:
    return collect((m, k * c) for m, c in p)


def multiply(*factors: Polynomial) -> Polynomial:
    """The product, expanded.

    >>> shown(multiply(add(variable("x"), ONE), add(variable("x"), constant(-1))))
    'x^2 - 1'
    """
    p = ONE
    for q in factors:
        if p == ONE or q == ONE:
            p = q if p == ONE else p
            continue
        within_limit(len(p) * len(q), MAX_PRODUCT, "terms in a product")
        within_limit(degree(p) + degree(q), MAX_DEGREE, "factors in a term")
        within_limit(_bits(p) + _bits(q), MAX_BITS, "bits in a coefficient")
        p = collect((tuple(sorted(m + n)), c * d) for m, c in p for n, d in q)
    return p


def bits(c: Number) -> int:
    return c.numerator.bit_length() + c.denominator.bit_length()


def _bits(p: Polynomial) -> int:
    return max([bits(c) for _, c in p], default=0)


def degree(p: Polynomial) -> int:
    return max([len(m) for m, _ in p], default=0)


def content(p: Polynomial) -> Number:
    """The positive k for which p/k has whole coefficients without a common factor."""
    return lowest(Fraction(gcd(*[c.numerator for _, c in p]) or 1, lcm(*[c.denominator for _, c in p])))


def is_whole(p: Polynomial, integers: Container[str]) -> bool:
    """Whether p has whole coefficients and integer variables only."""
    return all(c.denominator == 1 and all(name in integers for name in m) for m, c in p)


def shown(p: Polynomial) -> str:
    """For a message: the terms of highest degree first, and at most eight."""
    terms = []
    for m, c in sorted(p, key=lambda term: -len(term[0]))[:8]:
        powers = [name + f"^{m.count(name)}" * (m.count(name) > 1) for name in dict.fromkeys(m)]
        terms.append(("- " if c < 0 else "+ ") + "*".join([brief(max(c, -c))] * (abs(c) != 1 or not m) + powers))
    text = " ".join(terms) + " ..." * (len(p) > 8)
    return "-" * (text[0] == "-") + text[2:] if p else "0"


class Fact(NamedTuple):
    """p >= 0, p > 0 or p = 0."""

    p: Polynomial
    relation: str

    def __str__(self) -> str:
        return f"{shown(self.p)} {self.relation} 0"


@dataclass(frozen=True)
class Either:
    """At least one of the cases holds."""

    cases: "tuple[Formula, ...]"
    size: int = field(init=False, compare=False)

    def __post_init__(self) -> None:
        # Cases may share their parts, so a short formula can stand for a huge one.
        size = sum(1 + sum(part.size if isinstance(part, Either) else 1 for part in case) for case in self.cases)
        within_limit(size, MAX_FACTS, "facts in a formula")
        object.__setattr__(self, "size", size)


Formula: TypeAlias = tuple[Fact | Either, ...]  # all of them hold
FALSE = Fact((), ">")


def fact(p: Polynomial, relation: str, integers: Container[str]) -> Fact:
    """An equivalent fact with whole coefficients. Among integers it is rounded: 2k > 1 becomes k >= 1.

    >>> print(fact(add(scale(2, variable("k")), constant(-1)), ">", {"k"}))
    k - 1 >= 0
    """
    if (k := content(p)) != 1:
        p = scale(1 / Fraction(k), p)
    rest = tuple((m, c) for m, c in p if m)
    if not rest or not is_whole(rest, integers):
        return Fact(p, relation)
    offset, step = dict(p).get((), 0), content(rest)
    if relation == "=":
        return Fact(p, "=") if offset % step == 0 else FALSE
    rounded = (offset - (relation == ">")) // step
    return Fact(add(scale(1 / Fraction(step), rest), constant(rounded)), ">=")


def sides(p: Polynomial, integers: Container[str]) -> tuple[Fact, Fact]:
    """p >= 0 and p < 0. One of them holds."""
    return fact(p, ">=", integers), fact(scale(-1, p), ">", integers)
