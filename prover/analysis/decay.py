"""The sharp rate at which the velocity of a tanh RNN with W = DN decays.

With d and e the least and the largest D_i, and v.Nv <= n |v|^2 for some n < 0, put

    L_i = -log(1 - v_i^2),   V = sum L_i / (2 D_i),   P = exp(-2dV),   Q = 1/P - 1,   S = |v|^2.

Then V' = v.Nv and P >= 1 - S give Q' <= 2nd Q, and S <= (e/d) Q.
"""

from dataclasses import replace
from fractions import Fraction

from prover.analysis.enclosures import below
from prover.analysis.stability import apply, completed_squares, dot, scaled, top_eigenvalue
from prover.analysis.velocity import step, unknowns, velocity_equation
from prover.analysis.weights import Square, Vector, text
from prover.budget import Exhausted
from prover.model.numbers import Number
from prover.results import Result, all_of
from prover.symbolic import equal, prove, reals


def negative_bound(N: Square) -> Fraction:
    """For a negative definite N, the n < 0 to try in `form_at_most`."""
    if (n := top_eigenvalue(N)) >= 0:
        raise Exhausted("the top eigenvalue is too near 0 to enclose")
    return n


def form_at_most(N: Square, n: Number, name: str = "N") -> Result:
    """Whether v.Nv <= n |v|^2 for all v.

    >>> form_at_most(((-2, -1), (-1, -2)), -1).verdict
    'proved'
    """
    statement, v = f"v.{name}v <= {text(n)} |v|^2 for {name} = {text(N)}.", unknowns(len(N))
    room, squares = n * dot(v, v) - dot(v, apply(N, v)), completed_squares(N, n)
    if len(squares) < len(N) or squares[-1][0] < 0:
        return step(statement, prove(room >= 0), scope="all v")  # which finds where it fails
    # Two lemmas, as one would send the search for weights through very long fractions.
    p, y = [p for p, _ in squares], reals("y")
    is_sum = prove(equal(room, dot(p, [dot(l, v) ** 2 for _, l in squares])))
    return step(statement, is_sum, *(prove(weight * y**2 >= 0) for weight in p), scope="all v")


def lemmas() -> list[Result]:
    """From V' <= n S to the bound. No step depends on the width or on the weights."""
    import sympy

    from prover.analysis.identities import identity

    a, d, e, n, q, D, F, L, P, Q, S, V = reals("a d e n q D F L P Q S V")
    t, least = sympy.Symbol("t", real=True), sympy.Symbol("d", positive=True)
    path = sympy.Function("V", real=True)(t)
    exponent = 2 * least * path
    between = [d > 0, d <= D, e >= D, L >= 0]
    return [
        step(
            "P = exp(-2dV) is at least 1 - |v|^2: it has a factor exp(-d L_i / D_i) between exp(-L_i) = "
            "1 - v_i^2 and 1 for each neuron, where L_i = -log(1 - v_i^2).",
            prove((d * L / D >= 0) & (d * L / D <= L), given=between),
            prove(
                (P * a >= 1 - (S + q)) & (P * a > 0) & (P * a <= 1),
                given=[P >= 1 - S, P > 0, P <= 1, a >= 1 - q, a > 0, a <= 1],
            ),
            scope="a neuron at a time",
            assumes=["mean value theorem"],
        ),
        step(
            "If V' <= n |v|^2 with n < 0, then Q = 1/P - 1 has Q' <= 2nd Q, so Q(t) <= Q(0) exp(2ndt).",
            identity("Q' = 2d V' / P.", (sympy.exp(exponent) - 1).diff(t), exponent.diff(t) / sympy.exp(-exponent)),
            prove(2 * d * F / P <= 2 * n * d * (1 / P - 1), given=[n * S >= F, P >= 1 - S, P > 0, n < 0, d > 0]),
            scope="all t >= 0",
            assumes=["comparison principle"],
        ),
        step(
            "|v|^2 <= (max D / d) Q, since exp(x) >= 1 + x gives v_i^2 <= L_i and 2dV <= Q.",
            prove(q <= 2 * e * (L / (2 * D)), given=[*between, 1 - q >= 1 - L]),
            prove(e / d * Q >= S, given=[2 * e * V >= S, 2 * d * V <= Q, d > 0, e >= d]),
            scope="all v",
            assumes=["Taylor's theorem"],
        ),
    ]


def decay(D: Vector, N: Square, n: Number | None = None) -> Result:
    """The bound for one W = DN, from every start. `n` is the top eigenvalue of (N + N^T)/2 unless given.

    >>> decay((1, 2), ((-2, -1), (-1, -2))).details["rate"]
    Fraction(1, 1)
    """
    from prover.analysis.lyapunov import changes_by

    n, d = negative_bound(N) if n is None else n, min(D)
    rate, ratio = -n * d, Fraction(max(D)) / d
    result = all_of(
        f"Under any constant input, the velocity of a tanh RNN with W = DN, D = diag{text(D)} and N = "
        f"{text(N)} has |v(t)|^2 <= {text(ratio)} Q exp(-2rt), where r = {text(rate)} and "
        "Q + 1 is the product of (1 - v_i(0)^2)^(-min D / D_i).",
        [velocity_equation(), changes_by("1/(2j)", D, scaled(D, N), N), form_at_most(N, n), *lemmas()],
        scope=f"this W, every U and all t >= 0; rate at least {below(rate, 6)}",
        at_most="proved",
    )
    return replace(result, details={"D": D, "N": N, "n": n, "rate": rate, "ratio": ratio})
