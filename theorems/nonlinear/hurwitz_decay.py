"""Remark 4.2: the conjecture that a Hurwitz W is enough for the velocity of a tanh RNN to decay."""

from collections.abc import Iterator
from dataclasses import replace
from math import atanh
from typing import Any

from prover import Claim, Counterexample, Curves, Erratum, Result, decided, require, undecided
from prover.analysis.argument import follows
from prover.analysis.decay import decay, in_time
from prover.analysis.evidence import backed_by, refuted_by
from prover.analysis.sketches import sketch
from prover.analysis.stability import (
    characteristic,
    diagonal_factor,
    is_hurwitz,
    negative_definite,
    positive_definite,
    product,
    trapping_corner,
)
from prover.analysis.velocity import stays
from prover.analysis.weights import Square, square, text
from theorems.nonlinear import PAPER
from theorems.nonlinear.quasi_lyapunov import W_FIGURE_6

STATEMENT = (
    "Under constant input the velocity of a tanh RNN decays exponentially if W = DN, with D positive and "
    "diagonal and N negative definite. It need not tend to 0 if W is only Hurwitz."
)
SPIRAL = ((2, -1), (7, -3))
S_NODE, N_NODE = ((2, 7), (7, 25)), ((-34, 10), (10, -3))  # the eigenvalues of SN are -1 and -2
TRAPPED = (SPIRAL, product(S_NODE, N_NODE), ((-1, 2, 3), (0, 0, 1), (-2, 3, 0)))


def trapped(W: Square) -> Result:
    """That the velocity stays for ever in a box at a corner of its range, if the search finds one."""
    if (corner := trapping_corner(W)) is None:
        return undecided(f"{text(W)} traps the velocity.", "found no corner that does")
    signs, r = corner
    normals = [tuple(s * (i == j) for j in range(len(W))) for i, s in enumerate(signs)]
    faces = [(a, r) for a in normals] + [(tuple(-x for x in a), -1) for a in normals]
    box, start = [sorted((s * r, s)) for s in signs], tuple(s * (1 + r) / 2 for s in signs)
    result = follows(
        f"W = {text(W)} is Hurwitz, yet a velocity that starts in {' x '.join(map(text, box))} stays there.",
        [
            decided("W is Hurwitz.", is_hurwitz(W), scope="one matrix", trusts=["engine"], assumes=["Routh-Hurwitz"]),
            decided(
                "0 is not in the box.", any(low * high > 0 for low, high in box), scope="one box", trusts=["engine"]
            ),
            stays("The velocity stays in the box.", W, start, faces),
        ],
        scope="this W, all t >= 0",
    )
    return replace(result, details={"W": W, "v(0)": start, "v stays in": box})


def decays(W: Square) -> Result:
    """Decay by the factors W = DN, or none by a trap. Between the two there are matrices that stay open."""
    statement = f"The velocity of a tanh RNN with W = {text(W)} decays exponentially under every constant input."
    if D := diagonal_factor(W):
        bound = decay(D, W)
        return replace(follows(statement, [bound], scope=bound.scope), details=bound.details)
    if trap := trapped(W):
        return refuted_by(statement, trap, Counterexample(values=trap.details))
    return undecided(statement, "found neither factors W = DN nor a corner that provably traps the velocity")


def check(W: Any = None) -> Result:
    from prover.analysis.lyapunov import each_neuron, groundwork

    if W is not None:
        W = square("W", W)
        require(is_hurwitz(W), "W must be Hurwitz, but it has an eigenvalue whose real part is not negative")
        return decays(W)
    general = [*groundwork("1/(2j)"), each_neuron("1/(2j)"), in_time()]
    parts = [*general, decays(W_FIGURE_6).named("Figure 6"), *map(trapped, TRAPPED)]
    return follows(STATEMENT, parts, scope="decay for all such W; none for 3 others", assumes=["spectral theorem"])


def errata() -> Iterator[Erratum]:
    S, N = positive_definite("S", S_NODE), negative_definite("N", N_NODE)
    W = product(S, N)
    trap = trapped(W)
    node = decided("det(sI - W) = (s + 1)(s + 2).", characteristic(W) == [1, 3, 2], scope="this W", trusts=["engine"])
    proof = follows("W is a stable node, and traps the velocity.", [node, trap], scope="this W")
    found = backed_by(proof, Counterexample(values={"S": S, "N": N, **trap.details}))
    start = list(map(atanh, found.values["v(0)"]))
    series = {
        f"{activation}, v{i + 1}": [(p.t, p.v[i]) for p in sketch(W, start, 6, 120, activation)]
        for activation, i in (("tanh", 0), ("tanh", 1), ("linear", 0))
    }
    yield Erratum(
        "Remark 4.2",
        "statement",
        "The remark conjectures, from simulations, that v decays exponentially for every Hurwitz W. This W = SN "
        "has the eigenvalues -1 and -2, yet its velocity stays in a box far from 0. That refutes the decay of v; "
        "no linear target is built from it.",
        "Keep the hypothesis W = DN with D diagonal.",
        replace(found, curves=Curves("t", "v", series)),
    )


claim = Claim(
    name="hurwitz-decay",
    paper=PAPER,
    place="Remark 4.2",
    numbers=("4.2",),
    statement=STATEMENT,
    formula=r"W=\begin{pmatrix}2&-1\\7&-3\end{pmatrix}:\quad v(0)\in[3/4,1]^2\ \Rightarrow\ v(t)\in[3/4,1]^2",
    check=check,
    twin=lambda: check(SPIRAL),
    errata=errata,
    differs="The remark conjectures decay for every Hurwitz W, which is false.",
    depends=("memory-decay",),
)
