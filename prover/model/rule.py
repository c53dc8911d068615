"""The neuron rule, written once for every number type.

A number type brings `+`, `-`, `*` and a `Decide`: how to compare a value with a threshold and go on from
each answer. Rationals take one branch; intervals, symbols and solver terms take both and join the results.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

# decide(v, theta, strict, then) gives then(1, v) where v >= theta (v > theta if strict), else then(0, v).
Then: TypeAlias = Callable[[int, Any], tuple[Any, Any]]
Decide: TypeAlias = Callable[[Any, Any, bool, Then], tuple[Any, Any]]


@dataclass(frozen=True, eq=False, slots=True)
class Cell:
    """What makes a neuron, apart from its synapses and bias."""

    alpha: Any = 0
    beta: Any = 0
    theta: Any = 1
    v_reset: Any = 0
    b_v: Any = 0
    fires: str | None = None
    reset: str = "zero"


# What is held against the threshold, given the charge h. p is 1 if the stored potential passes the test.
LATE: dict[str, Callable[[Cell, Any, int], Any]] = {
    "subtract-late": lambda n, h, p: h - n.theta if p else h,
    "subtract-snntorch": lambda n, h, p: h - n.theta if p else h,
    "zero-late": lambda n, h, p: 0 if p else h,
}

# What is stored, given the value v that was held against the threshold and the spike s.
RESETS: dict[str, Callable[[Cell, Any, int, int], Any]] = {
    "zero": lambda n, v, s, p: n.v_reset if s else v,
    "subtract": lambda n, v, s, p: v - n.theta if s else v,
    "none": lambda n, v, s, p: v,
    "subtract-late": lambda n, v, s, p: v,
    "zero-late": lambda n, v, s, p: v,
    "subtract-snntorch": lambda n, v, s, p: v if s == p else v + (p - s) * n.theta,
    "printed-1": lambda n, v, s, p: 0 if s else v - n.theta,
    "printed-15": lambda n, v, s, p: v if s else 0,
}


def update(n: Cell, c: Any, u: Any, current: Any, decide: Decide) -> tuple[Any, Any, Any]:
    """One step of one neuron: its output, its synaptic current c and its stored potential u.

    >>> update(Cell(beta=1, fires=">=", reset="subtract"), 0, 1, 2, compare)
    (1, 2, 2)
    """
    c = n.alpha * c + current
    strict = n.fires == ">"

    def charge(u: Any) -> Any:
        return n.beta * u + c + n.b_v

    def fire(p: int, u: Any) -> tuple[Any, Any]:
        v = LATE[n.reset](n, charge(u), p) if n.reset in LATE else charge(u)
        return decide(v, n.theta, strict, lambda s, v: (s, RESETS[n.reset](n, v, s, p)))

    if n.fires is None:
        v = charge(u)
        return v, c, v
    s, u = decide(u, n.theta, strict, fire) if n.reset in LATE else fire(0, u)
    return s, c, u


def compare(v: Any, theta: Any, strict: bool, then: Then) -> tuple[Any, Any]:
    """The `Decide` of numbers that can simply be compared."""
    return then(int(v > theta if strict else v >= theta), v)
