"""Proposition A.1 with its constant: how far a tanh RNN with W = -diag(a) is from the linear one."""

from fractions import Fraction
from typing import Any

from prover.analysis.rnn import RNN, Vector
from prover.model.errors import require
from prover.model.numbers import Number

CONSTANT = Fraction(8, 3)


def rates_of(net: RNN) -> Vector:
    """The a_i of W = -diag(a)."""
    off = (w for i, row in enumerate(net.W) for j, w in enumerate(row) if i != j)
    rates = tuple(-row[i] for i, row in enumerate(net.W))
    require(not any(off) and min(rates) > 0, "the bound needs a diagonal W with negative entries")
    return rates


def drives(net: RNN) -> list[Number]:
    """b_i, the most that an input bounded by 1 adds to neuron i."""
    return [sum(max(u, -u) for u in row) for row in net.U]


def drift(b: Any, constant: Number = CONSTANT) -> Any:
    """The bound on a |h - linear h| for a neuron whose drive is at most b."""
    return constant * b**3


def neuron_error(c: Any, b: Any, a: Any) -> Any:
    """What a neuron with readout c, drive at most b and leak a adds to the error."""
    return abs(c) * drift(b) / a


def rescaling_error(net: RNN) -> Fraction:
    """A bound on |tanh output - linear output| over all times and all inputs bounded by 1.

    >>> rescaling_error(RNN([1], [[-1]], [1]).rescaled(10, "tanh"))
    Fraction(2, 75)
    """
    terms = zip(net.c, drives(net), rates_of(net), strict=True)
    return sum((neuron_error(c, b, a) for c, b, a in terms), Fraction(0))


def scale_for(net: RNN, allowance: Number) -> int:
    """The least power of ten M at which (Mc, W, U/M) is within `allowance`, and hardtanh is exact."""
    require(allowance > 0, "eps must be positive")
    M, square = 1, max(rescaling_error(net) / allowance, 4 * max(drives(net)) ** 2)
    while square > M * M:
        M *= 10
    return M
