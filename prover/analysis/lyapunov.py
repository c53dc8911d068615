"""Candidate Lyapunov functions V = the sum of term(v_i) / D_i, and their change along the velocity."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import sympy

from prover.analysis.argument import follows
from prover.analysis.evidence import refuted_by
from prover.analysis.identities import Expr, identity
from prover.analysis.sketches import lyapunov_value, sketch
from prover.analysis.stability import dot, scaled
from prover.analysis.velocity import field, slope, velocity_equation
from prover.analysis.weights import Square, Vector, text
from prover.results import Counterexample, Curves, Result, decided, witness

# By the weights of the series (27), and then the function of Remark A.4: the activation and the term.
TERMS: dict[str, tuple[str, Callable[[Expr], Expr]]] = {
    "1/(2j)": ("tanh", lambda x: -sympy.log(1 - x**2) / 2),
    "1/2^j": ("tanh", lambda x: x**2 / (2 - x**2)),
    "sigmoid": ("sigmoid", lambda x: -sympy.log(1 - x)),
}
WEIGHTS: dict[str, Callable[[Expr], Expr]] = {"1/(2j)": lambda j: 1 / (2 * j), "1/2^j": lambda j: 2**-j}


def _inside(x: Expr) -> list[Expr]:
    """What is positive while -1 < x < 1, in the forms that the terms have."""
    return [1 - x, 1 - x**2, 2 - x**2]


def closed_form(kind: str) -> Result:
    """That the series of these weights times x^(2j), over j >= 1, sums to the term of this kind."""
    q, j = sympy.Symbol("q", positive=True), sympy.Symbol("j", integer=True, positive=True)
    # q / (1 + q) takes every value of x^2 between 0 and 1, where SymPy can see that the series converges.
    x, y, term = sympy.sqrt(q / (1 + q)), sympy.Symbol("y", positive=True), TERMS[kind][1]
    total = sympy.summation(WEIGHTS[kind](j) * y**j, (j, 1, sympy.oo)).subs(y, x**2)
    shown = str(term(sympy.Symbol("v"))).replace("**", "^")
    return follows(
        f"With weights {kind}, the series of one neuron sums to {shown}.",
        [identity("Away from 0.", total, term(x)), identity("At 0.", term(sympy.S.Zero), 0)],
        scope="all -1 < v < 1",
    )


def groundwork(kind: str) -> list[Result]:
    """What ties `change` to the network and to the paper's V."""
    return [velocity_equation(TERMS[kind][0]), *([closed_form(kind)] if kind in WEIGHTS else [])]


def change(kind: str, D: Sequence[Any], W: Sequence[Sequence[Any]], v: Sequence[Any]) -> Expr:
    """V' at v, by the chain rule.

    >>> change("1/(2j)", [1], [[-1]], [Fraction(1, 2)])
    -1/4
    """
    (activation, term), x = TERMS[kind], sympy.Symbol("x", real=True)
    gradient = [term(x).diff(x).subs(x, entry) / d for entry, d in zip(v, D, strict=True)]
    return dot(gradient, field(W, v, activation))


def each_neuron(kind: str, name: str = "N") -> Result:
    """V' = v.Nv at every width, since the two sums agree term by term."""
    (activation, term), (x, u) = TERMS[kind], sympy.symbols("v_i Nv_i", real=True)
    d = sympy.Symbol("D_i", positive=True)
    share = term(x).diff(x) / d * slope(x, activation) * (d * u)
    return follows(
        f"If W = D{name}, neuron i adds v_i ({name}v)_i to V', so V' = v.{name}v.",
        [
            # A product may cancel its divisors before `identity` sees them, so they are shown to it apart.
            identity("The term is defined in the activation's range.", term(x), term(x), positive=_inside(x)),
            identity("The chain rule.", share, x * u, positive=_inside(x)),
        ],
        scope="all widths and weights",
    )


def changes_by(kind: str, D: Vector, W: Square, N: Square, name: str = "N") -> list[Result]:
    """That V' = v.Nv along the velocity of the RNN with matrix W."""
    factors = decided(f"W = diag{text(D)} {name}.", scaled(D, N) == W, scope="this W", trusts=["engine"])
    return [*groundwork(kind), each_neuron(kind, name), factors]


def not_falling(statement: str, kind: str, D: Vector, W: Square, v: Vector, *, rises: bool = False) -> Result:
    """The refutation of `statement`, which says that V falls, by a point at which V' >= 0, or > 0 if it `rises`."""
    exactly = change(kind, D, W, v)
    value = Fraction(int(exactly.p), int(exactly.q))
    holds = any(v) and all(-1 < x < 1 for x in v) and (value > 0 if rises else value >= 0)
    sign = f"V' {'>' if rises else '>='} 0 at v = {text(v)}, which is not 0 and lies in the range of tanh."
    steps = [*groundwork(kind), decided(sign, holds, scope="one point", trusts=["sympy"])]
    found = Counterexample(values={"W": W, "divisors of V": D, "v": v, "V'": value})
    return refuted_by(statement, follows(sign, steps, scope="one point"), found)


def rise(kind: str, D: Vector, W: Square, v: Vector, until: float) -> Counterexample:
    """A point at which V rises, with a picture of V along the trajectory that starts there."""
    found = witness(not_falling("V never rises.", kind, D, W, v, rises=True))
    points = sketch(W, list(map(math.atanh, v)), until, steps=60)
    values = [(p.t, lyapunov_value(D, p.v, printed=kind == "1/2^j")) for p in points]
    return replace(found, curves=Curves("t", "V", {f"weights {kind}": values}))
