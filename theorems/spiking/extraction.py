"""Lemma D.6: three layers pass the input of step t0 and silence every other step."""

from fractions import Fraction
from typing import Any

from prover import Layer, blocks, diagonal, eye, zeros


def layers(n: int, T: Any, t0: Any, reset: str = "zero") -> list[Layer]:
    """Copy x; copy it again beside n clocks that fire at t0; AND the two. T and t0 may be symbols."""
    I, O = eye(n), zeros(n, n)
    half = Fraction(1, 2) * I
    return [
        Layer(blocks([[I], [O]]), b=[0] * n + [-1] * n, beta=1, reset=reset),
        Layer(diagonal([I, O]), diagonal([O, -T * I]), b=[0] * n + [Fraction(1) / t0] * n, beta=1, reset=reset),
        Layer(blocks([[half, half]]), beta=0, reset=reset),
    ]
