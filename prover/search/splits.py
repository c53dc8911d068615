"""Find a tree of cases for rule 3: split until the facts are contradictory, and drop splits that went unused."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import combinations, islice
from typing import TypeAlias

from prover import budget
from prover.kernel.cases import Contradiction, Cut, Split, Term, Tree
from prover.kernel.obligations import Obligation
from prover.model import polynomials as poly
from prover.model.polynomials import ONE, Either, Fact, Formula, Polynomial
from prover.search.multipliers import MOST_TERMS, candidates, combine, likely_squares
from prover.search.substitution import Substitution

Found: TypeAlias = tuple[Tree, frozenset[Fact | Either]]  # a tree, and what it needs to know

# At a leaf: how many facts to multiply, how far above the facts' own degree to go, and whether to try all x ± y.
QUICK = ((2, 0, False), (2, 1, False), (3, 1, False))
THOROUGH = (*QUICK, (2, 1, True), (3, 2, True), (4, 2, False))
GUESSES = 20
ROUNDINGS = 8
TRUE = Fact((), ">=")


@dataclass(frozen=True)
class Hints:
    """Polynomials to square, products to try, and polynomials on whose sign to split."""

    squares: tuple[Polynomial, ...] = ()
    products: tuple[Term, ...] = ()
    cuts: tuple[Polynomial, ...] = ()
    common: frozenset[str] = frozenset()  # names that occur everywhere, and so link nothing


class _Stuck(Exception):
    """A case in which no contradiction was found."""


@dataclass(frozen=True)
class _Case:
    known: frozenset[Fact | Either] = frozenset()
    facts: tuple[Fact, ...] = ()  # those that were not solved for a variable
    open: tuple[Either, ...] = ()
    solved: Substitution = field(default_factory=Substitution)
    roundings: int = 0


def refute(obligation: Obligation, hints: Hints, thorough: bool) -> Tree | None:
    """A tree that shows the obligation, if one is found."""
    search, (first, *rest) = _Search(obligation.integers, hints, thorough), obligation.formula or (TRUE,)
    names = {part: _names(part) - hints.common for part in rest}

    def close(case: Formula) -> Tree:
        near = _connected(set().union(*map(_names, case)) - hints.common, names)
        if hints.common and len(near) < len(names):
            with suppress(_Stuck):
                return search.close(search.extend(_Case(), (*case, *near)))[0]
        return search.close(search.extend(_Case(), (*case, *rest)))[0]

    try:
        # The first part says how the goal fails, and each way may concern another part of a network.
        return Split(first, tuple(map(close, first.cases))) if isinstance(first, Either) else close((first,))
    except _Stuck:
        return None


def _names(part: Fact | Either) -> set[str]:
    if isinstance(part, Either):
        return {name for case in part.cases for inner in case for name in _names(inner)}
    return {name for m, _ in part.p for name in m}


def _connected(reached: set[str], names: Mapping[Fact | Either, set[str]]) -> Formula:
    """The parts that a chain of shared names links to those `reached`, and the parts without names."""
    while more := {name for own in names.values() if own & reached for name in own} - reached:
        reached = reached | more
    return tuple(part for part, own in names.items() if own <= reached)


def _truth(p: Polynomial, relation: str) -> bool | None:
    """Whether the fact holds, if p is a constant."""
    if p and p[-1][0]:
        return None
    c = p[0][1] if p else 0
    return c == 0 if relation == "=" else c > 0 if relation == ">" else c >= 0


class _Search:
    def __init__(self, integers: frozenset[str], hints: Hints, thorough: bool) -> None:
        self.integers, self.hints, self.thorough = integers, hints, thorough
        self._combined: dict[object, list[Term] | None] = {}
        self._opposites: dict[Fact, tuple[Fact, ...]] = {}

    def extend(self, case: _Case, formula: Formula) -> _Case:
        new = [part for part in dict.fromkeys(formula) if part not in case.known]
        facts, solved = [*case.facts, *(part for part in new if isinstance(part, Fact))], case.solved
        while more := next(filter(None, (solved.solving(f, self.integers) for f in facts if f.relation == "=")), None):
            solved = more
            facts.remove(more.equation)
        return replace(
            case,
            known=case.known.union(new),
            facts=tuple(f for f in facts if not _truth(solved(f.p), f.relation)),
            open=(*(part for part in new if isinstance(part, Either)), *case.open),
            solved=solved,
        )

    def close(self, case: _Case) -> Found:
        budget.tick()
        if found := self._leaf(case, 1, 0, False):
            return found
        if choice := self._choose(case):
            either, rest = choice
            return self._branch(replace(case, open=rest), either)
        for p in self._roundings(case) if case.roundings < ROUNDINGS else ():
            return self._branch(replace(case, roundings=case.roundings + 1), p)
        for p in self.hints.cuts:
            if self._is_open(case, p):
                return self._branch(case, p)
        for effort in THOROUGH if self.thorough else QUICK:
            if found := self._leaf(case, *effort):
                return found
        for p in self._guesses(case)[:GUESSES] if self.thorough else ():
            with suppress(_Stuck):
                return _Search(self.integers, replace(self.hints, cuts=(p, poly.scale(-1, p))), False).close(case)
        raise _Stuck

    def _branch(self, case: _Case, on: Either | Polynomial) -> Found:
        cases = on.cases if isinstance(on, Either) else [(side,) for side in poly.sides(on, self.integers)]
        trees = []
        needs: frozenset[Fact | Either] = frozenset([on] if isinstance(on, Either) else [])
        for formula in cases:
            tree, used = self.close(self.extend(case, formula))
            if used <= case.known:
                return tree, used
            trees.append(tree)
            needs |= used & case.known
        return Split(on, tuple(trees)) if isinstance(on, Either) else Cut(on, tuple(trees)), needs

    def _choose(self, case: _Case) -> tuple[Either, tuple[Either, ...]] | None:
        """A split with at most one live case if there is one, else the first; and those still open then."""
        live = {}
        for either in case.open:
            states = [[self._status(case, part) for part in formula] for formula in either.cases]
            if not any(all(state) for state in states):
                live[either] = sum(False not in state for state in states)
        if not live:
            return None
        best = min(live, key=lambda either: min(live[either], 2))
        return best, tuple(either for either in live if either is not best)

    def _status(self, case: _Case, part: Fact | Either) -> bool | None:
        if part in case.known:
            return True
        if isinstance(part, Either):
            return None
        if part not in self._opposites:
            negated = poly.scale(-1, part.p)
            opposites = {">=": [(negated, ">")], ">": [(negated, ">=")], "=": [(negated, ">"), (part.p, ">")]}
            self._opposites[part] = tuple(poly.fact(*o, self.integers) for o in opposites[part.relation])
        if not case.known.isdisjoint(self._opposites[part]):
            return False
        return _truth(case.solved(part.p), part.relation)

    def _is_open(self, case: _Case, p: Polynomial) -> bool:
        return all(self._status(case, side) is None for side in poly.sides(p, self.integers))

    def _roundings(self, case: _Case) -> Iterator[Polynomial]:
        """Cuts for the facts that substitution has turned into facts about integers that can be rounded."""
        for fact in case.facts:
            p = case.solved(fact.p)
            exact = poly.fact(p, ">" if fact.relation == ">" else ">=", ())
            rounded = poly.fact(p, exact.relation, self.integers)
            if rounded != exact and self._is_open(case, rounded.p):
                yield rounded.p

    def _guesses(self, case: _Case) -> list[Polynomial]:
        """What to try the sign of: whole facts, differences of integers, integers, variables in products."""
        sides = [case.solved(fact.p) for fact in case.facts]
        monomials = [m for p in sides for m, _ in p]
        whole = {name for m in monomials for name in m} & self.integers
        tangled = {name for m in monomials if len(m) > 1 for name in m}
        tight = [p for p in sides if poly.is_whole(p, self.integers)]
        differences = [poly.collect([((a,), 1), ((b,), -1)]) for a, b in combinations(sorted(whole), 2)]
        return list(dict.fromkeys([*tight, *differences, *map(poly.variable, sorted(whole | tangled))]))

    def _leaf(self, case: _Case, size: int, above: int, pairs: bool) -> Found | None:
        """A contradiction among the facts after substitution, restated in terms of the facts themselves."""
        original: dict[Fact, Fact] = {}
        for fact in case.facts:
            original.setdefault(Fact(case.solved(fact.p), fact.relation), fact)
        facts = tuple(original)
        false = next((fact for fact in facts if _truth(*fact) is False), None)
        terms = _absurd(false) if false else self._combine(case, facts, size, above, pairs)
        if terms is None:
            return None
        terms = [replace(term, facts=tuple(original[fact] for fact in term.facts)) for term in terms]
        terms += case.solved.cancel(poly.add(*(term.value for term in terms)))
        return Contradiction(tuple(terms)), frozenset(fact for term in terms for fact in term.facts)

    def _combine(self, case: _Case, facts: Sequence[Fact], size: int, above: int, pairs: bool) -> list[Term] | None:
        squares: list[Polynomial] = []
        products: list[Term] = []
        degree = max((poly.degree(fact.p) for fact in facts), default=0)
        if size > 1:
            squares = [q for hint in self.hints.squares if poly.degree(q := case.solved(hint))]
            for hint in self.hints.products:
                reduced = tuple(Fact(case.solved(f.p), f.relation) for f in hint.facts)
                reduced = tuple(f for f in reduced if _truth(*f) is None)
                if set(reduced) <= set(facts):
                    products.append(Term(1, reduced, case.solved(hint.factor)))
            if degree <= 1:
                return None  # products add nothing to linear facts
        key = (frozenset(facts), *squares, *products, size, above, pairs)
        if key not in self._combined:
            squares += likely_squares(facts, pairs) if size > 1 else []
            terms = islice(candidates(facts, squares, size, degree + above), MOST_TERMS)
            self._combined[key] = combine([*products, *terms])
        return self._combined[key]


def _absurd(fact: Fact) -> list[Term]:
    """The contradiction in a false fact about a constant."""
    c = fact.p[0][1] if fact.p else 0
    first = Term(1, (fact,), poly.constant(-1) if c > 0 else ONE)
    return [first, Term(max(c, -c), ())] if c else [first]
