"""Solve equations for their variables, and afterwards say which multiples of them were used."""

from collections.abc import Container
from fractions import Fraction

from prover.kernel.cases import Term
from prover.model import polynomials as poly
from prover.model.polynomials import Fact, Polynomial


class Substitution:
    """`name` is replaced by what `equation` makes it, after the `earlier` substitutions."""

    def __init__(self, earlier: "Substitution | None" = None, equation: Fact = poly.FALSE, name: str = "") -> None:
        self.earlier, self.equation, self.name = earlier, equation, name
        self._reduced: dict[Polynomial, Polynomial] = {}
        if earlier is not None:
            self.divisor = earlier(equation.p)
            self._inverse = 1 / Fraction(dict(self.divisor)[name,])

    def solving(self, equation: Fact, integers: Container[str]) -> "Substitution | None":
        """With this equation too, if it gives one variable as a polynomial in the others."""
        p = self(equation.p)
        tangled = {name for m, _ in p if len(m) > 1 for name in m}
        for m, c in p:
            if len(m) != 1 or m[0] in tangled:
                continue
            # Solving for an integer would forget that it is one, unless its solution is plainly whole.
            if m[0] not in integers or poly.is_whole(poly.scale(1 / Fraction(c), p), integers):
                return Substitution(self, equation, m[0])
        return None

    def __call__(self, p: Polynomial) -> Polynomial:
        if self.earlier is None:
            return p
        if (reduced := self._reduced.get(p)) is None:
            reduced = self._reduced[p] = self._divide(self.earlier(p))[1]
        return reduced

    def _divide(self, p: Polynomial) -> tuple[Polynomial, Polynomial]:
        quotient: Polynomial = ()
        while top := [(m, c) for m, c in p if self.name in m]:
            part = poly.collect((m[: (i := m.index(self.name))] + m[i + 1 :], c * self._inverse) for m, c in top)
            p = poly.add(p, poly.scale(-1, poly.multiply(part, self.divisor)))
            quotient = poly.add(quotient, part)
        return quotient, p

    def cancel(self, p: Polynomial) -> list[Term]:
        """Multiples of the equations that sum to -p, for a p that the substitution turns into 0."""
        terms, step = [], self
        while p and step.earlier is not None:
            if quotient := step._divide(step.earlier(p))[0]:
                terms.append(Term(1, (step.equation,), poly.scale(-1, quotient)))
                p = poly.add(p, terms[-1].value)
            step = step.earlier
        return terms
