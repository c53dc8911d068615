"""Rule 3. A polynomial case split.

Premises: an instance that satisfies the hypotheses; and for each obligation of the statement a tree of cases
    whose every leaf is a contradiction: terms that cannot be negative, one of them positive, that sum to 0.
Conclusion: the goal holds, and no divisor is 0, wherever the hypotheses hold.
Refuses: an instance that breaks a hypothesis, a missing tree or case, a fact that does not hold in its case,
    a weight that is not positive, and a sum that is not 0.

A product of facts is a term, so is a square, and so is any multiple of an equation, which is substitution.
A fact about integers is rounded when it is made, so a `Cut` on integers leaves out the gap between them.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from prover.kernel.findings import Rejected, Theorem
from prover.kernel.obligations import Context, Obligation
from prover.model import polynomials as poly
from prover.model.errors import InputError
from prover.model.lemmas import Lemma
from prover.model.numbers import Number
from prover.model.polynomials import ONE, Either, Fact, Formula, Polynomial
from prover.model.pulse import beat, pulse
from prover.model.symbols import Truth, substitute, text


@dataclass(frozen=True, slots=True)
class Term:
    """weight * factor^2 * the product of `facts`. If one of them is an equation, `factor` is not squared."""

    weight: Number
    facts: tuple[Fact, ...]
    factor: Polynomial = ONE

    @property
    def vanishes(self) -> bool:
        return any(fact.relation == "=" for fact in self.facts)

    @property
    def positive(self) -> bool:
        return self.factor == ONE and all(fact.relation == ">" for fact in self.facts)

    @property
    def value(self) -> Polynomial:
        factors = [self.factor] * (1 if self.vanishes else 2)
        return poly.scale(self.weight, poly.multiply(*factors, *(fact.p for fact in self.facts)))


@dataclass(frozen=True, slots=True)
class Contradiction:
    terms: tuple[Term, ...]


@dataclass(frozen=True, slots=True)
class Split:
    """A branch for each case of `either`, which must be known to hold."""

    either: Either
    branches: "tuple[Tree, ...]"


@dataclass(frozen=True, slots=True)
class Cut:
    """A branch for p >= 0 and one for p < 0."""

    p: Polynomial
    branches: "tuple[Tree, ...]"


Tree: TypeAlias = Contradiction | Split | Cut


@dataclass(frozen=True, eq=False)
class CaseProof:
    lemma: Lemma
    instance: Mapping[str, Number]
    trees: tuple[Tree, ...]


def obligations(lemma: Lemma) -> Context:
    context = Context()
    context.assume(lemma.given)
    context.show("the goal", lemma.goal)
    return context


def check(proof: CaseProof, tick: Callable[[], None] = lambda: None) -> Theorem:
    """Check the proof, or raise Rejected. `tick` is called often, and may raise to give up."""
    lemma = proof.lemma
    with pulse(tick):
        discharge(obligations(lemma).obligations, proof.trees)
        satisfies(proof.instance, lemma.parameters, lemma.given)
        return Theorem(lemma.statement, lemma.scope)


def replay(lemma: Lemma, point: Mapping[str, Number]) -> None:
    """See that the lemma is false at `point`, or raise Rejected."""
    satisfies(point, lemma.parameters, lemma.given)
    if value_at(point, lemma.goal) is not False:
        raise Rejected("the goal holds at this point")


def value_at(point: Mapping[str, Any], x: Any) -> Any:
    try:
        return substitute(x, point)
    except InputError as error:
        raise Rejected(f"{text(x)}: {error} at this point") from None


def satisfies(point: Mapping[str, Number], kinds: Mapping[str, str], given: Iterable[Truth]) -> None:
    for name, kind in kinds.items():
        if name not in point or (kind == "integer" and point[name].denominator != 1):
            raise Rejected(f"the instance gives no {kind} value to {name}")
    for hypothesis in given:
        if value_at(point, hypothesis) is not True:
            raise Rejected(f"the instance does not satisfy the hypothesis {text(hypothesis)}")


def discharge(needed: Sequence[Obligation], trees: Sequence[Tree]) -> None:
    if len(trees) != len(needed):
        raise Rejected(f"the statement has {len(needed)} obligations, and the proof {len(trees)} trees")
    for obligation, root in zip(needed, trees, strict=True):
        where, pending = obligation.label, [(root, frozenset(obligation.formula))]
        while pending:
            beat()
            tree, known = pending.pop()
            cases: Sequence[Formula]
            if isinstance(tree, Contradiction):
                _contradiction(tree.terms, known, where)
                continue
            if isinstance(tree, Cut):
                cases = [(side,) for side in poly.sides(tree.p, obligation.integers)]
            elif tree.either in known:
                cases = tree.either.cases
            else:
                raise Rejected(f"{where}: a split is on cases that are not known to cover everything")
            if len(tree.branches) != len(cases):
                raise Rejected(f"{where}: a split has {len(cases)} cases and {len(tree.branches)} branches")
            pending += [(branch, known.union(case)) for branch, case in zip(tree.branches, cases, strict=True)]


def _contradiction(terms: Sequence[Term], known: frozenset[Fact | Either], where: str) -> None:
    for term in terms:
        if term.weight <= 0:
            raise Rejected(f"{where}: a weight must be positive, but is {poly.shown(poly.constant(term.weight))}")
        for fact in term.facts:
            beat()
            if fact not in known:
                raise Rejected(f"{where}: {fact} is used in a case where it is not known")
    if total := poly.add(*(term.value for term in terms)):
        raise Rejected(f"{where}: the terms of a leaf must sum to 0, but give {poly.shown(total)}")
    if not any(term.positive for term in terms):
        raise Rejected(f"{where}: no term of a leaf is strictly positive")
