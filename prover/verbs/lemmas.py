"""Prove a lemma for all values of its parameters, or find values at which it fails."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from prover import budget
from prover.kernel import cases
from prover.kernel.findings import Rejected
from prover.kernel.obligations import Context, Obligation
from prover.model import polynomials as poly
from prover.model.errors import InputError, require
from prover.model.lemmas import Lemma
from prover.model.numbers import Number, brief, exact
from prover.model.pulse import pulse
from prover.model.symbols import Condition, Symbol, Truth, all_hold, sorted_as, unknowns
from prover.results import Counterexample, Result, all_of, undecided
from prover.search import smt
from prover.search.splits import Hints, refute
from prover.verbs.judge import certified, timed

# Seconds that Z3 may look for one point: before the harder search for a proof, and when all else has failed.
GLANCE, LAST_LOOK = 0.3, 10


@dataclass(frozen=True, eq=False)
class Advice:
    """A caller's hints, as written. They steer the search and are never trusted."""

    squares: Sequence[Any]
    products: Sequence[Sequence[Any]]
    splits: Sequence[Any]

    def hints(self, meaning: Callable[[Any], Any]) -> Hints:
        def facts(condition: Truth) -> list[poly.Fact]:
            """Those of a conjunction; of a comparison with divisors, the one for positive divisors."""
            formula = meaning(sorted_as("c", condition))[0]
            while len(formula) == 1 and isinstance(formula[0], poly.Either):
                formula = formula[0].cases[0][-1:]
            return [part for part in formula if isinstance(part, poly.Fact)]

        def product(factors: Sequence[Any]) -> cases.Term:
            root = poly.multiply(*(meaning(x).top for x in factors if isinstance(x, Symbol)))
            return cases.Term(1, tuple(f for x in factors if isinstance(x, Condition) for f in facts(x)), root)

        cuts = [
            p
            for condition in self.splits
            for p, relation in facts(condition)
            for p in {">=": [p], ">": [poly.scale(-1, p)], "=": [p, poly.scale(-1, p)]}[relation]
        ]
        squares = tuple(meaning(sorted_as("n", x)).top for x in self.squares)
        return Hints(squares, tuple(map(product, self.products)), tuple(cuts))


def conditions(given: Truth | Iterable[Truth]) -> tuple[Truth, ...]:
    """One condition or several."""
    return tuple(sorted_as("c", c) for c in (given if isinstance(given, Iterable) else [given]))


def solution(wanted: Iterable[Truth], names: Iterable[str], seconds: float) -> dict[str, Number] | None:
    """Values for `names` at which the conditions are likely to hold."""
    context = Context()
    context.assume(wanted)
    context.show("", False)
    return _point(context.obligations[-1], names, seconds)


def _point(obligation: Obligation, names: Iterable[str], seconds: float) -> dict[str, Number] | None:
    found = smt.point(obligation.formula, obligation.integers, seconds)
    return None if found is None else {name: found.get(name, 0) for name in names}


def an_instance(
    chosen: Mapping[Any, Any] | None, kinds: Mapping[str, str], given: Sequence[Truth]
) -> dict[str, Number]:
    """Values that satisfy the hypotheses: those chosen, and others found to go with them."""
    point = {str(name): exact(value) for name, value in (chosen or {}).items()}
    rest = [h for hypothesis in given if (h := or_refuse(cases.value_at, point, hypothesis)) is not True]
    if unknowns(rest) and not any(h is False for h in rest):
        found = solution(rest, unknowns(rest), LAST_LOOK)
        require(
            found is not None,
            "no values were found that satisfy the hypotheses, and contradictory hypotheses prove anything; "
            "give an instance that satisfies them",
        )
        point |= found or {}
    point = {name: point.get(name, 0) for name in kinds}
    or_refuse(cases.satisfies, point, kinds, given)
    return point


def or_refuse(rule: Callable[..., Any], *arguments: Any) -> Any:
    """Apply a rule of the kernel to what the caller wrote, so that a refusal is bad input."""
    try:
        return rule(*arguments)
    except Rejected as reason:
        raise InputError(str(reason)) from None


def settle(
    statement: str,
    needed: Sequence[Obligation],
    hints: Hints,
    proved: Callable[[tuple[cases.Tree, ...]], Result],
    refuted: Callable[[float], Result | None],
) -> Result:
    """Look for a quick proof, then for a counterexample, and only then for a harder proof."""
    trees, looked = [], False
    for obligation in needed:
        tree = refute(obligation, hints, thorough=False)
        if tree is None:
            if not looked and (result := refuted(GLANCE)) is not None:
                return result
            looked, near = True, smt.point(obligation.formula, obligation.integers, GLANCE)
            if near is None:
                tree = refute(obligation, hints, thorough=True)
            if tree is None:
                result = refuted(LAST_LOOK)
                return undecided(statement, _not_shown(obligation, near)) if result is None else result
        trees.append(tree)
    return proved(tuple(trees))


def _not_shown(obligation: Obligation, near: Mapping[str, Number] | None) -> str:
    values = ", ".join(f"{name} = {brief(q)}" for name, q in sorted((near or {}).items()) if name[0] != "#")
    return f"not shown: {obligation.label}; " + (f"look at {values}" if values else "a hint may help")


def prove(
    goal: Truth | Iterable[Truth],
    given: Truth | Iterable[Truth] = (),
    *,
    instance: Mapping[Any, Any] | None = None,
    squares: Sequence[Any] = (),
    products: Sequence[Sequence[Any]] = (),
    splits: Sequence[Truth] = (),
    name: str = "",
    timeout: float | None = None,
) -> Result:
    """Prove that `goal` holds, and that no divisor is 0, for all values that satisfy `given`.

    instance: values that satisfy the hypotheses, by name. Any that are left out are searched for.
    squares: expressions whose squares the proof may need.
    products: lists of hypotheses to multiply; an expression in such a list stands for its square.
    splits: comparisons to split on.

    >>> from prover.symbolic import reals
    >>> a, b = reals("a b")
    >>> prove(a / b + b / a >= 2, given=[a > 0, b > 0], instance={"a": 1, "b": 2}).statement
    'For all real a, b with a > 0 and b > 0: a/b + b/a >= 2.'
    >>> prove(a * a > 0).counterexample.values
    {'a': 0}
    """
    lemma = Lemma(conditions(given), all_hold(conditions(goal)))

    def refuted(seconds: float) -> Result | None:
        context = cases.obligations(lemma)
        if (point := _point(context.obligations[-1], lemma.parameters, seconds)) is None:
            return None
        try:
            cases.replay(lemma, point)
        except Rejected:
            return None
        found = Counterexample(values=point)
        return Result("refuted", lemma.statement, lemma.scope, ("kernel",), counterexample=found)

    @pulse(budget.tick)
    def work() -> Result:
        point = an_instance(instance, lemma.parameters, lemma.given)
        context = cases.obligations(lemma)
        needed = list(context.obligations)
        hints = Advice(squares, products, splits).hints(context.meaning)
        return settle(
            lemma.statement,
            needed,
            hints,
            lambda trees: certified(lemma.statement, cases.check, cases.CaseProof(lemma, point, trees)),
            refuted,
        )

    return timed(name or "lemma", lemma.statement, timeout, work).named(name)


def cross_checked(statement: str, proofs: Sequence[Result], cases: Result) -> Result:
    """A statement that `proofs` amount to, with instances of it that another rule has checked.

    The instances can only weaken the verdict, so their certificates are not kept.
    """
    parts = [*proofs, replace(cases, name="cross-check", certificates=())]
    return all_of(statement, parts, scope="all such values and inputs, in exact arithmetic", at_most="proved")
