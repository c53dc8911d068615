"""Proofs for all values of the parameters, each checked by the kernel.

Symbols take + - * / ** and abs, and may stand for any number of a network. Comparing them gives conditions,
which join with & | ~. `prove` settles a lemma about numbers.

>>> x, y = reals("x y")
>>> prove(equal((x + y) ** 2 - (x - y) ** 2, 4 * x * y)).verdict
'proved'
"""

from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any

from prover.model.errors import require
from prover.model.numbers import exact, scalar
from prover.model.symbols import Condition, Symbol, Truth, apply, substitute, unknown
from prover.verbs.lemmas import prove

__all__ = [
    "Condition",
    "Symbol",
    "conjunction",
    "disjunction",
    "equal",
    "iff",
    "implies",
    "integers",
    "negation",
    "prove",
    "reals",
    "value_at",
    "where",
]


def _unknowns(kind: str, names: str) -> Any:
    words = names.replace(",", " ").split()
    require(bool(words), f"expected names such as 'a b', not {names!r}")
    symbols = tuple(unknown(kind, word) for word in words)
    return symbols if len(symbols) > 1 else symbols[0]


def reals(names: str) -> Any:
    """Real unknowns: a tuple of symbols, or the symbol itself for one name.

    >>> reals("a b"), reals("a") / 2
    ((a, b), a/2)
    """
    return _unknowns("real", names)


def integers(names: str) -> Any:
    """Integer unknowns, returned as `reals` returns them.

    >>> k = integers("k")
    >>> prove(k >= 1, given=k > 0).verdict
    'proved'
    """
    return _unknowns("integer", names)


def equal(a: Any, b: Any) -> Any:
    """The condition a = b.

    >>> equal(reals("a"), 1)
    a = 1
    """
    return apply("=", scalar(a), scalar(b))


def where(condition: Truth, a: Any, b: Any) -> Any:
    """a where the condition holds, and b elsewhere.

    >>> z = reals("z")
    >>> prove(where(z > 0, z, 0) >= z).verdict
    'proved'
    """
    return apply("where", condition, scalar(a), scalar(b))


def implies(a: Truth, b: Truth) -> Any:
    """If a then b.

    >>> implies(reals("a") > 1, reals("a") > 0)
    if a > 1 then a > 0
    """
    return apply("implies", a, b)


def iff(a: Truth, b: Truth) -> Any:
    """a exactly when b.

    >>> iff(reals("a") > 1, reals("b") > 0)
    a > 1 exactly when b > 0
    """
    return apply("iff", a, b)


def negation(a: Truth) -> Any:
    """~a, and right for a plain True or False too, which comparing two numbers gives.

    >>> negation(1 < 2)
    False
    """
    return apply("not", a)


def conjunction(conditions: Iterable[Truth]) -> Any:
    """All of the conditions.

    >>> conjunction(z > 0 for z in reals("a b"))
    a > 0 and b > 0
    """
    return reduce(lambda a, b: apply("and", a, b), conditions, True)


def disjunction(conditions: Iterable[Truth]) -> Any:
    """At least one of the conditions.

    >>> disjunction(z > 0 for z in reals("a b"))
    a > 0 or b > 0
    """
    return reduce(lambda a, b: apply("or", a, b), list(conditions) or [False])


def value_at(expression: Any, point: Mapping[str, Any]) -> Any:
    """The exact value of a symbol or a condition, with numbers for its unknowns.

    >>> value_at(1 / reals("a"), {"a": "0.4"})
    Fraction(5, 2)
    """
    return substitute(expression, {str(name): exact(value) for name, value in point.items()})
