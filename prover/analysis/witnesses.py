"""Inputs on which a tanh RNN provably misses its target: both outputs are enclosed with Arb."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

from flint import arb_mat

from prover.analysis.enclosures import Ball, ball, between, less, precision, shown
from prover.analysis.rnn import RNN
from prover.analysis.weights import text
from prover.budget import tick
from prover.model.errors import require
from prover.model.numbers import Number, brief
from prover.results import Result

Pieces: TypeAlias = Sequence[tuple[Number, Number]]  # an input from time 0: pairs of a value and how long it lasts
STEPS = 2000  # in each piece


def output(net: RNN, x: Pieces) -> Ball:
    """The output after `x`. Over each short step, h moves by the step times a velocity that it has on the way.

    >>> shown(output(RNN([1], [[-1]], [1]), [(1, 1)]), 2)
    '[0.57, 0.59]'
    """
    require(net.activation == "tanh" and len(net.U[0]) == 1, "this encloses a tanh RNN with one input channel")

    def column(entries: Any) -> Any:
        return arb_mat([[ball(entry)] for entry in entries])

    W, h = arb_mat([list(map(ball, row)) for row in net.W]), column([0] * net.width)
    for value, duration in x:
        drive, dt = column(u * value for (u,) in net.U), ball(Fraction(duration) / STEPS)
        for _ in range(STEPS):
            tick()
            v = column([between(-1, 1)] * net.width)
            for _ in range(2):  # a bound on the velocity bounds the path, which bounds the velocity better
                v = column(z.tanh() for z in (W * (h + v * between(0, dt)) + drive).entries())
            h += v * dt
    return (column(net.c).transpose() * h)[0, 0]


def stays_within(statement: str, net: RNN, P: Callable[[Number], Number], x: Pieces, allowed: Number) -> Result:
    """Whether, after `x`, the output is within `allowed` of the integral of exp(-s) P(x(t - s)). P(0) is 0."""
    with precision():
        H, y = ball(0), output(net, x)
        for value, duration in x:
            H = ball(P(value)) + (H - ball(P(value))) * ball(-duration).exp()
        values = {
            "network": f"W = {text(net.W)}, U = {text([u for (u,) in net.U])}, c = {text(net.c)}",
            "input": ", then ".join(f"{brief(value)} for a time of {brief(duration)}" for value, duration in x),
            "output": shown(y, 4),
            "target": shown(H, 4),
        }
        facts = ["mean value theorem", "variation of constants"]
        return less(statement, abs(y - H), allowed, strict=False, scope="one input", assumes=facts, values=values)
