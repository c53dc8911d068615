"""The velocity v = h' of an RNN under constant input, and the regions that it cannot leave.

It starts at sigma(Ux), so any point of the activation's range is the start for some U, and from there
v' = diag(slope(v)) Wv, where sigma' = slope(sigma). The formulas take numbers or either kind of symbol.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from prover.analysis.argument import follows
from prover.analysis.rnn import SLOPES
from prover.analysis.stability import apply, dot
from prover.analysis.weights import Square, Vector, text
from prover.model.numbers import Number
from prover.results import Result, decided
from prover.symbolic import equal, prove, reals

Face: TypeAlias = tuple[Vector, Number]  # (a, b) stands for a.v >= b

# sigma(z) in terms of E = exp(z), for the kernel, and the lower end of the range, which ends at 1.
SIGMA: dict[str, Callable[[Any], Any]] = {
    "tanh": lambda E: (E * E - 1) / (E * E + 1),
    "sigmoid": lambda E: E / (1 + E),
}
LOWEST = {"tanh": -1, "sigmoid": 0}


def slope(s: Any, activation: str = "tanh") -> Any:
    """sigma' where sigma has the value s."""
    p, q, r = SLOPES[activation]
    return p + q * s + r * s * s


def unknowns(m: int) -> list[Any]:
    """v1, ..., vm, for the kernel."""
    return [reals(f"v{i}") for i in range(1, m + 1)]


def field(W: Sequence[Sequence[Any]], v: Sequence[Any], activation: str = "tanh") -> list[Any]:
    """v' at v.

    >>> field([[-1, 2], [2, -5]], [0, 1])
    [2, 0]
    """
    return [slope(x, activation) * drive for x, drive in zip(v, apply(W, v), strict=True)]


def along(f: Any, W: Sequence[Sequence[Any]], v: Sequence[Any], activation: str = "tanh") -> Any:
    """The derivative in time of f, a SymPy expression in the symbols v."""
    return dot([f.diff(x) for x in v], field(W, v, activation))


def velocity_equation(activation: str = "tanh") -> Result:
    """What makes `field` right: z = Wh + Ux has z' = Wv, so by the chain rule v' = sigma'(z) Wv."""
    import sympy

    from prover.analysis.identities import identity

    z, E, lowest = sympy.Symbol("z", real=True), reals("E"), LOWEST[activation]
    sigma, s = {"tanh": sympy.tanh(z), "sigmoid": 1 / (1 + sympy.exp(-z))}[activation], SIGMA[activation](E)
    factor = str(slope(sympy.Symbol("v_i"), activation)).replace("**", "^")
    return follows(
        f"Under constant input a {activation} RNN has {lowest} < v_i < 1 and v_i' = ({factor}) (Wv)_i.",
        [
            identity("The activation is that function of exp(z).", sigma, SIGMA[activation](sympy.exp(z))),
            identity("Its slope is that function of its value.", sigma.diff(z), slope(sigma, activation)),
            prove((lowest < s) & (s < 1), given=E > 0),
        ],
        scope="every neuron, all weights",
    )


def stays(statement: str, W: Square, start: Vector, faces: Sequence[Face]) -> Result:
    """That the velocity of a tanh RNN stays in a polytope: it starts there, and points inwards on each face.

    >>> stays("", ((-1,),), (0,), [((1,), 0), ((-1,), -1)]).verdict
    'proved'
    """
    v = unknowns(len(W))
    inside = [dot(a, v) >= b for a, b in faces]
    begins = all(-1 < x < 1 for x in start) and all(dot(a, start) >= b for a, b in faces)
    steps = [
        velocity_equation(),
        decided(f"{text(start)} is inside, and in the range of tanh.", begins, scope="one point", trusts=["engine"]),
        *(prove(dot(a, field(W, v)) >= 0, given=[equal(dot(a, v), b), *inside]) for a, b in faces),
    ]
    return follows(statement, steps, scope="all t >= 0", assumes=["Nagumo's theorem", "ODE uniqueness"])
