"""Proposition A.1 with Lemmas A.1 and A.2: scaled down far enough, a tanh RNN is nearly linear.

With W = -diag(a) the neurons do not interact, so the lemmas speak of one: h' = s = sigma(z), where
z = u - a h, and its drive u = U_i x is at most b in size. The linear neuron is g' = u - a g.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

from prover import Claim, Counterexample, Curves, Erratum, Number, Result, brief, require, witness
from prover.symbolic import equal, prove, reals, where
from theorems.nonlinear import PAPER

STATEMENT = (
    "For W = -diag(a) with every a_i > 0, the tanh RNN (Mc, W, U/M) stays within "
    "8/(3 M^2) sum_i |c_i| |U_i|^3 / a_i of the linear RNN (c, W, U), at all times and on all inputs bounded "
    "by 1. With hardtanh it is exact once M >= 2 max |U_i|. Here |U_i| is the 1-norm of row i."
)


def one_neuron(share: Number = 1) -> Result:
    """The bound for tanh, or a `share` of it."""
    from prover.analysis.argument import Argument
    from prover.analysis.rescaling import CONSTANT, drift
    from prover.analysis.tanh_bounds import is_close, keeps_sign, taylor_bound

    a, b, g, h, s, u = reals("a b g h s u")
    z, most = u - a * h, drift(b, share * CONSTANT)
    A = Argument(h=s, g=u - a * g)
    leak, drive = A.suppose(a > 0), A.suppose(abs(u) <= b)
    sign, close = A.cite(taylor_bound(3), keeps_sign(z, s), is_close(z, s, 2 * b, 3))
    held = A.invariant(a * h, a * s, b)
    A.inwards("a h", held, leak, drive, sign)
    small = A.so("so z stays small", abs(z) <= 2 * b, drive, held)
    A.so("and so does h', as in Lemma A.1", abs(s) <= 2 * b, small, sign)
    near = A.so("tanh is nearly linear there", abs(s - z) <= drift(b), small, close)
    gap = a * (h - g)
    apart = A.invariant(gap, a * (s - z - gap), most)
    A.inwards("a (h - g)", apart, leak, near, naming={"e": s - z, "gap": gap, "B": drift(b)})
    return A.shows(
        f"A tanh neuron with leak a > 0 and drive at most b stays within {most}/a of the linear one.",
        scope="all a and b, inputs and times",
    )


def flipped(statement: str, share: Number) -> Result:
    """Try the bound where it is tightest: z nears 2b when a long input flips."""
    from prover.analysis.rescaling import drift
    from prover.analysis.rnn import RNN
    from prover.analysis.witnesses import stays_within

    b, x = Fraction(1, 2), [(1, Fraction(2)), (-1, Fraction(3, 5))]
    return stays_within(statement, RNN([1], [[-1]], [b]), lambda value: b * value, x, share * drift(b))


def bound_holds(share: Number = 1) -> Result:
    """What `rescaling_error` rests on. The other claims list it among their parts."""
    from prover.analysis.argument import follows, or_refuted
    from prover.analysis.rescaling import drift, neuron_error

    a, b, c, gap = reals("a b c gap")
    neuron = or_refuted(one_neuron(share), lambda statement: flipped(statement, share))
    if not neuron:
        return neuron
    adds = prove(abs(c * gap) <= neuron_error(c, b, a), [a > 0, abs(a * gap) <= drift(b)], name="its share")
    return follows(
        neuron.statement, [*neuron.parts, adds], scope=neuron.scope, assumes=[*neuron.assumes, "triangle inequality"]
    )


def hardtanh_is_exact() -> Result:
    from prover.analysis.argument import Argument

    a, b, g, h, u = reals("a b g h u")
    z = u - a * h
    s = where(z > 1, 1, where(z < -1, -1, z))
    A = Argument(h=s, g=u - a * g)
    leak, drive, weak = A.suppose(a > 0), A.suppose(abs(u) <= b), A.suppose(2 * b <= 1)
    held = A.invariant(a * h, a * s, b)
    linear = A.so("hardtanh never saturates", equal(s, z), drive, weak, held)
    A.inwards("a h", held, leak, drive, linear, naming={"s": s})
    A.inwards("h - g", A.invariant(h - g, s - (u - a * g), 0), linear, naming={"s": s})
    return A.shows(
        "A hardtanh neuron with leak a > 0 and drive at most 1/2 is the linear one.", scope="all a, inputs and times"
    )


def rescaling() -> Iterator[Result]:
    from prover.analysis.rescaling import neuron_error

    a, b, c, g, M, u = reals("a b c g M u")
    yield bound_holds()
    yield hardtanh_is_exact()
    yield prove(
        equal((u - a * g) / M, u / M - a * (g / M)) & equal(M * c * (g / M), c * g),
        [M > 0],
        name="rescaled, a linear neuron has the state g/M and the same output",
    )
    yield prove(
        equal(neuron_error(M * c, b / M, a), 8 * abs(c) * b**3 / (3 * M**2 * a)),
        [a > 0, M > 0],
        name="rescaled, a neuron's share",
    )


def lemmas() -> Iterator[Result]:
    """For tanh, v = h' obeys v' = -a (1 - v^2) v once the input is constant, and sigma' = 1 - v^2."""
    a, b, E, v = reals("a b E v")
    decay = prove(
        2 * v * (-a * (1 - v**2) * v) <= -a * v**2,
        [a > 0, v**2 <= Fraction(1, 4)],
        name="Lemma A.1: once |v| <= 1/2, v^2 decays at the rate a",
    )
    yield replace(decay, assumes=("comparison principle",))
    yield prove(
        abs((1 - E) * (1 - (1 - v**2))) <= (2 * b) ** 2,
        [E >= 0, E <= 1, abs(v) <= 2 * b],
        name="Lemma A.2, with E = exp(-a (t - r))",
    )


def check(rates: Any = None, c: Any = None, U: Any = None, M: Number | None = None) -> Result:
    """Without parameters, every network. With `rates` (the a_i), that one; c and U default to ones."""
    from prover.analysis.argument import follows

    if rates is None:
        require(c is None and U is None and M is None, "c, U and M need rates, such as rates=1,2 for -diag(1, 2)")
        return follows(STATEMENT, [*rescaling(), *lemmas()], scope="every width, all such weights, inputs and times")

    from prover.analysis.enclosures import above, upper
    from prover.analysis.kernels import MAX_TERMS
    from prover.analysis.rescaling import drives, rescaling_error
    from prover.analysis.rnn import diagonal_rnn
    from prover.analysis.weights import text, vector

    a = vector("rates", rates, MAX_TERMS)
    require(min(a) > 0, f"every rate must be positive, and {brief(min(a))} is not: W must be stable")
    c, U = (vector(name, [1] * len(a) if x is None else x, MAX_TERMS) for name, x in (("c", c), ("U", U)))
    require(len(c) == len(U) == len(a), "c and U need one entry for each rate")
    require(M is None or M > 0, "M must be positive")
    net = diagonal_rnn(c, a, U)
    bound, exact_from = rescaling_error(net) / (M or 1) ** 2, 2 * max(drives(net))
    result = follows(
        f"For W = -diag({text(a)}), c = {text(c)} and U = {text(U)}, the tanh RNN (Mc, W, U/M) stays within "
        + (
            f"{above(bound, 4)} of the linear RNN at M = {brief(M)}"
            if M
            else f"{above(bound, 4)}/M^2 of the linear RNN"
        )
        + f". With hardtanh it is exact for M >= {brief(exact_from)}.",
        rescaling(),
        scope="all inputs bounded by 1 and all times",
    )
    return replace(result, details={"error" if M else "error times M^2": upper(bound, 12)})


def unstable() -> Counterexample:
    """W = U = c = 1 on the unit step gives e^t - 1 >= t + t^2/2. A tanh RNN gives at most C t, C = |c|."""
    from prover.analysis.enclosures import ball, below
    from prover.analysis.evidence import backed_by

    C, eps, t = reals("C eps t")
    escapes = prove(t + t**2 / 2 - C * t > eps, [C >= 0, eps > 0, t >= 2 * C, t > eps])
    M, at = 1000, 10
    gap = ball(at).exp() - 1 - M * at
    times = [k / 4 for k in range(1, 4 * at + 9)]
    found = Counterexample(
        values={
            "linear RNN": "W = U = c = 1, on the unit step",
            "every tanh RNN, with C = |c|": escapes.statement,
            f"error at M = {M} and t = {at}, at least": below(gap, 5),
        },
        curves=Curves(
            "t",
            "output",
            {
                "linear RNN": [(s, float(ball(s).exp() - 1)) for s in times],
                f"the most that tanh gives at M = {M}": [(s, M * s) for s in times],
            },
        ),
    )
    return backed_by(replace(escapes, assumes=("Taylor's theorem", "mean value theorem")), found)


def errata() -> Iterator[Erratum]:
    import sympy

    from prover.analysis.enclosures import ball, less
    from prover.analysis.identities import identity

    yield Erratum(
        "Proposition A.1",
        "statement",
        "It speaks of any linear RNN. An unstable one grows exponentially, and the output of a tanh RNN "
        "grows at most linearly.",
        "Ask for a stable W. The proof, and every use of it, has a negative diagonal one.",
        unstable(),
    )
    w, v, linear, slope, drive = sympy.symbols("w v v_linear slope drive", real=True)
    true, printed = slope * (w * v + drive) - (w * linear + drive), w * (v - linear) + (1 - slope) * (w * v + drive)
    yield Erratum(
        "Proof of Proposition A.1, the difference of the velocities",
        "typo",
        "The factor I - diag(sigma') has the wrong sign. So has the difference of the outputs, and the two "
        "slips cancel. Below, slope is sigma', drive is U x', left is the true derivative and right the printed one.",
        "Flip both signs.",
        witness(identity("The printed equation holds.", true, printed)),
    )
    yield Erratum(
        "Proof of Proposition A.1, case (ii)",
        "typo",
        "It ends at epsilon, where (30) claims epsilon/2.",
        "Double M_2.",
    )
    # The integral of exp(w (s - r) / 2) over 0 <= r <= R, at w = -1 and s = 1.
    R = 40
    partial = 2 * (ball(Fraction(R - 1, 2)).exp() - ball(Fraction(-1, 2)).exp())
    yield Erratum(
        "Proof of Lemma A.1",
        "proof",
        "The integral that defines C diverges, as its exponent grows with r: left is its part up to R, and "
        "right the intended value 2/|w|. Absolute values and a factor sup sigma' are missing too, M_1 depends "
        "on K, and T has two meanings.",
        "Integrate exp(w r / 2). For tanh, C = 2 |U| works, with no K or T.",
        witness(less("It is at most 2/|w|.", partial, 2, strict=False, scope="", values={"w": -1, "s": 1, "R": R})),
    )
    E, z = reals("E v")
    yield Erratum(
        "Proof of Lemma A.2",
        "typo",
        "The first inequality is strict, but both sides are 0 at v = 0. Below, E is exp(w (t - r)).",
        "Make it weak.",
        witness(prove((1 - E) * z**2 < z**2, [E > 0, E < 1])),
    )


claim = Claim(
    name="tanh-rescaling",
    paper=PAPER,
    place="Proposition A.1",
    numbers=("A.1", "Lemma A.1", "Lemma A.2", "Remark A.2"),
    statement=STATEMENT,
    formula=r"|\tilde H_t(x) - \bar H_t(x)| \le \frac{8}{3M^2} \sum_i \frac{|c_i|\,\|U_i\|_1^3}{a_i}",
    check=check,
    # An eighth of the bound forgets that z reaches 2b when the input flips.
    twin=lambda: bound_holds(Fraction(1, 8)),
    errata=errata,
    differs="false for an unstable W. It also allows any activation that meets (9); this is tanh and hardtanh.",
)
