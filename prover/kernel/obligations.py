"""From conditions as written to obligations: polynomial formulas that must have no solution.

A number becomes a polynomial over a product of factors. Each division adds the obligation that its divisor
is not zero, which may use only what was assumed and defined before it. A `where` becomes a new variable,
defined by its two cases.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from prover.model import polynomials as poly
from prover.model.polynomials import FALSE, Either, Formula, Polynomial
from prover.model.pulse import beat
from prover.model.symbols import KINDS, Expression, Truth, Value, fold, text, walk


class Quotient(NamedTuple):
    top: Polynomial
    bottom: Counter[Polynomial]


Meaning: TypeAlias = tuple[Formula, Formula]  # where a condition holds, and where it fails


@dataclass(frozen=True)
class Obligation:
    """`formula` has no solution in which the variables in `integers` are whole."""

    label: str
    formula: Formula
    integers: frozenset[str]


class Context:
    """What has been assumed so far, and what must be shown."""

    def __init__(self) -> None:
        self.obligations: list[Obligation] = []
        self.integers: set[str] = set()
        self._assumed: Formula = ()
        self._done: dict[Any, Any] = {}
        self._divisors: set[Polynomial] = set()
        self._choices: dict[Any, Quotient] = {}
        self._definitions: Formula = ()

    def assume(self, conditions: Iterable[Truth]) -> None:
        """Those without a division come first, so that they can vouch for the others' divisors."""
        for condition in sorted(conditions, key=lambda c: any(x.op == "/" for x in walk([c]))):
            beat()
            self._assumed += self.meaning(condition)[0]

    def show(self, label: str, condition: Truth) -> None:
        self._refute(label, self.meaning(condition)[1])

    def is_whole(self, x: Value) -> bool:
        return self._is_whole(self.meaning(x))

    def meaning(self, x: Truth | Value) -> Any:
        """The Quotient of a number, or the Meaning of a condition."""
        return fold(x, self._visit, _constant, self._done)

    def _refute(self, label: str, formula: Formula) -> None:
        known = (*formula, *self._assumed, *self._definitions)
        self.obligations.append(Obligation(label, known, frozenset(self.integers)))

    def _visit(self, x: Expression, a: Any = None, b: Any = None, c: Any = None) -> Quotient | Meaning:
        if x.op in KINDS:
            return self._variable(x.operands[0], x.op == "integer")
        match x.op:
            case "+":
                return _sum(a, b)
            case "-":
                return _sum(a, _negative(b))
            case "neg":
                return _negative(a)
            case "abs":
                return self._choose(self._at_least(a, _negative(a)), a, _negative(a))
            case "*":
                return _product(a, b)
            case "^":
                return _product(*[a] * x.operands[1])
            case "/":
                return self._divide(a, b, x.operands[1])
            case "where":
                return self._choose(a, b, c)
            case "=":
                return self._equal(a, b)
            case ">=":
                return self._at_least(a, b)
            case "<=":
                return self._at_least(b, a)
            case "<":
                return _not(self._at_least(a, b))
            case ">":
                return _not(self._at_least(b, a))
            case "not":
                return _not(a)
            case "and":
                return _and(a, b)
            case "or":
                return _not(_and(_not(a), _not(b)))
            case "implies":
                return _not(_and(a, _not(b)))
            case "iff":
                return _either(a[0] + b[0], a[1] + b[1]), _either(a[0] + b[1], a[1] + b[0])
        raise NotImplementedError(x.op)

    def _variable(self, name: str, whole: bool) -> Quotient:
        if whole:
            self.integers.add(name)
        return Quotient(poly.variable(name), Counter())

    def _is_whole(self, q: Quotient) -> bool:
        return not q.bottom and poly.is_whole(q.top, self.integers)

    def _fact(self, p: Polynomial, relation: str) -> Formula:
        return (poly.fact(p, relation, self.integers),)

    def _divide(self, a: Quotient, b: Quotient, divisor: Value) -> Quotient:
        top, bottom = poly.multiply(a.top, *(b.bottom - a.bottom).elements()), a.bottom - b.bottom
        if b.top and not poly.degree(b.top):
            return Quotient(poly.scale(1 / Fraction(b.top[0][1]), top), bottom)
        if b.top not in self._divisors:
            self._divisors.add(b.top)
            self._refute(f"the divisor {text(divisor)} is not 0", self._fact(b.top, "="))
        factors = [poly.variable(name) for name in b.top[0][0]] if len(b.top) == 1 else [b.top]
        k = b.top[0][1] if len(b.top) == 1 else 1
        return Quotient(poly.scale(1 / Fraction(k), top), bottom + Counter(factors))

    def _choose(self, condition: Meaning, a: Quotient, b: Quotient) -> Quotient:
        key = (condition, a.top, frozenset(a.bottom.items()), b.top, frozenset(b.bottom.items()))
        if key not in self._choices:
            new = self._variable(f"#{len(self._choices)}", self._is_whole(a) and self._is_whole(b))
            yes, no = condition[0] + self._equal(new, a)[0], condition[1] + self._equal(new, b)[0]
            self._definitions += (Either((yes, no)),)
            self._choices[key] = new
        return self._choices[key]

    def _equal(self, a: Quotient, b: Quotient) -> Meaning:
        p = _sum(a, _negative(b)).top
        return self._fact(p, "="), _either(self._fact(p, ">"), self._fact(poly.scale(-1, p), ">"))

    def _at_least(self, a: Quotient, b: Quotient) -> Meaning:
        p, bottom = _sum(a, _negative(b))

        def signed(p: Polynomial, relation: str) -> Formula:
            """p over `bottom` stands in this relation to 0. Each negative factor turns it round."""
            same, turned = self._fact(p, relation), self._fact(poly.scale(-1, p), relation)
            for factor in sorted(f for f, power in bottom.items() if power % 2):
                up, down = self._fact(factor, ">"), self._fact(poly.scale(-1, factor), ">")
                same, turned = _either(up + same, down + turned), _either(up + turned, down + same)
            return same

        return signed(p, ">="), signed(poly.scale(-1, p), ">")


def _constant(x: Any) -> Quotient | Meaning:
    if type(x) is bool:
        return ((), (FALSE,)) if x else ((FALSE,), ())
    return Quotient(poly.constant(x), Counter())


def _negative(a: Quotient) -> Quotient:
    return Quotient(poly.scale(-1, a.top), a.bottom)


def _sum(a: Quotient, b: Quotient) -> Quotient:
    bottom = a.bottom | b.bottom
    left, right = (poly.multiply(q.top, *(bottom - q.bottom).elements()) for q in (a, b))
    return Quotient(poly.add(left, right), bottom)


def _product(*factors: Quotient) -> Quotient:
    return Quotient(poly.multiply(*(q.top for q in factors)), sum((q.bottom for q in factors), Counter()))


def _either(*cases: Formula) -> Formula:
    nested = (case[0].cases if len(case) == 1 and isinstance(case[0], Either) else (case,) for case in cases)
    return (Either(tuple(case for group in nested for case in group)),)


def _not(a: Meaning) -> Meaning:
    return a[1], a[0]


def _and(a: Meaning, b: Meaning) -> Meaning:
    return a[0] + b[0], _either(a[1], b[1])
