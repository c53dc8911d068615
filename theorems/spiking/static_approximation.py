"""Lemma D.1. Two layers of Heaviside neurons and a linear readout approximate any continuous f on a compact K.

Cut a box around K into small cells. The first layer says on which side of each cut x lies. The second has a
neuron for each cell, so its spikes are the binary region representation of Definition D.3. V holds the value
of f at the centre of each cell. The cells are half-open, so every x lies in exactly one.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate
from typing import Any

from prover import Claim, Erratum, Layer, Matrix, Network, Number, Result, all_of, matrix, readout, require
from prover.approximation import Axis, Index, Table, Target, certify, design, target
from theorems.spiking import PAPER


@dataclass(frozen=True)
class BNN:
    """Phi(x) = V H(U H(W x + b_W) + b_U), with H(0) = 1."""

    W: Matrix
    b_W: list[Number]
    U: Matrix
    b_U: list[Number]
    V: Matrix


def H(A: Matrix, b: Iterable[Number], P: Matrix | None = None, reset: str = "zero") -> Layer:
    """H(A s + P s(t-1) + b) as a layer. The bias gains 1, which turns the threshold 0 into the model's 1."""
    return Layer(A, P, b=[v + 1 for v in b], reset=reset)


def sides(axes: Sequence[Axis]) -> tuple[Matrix, list[Number]]:
    """Neuron j of an axis fires from cell j upwards; so neuron 0 always does."""
    W = [{k: 1} if j else {} for k, axis in enumerate(axes) for j in range(len(axis))]
    return matrix(W, len(axes)), [-cut for axis in axes for cut in (0, *axis.cuts)]


def regions(axes: Sequence[Axis], cells: Iterable[Index]) -> tuple[Matrix, list[Number]]:
    """A neuron for each cell: on every axis it needs side j to fire, and side j+1 to be silent."""
    *starts, width = accumulate(map(len, axes), initial=0)
    U = [
        {
            start + i: w
            for axis, start, j in zip(axes, starts, cell, strict=True)
            for i, w in ((j, 1), (j + 1, -1))
            if i < len(axis)
        }
        for cell in cells
    ]
    return matrix(U, width), [-len(axes)] * len(U)


def values(tables: Iterable[Table]) -> Matrix:
    """V: a column for each cell."""
    return matrix(list(zip(*(value for table in tables for value in table.values.values()), strict=True)))


def bnn(table: Table) -> BNN:
    return BNN(*sides(table.axes), *regions(table.axes, table.values), values([table]))


def on_inputs(phi: BNN, n: int) -> BNN:
    """Phi with n inputs. A first table has axes for y, which it never cuts."""
    return replace(phi, W=matrix(phi.W.rows, n))


def network(phi: BNN) -> Network:
    return Network(phi.W.columns, [H(phi.W, phi.b_W), H(phi.U, phi.b_U), readout(phi.V)])


def static(f: Any, K: Any, n: int | None = None, m: int | None = None) -> Target:
    """The user's f on K; by default x^2 on [-1, 1]."""
    F = target("x**2" if f is None else f, (-1, 1) if K is None else K, n, m)
    require(len(F.f) == 1 and F.names.isdisjoint([*F.outputs, "t"]), "here f is one function of x alone")
    return F


def approximant(F: Target, eps: Number, proof: bool = True) -> BNN:
    return on_inputs(bnn(design(F, 1, eps, proof=proof).tables[0]), F.n)


def one_region(phi: BNN, F: Target) -> Result:
    """Definition D.3. The number of regions that fire is whole, so within 1/2 of 1 it is 1."""
    count = network(replace(phi, V=matrix([[1] * len(phi.U)])))
    statement = f"Exactly one of the {len(phi.U)} region neurons fires."
    return all_of(
        statement, [certify(count, target(1, F.K), 1, "1/2")], scope=f"all real inputs in {F.domain}", at_most="proved"
    )


EPS = Fraction(1, 8)
EXAMPLES = [("x**2", Fraction(1, 50)), ("x0*x1, max(x0, x1)", Fraction(1, 2)), ("sin(3*x) + exp(x)", Fraction(1, 10))]


def build(
    eps: Number | None = None, f: Any = None, K: Any = None, n: int | None = None, m: int | None = None
) -> Network:
    return network(approximant(static(f, K, n, m), EPS if eps is None else eps, proof=False))


def check(
    eps: Number | None = None, f: Any = None, K: Any = None, n: int | None = None, m: int | None = None, seed: int = 0
) -> Result:
    if any(given is not None for given in (eps, f, K, n, m)):
        F, bound = static(f, K, n, m), EPS if eps is None else eps
        return certify(network(approximant(F, bound)), F, 1, bound, seed=seed)
    plane = static("x0*x1", None)
    parts = [
        *(check(bound, g, seed=seed) for g, bound in EXAMPLES),
        one_region(approximant(plane, Fraction(1, 4)), plane),
    ]
    return all_of(claim.statement, parts, scope=f"{len(EXAMPLES)} functions, each on all real inputs of its box")


def closed_cells() -> Result:
    """With closed cells, a point on a cut lies in two of them and gets both values."""
    F = static(None, None)
    (table,) = design(F, 1, EPS).tables
    edges = (-1, *table.axes[0].cuts, 1)
    k = len(edges) - 1
    W, b_W = matrix([[1]] * k + [[-1]] * k), [*(-edge for edge in edges[:-1]), *edges[1:]]
    U = matrix([{j: 1, k + j: 1} for j in range(k)])
    return certify(network(BNN(W, b_W, U, [-2] * k, values([table]))), F, 1, EPS)


def errata() -> list[Erratum]:
    return [
        Erratum(
            "D.1, proof sketch",
            "typo",
            "The sketch does not say which region owns a shared face; closed polyhedra would count a point there "
            "twice. It also puts the values f_i in R^n.",
            "Take half-open cells, and values in R^m.",
        ),
        Erratum(
            "Before Definition D.3",
            "typo",
            "In the formula for Phi a bracket puts b_U outside the second H.",
            "Read V H(U H(W x + b_W) + b_U), as in Lemma D.1.",
        ),
    ]


claim = Claim(
    name="static-approximation",
    paper=PAPER,
    place="Lemma D.1",
    numbers=("D.1", "D.3"),
    statement="For every continuous f on a compact K and every eps > 0, some network with two layers of Heaviside "
    "neurons and a linear readout is within eps of f on all of K.",
    formula=r"\| f(x) - V H(U H(W x + b_W) + b_U) \| < \epsilon \quad \forall x \in K",
    check=check,
    twin=closed_cells,
    errata=errata,
    build=build,
)
