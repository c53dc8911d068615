"""The sharp rate at which the velocity of a tanh RNN with W = DN decays.

With d and e the least and the largest D_i, and v.Nv <= n |v|^2 for some n < 0, put

    L_i = -log(1 - v_i^2),   V = sum L_i / (2 D_i),   P = exp(-2dV),   Q = 1/P - 1,   S = |v|^2.

Then V' = v.Nv and P >= 1 - S give Q' <= 2nd Q, and S <= (e/d) Q.
"""

from dataclasses import replace
from fractions import Fraction
from typing import Any

from prover.analysis.argument import Argument, follows
from prover.analysis.enclosures import below
from prover.analysis.stability import apply, completed_squares, divided, dot, top_eigenvalue
from prover.analysis.velocity import unknowns
from prover.analysis.weights import Square, Vector, text
from prover.budget import Exhausted
from prover.model.numbers import Number
from prover.results import Result, all_of, decided
from prover.symbolic import conjunction, equal, prove, reals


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
        return all_of(statement, [prove(room >= 0)], scope="all v", at_most="proved")  # which finds where it fails
    # Two lemmas, as one would send the search for weights through very long fractions.
    p, y = [p for p, _ in squares], reals("y")
    is_sum = prove(equal(room, dot(p, [dot(l, v) ** 2 for _, l in squares])))
    return follows(statement, [is_sum, *(prove(weight * y**2 >= 0) for weight in p)], scope="all v")


def tangent(x: Any, exp_x: Any, y: Any, exp_y: Any) -> Any:
    """At x, exp lies above its tangent at y: the one inequality about exp that is used. See `convexity`."""
    return exp_x >= exp_y * (1 + x - y)


def convexity() -> Result:
    import sympy

    from prover.analysis.identities import identity

    x = sympy.Symbol("x", real=True)
    curvature = identity("The second derivative is a square.", sympy.exp(x).diff(x, 2), sympy.exp(x / 2) ** 2)
    return follows("exp lies above its tangents.", [curvature], scope="all x", assumes=["Taylor's theorem"])


def neuron_by_neuron() -> Result:
    """Induction on the neurons. The next has v_i^2 = q, adds L/(2D) to V, and so multiplies P by a."""
    import sympy

    from prover.analysis.identities import identity
    from prover.analysis.lyapunov import TERMS

    def invariant(P: Any, S: Any, V: Any) -> tuple[Any, ...]:
        return (P >= 1 - S) & (P > 0) & (P <= 1), 2 * e * V >= S

    (a, d, e, q, D, L, P, S, V), A = reals("a d e q D L P S V"), Argument()
    x, power = sympy.Symbol("v", real=True), -d * L / D
    logarithm = identity("exp(-L) = 1 - v^2.", sympy.exp(-2 * TERMS["1/(2j)"][1](x)), 1 - x**2, positive=[1 - x**2])
    A.cite(logarithm)
    at_0, at_L, at_a = A.cite(
        convexity(), tangent(-L, 1 - q, 0, 1), tangent(power, a, -L, 1 - q), tangent(0, 1, power, a)
    )
    sizes, square, positive = map(A.suppose, [(d > 0) & (d <= D) & (e >= D), (q >= 0) & (q < 1), a > 0])
    product, total = map(A.suppose, invariant(P, S, V))
    A.so("no neuron", conjunction(invariant(1, 0, 0)))
    least = A.so("v_i^2 <= L", q <= L, at_0)
    exponent = A.so("the exponent", (power <= 0) & (power >= -L), least, square, sizes)
    factor = A.so("the factor", (a >= 1 - q) & (a <= 1), exponent, at_L, at_a, square, positive, naming={"x": power})
    new_product, new_total = invariant(P * a, S + q, V + L / (2 * D))
    A.so("the product", new_product, product, factor, positive)
    A.so("the sum", new_total, total, least, square, sizes)
    return A.shows("P = exp(-2dV) is at least 1 - |v|^2, and |v|^2 <= 2 (max D) V.", scope="a neuron at a time")


def in_time() -> Result:
    """With V' = F and Q = 1/P - 1, whose value at time 0 times exp(2ndt) is B."""
    import sympy

    from prover.analysis.identities import identity

    (d, e, n, B, F, P, S, V), A = reals("d e n B F P S V"), Argument()
    t, (least, top, start) = sympy.Symbol("t", real=True), sympy.symbols("d n Q0", real=True)
    exponent, ceiling = 2 * least * sympy.Function("V", real=True)(t), start * sympy.exp(2 * top * least * t)
    falls, signs = map(A.suppose, [n * S >= F, (n < 0) & (d > 0) & (e >= d)])
    product, total = A.cite(neuron_by_neuron(), (P >= 1 - S) & (P > 0), 2 * e * V >= S)
    A.cite(identity("Q' = 2d V' / P.", (sympy.exp(exponent) - 1).diff(t), exponent.diff(t) / sympy.exp(-exponent)))
    A.so("Q' <= 2nd Q", 2 * d * F / P <= 2 * n * d * (1 / P - 1), falls, signs, product)
    (compared,) = A.cite(identity("B' = 2nd B.", ceiling.diff(t), 2 * top * least * ceiling), 1 / P - 1 <= B)
    (linear,) = A.cite(convexity(), tangent(2 * d * V, 1 / P, 0, 1))
    small = A.so("2dV <= B", 2 * d * V <= B, linear, compared, product)
    A.so("the bound", e / d * B >= S, small, total, signs)
    return A.shows(
        "If V' <= n |v|^2 with n < 0, then Q = exp(2dV) - 1 has Q' <= 2nd Q, and "
        "|v(t)|^2 <= (max D / d) Q(0) exp(2ndt).",
        scope="all widths and t >= 0",
        assumes=["comparison principle"],
    )


def decay(D: Vector, W: Square, n: Number | None = None) -> Result:
    """The bound for one W = DN, from every start. `n` is the top eigenvalue of (N + N^T)/2 unless given.

    >>> decay((1, 2), ((-2, -1), (-2, -4))).details["rate"]
    Fraction(1, 1)
    """
    from prover.analysis.lyapunov import changes_by

    N, d = divided(W, D), min(D)
    n = negative_bound(N) if n is None else n
    rate, ratio = -n * d, Fraction(max(D)) / d
    signs = decided("n < 0 < d.", n < 0 < d, scope="this W", trusts=["engine"])
    result = follows(
        f"Under any constant input, the velocity of a tanh RNN with W = DN, D = diag{text(D)} and N = "
        f"{text(N)} has |v(t)|^2 <= {text(ratio)} Q exp(-2rt), where r = {text(rate)} and "
        "Q + 1 is the product of (1 - v_i(0)^2)^(-min D / D_i).",
        [*changes_by("1/(2j)", D, W, N), form_at_most(N, n), signs, in_time()],
        scope=f"this W, every U and all t >= 0; rate at least {below(rate, 6)}",
    )
    return replace(result, details={"D": D, "N": N, "n": n, "rate": rate, "ratio": ratio})
