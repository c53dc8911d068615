"""Three families of tanh RNNs whose memory is longer than Theorem 4.3 allows."""

import math
from fractions import Fraction

import sympy

from prover import Counterexample, Curves, Result, decided
from prover.analysis.enclosures import above, ball, precision, shown
from prover.analysis.identities import identity
from prover.analysis.sketches import sketch
from prover.analysis.stability import characteristic, dot, scaled, special_hurwitz
from prover.analysis.velocity import Face, field, invariant, shown_by, step, unknowns
from prover.analysis.weights import Square
from prover.symbolic import equal, prove, reals


def alone(s: sympy.Expr) -> sympy.Expr:
    """The velocity of a neuron with W = -a and U = asinh(s0), in terms of s = s0 exp(-at)."""
    return s / sympy.sqrt(1 + s**2)


def one_neuron() -> Result:
    (s0, a), t = sympy.symbols("s0 a", positive=True), sympy.Symbol("t", real=True)
    v = alone(s0 * sympy.exp(-a * t))
    return step(
        "A neuron with W = -a and U = asinh(s0) has v = s / sqrt(1 + s^2), where s = s0 exp(-at).",
        identity("It solves the equation.", v.diff(t), field([[-a]], [v])[0]),
        identity("It starts at tanh U.", v.subs(t, 0), sympy.tanh(sympy.asinh(s0))),
        scope="all t",
        assumes=["ODE uniqueness"],
    )


def small_diagonal() -> Counterexample:
    """The target is the network's own step response. With q = exp(-t/10), t = 0 is q = 1."""
    D, N = special_hurwitz([Fraction(1, 10)] * 3, [[-1, 0, 0], [0, -2, 0], [0, 0, -3]])
    c, q, n, beta, theta = (1, -2, 1), sympy.Symbol("q", positive=True), N[0][0], 1, 1
    memory = dot(c, [alone(q**i) for i in (1, 2, 3)])
    proof = step(
        "The hypotheses hold and the conclusion fails.",
        one_neuron(),
        decided("n / (theta d) < -beta.", n / (theta * min(D)) < -beta, scope="one case", trusts=["engine"]),
        identity("y'(0) = 0.", memory.subs(q, 1), 0),
        identity("y''(0) = 0, so y is smooth enough at 0.", memory.diff(q).subs(q, 1), 0),
        identity("exp(t/10) y' tends to 1.", sympy.expand(memory / q).subs(q, 0), 1),
        scope="all t",
    )
    with precision():
        s = ball(-1).exp()
        weighted = shown(ball(10).exp() * s / (1 + s * s).sqrt(), 7)
    y = [(t, abs(float(memory.subs(q, math.exp(-t / 10))))) for t in range(1, 31)]
    series = {"|y'|": y, "exp(-beta t)": [(t, math.exp(-beta * t)) for t, _ in y]}
    values = {"D": D, "N": N, "every U": "asinh 1", "c": c, "beta": beta, "exp(10 beta) v1(10)": weighted}
    return shown_by(proof, Counterexample(values=values, curves=Curves("t", "memory", series, log_y=True)))


def skew(given: Square) -> Counterexample:
    D, N = special_hurwitz((1, 10), given)
    W, (a, b), half = scaled(D, N), unknowns(2), Fraction(1, 2)
    wedge: list[Face] = [((0, -1), 0), ((1, 2), 0), ((-1, 0), -half)]
    proof = step(
        "N has the eigenvalue -3, and v1(t) >= v1(0) exp(-2t).",
        decided("det(sI - N) = (s + 3)^2.", characteristic(N) == [1, 6, 9], scope="one matrix", trusts=["engine"]),
        invariant("The velocity stays in the wedge.", W, wedge),
        prove(field(W, [a, b])[0] >= -2 * a, given=[dot(normal, [a, b]) >= at for normal, at in wedge]),
        scope="all t >= 0",
        assumes=["comparison principle"],
    )
    points = sketch(W, [math.atanh(half), 0], until=4, steps=200)[::4]
    series = {
        "v1": [(p.t, p.v[0]) for p in points],
        "proved lower bound": [(p.t, math.exp(-2 * p.t) / 2) for p in points],
        "rate |n| d = 3": [(p.t, math.exp(-3 * p.t) / 2) for p in points],
    }
    values = {"D": D, "N": N, "v(0)": (half, 0), "wedge": "-v1/2 <= v2 <= 0 and v1 <= 1/2"}
    return shown_by(proof, Counterexample(values=values, curves=Curves("t", "v1", series, log_y=True)))


# The limit. The target exp(-t/2) - 3 exp(-t) + 2 exp(-5t/4) and its slope are 0 at 0.
SLOW, FAST = Fraction(1, 2), Fraction(5, 4)
ORDERS = (4, 8, 16, 32)


def extrapolation(order: int) -> dict[Fraction, Fraction]:
    """Rates from 1 to 5/4 with their weights in Lagrange's formula for the value at the rate 1/2."""
    rates = [1 + Fraction(j, 4 * order) for j in range(order + 1)]
    return {a: math.prod(((SLOW - b) / (a - b) for b in rates if b != a), start=Fraction(1)) for a in rates}


def linear_error(weights: dict[Fraction, Fraction]) -> Fraction:
    """A bound E on |exp(-t/2) - sum of w exp(-at)| for all t >= 0. That of the slope is 2 (5/4) E.

    exp(-at) is the mean of x^k, x = 1 - a/(5/4), over a Poisson k with mean 5t/4. So the error is a mean of
    the errors of the powers, and its slope is 5/4 times a mean of their differences. With 0 <= x < 1, the
    powers from `last` on are bounded by the sum of the sizes of the terms at `last`.
    """
    terms = [(1 - SLOW / FAST, Fraction(1)), *((1 - a / FAST, -w) for a, w in weights.items())]
    last = 4 * len(terms)
    head = (abs(sum((w * x**k for x, w in terms), Fraction(0))) for k in range(last))
    return Fraction(max(*head, sum(abs(w) * x**last for x, w in terms)))


def network(order: int) -> tuple[dict[Fraction, Fraction], Fraction, Fraction]:
    """Weights by rate, the s0 of every neuron, and a bound on the errors of y' and y''.

    A rate with weight w gets ceil(|w| / s0) equal neurons that share the readout w / s0, so that |c_i| <= 1.
    By `nearly_linear`, tanh moves y' by at most s0^2 sum |w|, and y'' by at most 2 (5/4) times that.
    """
    weights = extrapolation(order)
    error = linear_error(weights)
    weights[Fraction(1)] -= 3
    weights[FAST] += 2
    total, s0 = sum(map(abs, weights.values())), Fraction(1)
    while s0**2 * total > error / 100:
        s0 /= 10
    return weights, s0, 2 * FAST * (error + s0**2 * total)


def nearly_linear() -> Result:
    """v = s r and v' = -a s r^3, where r = 1 / sqrt(1 + s^2) and u = s^2."""
    r, u = reals("r u")
    near = (r <= 1) & (1 - r <= u) & (r**3 <= 1) & (1 - r**3 <= 2 * u)
    return prove(near, given=[r > 0, r <= 1, 1 - r * r <= u])


def limit() -> Counterexample:
    networks = list(map(network, ORDERS))
    widths = [sum(math.ceil(abs(w) / s0) for w in weights.values()) for weights, s0, _ in networks]
    errors = [error for _, _, error in networks]
    falling = all(error <= 3 * Fraction(3, 5) ** (order + 1) for order, error in zip(ORDERS, errors, strict=True))
    r, u = reals("r u")
    proof = step(
        "The errors fall geometrically.",
        one_neuron(),
        prove((r <= 1) & (1 - r * r <= u), given=[equal(r * r * (1 + u), 1), r > 0, u >= 0]),
        nearly_linear(),
        decided("Each is within 3 (3/5)^(order + 1).", falling, scope="four orders", trusts=["engine"]),
        scope="all t >= 0",
    )
    values = {
        "target y'": "exp(-t/2) - 3 exp(-t) + 2 exp(-5t/4)",
        "order": ORDERS,
        "width": [f"{width:.1e}" for width in widths],
        "error of y' and y'' at most": list(map(above, errors)),
    }
    series = {"bound on the error": [(order, float(error)) for order, error in zip(ORDERS, errors, strict=True)]}
    return shown_by(proof, Counterexample(values=values, curves=Curves("order", "error", series, log_y=True)))
