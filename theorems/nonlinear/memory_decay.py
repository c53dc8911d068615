"""Theorem 4.3: a linear target that tanh RNNs with W = DN approximate has exponentially decaying memory."""

from collections.abc import Iterator
from typing import Any

from prover import Claim, Erratum, Result, all_of
from prover.analysis.decay import decay, lemmas
from prover.analysis.stability import special_hurwitz
from prover.analysis.velocity import field, step, velocity_equation
from prover.symbolic import prove, reals
from theorems.nonlinear import PAPER, lyapunov

STATEMENT = (
    "Let W = DN, let d be the least D_i and n < 0 the top eigenvalue of (N + N^T)/2. Under constant input a "
    "tanh RNN has |v(t)| <= sqrt(Q max D / d) exp(-|n| d t), where Q = exp(2d V(v(0))) - 1 with the V of (27), "
    "and no larger rate holds in general. So if such networks, bounded in Euclidean and operator norm and with "
    "liminf |n| d > beta, approximate a step response y as in (24), then exp(beta t) y^(k)(t) tends to 0 "
    "for each k in (24)."
)
N_SKEW = ((-1, 2), (-2, -5))  # its eigenvalue is -3, twice; that of its symmetric part is -1


def sharp() -> Result:
    import sympy

    from prover.analysis.identities import identity

    v, n, d = sympy.Symbol("v", real=True), sympy.Symbol("n", negative=True), sympy.Symbol("d", positive=True)
    Q = 1 / (1 - v**2) - 1
    return step(
        "With one neuron Q = v^2 / (1 - v^2) has Q' = 2nd Q exactly, so the rate cannot be raised.",
        identity("Q' = 2nd Q.", Q.diff(v) * field([[d * n]], [v])[0], 2 * n * d * Q, positive=[1 - v**2]),
        scope="all n, d and v",
    )


def uniform() -> Result:
    """What the limit needs: one constant for all widths."""
    import sympy

    from prover.analysis.identities import identity

    z = sympy.Symbol("z", real=True)
    room = z**2 - 2 * sympy.log(sympy.cosh(z))
    D, N, d, n, w, beta = reals("D_i N_ii d n w beta")
    return step(
        "The constant is uniform: Q <= exp(|Ux|^2) - 1, and max D / d <= |W| / beta.",
        identity("z^2 + log(1 - tanh^2 z) is convex.", room.diff(z, 2), 2 * sympy.tanh(z) ** 2),
        identity("It and its slope are 0 at 0.", room.subs(z, 0) ** 2 + room.diff(z).subs(z, 0) ** 2, 0),
        prove(D * beta <= w * d, given=[w >= -D * N, n >= N, -n * d >= beta, D > 0, d > 0]),
        scope="a neuron at a time",
        assumes=["Taylor's theorem"],
    )


# The limit, in words. Each derivative of v is built from v by W and entrywise products, so its norm is at most
# C |v| with C depending on the order and on |W| alone. So |c.v^(k)| <= C' exp(-beta' t) for one C' and one
# beta' > beta at all large widths, and that bound passes to the uniform limit.
def check(D: Any = None, N: Any = None) -> Result:
    if D is not None or N is not None:
        return decay(*special_hurwitz(D, N))
    parts = [velocity_equation(), *map(lyapunov.at_width, (1, 2, 3)), *lemmas(), sharp(), uniform()]
    result = all_of(STATEMENT, parts, scope="widths 1 to 3, all weights and times", assumes=["spectral theorem"])
    return result.noting("The steps to higher derivatives and to the limit in m are argued, not run.")


def errata() -> Iterator[Erratum]:
    from theorems.nonlinear import _slow_memories as slow

    yield Erratum(
        "Theorem 4.3, the rate",
        "statement",
        "The hypothesis divides n by theta d. Here it admits beta = 1 with theta = 1, and these networks match "
        "their target exactly, padded with idle neurons; yet exp(t/10) y'(t) tends to 1.",
        "The rate is |n| d, with no theta.",
        slow.small_diagonal(),
    )
    yield Erratum(
        "Theorem 4.3, the definition of n",
        "statement",
        "Unless N is symmetric its eigenvalues do not give the rate, even as |n| d. Here that would be 3, yet a "
        "velocity in this wedge stays there and falls no faster than exp(-2t).",
        "Take the top eigenvalue of (N + N^T)/2.",
        slow.skew(N_SKEW),
    )
    yield Erratum(
        "Theorem 4.3, the limit in m",
        "statement",
        "If the weights are bounded only entry by entry, decay does not pass to the limit. These networks have "
        "D = I, n = -1 and entries within 5/4, and approach a target that falls like exp(-t/2). The errors "
        "below are exact bounds for all t; that they go on falling at higher orders is argued, not run.",
        "Bound c, U and W in the Euclidean and operator norms.",
        slow.limit(),
    )


claim = Claim(
    name="memory-decay",
    paper=PAPER,
    place="Theorem 4.3",
    numbers=("4.3",),
    statement=STATEMENT,
    formula=r"\|v(t)\|_2\le\sqrt{\frac{d_{\max}}{d}\left(e^{2dV(v(0))}-1\right)}\;e^{-|n|dt}",
    check=check,
    twin=lambda: decay((1, 10), N_SKEW, n=-3),
    errata=errata,
    differs="The theorem has the rate |n| / (theta d), with n from the eigenvalues of N, and is false.",
    depends=("lyapunov",),
)
