"""Exact linear algebra for stability, and searches for what a proof of decay or of its failure needs."""

import itertools
from bisect import bisect_left
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq_mat, fmpq_poly

from prover.analysis.enclosures import fraction, rational
from prover.analysis.weights import Square, Vector, positive_diagonal, square, text
from prover.budget import tick
from prover.model.errors import InputError, require
from prover.model.numbers import Number

RATE_DIGITS = 6


def dot(a: Sequence[Any], b: Sequence[Any]) -> Any:
    """For numbers or symbols, like `apply` and `scaled`."""
    return sum(x * y for x, y in zip(a, b, strict=True))


def apply(A: Sequence[Sequence[Any]], v: Sequence[Any]) -> list[Any]:
    return [dot(row, v) for row in A]


def scaled(D: Sequence[Any], N: Sequence[Sequence[Any]]) -> Square:
    """diag(D) N."""
    return tuple(tuple(d * w for w in row) for d, row in zip(D, N, strict=True))


def divided(W: Square, D: Vector) -> Square:
    """The N with W = diag(D) N."""
    return scaled([1 / Fraction(d) for d in D], W)


def product(A: Square, B: Square) -> Square:
    return tuple(tuple(dot(row, column) for column in zip(*B, strict=True)) for row in A)


def largest_entry(W: Square) -> Fraction:
    return max(abs(Fraction(w)) for row in W for w in row)


def _symmetric_part(N: Square) -> list[list[Fraction]]:
    return [[Fraction(N[i][j] + N[j][i], 2) for j in range(len(N))] for i in range(len(N))]


def _flint(A: Sequence[Sequence[Number]]) -> Any:
    return fmpq_mat([list(map(rational, row)) for row in A])


def characteristic(W: Square) -> list[Fraction]:
    """The coefficients of det(sI - W), the leading one first."""
    return list(map(fraction, _flint(W).charpoly().coeffs()))[::-1]


def is_hurwitz(W: Square) -> bool:
    """Whether every eigenvalue has a negative real part, by the Routh-Hurwitz determinants.

    >>> is_hurwitz(((2, -1), (7, -3))), is_hurwitz(((0, -1), (1, 0)))
    (True, False)
    """
    a = dict(enumerate(characteristic(W)))
    minors = ([[a.get(2 * j - i + 1, 0) for j in range(k)] for i in range(k)] for k in range(1, len(W) + 1))
    return all(_flint(minor).det() > 0 for minor in minors)


def completed_squares(N: Square, n: Number = 0) -> list[tuple[Fraction, Vector]]:
    """Pairs (p, l) with n |v|^2 - v.Nv = the sum of p (l.v)^2, by elimination, while the pivots p allow it.

    The k-th l starts with k zeros and a 1. A list that ends with p <= 0 may be cut short there.

    >>> [(int(p), text(l)) for p, l in completed_squares(((-1, 2), (2, -5)))]
    [(1, '[1, -2]'), (1, '[0, 1]')]
    """
    A = [[n * (i == j) - w for j, w in enumerate(row)] for i, row in enumerate(_symmetric_part(N))]
    found: list[tuple[Fraction, Vector]] = []
    for k in range(len(N)):
        tick()
        p = A[k][k]
        l = tuple(w / p if p else int(j == k) for j, w in enumerate(A[k]))
        found.append((p, l))
        if p < 0 or (p == 0 and any(A[k])):
            break
        A = [[w - p * l[i] * l[j] for j, w in enumerate(row)] for i, row in enumerate(A)]
    return found


def not_negative_at(N: Square) -> Vector | None:
    """A vector v != 0 with v.Nv >= 0 and entries within 1/2, or None if N is negative definite.

    >>> text(not_negative_at(((-1, 2), (2, -3))))
    '[1/2, 1/4]'
    """
    squares = completed_squares(N)
    k = next((k for k, (p, _) in enumerate(squares) if p <= 0), None)
    if k is None:
        return None
    v = [Fraction(i == k) for i in range(len(N))]
    for i in reversed(range(k)):
        v[i] = -dot(squares[i][1], v)
    return tuple(x / (2 * max(map(abs, v))) for x in v)


def negative_definite(name: str, given: Any) -> Square:
    """A user's matrix with v.Nv < 0 for all v != 0. It need not be symmetric."""
    N = square(name, given)
    if v := not_negative_at(N):
        value = text(dot(v, apply(N, v)))
        raise InputError(f"{name} must be negative definite, but v.{name}v = {value} at v = {text(v)}")
    return N


def positive_definite(name: str, given: Any) -> Square:
    """A user's symmetric matrix with v.Sv > 0 for all v != 0."""
    S = square(name, given)
    require(tuple(zip(*S, strict=True)) == S, f"{name} must be symmetric")
    if v := not_negative_at(scaled([-1] * len(S), S)):
        value = text(dot(v, apply(S, v)))
        raise InputError(f"{name} must be positive definite, but v.{name}v = {value} at v = {text(v)}")
    return S


def special_hurwitz(D: Any, N: Any) -> tuple[Vector, Square]:
    """A user's factors of W = DN, checked against the hypotheses of Theorem 4.3. D defaults to I."""
    require(N is not None, "D needs an N, such as D=1,2 N=[[-1,2],[2,-5]]")
    N = negative_definite("N", N)
    D = (1,) * len(N) if D is None else positive_diagonal("D", D)
    require(len(D) == len(N), f"D is {len(D)} by {len(D)}, but N is {len(N)} by {len(N)}")
    return D, N


def top_eigenvalue(N: Square) -> Fraction:
    """That of (N + N^T)/2: itself if rational, else a decimal just above it. It is a proposal to check.

    >>> text(top_eigenvalue(((-2, -1), (-1, -2)))), float(top_eigenvalue(((-1, 2), (2, -5))))
    ('-1', -0.171572)
    """
    factors = [factor for factor, _ in _flint(_symmetric_part(N)).charpoly().factor()[1]]
    return max(fraction(-p[0] / p[1]) if p.degree() == 1 else _just_above(p) for p in factors)


def _just_above(p: Any) -> Fraction:
    """The least short decimal above the roots of p, all real and not 0. FLINT's own search stalls on clusters."""
    whole = p.numer() if p[p.degree()] > 0 else -p.numer()
    reach = whole.height_bits() // 3 + 2  # each root lies between 10^-reach and 10^reach in size
    unit = 10 ** (RATE_DIGITS - 1)

    def decimal(k: int) -> Fraction:
        decade, digits = divmod(abs(k), 9 * unit)
        return Fraction((1 if k > 0 else -1) * (unit + digits) * 10**decade, unit * 10**reach)

    def is_above(k: int) -> bool:
        tick()
        return all(c > 0 for c in fmpq_poly(whole)(fmpq_poly([rational(decimal(k)), 1])).coeffs())

    places = range(-18 * unit * reach, 18 * unit * reach)
    return decimal(places[bisect_left(places, True, key=is_above)])


def diagonal_factor(W: Square) -> Vector | None:
    """A positive D for which W = DN with N negative definite, if a floating-point search finds one.

    The top eigenvalue of PW + (PW)^T is convex in the diagonal P = 1/D, so the ellipsoid method minimises
    it over 0 < P <= 1, which also makes the rate of decay that D certifies nearly the best.

    >>> diagonal_factor(((2, -1), (7, -3))) is None
    True
    """
    import numpy as np

    m = len(W)
    if any(W[i][i] >= 0 for i in range(m)):
        return None
    if m == 1:
        return (1,)
    largest = largest_entry(W)
    A = np.array([[float(Fraction(w) / largest) for w in row] for row in W])
    P, shape, best, lowest = np.full(m, 0.5), np.eye(m) * m**0.5 / 2, np.ones(m), 0.0
    for _ in range(60 * m * m):
        tick()
        i = np.argmax(abs(P - 0.5))
        if 0 < P[i] < 1:
            values, vectors = np.linalg.eigh(P[:, None] * A + A.T * P)
            slope = vectors[:, -1] * (A @ vectors[:, -1])
            if values[-1] < lowest:
                best, lowest = P, values[-1]
        else:
            slope = np.eye(m)[i] * (P[i] - 0.5)
        cut = shape.T @ slope
        if not np.linalg.norm(cut) > 1e-100:
            break
        cut /= np.linalg.norm(cut)
        step, growth = shape @ cut, m / (m * m - 1) ** 0.5
        P, shape = P - step / (m + 1), growth * shape + (m / (m + 1) - growth) * np.outer(step, cut)
    short = (tuple(Fraction(f"{best.max() / p:.{digits}g}") for p in best) for digits in (3, 6, 15))
    return next((D for D in short if not_negative_at(divided(W, D)) is None), None)


def trapping_corner(W: Square) -> tuple[Vector, Fraction] | None:
    """Signs s and 0 < r < 1 with s_i (Wv)_i > 0 wherever r <= s_j v_j <= 1 for all j, if there are any.

    >>> trapping_corner(((2, -1), (7, -3)))
    ((1, 1), Fraction(3, 4))
    """
    for rest in itertools.product((1, -1), repeat=len(W) - 1):
        tick()
        s = (1, *rest)
        if all(sign * dot(row, s) > 0 for sign, row in zip(s, W, strict=True)):
            rows = [[a * w * b for w, b in zip(row, s, strict=True)] for a, row in zip(s, W, strict=True)]
            r = Fraction(1, 2)
            while not all(sum(min(w, r * w) for w in row) > 0 for row in rows):
                tick()
                r = (1 + r) / 2
            return s, r
    return None
