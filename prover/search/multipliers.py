"""Find weights that make products of facts sum to a contradiction: a linear program, solved exactly."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, combinations_with_replacement

from prover import budget
from prover.kernel.cases import Term
from prover.model import polynomials as poly
from prover.model.numbers import Number
from prover.model.polynomials import ONE, Fact, Monomial, Polynomial
from prover.search import smt

MOST_TERMS = 4000
SECONDS = 10


def candidates(facts: Sequence[Fact], squares: Sequence[Polynomial], size: int, degree: int) -> Iterator[Term]:
    """Products of up to `size` facts, a square counting as one, and multiples of equations, up to `degree`."""
    inequalities = [fact for fact in facts if fact.relation != "="]
    names = sorted({name for fact in facts for m, _ in fact.p for name in m})
    degrees = {fact: poly.degree(fact.p) for fact in facts}
    yield Term(1, ())
    if size > 1:
        yield from _bounded_monomials(facts)
    for k in range(1, size + 1):
        for group in combinations_with_replacement(inequalities, k):
            if k == 1 or sum(map(degrees.__getitem__, group)) <= degree:
                yield Term(1, group)
        for group in combinations_with_replacement(inequalities, k - 1):
            room = degree - sum(map(degrees.__getitem__, group))
            yield from (Term(1, group, q) for q in squares if k == 1 or 2 * poly.degree(q) <= room)
        for fact in facts:
            if fact.relation == "=" and (k == 1 or degrees[fact] + k - 1 <= degree):
                yield from (Term(1, (fact,), ((m, 1),)) for m in combinations_with_replacement(names, k - 1))


def _bounded_monomials(facts: Sequence[Fact]) -> Iterator[Term]:
    """A monomial of any degree is bounded below by the product of its variables' lower bounds."""
    bounds = {}
    for fact in facts[::-1]:
        terms = [(m, c) for m, c in fact.p if m]
        if fact.relation != "=" and len(terms) == 1 and len(terms[0][0]) == 1 and terms[0][1] > 0:
            bounds[terms[0][0][0]] = fact
    pending = [m for fact in facts for m, _ in fact.p]
    seen: set[Monomial] = set()
    while pending and len(seen) < MOST_TERMS // 10:
        m = pending.pop()
        if len(m) > 2 and m not in seen and all(name in bounds for name in m):
            seen.add(m)
            yield (term := Term(1, tuple(bounds[name] for name in m)))
            pending += [lower for lower, _ in term.value]


def likely_squares(facts: Sequence[Fact], pairs: bool) -> list[Polynomial]:
    """Roots of even monomials, the squares that complete each fact, and perhaps every x + y and x - y."""
    found: list[Polynomial] = []
    for fact in facts:
        roots = [m[::2] for m, _ in fact.p if m[::2] == m[1::2]]
        found += [((m, 1),) for m in roots if m]
        if any(roots) and len(roots) <= 40:
            for sign in (1, -1) if fact.relation == "=" else (-1,):
                found += _completed(poly.scale(sign, fact.p), sorted({*roots, ()}, key=lambda m: (-len(m), m)))
    if pairs:
        names = sorted({name for fact in facts for m, _ in fact.p if len(m) > 1 for name in m})
        bases = [ONE, *map(poly.variable, names)]
        found += bases[1:]
        found += [poly.add(a, poly.scale(k, b)) for a, b in combinations(bases, 2) for k in (1, -1)]
    return list(dict.fromkeys(found))


def _completed(p: Polynomial, roots: Sequence[Monomial]) -> Iterator[Polynomial]:
    """Complete the square in each root in turn. For a quadratic p >= 0 nothing is left over."""
    for i, root in enumerate(roots):
        terms = dict(p)
        if root and (lead := terms.get(tuple(sorted(root + root)), 0)) > 0:
            cross = [(m, Fraction(terms.get(tuple(sorted(root + m)), 0), 2 * lead)) for m in roots[i + 1 :]]
            q = poly.collect([(root, 1), *cross])
            p = poly.add(p, poly.scale(-lead, poly.multiply(q, q)))
            yield poly.scale(1 / Fraction(poly.content(q)), q)


def combine(terms: Sequence[Term]) -> list[Term] | None:
    """Some of these terms, weighted so that they sum to 0 and one of them is positive."""
    values = {}
    for term in terms:
        budget.tick()
        values[term] = term.value
    rows = _usable(values)
    used = list(dict.fromkeys(term for row in rows for term, _ in row))
    names = {term: f"w{k}" for k, term in enumerate(used)}
    positive = [names[term] for term in used if term.positive]
    if not positive:
        return None
    script = [f"(>= {names[term]} 0)" for term in used if not term.vanishes]
    script += [f"(= 0 (+ 0 {' '.join(f'(* {smt.number(c)} {names[t]})' for t, c in row)}))" for row in rows]
    script.append(f"(= 1 (+ 0 {' '.join(positive)}))")
    weights = smt.solve(dict.fromkeys(names.values(), "Real"), script, SECONDS, linear=True)
    if weights is None:
        return None
    return [
        Term(max(w, -w), term.facts, term.factor if w > 0 else poly.scale(-1, term.factor))
        for term in used
        if (w := weights[names[term]])
    ]


def _usable(values: dict[Term, Polynomial]) -> list[list[tuple[Term, Number]]]:
    """A row for each monomial, after dropping each term with a monomial that nothing else can cancel."""
    terms = list(values)
    free = [term.vanishes for term in terms]
    rows: dict[Monomial, dict[int, Number]] = defaultdict(dict)
    for k, term in enumerate(terms):
        for m, c in values[term]:
            rows[m][k] = c
    pending = set(rows)
    while pending:
        budget.tick()
        row = rows[pending.pop()]
        if len(row) == 1 or (len({c > 0 for c in row.values()}) == 1 and not any(free[k] for k in row)):
            for k in list(row):
                for m, _ in values[terms[k]]:
                    del rows[m][k]
                    pending.add(m)
    return [[(terms[k], c) for k, c in row.items()] for row in rows.values() if row]
