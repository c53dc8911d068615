"""Ours, against Remark A.3: two tanh neurons approximate a monomial functional of degree 3.

The target H = the integral of exp(-s) x(t - s)^3 obeys H' = -H + x^3. In 2 tanh(delta x) - tanh(2 delta x) the
linear terms cancel and the cubic one is left, so the output obeys y' = -y + x^3 + r with a small r.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

from prover import Claim, Counterexample, Curves, Erratum, Number, Result, all_of, brief, require, witness
from prover.symbolic import equal, implies, prove, reals
from theorems.nonlinear import PAPER

TARGET = "the integral of exp(-s) x(t - s)^3"
STATEMENT = (
    "For 0 < delta <= 1/10, the tanh RNN with W = [[0, 0], [2, -1]], U = (delta, 2 delta) and "
    f"c = (1, -1/2) / delta^3 stays within 7 delta^2 of {TARGET}, at all times and on all inputs bounded by 1."
)
LARGEST = Fraction(1, 10)  # delta
Y = Fraction(11, 10)  # bounds the output


def weights(delta: Any, feedback: Number = 2) -> tuple[list[Any], list[list[Any]], list[Any]]:
    """(c, W, U), for a Fraction or a symbol."""
    return [1 / delta**3, -1 / (2 * delta**3)], [[0, 0], [feedback, -1]], [delta, 2 * delta]


def error_bound(w: Any) -> Any:
    """With w = delta^2."""
    q = 1 + Y * w
    return 4 * (q**3 - 1) / 3 + 2 * w * (1 + 16 * q**5) / 15


def steps(feedback: Number = 2) -> Iterator[Result]:
    from prover.analysis.tanh_bounds import taylor_bound

    delta, h1, h2, x, r1, r2 = reals("delta h1 h2 x r1 r2")
    yield taylor_bound(5)

    # Write tanh z_i = z_i - z_i^3/3 + delta^3 r_i.
    c, W, U = weights(delta, feedback)
    z = [row[0] * h1 + row[1] * h2 + u * x for row, u in zip(W, U, strict=True)]
    v = [zi - zi**3 / 3 + delta**3 * ri for zi, ri in zip(z, (r1, r2), strict=True)]
    y = c[0] * h1 + c[1] * h2
    g = x + delta**2 * y
    dynamics = prove(
        equal(z[0], delta * x)
        & equal(z[1], 2 * delta * g)
        & equal(c[0] * v[0] + c[1] * v[1], -y + x**3 + 4 * (g**3 - x**3) / 3 + r1 - r2 / 2),
        [delta > 0],
    )
    yield all_of(
        "With g = x + delta^2 y, the neurons see delta x and 2 delta g, and y' = -y + x^3 + r, where "
        "r = 4 (g^3 - x^3)/3 + r1 - r2/2 and delta^3 r_i is the error of tanh's cubic.",
        [dynamics],
        scope="the network's own weights, for all delta > 0",
        at_most="proved",
    )

    w, y, d, D, cubes, r, E, H = reals("w y d D cubes r E H")
    yield prove(abs(w * y) <= Y * w, [w > 0, abs(y) <= Y], name="with w = delta^2, d = g - x is at most D = 1.1 w")
    yield prove(
        (abs(x + d) <= 1 + D) & (abs((x + d) ** 3 - x**3) <= (1 + D) ** 3 - 1),
        [x >= -1, x <= 1, d >= -D, d <= D],
        name="so |g| <= q = 1 + D",
    )
    q = 1 + Y * delta**2
    most = [2 * delta**2 / 15, 2 * (2 * q) ** 5 * delta**2 / 15]
    yield prove(
        equal(delta**3 * most[0], 2 * delta**5 / 15) & equal(delta**3 * most[1], 2 * (2 * delta * q) ** 5 / 15),
        name="the bounds on r1 and r2, from Z = delta and Z = 2 delta q",
    )
    yield prove(
        abs(4 * cubes / 3 + r1 - r2 / 2) <= error_bound(delta**2),
        [abs(cubes) <= q**3 - 1, abs(r1) <= most[0], abs(r2) <= most[1]],
        name="so |r| <= E",
    )
    yield prove(
        error_bound(w) <= 7 * w,
        [w > 0, w <= LARGEST**2],
        products=[[w <= LARGEST**2, *[w > 0] * k] for k in range(1, 6)],
        name="E <= 7 delta^2",
    )
    slope = -y + x**3 + r
    yield prove(
        implies(equal(y, Y), slope <= 0) & implies(equal(y, -Y), slope >= 0),
        [x >= -1, x <= 1, abs(r) <= 7 * LARGEST**2],
        name="y cannot leave |y| <= 1.1",
    )
    apart = slope - (-H + x**3)
    yield prove(
        implies(equal(y - H, E), apart <= 0) & implies(equal(y - H, -E), apart >= 0),
        [abs(r) <= E],
        name="y - H cannot leave |y - H| <= E",
    )


def for_all_delta(feedback: Number = 2) -> Result:
    return all_of(
        STATEMENT.replace("[2, -1]", f"[{brief(feedback)}, -1]"),
        steps(feedback),
        scope="all such delta, inputs and times",
        at_most="proved",
        assumes=["Nagumo's theorem", "variation of constants"],
    )


def settled_networks_miss() -> Result:
    """What is left of the remark. If W is invertible, a state at rest has Wh + Ux = 0, which is linear in x."""
    L, error = reals("L error")
    return prove(
        error >= Fraction(1, 4),
        [abs(x**3 - L * x) <= error for x in (1, Fraction(1, 2))],
        name="by contrast, an output that settles at L x misses on x = 1 or x = 1/2",
    )


def check(delta: Number | None = None, eps: Number | None = None) -> Result:
    """Every delta, or one. `eps` picks the largest power of ten that gives that error."""
    from prover.analysis.enclosures import above, upper

    require(delta is None or eps is None, "give delta or eps, not both")
    if eps is not None:
        require(eps > 0, "eps must be positive")
        delta = LARGEST
        while 7 * delta**2 > eps:
            delta /= 10
    if delta is None:
        result = for_all_delta()
        return all_of(
            result.statement,
            [*result.parts, settled_networks_miss()],
            scope=result.scope,
            at_most=result.verdict,
            assumes=result.assumes,
        )
    require(0 < delta <= LARGEST, "delta must be above 0 and at most 1/10")
    error, (c, W, U) = error_bound(delta**2), weights(delta)
    return replace(
        for_all_delta(),
        statement=f"At delta = {brief(delta)}, the tanh RNN of width 2 stays within {above(error, 4)} of {TARGET}.",
        scope="all inputs bounded by 1 and all times",
        details={"error": upper(error, 12), "c": c, "W": W, "U": U},
    )


def counterexample() -> Counterexample:
    """The network, as a witness against any argument that would rule out degree 3."""
    from prover.analysis.enclosures import above
    from prover.analysis.evidence import backed_by

    deltas = [LARGEST**k for k in (1, 2, 3)]
    errors = {brief(delta): above(error_bound(delta**2), 4) for delta in deltas}
    found = Counterexample(
        values={
            "target": TARGET,
            "network": "W = [[0, 0], [2, -1]], U = (delta, 2 delta), c = (1, -1/2) / delta^3",
            "certified error by delta": errors,
        },
        curves=Curves(
            "-log10 delta",
            "error",
            {"certified error at width 2": [(k, float(error_bound(LARGEST ** (2 * k)))) for k in range(1, 7)]},
            log_y=True,
        ),
    )
    return backed_by(for_all_delta(), found)


def errata() -> Iterator[Erratum]:
    yield Erratum(
        "Remark A.3 and the heading of Section 4.2.1",
        "statement",
        "They carry the argument of Proposition 4.1, which uses nothing of the target but its degree, to every "
        "degree above 1. Yet two neurons come as close as one likes to this target of degree 3. Whether some "
        "other target of odd degree is out of reach of all networks is not settled here.",
        "Keep to even degrees, or to networks with invertible W that settle under constant input.",
        counterexample(),
    )
    kappa, delta = reals("kappa"), Fraction(1, 2)
    needed = kappa / 2 + (1 + delta) / (1 - delta) * (kappa + kappa / 2) / kappa
    yield Erratum(
        "Remark A.3, at p = 1",
        "typo",
        "It allows p = 1. There the limit is 9/2, not 0, and the inequality fails however small kappa is.",
        "Ask for p > 1.",
        witness(prove(needed < 1, [kappa > 0, kappa <= Fraction(1, 1000)])),
    )


claim = Claim(
    name="cubic-approximation",
    paper=PAPER,
    place="Remark A.3",
    numbers=("A.3",),
    statement=STATEMENT,
    formula=r"\left| \tilde H_t(x) - \int_0^\infty e^{-s} x_{t-s}^3 \, ds \right| \le 7\delta^2",
    check=check,
    twin=lambda: for_all_delta(feedback=1),
    errata=errata,
    differs="the argument of Remark A.3 would rule out every homogeneous target of degree above 1, this one too.",
    ours=True,
)
