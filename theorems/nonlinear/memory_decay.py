"""Theorem 4.3: a linear target that tanh RNNs with W = DN approximate has exponentially decaying memory."""

from collections.abc import Iterator
from typing import Any

from prover import Claim, Erratum, Result
from prover.analysis.argument import follows, or_refuted
from prover.analysis.decay import decay, in_time
from prover.analysis.stability import scaled, special_hurwitz
from prover.analysis.velocity import along, slope
from prover.symbolic import equal, prove, reals
from theorems.nonlinear import PAPER

STATEMENT = (
    "Let W = DN, let d > 0 be the least D_i and n < 0 the top eigenvalue of (N + N^T)/2. Under constant input a "
    "tanh RNN has |v(t)|^2 <= (max D / d) Q exp(-2 |n| d t), where Q + 1 is the product of "
    "(1 - v_i(0)^2)^(-d / D_i), and no larger rate holds in general. So if such networks, bounded in Euclidean "
    "and operator norm and with liminf |n| d > beta > 0, approximate a step response y as in (24), then "
    "exp(beta t) y^(k)(t) tends to 0 for each k in (24)."
)


def sharp() -> Result:
    import sympy

    from prover.analysis.identities import identity

    v, n, d = sympy.Symbol("v", real=True), sympy.Symbol("n", negative=True), sympy.Symbol("d", positive=True)
    Q, (q, start) = v**2 / (1 - v**2), reals("q Q0")
    return follows(
        "With one neuron Q = v^2 / (1 - v^2) has Q' = 2nd Q, and v^2 >= Q / (1 + Q(0)): the rate is sharp.",
        [
            identity("Q' = 2nd Q.", along(Q, [[d * n]], [v]), 2 * n * d * Q, positive=[1 - v**2]),
            prove(q * (1 + start) >= q / (1 - q), given=[q >= 0, q < 1, q / (1 - q) <= start]),
        ],
        scope="all n, d and v",
        assumes=["ODE uniqueness"],
    )


def uniform() -> Result:
    """One constant for all widths. Neuron i starts at tanh z, where z = (Ux)_i, and adds L / (2 D_i) to V."""
    import sympy

    from prover.analysis.identities import identity
    from prover.analysis.lyapunov import TERMS

    x = sympy.Symbol("z", real=True)
    room, inside = x**2 - 2 * TERMS["1/(2j)"][1](sympy.tanh(x)), [1 - sympy.tanh(x) ** 2]
    D, L, N, d, n, w, z, beta = reals("D_i L N_ii d n w z beta")
    return follows(
        "The constant is uniform: Q <= exp(|Ux|^2) - 1, and max D / d <= |W| / beta.",
        [
            identity("z^2 - L is convex.", room.diff(x, 2), 2 * sympy.tanh(x) ** 2, positive=inside),
            identity("It and its slope are 0 at 0.", room.subs(x, 0) ** 2 + room.diff(x).subs(x, 0) ** 2, 0),
            prove(2 * d * (L / (2 * D)) <= z * z, given=[L >= 0, z * z >= L, d > 0, d <= D]),
            prove(D * beta <= w * d, given=[w >= -D * N, n >= N, -n * d >= beta, D > 0, d > 0]),
        ],
        scope="a neuron at a time",
        assumes=["Taylor's theorem"],
    )


def derivatives() -> Result:
    """Induction on k. Let v and its first k derivatives have norms within C |v|, and so entries within some B.

    Then the next is a sum of 1 + 3^k vectors with entries z or x y z. Here x and y are entries of those
    derivatives, and z is an entry of W times one. So each vector has a norm within (1 + B^2) |W| C |v|.
    """
    import sympy

    from prover.analysis.identities import identity

    t, (x, y, z, B) = sympy.Symbol("t", real=True), reals("x y z B")
    f, g, h = (sympy.Function(name, real=True)(t) for name in "fgh")
    like_terms = f.diff(t) * g * h + f * g.diff(t) * h + f * g * h.diff(t)
    return follows(
        "Each derivative of v is within C |v|, where C depends only on the order and on bounds for |W| and |v|.",
        [
            prove(equal(slope(x) * z, z - x * x * z)),
            identity("A product of three has three like terms as its derivative.", (f * g * h).diff(t), like_terms),
            prove(abs(x * y) <= B * B, given=[abs(x) <= B, abs(y) <= B]),
            prove((x * z) ** 2 <= (B * z) ** 2, given=abs(x) <= B),
        ],
        scope="an order and a neuron at a time",
        assumes=["triangle inequality"],
    )


def limit() -> Result:
    """At one time, y is the target's derivative, and c.v^(k) is that of a wide network, within B by the above."""
    y, network, B, eps = reals("y network B eps")
    return follows(
        "A bound on c.v^(k) at all large widths holds for their limit: no network is within (|y| - B)/2 of a larger y.",
        [prove(abs(y - network) > eps, given=[abs(network) <= B, abs(y) > B, equal(2 * eps, abs(y) - B)])],
        scope="every time and order",
        assumes=["Cauchy-Schwarz"],
    )


def check(D: Any = None, N: Any = None) -> Result:
    from prover.analysis.lyapunov import each_neuron, groundwork

    if D is not None or N is not None:
        D, N = special_hurwitz(D, N)
        return decay(D, scaled(D, N))
    steps = [*groundwork("1/(2j)"), each_neuron("1/(2j)"), in_time(), sharp(), uniform(), derivatives(), limit()]
    scope = "each step for all widths, weights, orders and times"
    result = follows(STATEMENT, steps, scope=scope, at_most="verified", assumes=["spectral theorem"])
    return result.noting("The last three steps are joined in words, so this is not `proved`.")


def twin() -> Result:
    """With the eigenvalue of N for n."""
    from theorems.nonlinear import _slow_memories as slow

    return or_refuted(decay(slow.D_SKEW, slow.W_SKEW, n=-3), slow.faster_than_the_wedge)


def errata() -> Iterator[Erratum]:
    from theorems.nonlinear import _slow_memories as slow

    yield Erratum(
        "Theorem 4.3, the rate",
        "statement",
        "The hypothesis divides n by theta d. Here it admits beta = 1 with theta = 1. This network, padded with "
        "idle neurons, has exactly its target's step response; yet exp(t/10) y'(t) tends to 1.",
        "The rate is |n| d, with no theta.",
        slow.small_diagonal(),
    )
    yield Erratum(
        "Theorem 4.3, the definition of n",
        "statement",
        "If N is not symmetric, its eigenvalues need not give the rate, even as |n| d. Here that would be 3, yet "
        "the network's own step response, a smooth enough target, has exp(2t) y'(t) >= 3/2 - 5 exp(-t).",
        "Take the top eigenvalue of (N + N^T)/2.",
        slow.skew(),
    )
    yield Erratum(
        "Theorem 4.3, the limit in m",
        "statement",
        "No norm is named for the bound on the weights. If it holds only entry by entry, decay does not pass to "
        "the limit. These networks have D = I, n = -1 and entries within 5/4, and approach a target that falls "
        "like exp(-t/2): for every order, the errors at all t are within 3 (3/5)^(order + 1).",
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
    twin=twin,
    errata=errata,
    differs="The theorem has the rate |n| / (theta d), with n from the eigenvalues of N, and is false.",
    depends=("lyapunov",),
)
