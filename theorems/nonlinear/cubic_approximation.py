"""Ours, against Remark A.3: two tanh neurons approximate a monomial functional of degree 3.

The target H = the integral of exp(-s) x(t - s)^3 obeys H' = -H + x^3. In 2 tanh(delta x) - tanh(2 delta x) the
linear terms cancel and the cubic one is left, so the output obeys y' = -y + x^3 + r with a small r.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

from prover import Claim, Counterexample, Curves, Erratum, Number, Result, brief, require, witness
from prover.symbolic import equal, prove, reals
from theorems.nonlinear import PAPER

TARGET = "the integral of exp(-s) x(t - s)^3"
LARGEST = Fraction(1, 10)  # delta
K = 7  # the error is at most K delta^2
Y = Fraction(11, 10)  # bounds the output


def weights(delta: Any, feedback: Number = 2) -> tuple[list[Any], list[list[Any]], list[Any]]:
    """(c, W, U), for a Fraction or a symbol."""
    return [1 / delta**3, -1 / (2 * delta**3)], [[0, 0], [feedback, -1]], [delta, 2 * delta]


def error_bound(w: Any) -> Any:
    """With w = delta^2."""
    q = 1 + Y * w
    return 4 * (q**3 - 1) / 3 + 2 * w * (1 + 16 * q**5) / 15


def network(feedback: Number = 2) -> str:
    c, W, U = weights(reals("delta"), feedback)
    return f"W = {W}, U = {U} and c = {c}"


def statement(feedback: Number = 2) -> str:
    return (
        f"For 0 < delta <= {brief(LARGEST)}, the tanh RNN with {network(feedback)} stays within {K} delta^2 of "
        f"{TARGET}, at all times and on all inputs bounded by 1."
    )


def argument(feedback: Number) -> Result:
    from prover.analysis.argument import Argument
    from prover.analysis.tanh_bounds import is_close, remainder, taylor_bound

    delta, h1, h2, s1, s2, x, H = reals("delta h1 h2 s1 s2 x H")  # s_i = tanh z_i
    c, W, U = weights(delta, feedback)
    z1, z2 = (row[0] * h1 + row[1] * h2 + u * x for row, u in zip(W, U, strict=True))
    y, w = c[0] * h1 + c[1] * h2, delta**2
    g, q, E = x + w * y, 1 + Y * w, error_bound(w)
    e1, e2 = remainder(z1, s1, 5), remainder(z2, s2, 5)
    r1, r2 = e1 / delta**3, e2 / delta**3
    r = 4 * (g**3 - x**3) / 3 + r1 - r2 / 2

    A = Argument(h1=s1, h2=s2, H=-H + x**3)
    positive, small, bounded = A.suppose(delta > 0), A.suppose(delta <= LARGEST), A.suppose((x >= -1) & (x <= 1))
    held, follows_H = A.invariant(y, -y + x**3 + r, Y), A.invariant(y - H, H - y + r, E)
    close1, close2 = A.cite(taylor_bound(5), is_close(z1, s1, delta, 5), is_close(z2, s2, 2 * delta * q, 5))

    w_range = A.so("w = delta^2", (w > 0) & (w <= LARGEST**2), positive, small)
    d = A.so("d = w y is at most D", (w * y >= -(Y * w)) & (w * y <= Y * w), w_range, held, naming={"w": w, "y": y})
    near = {"d": w * y, "D": Y * w}
    g_size = A.so("so g = x + d is at most q = 1 + D", abs(g) <= q, bounded, d, naming=near)
    cubes = A.so("and g^3 is near x^3", abs(g**3 - x**3) <= q**3 - 1, bounded, d, naming=near)
    seen = A.so("what the neurons see", equal(z1, delta * x) & equal(z2, 2 * delta * g), positive)
    names = {"z1": z1, "z2": z2, "g": g, "q": q, "e1": e1, "e2": e2}
    z1_size = A.so("so z1 is small", abs(z1) <= delta, seen, positive, bounded, naming=names)
    z2_size = A.so("and z2", abs(z2) <= 2 * delta * q, seen, positive, g_size, naming=names)
    r1_size = A.so("so is the remainder e1 of tanh", abs(r1) <= 2 * w / 15, close1, z1_size, positive, naming=names)
    r2_size = A.so("and e2", abs(r2) <= 64 * w * q**5 / 15, close2, z2_size, positive, naming=names)
    names = {"w": w, "cubes": g**3 - x**3, "r1": r1, "r2": r2}
    r_size = A.so("so |r| <= E", abs(r) <= E, cubes, r1_size, r2_size, naming=names)
    v = reals("w")
    powers = [[v <= LARGEST**2, *[v > 0] * k] for k in range(1, 6)]
    E_size = A.so("E is small", K * w >= E, w_range, naming={"w": w}, products=powers)
    names = {"y": y, "r": r, "E": E, "w": w}
    A.inwards("y", held, bounded, r_size, E_size, w_range, given=[positive], naming=names)
    A.inwards("y - H", follows_H, r_size, given=[positive], naming=names)
    return A.shows(statement(feedback), scope="all such delta, inputs and times", assumes=["variation of constants"])


def for_all_delta(feedback: Number = 2) -> Result:
    """The argument; if it fails, the unit step may show that the network does."""
    from prover.analysis.argument import or_refuted
    from prover.analysis.rnn import RNN
    from prover.analysis.witnesses import stays_within

    net = RNN(*weights(LARGEST, feedback))
    return or_refuted(
        argument(feedback), lambda said: stays_within(said, net, lambda x: x**3, [(1, 1)], K * LARGEST**2)
    )


def beats_zero(said: str, P: Callable[[Any], Any]) -> Result:
    """Refutes `said`, that no network is closer than 0 to the integral of exp(-s) P(x(t - s)), if P is x^3."""
    from prover.analysis.argument import follows
    from prover.analysis.enclosures import above, ball, below, less

    x, error, zero = reals("x"), K * LARGEST**2, 1 - ball(-10).exp()
    steps = [prove(equal(P(x), x**3)), for_all_delta(), less("It beats 0.", error, zero, scope="the unit step")]
    if not (proof := follows(said, steps, scope="one network")):
        return proof
    values = {
        "network": f"{network()}, at delta = {brief(LARGEST)}",
        "its error, at most": above(error),
        "that of 0 on the unit step at t = 10, at least": below(zero),
    }
    return replace(proof, verdict="refuted", parts=(), counterexample=Counterexample(values=values))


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
    from prover.analysis.argument import follows
    from prover.analysis.enclosures import above, upper

    require(delta is None or eps is None, "give delta or eps, not both")
    if eps is not None:
        require(eps > 0, "eps must be positive")
        delta = LARGEST
        while K * delta**2 > eps:
            delta /= 10
    if delta is None:
        result = for_all_delta()
        parts = [*result.parts, settled_networks_miss()]
        return follows(result.statement, parts, scope=result.scope, assumes=result.assumes) if result else result
    require(0 < delta <= LARGEST, f"delta must be above 0 and at most {brief(LARGEST)}")
    error, (c, W, U) = error_bound(delta**2), weights(delta)
    result = follows(
        f"At delta = {brief(delta)}, the tanh RNN of width 2 stays within {above(error, 4)} of {TARGET}.",
        [argument(feedback=2)],
        scope="all inputs bounded by 1 and all times",
    )
    return replace(result, details={"error": upper(error, 12), "c": c, "W": W, "U": U})


def counterexample() -> Counterexample:
    """The network, as a witness against any argument that would rule out degree 3."""
    from prover.analysis.enclosures import above
    from prover.analysis.evidence import backed_by

    deltas = [LARGEST**k for k in (1, 2, 3)]
    errors = {brief(delta): above(error_bound(delta**2), 4) for delta in deltas}
    found = Counterexample(
        values={
            "target": TARGET,
            "network": network(),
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
    statement=statement(),
    formula=r"\left| \tilde H_t(x) - \int_0^\infty e^{-s} x_{t-s}^3 \, ds \right| \le 7\delta^2",
    check=check,
    twin=lambda: for_all_delta(feedback=1),
    errata=errata,
    differs="the argument of Remark A.3 would rule out every homogeneous target of degree above 1, this one too.",
    ours=True,
)
