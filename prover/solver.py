"""Ask Z3 whether any real weights give a network certain outputs. Z3's terms are one more number type."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from typing import Any

import z3

from prover import budget
from prover.model.circuit import Circuit
from prover.model.dynamics import outputs
from prover.model.network import Network
from prover.model.numbers import Number, Symbolic, exact, lowest, scalars, written
from prover.model.rule import Then, compare
from prover.results import Counterexample, Result, decided, undecided

__all__ = ["no_network"]


@dataclass(frozen=True, eq=False)
class Term(Symbolic):
    """A real term. A spike keeps its condition, so that weight times spike is a choice and stays linear."""

    value: Any
    spike: Any = None

    def __add__(self, other: Any) -> "Term":
        return self if type(other) is int and other == 0 else Term(self.value + as_real(other))

    def __mul__(self, other: Any) -> Any:
        if type(other) is int and other in (0, 1):
            return self if other else 0
        if self.spike is None and isinstance(other, Term) and other.spike is not None:
            return other * self
        return Term(
            self.value * as_real(other) if self.spike is None else z3.If(self.spike, as_real(other), as_real(0))
        )

    __radd__ = __add__
    __rmul__ = __mul__

    def __sub__(self, other: Any) -> Any:
        return self + -1 * other

    def __rsub__(self, other: Any) -> Any:
        return -1 * self + other

    def __bool__(self) -> bool:
        raise TypeError("an unknown has no truth value")


def as_real(v: Any) -> Any:
    return v.value if isinstance(v, Term) else z3.RealVal(written(v))


def choose(v: Any, theta: Any, strict: bool, then: Then) -> tuple[Any, Any]:
    if not isinstance(v, Term) and not isinstance(theta, Term):
        return compare(v, theta, strict, then)
    budget.tick()
    test = as_real(v) > as_real(theta) if strict else as_real(v) >= as_real(theta)
    (s1, u1), (s0, u0) = then(1, v), then(0, v)
    spike = test if (s1, s0) == (1, 0) else None
    return Term(z3.If(test, as_real(s1), as_real(s0)), spike), Term(z3.If(test, as_real(u1), as_real(u0)))


def no_network(
    statement: str,
    family: Callable[[Callable[[str], Any]], Network],
    cases: Sequence[tuple[Sequence[Sequence[Number]], Sequence[Sequence[Number | None]]]],
    *,
    scope: str,
    positive: Sequence[str] = (),
    falling: Sequence[str] = (),
    nonnegative: Sequence[str] = (),
) -> Result:
    """Prove that no network of a family gives, in each case, the wanted outputs on the input (None: any).

    `family(real)` builds a network whose unknowns are `real(name)`. If Z3 finds values, the network is built
    again from them and run exactly; only then is the statement refuted. The unknowns named in `positive` are
    above 0, and those in `nonnegative` at least 0. Those in `falling` are in that order, which spares Z3 the
    permutations of a layer; the family must be symmetric in them, or `scope` must say so.

    >>> from prover import Layer
    >>> one = lambda real: Network(1, [Layer([[real("w")]])])
    >>> no_network("A neuron without memory gives no 10.", one, [([[1], [1]], [[1], [0]])], scope="all w").verdict
    'proved'
    """
    # One float would make the layers that hold no unknown run in floating point.
    cases = [
        (list(map(scalars, x)), [[None if w is None else exact(w) for w in row] for row in wanted])
        for x, wanted in cases
    ]
    solver = z3.Solver()
    solver.add([z3.Real(name) > 0 for name in positive])
    solver.add([z3.Real(name) >= 0 for name in nonnegative])
    solver.add([z3.Real(a) >= z3.Real(b) for a, b in pairwise(falling)])
    circuit = Circuit(family(lambda name: Term(z3.Real(name))))
    for x, wanted in cases:
        got = outputs(circuit, budget.tracked("encoding", x), choose)
        solver.add([as_real(v) == as_real(w) for v, w in _constrained(got, wanted)])
    answer = _answer(solver)
    if answer == z3.unsat:
        return decided(statement, True, scope=scope, trusts=["z3"])
    if answer != z3.sat:
        return undecided(statement, f"Z3 gave up: {solver.reason_unknown()}")

    values: dict[str, Number] = {}

    def found(name: str) -> Number:
        value = solver.model().eval(z3.Real(name), model_completion=True)
        value = value if z3.is_rational_value(value) else value.approx(30)
        return values.setdefault(name, lowest(Fraction(value.as_fraction())))

    network = family(found)
    runs = [tuple(outputs(Circuit(network), x)) for x, _ in cases]
    hits = all(v == w for got, (_, wanted) in zip(runs, cases, strict=True) for v, w in _constrained(got, wanted))
    if not hits or any(found(name) <= 0 for name in positive) or any(found(name) < 0 for name in nonnegative):
        return undecided(statement, "Z3's weights did not replay")
    example = Counterexample(tuple(map(tuple, cases[0][0])), got=runs[0], network=network, values=values)
    return replace(decided(statement, False, scope=scope, trusts=["engine"]), counterexample=example)


def _answer(solver: Any) -> Any:
    """sat, unsat or unknown. Z3 catches Ctrl-C itself, and reports a failed allocation as an error."""
    solver.set(timeout=int(1000 * max(0.001, min(budget.remaining(), 1e6))))  # milliseconds, in 32 bits
    try:
        answer = solver.check()
    except z3.Z3Exception as error:
        if "memory" in str(error):
            raise MemoryError from None
        raise
    if answer == z3.unknown and "keyboard" in solver.reason_unknown():
        raise KeyboardInterrupt
    return answer


def _constrained(got: Sequence[Sequence[Any]], wanted: Sequence[Sequence[Any]]) -> list[tuple[Any, Any]]:
    cells = (pair for rows in zip(got, wanted, strict=True) for pair in zip(*rows, strict=True))
    return [(v, w) for v, w in cells if w is not None]
