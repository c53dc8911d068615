"""Appendix C.2 and Figure 6: for W = SN, the function V with the diagonal of S in the place of D."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from prover import Claim, Counterexample, Erratum, Result, decided, require
from prover.analysis.argument import follows
from prover.analysis.decay import form_at_most, negative_bound
from prover.analysis.evidence import backed_by
from prover.analysis.stability import divided, negative_definite, not_negative_at, positive_definite, product
from prover.analysis.weights import Square, Vector, square, text
from theorems.nonlinear import PAPER

STATEMENT = (
    "For the W = SN of Figure 6, V = sum over i and j >= 1 of v_i^(2j) / (2j S_ii) falls along the velocity "
    "of the tanh RNN under every constant input, wherever v != 0."
)
S_FIGURE_6, N_FIGURE_6 = square("S", "1, 0.6; 0.6, 0.5"), ((-2, -1), (-1, -2))
W_FIGURE_6 = product(S_FIGURE_6, N_FIGURE_6)
S_RISING, N_RISING = ((1, 1), (1, 2)), ((-1, 2), (2, -5))


def diagonal_of(S: Square) -> Vector:
    return tuple(row[i] for i, row in enumerate(S))


def falls(statement: str, S: Square, N: Square) -> Result:
    """V' is the quadratic form of F = diag(S)^-1 SN, so all depends on whether that is negative definite."""
    from prover.analysis.lyapunov import changes_by, not_falling

    D, W = diagonal_of(S), product(S, N)
    form = divided(W, D)
    if v := not_negative_at(form):
        return not_falling(statement, "1/(2j)", D, W, v)
    parts = [*changes_by("1/(2j)", D, W, form, "F"), form_at_most(form, negative_bound(form), "F")]
    return follows(statement, parts, scope="this W, all v != 0")


def check(S: Any = None, N: Any = None) -> Result:
    if S is None and N is None:
        return falls(STATEMENT, S_FIGURE_6, N_FIGURE_6)
    require(S is not None and N is not None, "give both S and N, such as S=[[1,1],[1,2]] N=[[-1,0],[0,-1]]")
    S, N = positive_definite("S", S), negative_definite("N", N)
    require(len(S) == len(N), f"S is {len(S)} by {len(S)}, but N is {len(N)} by {len(N)}")
    statement = (
        f"For W = SN with S = {text(S)} and N = {text(N)}, V = sum over i and j >= 1 of v_i^(2j) / (2j S_ii) "
        "has V' < 0 wherever v != 0."
    )
    return falls(statement, S, N)


def figure_6_is_special() -> Counterexample:
    D = (1, Fraction(17, 22))
    N = divided(W_FIGURE_6, D)
    special = N[0][1] == N[1][0] and not_negative_at(N) is None
    proof = decided("N is symmetric and negative definite.", special, scope="one matrix", trusts=["engine"])
    return backed_by(proof, Counterexample(values={"W": W_FIGURE_6, "D": D, "N": N}))


def errata() -> Iterator[Erratum]:
    from prover.analysis.lyapunov import rise

    W = product(positive_definite("S", S_RISING), negative_definite("N", N_RISING))
    yield Erratum(
        "Appendix C.2",
        "proof",
        "The paper only plots this function, as evidence of decay, and does not say that it always falls. It "
        f"does not: it rises for S = {text(S_RISING)} and N = {text(N_RISING)}, even with the weights 1/(2j).",
        "It falls exactly when diag(S)^-1 SN is negative definite, and then W is special Hurwitz.",
        rise("1/(2j)", diagonal_of(S_RISING), W, (Fraction(1, 2), 0), 2),
    )
    yield Erratum(
        "Appendix C.2, the weights",
        "typo",
        "With the printed weights 1/2^j the function can rise even for the matrix of Figure 6.",
        "Use 1/(2j).",
        rise("1/2^j", diagonal_of(S_FIGURE_6), W_FIGURE_6, (Fraction(9, 10), Fraction(-1, 2)), 1),
    )
    yield Erratum(
        "Figure 6",
        "proof",
        "It is offered as evidence beyond the special Hurwitz matrices, but its W is one: DN with D diagonal "
        "and N symmetric and negative definite.",
        "Take a Hurwitz matrix with no such factors; see hurwitz-decay.",
        figure_6_is_special(),
    )


claim = Claim(
    name="quasi-lyapunov",
    paper=PAPER,
    place="Appendix C.2",
    numbers=("C.2",),
    statement=STATEMENT,
    formula=r"\frac{d}{dt}V^{\text{quasi}}(v)=v^\top \text{diag}(S)^{-1} S N v",
    check=check,
    twin=lambda: check(S_RISING, N_RISING),
    errata=errata,
    differs="The function is defined for every W = SN, with the weights 1/2^j. It can rise with either weights.",
    depends=("lyapunov",),
)
