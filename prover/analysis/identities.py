"""Identities between SymPy expressions, as Results. Never hand SymPy a user's text: it would run it."""

import random
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import sympy

from prover.analysis.enclosures import Ball, ball, precision, shown
from prover.budget import tick
from prover.results import Counterexample, Result, undecided

Expr: TypeAlias = Any
Point: TypeAlias = Mapping[Any, Fraction]

# SymPy's functions that Arb has under the same name. The first line is defined on all real numbers.
TOTAL = ("exp", "sin", "cos", "sinh", "cosh", "tanh", "asinh", "atan")
ENCLOSED = {name: name for name in (*TOTAL, "log", "atanh")} | {"LambertW": "lambertw", "Abs": "__abs__"}
SIGNS = {"positive": "> 0", "negative": "< 0", "nonnegative": ">= 0", "nonpositive": "<= 0", "nonzero": "!= 0"}


def identity(
    statement: str,
    left: Expr,
    right: Expr,
    *,
    positive: Sequence[Expr] = (),
    nonzero: Sequence[Expr] = (),
    assumes: Sequence[str] = (),
) -> Result:
    """Whether left = right for all real values of the symbols at which the side conditions hold.

    The conditions are the symbols' own (`positive=True` and the like), `positive` and `nonzero`; the scope
    lists them. They must keep every divisor from 0 and every logarithm and root real, or the answer is
    undecided. SymPy turns x/x into 1 as it is typed, before this function can see it: name such divisors.

    Proved needs SymPy to reduce the difference to 0. Refuted needs a point at which Arb separates the sides.

    >>> r = sympy.Symbol("r", real=True)
    >>> identity("A geometric sum.", (1 - r**2) / (1 - r), 1 + r).verdict
    'undecided'
    >>> identity("A geometric sum.", (1 - r**2) / (1 - r), 1 + r, nonzero=[1 - r]).scope
    'all real r with 1 - r != 0'
    """
    left, right = _expression(left), _expression(right)
    positive, nonzero = list(map(_expression, positive)), list(map(_expression, nonzero))
    symbols = sorted(set().union(*(e.free_symbols for e in (left, right, *positive, *nonzero))), key=str)
    if missing := next(_unmet(sympy.Tuple(left, right), positive, nonzero), None):
        return undecided(statement, f"the side conditions do not show that {missing}")
    if narrow := next(filter(_is_narrower, symbols), None):
        return undecided(statement, f"{narrow} may be declared only real or whole, and with a sign")
    scope = _scope(symbols, positive, nonzero)
    with precision():
        points = _points(symbols, positive, nonzero)
        if not points:
            return undecided(statement, "no point was found that meets the side conditions")
        for point in points:
            sides = enclose(left, point), enclose(right, point)
            if sides[0] < sides[1] or sides[0] > sides[1]:
                values = {str(s): q for s, q in point.items()}
                found = Counterexample(values=values | {"left": shown(sides[0]), "right": shown(sides[1])})
                return Result("refuted", statement, scope, ("sympy", "arb"), counterexample=found)
    if not _vanishes(left - right):
        return undecided(statement, "SymPy could not simplify the difference of the two sides to 0")
    return Result("proved", statement, scope, ("sympy",), tuple(assumes))


def enclose(e: Expr, point: Point) -> Ball:
    """A ball around the value of `e` at `point`. What Arb cannot evaluate gives NaN, which decides nothing.

    >>> x = sympy.Symbol("x", real=True)
    >>> shown(enclose(sympy.tanh(x), {x: Fraction(1)}), 4)
    '[0.7615, 0.7616]'
    """
    if e.is_Rational:
        return ball(Fraction(int(e.p), int(e.q)))
    if e in point:
        return ball(point[e])
    if e in (sympy.E, sympy.pi):
        return ball(1).exp() if e == sympy.E else ball(0).pi()
    name = type(e).__name__
    if not (e.is_Add or e.is_Mul or e.is_Pow or (name in ENCLOSED and len(e.args) == 1)):
        return ball(0).nan()
    value, *others = (enclose(argument, point) for argument in e.args)
    for other in others:
        value = value + other if e.is_Add else value * other if e.is_Mul else value**other
    return value if others else getattr(value, ENCLOSED[name])()


def _expression(e: object) -> Expr:
    converted = sympy.sympify(e, strict=True)  # strict: text is refused, not run
    if not isinstance(converted, sympy.Expr) or converted.is_Matrix:
        raise TypeError("an identity is between two numbers; compare matrices an entry at a time")
    if converted.has(sympy.Float, sympy.nan, sympy.zoo):
        raise TypeError(f"an identity needs exact, defined numbers, and {converted} has others")
    return converted


def _vanishes(difference: Expr) -> bool:
    """Cheap rewritings first. Each keeps the value wherever both sides are defined."""
    for rewrite in (
        lambda e: sympy.expand(sympy.together(e).as_numer_denom()[0]),
        lambda e: sympy.cancel(sympy.expand(e.doit().rewrite(sympy.exp))),
        sympy.simplify,
    ):
        tick()
        if rewrite(difference) == 0:
            return True
    return False


def _unmet(e: Expr, positive: Sequence[Expr], nonzero: Sequence[Expr]) -> Iterator[str]:
    """What must hold for `e` to be a real number, and does not follow from the side conditions."""

    def is_positive(x: Expr) -> bool:
        return bool(x.is_positive) or any(
            sympy.cancel(x * given**power).is_positive for given in (sympy.S.One, *positive) for power in (-1, 1)
        )

    def is_nonzero(x: Expr) -> bool:
        if x.is_zero is False:
            return True
        known = {f for given in (*positive, *nonzero) for f in _factors(given)}
        return all(f.is_zero is False or f in known for f in _factors(x))

    for power in e.atoms(sympy.Pow):
        if not power.exp.is_integer:
            if not is_positive(power.base):
                yield f"{power.base} > 0"
        elif not power.exp.is_nonnegative and not is_nonzero(power.base):
            yield f"{power.base} != 0"
    for call in e.atoms(sympy.Function):
        name, x = type(call).__name__, call.args[0]
        if name in ("log", "LambertW", "atanh"):
            needed = 1 - x**2 if name == "atanh" else x
            if not is_positive(needed):
                yield f"{needed} > 0"
        elif name not in (*TOTAL, "Abs") and not isinstance(call, sympy.core.function.AppliedUndef):
            yield f"{call} is defined"


def _factors(x: Expr) -> list[Expr]:
    """The factors of the numerator, each with one fixed sign."""
    product = sympy.factor(sympy.together(x).as_numer_denom()[0])
    bases = (factor.base if factor.is_Pow else factor for factor in sympy.Mul.make_args(product))
    return [-base if base.could_extract_minus_sign() else base for base in bases]


def _sign(symbol: Expr) -> str:
    return next((text for name, text in SIGNS.items() if symbol.assumptions0.get(name)), "")


def _is_narrower(symbol: Expr) -> bool:
    """Whether SymPy knows more of a symbol than the scope would say, such as that it is even."""
    known = symbol.assumptions0
    said = sympy.Dummy(real=True, **{name: True for name in ("integer", *SIGNS) if known.get(name)})
    return not known.items() <= said.assumptions0.items()


def _scope(symbols: Sequence[Expr], positive: Sequence[Expr], nonzero: Sequence[Expr]) -> str:
    if not symbols:
        return "one number"
    conditions = [f"{s} whole" for s in symbols if s.is_integer] + [f"{s} {_sign(s)}" for s in symbols if _sign(s)]
    conditions += [f"{e} > 0" for e in positive] + [f"{e} != 0" for e in nonzero]
    return f"all real {', '.join(map(str, symbols))}" + f" with {', '.join(conditions)}" * bool(conditions)


def _points(symbols: Sequence[Expr], positive: Sequence[Expr], nonzero: Sequence[Expr]) -> list[Point]:
    """A few simple points that meet the conditions. Contradictory conditions would prove anything."""
    draw, points = random.Random(0), list[Point]()
    values = [sympy.Rational(p, q) for p in range(-4, 5) for q in (1, 2, 3, 5)]
    allowed = {s: [v for v in values if sympy.check_assumptions(v, s)] for s in symbols}
    if not all(allowed.values()):
        return []
    for attempt in range(400):
        # Conditions such as |v| < 1 on many symbols at once are met only by small values.
        choices = {s: [v for v in vs if attempt % 2 == 0 or abs(v.p) < v.q] or vs for s, vs in allowed.items()}
        point = {s: Fraction(str(draw.choice(choices[s]))) for s in symbols}
        if all(enclose(e, point) > 0 for e in positive) and all(abs(enclose(e, point)) > 0 for e in nonzero):
            points.append(point)
            if len(points) == 4:
                break
    return points
