"""Exponential sums that come close to a kernel. This is search: no bound rests on it."""

from fractions import Fraction

from flint import arb_mat

from prover.analysis.enclosures import ball, lower, middle, precision
from prover.analysis.kernels import Airy, ExponentialSum, Kernel, exponential_sum
from prover.model.errors import require
from prover.model.numbers import Number

MAX_WIDTH = 128


def decay_rate(rho: Kernel) -> Number:
    """A rate beta at which exp(beta t) times rho, and times each of its derivatives, still tends to 0."""
    return Fraction(1, 2) if isinstance(rho, Airy) else Fraction(3, 4) * rho.rates[0]


def fit(rho: Kernel, m: int, spacing: Number | None = None) -> ExponentialSum:
    """Least squares over the rates spacing * (1, ..., m): a polynomial in exp(-spacing t), as in Theorem A.2.

    The weight exp(spacing t / 2) makes a small square error mean a small L1 error.

    >>> [round(float(w)) for w in fit(exponential_sum([(2, 5), (3, 1)]), 3, 1).weights[-2:]]
    [5, 1]
    """
    require(1 <= m <= MAX_WIDTH, f"the width m must be from 1 to {MAX_WIDTH}")
    if spacing is None:
        # Airy's fall past t0 needs slower rates once the oscillation before it is resolved.
        spacing = min(decay_rate(rho), Fraction(16, m)) if isinstance(rho, Airy) else decay_rate(rho)
    rates = [spacing * j for j in range(1, m + 1)]
    with precision(128 + 8 * m):
        a, shift = list(map(ball, rates)), ball(spacing) / 2
        gram = arb_mat([[1 / (p + q - shift) for q in a] for p in a])
        moments = arb_mat(m, 1, rho.transforms([p - shift for p in a]))
        weights = gram.solve(moments, algorithm="approx").entries()
    return exponential_sum(zip(rates, (lower(middle(w), 20 + 2 * m) for w in weights), strict=True))
