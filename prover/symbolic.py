"""Proofs for all values of the parameters, each checked by the kernel.

Symbols take + - * / ** and abs, and may stand for any number of a network. Comparing them gives conditions,
which join with & | ~. `prove` settles a lemma about numbers, and `induct` one about all runs of a network.

>>> x, y = reals("x y")
>>> prove(equal((x + y) ** 2 - (x - y) ** 2, 4 * x * y)).verdict
'proved'
"""

from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any

from prover.model import run_lemmas
from prover.model.errors import require
from prover.model.numbers import exact, scalar
from prover.model.symbols import Condition, Symbol, Truth, apply, substitute, unknown, unknowns
from prover.model.symbols import all_hold as conjunction
from prover.verbs.induct import induct
from prover.verbs.lemmas import cross_checked, prove

__all__ = [
    "Condition",
    "Symbol",
    "conjunction",
    "cross_checked",
    "disjunction",
    "equal",
    "iff",
    "implies",
    "induct",
    "integers",
    "negation",
    "now",
    "prev",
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


class _Now:
    """The values of a run at step t, for `induct`. Channels, layers and neurons count from 0.

    >>> now.t, now.x(0), now.y(1), now.s(2, 0), now.u(2, 0)
    (t, x0, y1, s2.0, u2.0)
    """

    t = unknown("integer", "t")

    def x(self, channel: int) -> Symbol:
        """The input."""
        return unknown("real", f"x{channel}")

    def y(self, channel: int) -> Symbol:
        """The output."""
        return unknown("real", f"y{channel}")

    def s(self, layer: int, neuron: int) -> Symbol:
        """The spike, 0 or 1."""
        return unknown("real", f"s{layer}.{neuron}")

    def v(self, layer: int, neuron: int) -> Symbol:
        """The output of a neuron that never fires."""
        return unknown("real", f"v{layer}.{neuron}")

    def u(self, layer: int, neuron: int) -> Symbol:
        """The stored potential, after any reset."""
        return unknown("real", f"u{layer}.{neuron}")

    def c(self, layer: int, neuron: int) -> Symbol:
        """The synaptic current."""
        return unknown("real", f"c{layer}.{neuron}")

    def r(self, layer: int, neuron: int, later: int = 0) -> Symbol:
        """The delayed current that arrives at step t + 1 + later. Needed only for delays above 1."""
        return unknown("real", f"r{layer}.{neuron}" + f"+{later}" * (later != 0))


now = _Now()


def prev(expression: Any) -> Any:
    """An expression in a run's values and ghosts, one step earlier.

    >>> prev(now.y(0) + now.u(0, 0))
    prev(y0) + prev(u0.0)
    """
    kinds = unknowns([expression])
    return substitute(expression, {name: unknown(kinds[name], run_lemmas.prev(name)) for name in kinds})
