"""Candidate Lyapunov functions V = the sum of term(v_i) / D_i, and their change along the velocity."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import sympy

from prover.analysis.identities import Expr, identity
from prover.analysis.sketches import lyapunov_value, sketch
from prover.analysis.stability import apply, dot
from prover.analysis.velocity import SLOPE, step
from prover.analysis.weights import Square, Vector, text
from prover.results import Counterexample, Curves, Result, decided, witness

# By the weights of the series (27), and then the function of Remark A.4: the activation and the term.
TERMS: dict[str, tuple[str, Callable[[Expr], Expr]]] = {
    "1/(2j)": ("tanh", lambda x: -sympy.log(1 - x**2) / 2),
    "1/2^j": ("tanh", lambda x: x**2 / (2 - x**2)),
    "sigmoid": ("sigmoid", lambda x: -sympy.log(1 - x)),
}


def symbolic_factors(m: int) -> tuple[list[Expr], list[list[Expr]]]:
    """Any positive diagonal D and any N, of width m."""
    neurons = range(1, m + 1)
    D = [sympy.Symbol(f"D{i}", positive=True) for i in neurons]
    return D, [[sympy.Symbol(f"N{i}_{j}", real=True) for j in neurons] for i in neurons]


def change(kind: str, D: Sequence[Any], W: Sequence[Sequence[Any]], v: Sequence[Any]) -> Expr:
    """V' at v, by the chain rule. What is cancelled is not 0 while v is in the activation's range.

    >>> change("1/(2j)", [1], [[-1]], [Fraction(1, 2)])
    -1/4
    """
    (activation, term), x = TERMS[kind], sympy.Symbol("x", real=True)
    factor = sympy.cancel(term(x).diff(x) * SLOPE[activation](x))
    return dot([factor.subs(x, entry) / d for entry, d in zip(v, D, strict=True)], apply(W, v))


def changes_by(
    kind: str, D: Sequence[Any], W: Sequence[Sequence[Any]], N: Sequence[Sequence[Any]], name: str = "N"
) -> Result:
    """Whether V' = v.Nv along the velocity of the RNN with matrix W."""
    v = sympy.symbols(f"v1:{len(D) + 1}", real=True)
    statement, inside = f"V' = v.{name}v at width {len(D)}.", [1 - x**2 for x in v]
    inside += [2 - x**2 for x in v if kind == "1/2^j"]  # implied, but SymPy cannot see that
    equation = identity(statement, change(kind, D, W, v), dot(v, apply(N, v)), positive=inside)
    every = any(isinstance(d, sympy.Symbol) for d in D)
    return step(statement, equation, scope="all D, N and v" if every else "this W, all v")


def closed_form(kind: str, weight: Callable[[Expr], Expr]) -> Result:
    """Whether the series of weight(j) x^(2j) over j >= 1 sums to the term of this kind."""
    q, j = sympy.Symbol("q", positive=True), sympy.Symbol("j", integer=True, positive=True)
    # q / (1 + q) takes every value of x^2 between 0 and 1, where SymPy can see that the series converges.
    x, y = sympy.sqrt(q / (1 + q)), sympy.Symbol("y", positive=True)
    total, term = sympy.summation(weight(j) * y**j, (j, 1, sympy.oo)).subs(y, x**2), TERMS[kind][1]
    shown = str(term(sympy.Symbol("v"))).replace("**", "^")
    statement = f"With weights {kind}, the series of one neuron sums to {shown}."
    return step(statement, identity(statement, total, term(x)), scope="all -1 < v < 1")


def falls_at(kind: str, D: Vector, W: Square, v: Vector) -> Result:
    """Whether V' < 0 at one point of a tanh RNN's range, exactly."""
    value = Fraction(str(change(kind, D, W, v)))
    statement = f"V with weights {kind} falls at v = {text(v)}."
    found = Counterexample(values={"W": W, "divisors of V": D, "v": v, "V'": value})
    return decided(statement, value < 0, scope="one point", trusts=["sympy"], witness=found)


def rise(kind: str, D: Vector, W: Square, v: Vector, until: float) -> Counterexample:
    """A point at which V rises, with a picture of V along the trajectory that starts there."""
    points = sketch(W, list(map(math.atanh, v)), until, steps=60)
    values = [(p.t, lyapunov_value(D, p.v, printed=kind == "1/2^j")) for p in points]
    return replace(witness(falls_at(kind, D, W, v)), curves=Curves("t", "V", {f"weights {kind}": values}))
