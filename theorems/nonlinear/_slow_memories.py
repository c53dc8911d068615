"""Three families of tanh RNNs whose memory is longer than Theorem 4.3 allows."""

import math
from fractions import Fraction
from typing import Any

import sympy

from prover import Counterexample, Curves, Result, decided
from prover.analysis.argument import Argument, follows
from prover.analysis.enclosures import above, ball, less, precision, shown
from prover.analysis.evidence import backed_by, refuted_by
from prover.analysis.identities import identity
from prover.analysis.sketches import sketch
from prover.analysis.stability import characteristic, dot, scaled, special_hurwitz, top_eigenvalue
from prover.analysis.velocity import Face, field, stays, unknowns, velocity_equation
from prover.symbolic import equal, prove, reals

HALF = Fraction(1, 2)


def exactly(statement: str, holds: bool) -> Result:
    return decided(statement, holds, scope="one case", trusts=["engine"])


def alone(s: sympy.Expr) -> sympy.Expr:
    """The velocity of a neuron with W = -a and U = asinh(s0), in terms of s = s0 exp(-at)."""
    return s / sympy.sqrt(1 + s**2)


def one_neuron() -> Result:
    (s0, a), t = sympy.symbols("s0 a", positive=True), sympy.Symbol("t", real=True)
    s, (r, u) = s0 * sympy.exp(-a * t), reals("r u")
    v, ratio = alone(s), alone(s) / s
    return follows(
        "A neuron with W = -a and U = asinh(s0) has v = s r and v' = -a s r^3, where s = s0 exp(-at) and "
        "r = 1 / sqrt(1 + s^2) <= 1. Also 1 - r <= s^2 and 1 - r^3 <= 2 s^2.",
        [
            velocity_equation(),
            identity("It solves the equation.", v.diff(t), field([[-a]], [v])[0]),
            identity("It starts at tanh U.", v.subs(t, 0), sympy.tanh(sympy.asinh(s0))),
            identity("Its slope.", v.diff(t), -a * s * ratio**3),
            identity("r^2 (1 + s^2) = 1.", ratio**2 * (1 + s**2), 1),
            prove((r <= 1) & (1 - r * r <= u), given=[equal(r * r * (1 + u), 1), r > 0, u >= 0]),
            prove((1 - r <= u) & (r**3 <= 1) & (1 - r**3 <= 2 * u), given=[r > 0, r <= 1, 1 - r * r <= u]),
        ],
        scope="all t",
        assumes=["ODE uniqueness"],
    )


def small_diagonal() -> Counterexample:
    """The target is the network's own step response. With q = exp(-t/10), t = 0 is q = 1."""
    D, N = special_hurwitz([Fraction(1, 10)] * 3, [[-1, 0, 0], [0, -2, 0], [0, 0, -3]])
    c, q, beta, theta = (1, -2, 1), sympy.Symbol("q", positive=True), 1, 1
    memory = dot(c, [alone(q ** (-10 * row[i])) for i, row in enumerate(scaled(D, N))])
    proof = follows(
        "The hypotheses hold and the conclusion fails.",
        [
            one_neuron(),
            exactly("n / (theta d) < -beta.", top_eigenvalue(N) / (theta * min(D)) < -beta),
            identity("y'(0) = 0.", memory.subs(q, 1), 0),
            identity("y''(0) = 0, so y is smooth enough at 0.", memory.diff(q).subs(q, 1), 0),
            identity("exp(t/10) y' tends to 1.", sympy.expand(memory / q).subs(q, 0), 1),
        ],
        scope="all t",
    )
    with precision():
        s = ball(-1).exp()
        weighted = shown(ball(10).exp() * s / (1 + s * s).sqrt(), 7)
    y = [(t, abs(float(memory.subs(q, math.exp(-t / 10))))) for t in range(1, 31)]
    series = {"|y'|": y, "exp(-beta t)": [(t, math.exp(-beta * t)) for t, _ in y]}
    values = {"D": D, "N": N, "every U": "asinh 1", "c": c, "beta": beta, "exp(10 beta) v1(10)": weighted}
    return backed_by(proof, Counterexample(values=values, curves=Curves("t", "memory", series, log_y=True)))


# The eigenvalue of this N is -3, twice; the top one of its symmetric part is -1.
D_SKEW, N_SKEW = (1, 10), ((-1, 2), (-2, -5))
W_SKEW, START = scaled(D_SKEW, N_SKEW), (HALF, 0)


def wedge() -> Result:
    v = unknowns(2)
    faces: list[Face] = [((0, -1), 0), ((1, 2), 0), ((-1, 0), -HALF)]
    return follows(
        "From v(0) = (1/2, 0), v1(t) >= exp(-2t)/2.",
        [
            stays("The velocity stays in the wedge -v1/2 <= v2 <= 0, v1 <= 1/2.", W_SKEW, START, faces),
            prove(field(W_SKEW, v)[0] >= -2 * v[0], given=[dot(a, v) >= b for a, b in faces]),
        ],
        scope="all t >= 0",
        assumes=["comparison principle"],
    )


def faster_than_the_wedge(statement: str) -> Result:
    """Refutes the bound of `decay` for W_SKEW at the rate 3."""
    t, Q = 2, 1 / (1 - START[0] ** 2) - 1
    with precision():
        bound, least = ball(max(D_SKEW) * Q) * ball(-6 * t).exp(), (ball(-2 * t).exp() / 2) ** 2
        exceeded = less("At t = 2, v1^2 exceeds the bound.", bound, least, scope="one time")
        values = {"v(0)": START, "t": t, "bound": shown(bound), "|v|^2 at least": shown(least)}
    proof = follows(exceeded.statement, [wedge(), exceeded], scope="one trajectory")
    return refuted_by(statement, proof, Counterexample(values=values))


def skew() -> Counterexample:
    """Two more neurons, each on its own and quick, make the step response smooth at 0."""
    blocks = [[*row, 0, 0] for row in N_SKEW] + [[0, 0, -3, 0], [0, 0, 0, -3]]
    (D, N), c, start = special_hurwitz((*D_SKEW, 1, 2), blocks), (3, 0, -5, 2), (*START, HALF, HALF)
    W, v, (slow, quick) = scaled(D, N), unknowns(4), reals("slow quick")  # exp(-2t) and exp(-3t)
    s0 = sympy.sqrt(sympy.Rational(1, 3))
    proof = follows(
        "N has only the eigenvalue -3, and y' >= 3/2 exp(-2t) - 5 exp(-3t).",
        [
            exactly("det(sI - N) = (s + 3)^4.", characteristic(N) == [1, 12, 54, 108, 81]),
            exactly("y'(0) = y''(0) = 0.", dot(c, start) == 0 == dot(c, field(W, start))),
            wedge(),
            one_neuron(),
            identity("The last two neurons have s0 = 1/sqrt(3), so v3 <= exp(-3t).", alone(s0), start[2]),
            prove(2 * dot(c, v) >= 3 * slow - 10 * quick, given=[2 * v[0] >= slow, v[2] <= quick, v[3] > 0]),
        ],
        scope="all t >= 0",
    )
    points = sketch(W, list(map(math.atanh, start)), until=5, steps=50)[1:]
    series = {
        "|y'|": [(p.t, abs(dot(c, p.v))) for p in points],
        "rate |n| d = 3": [(p.t, math.exp(-3 * p.t)) for p in points],
    }
    values = {"D": D, "N": N, "tanh U": start, "c": c}
    return backed_by(proof, Counterexample(values=values, curves=Curves("t", "memory", series, log_y=True)))


# The limit. The target's y' is a sum of exponentials: these are their weights, by rate.
SLOW, FAST = HALF, Fraction(5, 4)
TARGET = {SLOW: Fraction(1), Fraction(1): Fraction(-3), FAST: Fraction(2)}
GAIN = Fraction(3, 5)
ORDERS = (4, 8, 16, 32)


def filtered(f: dict[Any, Any], a: Any) -> dict[Any, Any]:
    """The sum of exponentials g with g' = -a g + (a - 1/2) f and g(0) = 0. No rate of f is a."""
    kept = {b: w * (a - SLOW) / (a - b) for b, w in f.items()}
    return kept | {a: -sum(kept.values())}


def one_filter() -> Result:
    """So k filters turn exp(-t/2) into an error: itself plus quicker terms, within (3/5)^k, and so with its slope."""
    t, w, a, b = sympy.symbols("t w a b", real=True)
    g = sympy.Add(*(weight * sympy.exp(-rate * t) for rate, weight in filtered({b: w}, a).items()))
    drive = (a - SLOW) * w * sympy.exp(-b * t)
    x, f, rate, B = reals("g f a B")
    A = Argument(g=(change := -rate * x + (rate - SLOW) * f))
    A.cite(identity("It solves the equation.", g.diff(t), drive - a * g, nonzero=[a - b]))
    A.cite(identity("It starts at 0.", g.subs(t, 0), 0, nonzero=[a - b]))
    A.cite(identity("It keeps the weight of exp(-t/2).", filtered({SLOW: w}, a)[SLOW], w, nonzero=[a - SLOW]))
    facts = A.suppose((rate >= 1) & (rate <= FAST)), A.suppose(abs(f) <= B)
    small = A.invariant(x, change, GAIN * B)
    A.inwards("the output", small, *facts)
    A.so("its slope", abs(change) <= 2 * FAST * GAIN * B, small, *facts)
    statement = "A filter with a rate from 1 to 5/4 takes |f| <= B to |g| <= 3B/5 and |g'| <= (5/2) 3B/5."
    return A.shows(statement, scope="all t >= 0")


def network(order: int) -> tuple[dict[Fraction, Fraction], Fraction, Fraction]:
    """Weights by rate, the s0 of every neuron, and a bound on the errors of y' and y''.

    The weights are the target's less those of the error that order + 1 filters leave. A rate with weight w gets
    ceil(|w| / s0) equal neurons that share the readout w / s0, so that |c_i| <= 1. By `one_neuron`, tanh moves
    y' by at most s0^2 sum |w|, and y'' by at most 2 (5/4) times that, which a small s0 makes as small as we like.
    """
    error, size = {SLOW: TARGET[SLOW]}, GAIN ** (order + 1)
    for j in range(order + 1):
        error = filtered(error, 1 + (FAST - 1) * Fraction(j, order))
    weights = {a: rest for a, w in error.items() if (rest := TARGET.get(a, 0) - w)}
    total, s0 = sum(map(abs, weights.values())), Fraction(1, 10)
    while s0**2 * total > size / 100:
        s0 /= 10
    return weights, s0, 2 * FAST * (size + s0**2 * total)


def limit() -> Counterexample:
    networks = list(map(network, ORDERS))
    widths = [sum(math.ceil(abs(w) / s0) for w in weights.values()) for weights, s0, _ in networks]
    errors = [error for _, _, error in networks]
    rates = {rate for weights, _, _ in networks for rate in weights}
    proof = follows(
        "The errors fall geometrically with the order.",
        [
            exactly("y'(0) = y''(0) = 0.", sum(TARGET.values()) == 0 == dot(list(TARGET), list(TARGET.values()))),
            one_filter(),
            one_neuron(),
            exactly("The networks shown have rates from 1 to 5/4.", min(rates) == 1 and max(rates) == FAST),
        ],
        scope="all orders and t >= 0",
        assumes=["triangle inequality"],
    )
    values = {
        "target y'": "exp(-t/2) - 3 exp(-t) + 2 exp(-5t/4)",
        "order": ORDERS,
        "width": [f"{width:.1e}" for width in widths],
        "error of y' and y'' at most": list(map(above, errors)),
    }
    series = {"bound on the error": [(order, float(error)) for order, error in zip(ORDERS, errors, strict=True)]}
    return backed_by(proof, Counterexample(values=values, curves=Curves("order", "error", series, log_y=True)))
