"""The velocity v = h' of an RNN under constant input, and the regions that it cannot leave.

It starts at sigma(Ux), so any point of the activation's range is the start for some U, and from there
v' = diag(slope(v)) Wv, where sigma' = slope(sigma). The formulas take numbers or either kind of symbol.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from prover.analysis.stability import apply, dot
from prover.analysis.weights import Square, Vector
from prover.budget import Exhausted
from prover.model.numbers import Number
from prover.results import Counterexample, Result, all_of
from prover.symbolic import equal, prove, reals

Face: TypeAlias = tuple[Vector, Number]  # (a, b) stands for a.v >= b

# sigma(z) in terms of E = exp(z), sigma' in terms of sigma, and the lower end of the range, which ends at 1.
SIGMA: dict[str, Callable[[Any], Any]] = {
    "tanh": lambda E: (E * E - 1) / (E * E + 1),
    "sigmoid": lambda E: E / (1 + E),
}
SLOPE: dict[str, Callable[[Any], Any]] = {"tanh": lambda s: 1 - s * s, "sigmoid": lambda s: s * (1 - s)}
LOWEST = {"tanh": -1, "sigmoid": 0}


def step(statement: str, *lemmas: Result, scope: str, assumes: Sequence[str] = ()) -> Result:
    """One step of an argument, in words, above the lemmas that amount to it."""
    return all_of(statement, lemmas, scope=scope, at_most="proved", assumes=assumes)


def shown_by(proof: Result, found: Counterexample) -> Counterexample:
    """A witness that takes an argument to check, which it cannot outlive. It lists what that assumes."""
    if proof.verdict == "undecided":
        raise Exhausted(f"not shown: {proof.statement}")
    if proof.verdict != "proved":
        raise RuntimeError(f"a witness failed its check: {proof}")
    return replace(found, values={**found.values, "assumes": ", ".join(proof.assumes)})


def unknowns(m: int) -> list[Any]:
    """v1, ..., vm, for the kernel."""
    return [reals(f"v{i}") for i in range(1, m + 1)]


def field(W: Sequence[Sequence[Any]], v: Sequence[Any], activation: str = "tanh") -> list[Any]:
    """v' at v.

    >>> field([[-1, 2], [2, -5]], [0, 1])
    [2, 0]
    """
    return [SLOPE[activation](x) * drive for x, drive in zip(v, apply(W, v), strict=True)]


def velocity_equation(activation: str = "tanh") -> Result:
    """What makes `field` right: z = Wh + Ux has z' = Wv, so by the chain rule v' = sigma'(z) Wv."""
    import sympy

    from prover.analysis.identities import identity

    z, E, lowest = sympy.Symbol("z", real=True), reals("E"), LOWEST[activation]
    sigma, s = SIGMA[activation](sympy.exp(z)), SIGMA[activation](E)
    slope = str(SLOPE[activation](sympy.Symbol("v_i"))).replace("**", "^")
    return step(
        f"Under constant input a {activation} RNN has {lowest} < v_i < 1 and v_i' = [{slope}] (Wv)_i.",
        identity("The slope is that function of the value.", sigma.diff(z), SLOPE[activation](sigma)),
        prove((lowest < s) & (s < 1), given=E > 0),
        scope="every neuron, all weights",
    )


def invariant(statement: str, W: Square, faces: Sequence[Face]) -> Result:
    """Whether the velocity of a tanh RNN points into a polytope on each of its faces, and so stays in it.

    >>> invariant("", ((-1,),), [((1,), 0), ((-1,), -1)]).verdict
    'proved'
    """
    v = unknowns(len(W))
    inside = [dot(a, v) >= b for a, b in faces]
    signs = (prove(dot(a, field(W, v)) >= 0, given=[equal(dot(a, v), b), *inside]) for a, b in faces)
    return step(statement, *signs, scope=f"{len(faces)} faces", assumes=["Nagumo's theorem", "ODE uniqueness"])
