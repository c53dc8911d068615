"""Arguments in which each step may use only what the steps before it have shown.

A step that fails spoils the argument, not its conclusion: the answer is then undecided. Only a witness against
the conclusion itself refutes it.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from prover.model.errors import require
from prover.model.symbols import KINDS, Expression, apply, fold, substitute, unknowns, walk
from prover.results import Result, Verdict, all_of, undecided
from prover.symbolic import equal, implies, prove, reals


def follows(
    statement: str, steps: Iterable[Result], *, scope: str, at_most: Verdict = "proved", assumes: Sequence[str] = ()
) -> Result:
    """A statement for which `steps` are enough, but not needed.

    >>> follows("4 is even.", [prove(reals("x") > 0)], scope="one number").verdict
    'undecided'
    """

    def gap(step: Result) -> Result:
        values = step.counterexample.values if step.counterexample else {}
        at = ", ".join(f"{key} = {value}" for key, value in values.items())
        return undecided(step.statement, f"this step fails{f' at {at}' if at else ''}").named(step.name)

    parts = [gap(step) if step.verdict == "refuted" else step for step in steps]
    return all_of(statement, parts, scope=scope, at_most=at_most, assumes=assumes)


def or_refuted(proof: Result, look: Callable[[str], Result]) -> Result:
    """`proof`; or, if it failed, the refutation that `look` finds for its statement."""
    if proof:
        return proof
    found = look(proof.statement)
    return found if found.verdict == "refuted" else proof


def _shape(x: Any) -> Any:
    """Equal for two expressions that are written alike."""
    return fold(x, lambda e, *parts: (e.op, *(parts or e.operands)), lambda constant: constant, {})


def _generalized(conditions: Sequence[Any], naming: Mapping[str, Any]) -> list[Any]:
    """With a new unknown for each named expression. What holds for any value of that holds for the expression."""
    require(not naming.keys() & unknowns(conditions).keys(), "a name for an expression must be new")
    names = {_shape(x): reals(name) for name, x in naming.items()}
    done = {x: names[shape] for x in walk(conditions) if (shape := _shape(x)) in names}

    def rebuilt(x: Expression, *operands: Any) -> Any:
        return x if x.op in KINDS else apply(x.op, *operands)

    return [fold(condition, rebuilt, lambda constant: constant, done) for condition in conditions]


class Argument:
    """Steps checked by the kernel. Each method returns the fact that it adds, for later steps to cite.

    For an ODE that starts at 0, the keywords give the derivative of each unknown of the state.

    >>> h, u = reals("h u")
    >>> A = Argument(h=u - h)
    >>> A.inwards("h", A.invariant(h, u - h, 1), A.suppose(abs(u) <= 1))
    >>> A.shows("If h' = u - h and |u| <= 1, then |h| <= 1.", scope="all times").verdict
    'proved'
    """

    def __init__(self, **velocity: Any) -> None:
        self._velocity = velocity
        self._steps: list[Result] = []
        self._known: set[Any] = set()
        self._owed: dict[Any, tuple[Any, Any, Any]] = {}

    def suppose(self, fact: Any) -> Any:
        """A hypothesis of the statement."""
        self._known.add(_shape(fact))
        return fact

    def cite(self, proof: Result, *facts: Any) -> tuple[Any, ...]:
        """Instances of what `proof` shows."""
        self._steps.append(proof)
        return tuple(map(self.suppose, facts))

    def so(self, name: str, goal: Any, *facts: Any, naming: Mapping[str, Any] = {}, **hints: Any) -> Any:
        """`goal` follows from known `facts`, whatever the values of the expressions in `naming`."""
        for fact in facts:
            if _shape(fact) not in self._known:
                self._steps.append(undecided(str(fact), "it is used, but was never shown").named(name))
        general, *given = _generalized([goal, *facts], naming)
        self._steps.append(prove(general, given, name=name, **hints))
        return self.suppose(goal)

    def invariant(self, value: Any, slope: Any, bound: Any) -> Any:
        """The fact |value| <= bound, on credit until `inwards`. The derivative of `value` is `slope`.

        Besides the state, `value` and `bound` may hold only unknowns that do not change with time.
        """
        require(not unknowns([bound]).keys() & self._velocity.keys(), "a bound must not depend on the state")
        fact = self.suppose(abs(value) <= bound)
        self._owed[_shape(fact)] = value, slope, bound
        return fact

    def inwards(self, name: str, invariant: Any, *facts: Any, given: Sequence[Any] = (), **options: Any) -> None:
        """Check what Nagumo's theorem asks of an invariant. `given` are the facts that its derivative needs."""
        value, slope, bound = self._owed.pop(_shape(invariant))
        step = {h: reals(f"step_{h}") for h in self._velocity}
        moved = substitute(value, {h: reals(h) + k for h, k in step.items()})
        linear = equal(moved, value + substitute(value, step))
        derivative = equal(substitute(value, self._velocity), slope)
        self.so("", linear & derivative, *given)
        said = f"{name} is linear in the state, and the ODE gives it the derivative used next."
        self._steps.append(follows(said, [self._steps.pop()], scope="all states"))
        faces = implies(equal(value, bound), slope <= 0) & implies(equal(value, -bound), slope >= 0)
        self.so(f"{name} starts inside, and is turned back at the edge", (bound >= 0) & faces, *facts, **options)

    def shows(self, statement: str, *, scope: str, assumes: Sequence[str] = ()) -> Result:
        """The statement, which must put the hypotheses and the facts shown into words."""
        owed = [
            undecided(f"|{value}| <= {bound}.", "its edge was not checked") for value, _, bound in self._owed.values()
        ]
        facts = ["Nagumo's theorem", "ODE uniqueness"] if self._velocity else []
        return follows(statement, [*self._steps, *owed], scope=scope, assumes=[*facts, *assumes])
