"""How close tanh is to its Taylor polynomials, on the whole line."""

from collections.abc import Iterator
from typing import Any, Literal

import sympy

from prover.analysis.identities import identity
from prover.results import Result, all_of
from prover.symbolic import conjunction, equal, prove, reals


def _gaps(z: Any, s: Any) -> list[tuple[Any, Any]]:
    """With s = tanh z: its distance from 0, z, z - z^3/3 and z - z^3/3 + 2z^5/15, each with its slope."""
    return [
        (s, 1 - s**2),
        (z - s, s**2),
        (s - z + z**3 / 3, z**2 - s**2),
        (z - z**3 / 3 + 2 * z**5 / 15 - s, 2 * z**4 / 3 - z**2 + s**2),
    ]


def is_odd() -> Result:
    z = sympy.Symbol("z", real=True)
    return identity("tanh(-z) = -tanh z.", sympy.tanh(-z), -sympy.tanh(z))


def _steps(count: int) -> Iterator[Result]:
    """Each gap is odd, so 0 at 0, and rises since the gaps before it are not negative."""
    x, (z, s) = sympy.Symbol("z", real=True), reals("z s")
    gaps = _gaps(z, s)[:count]
    yield is_odd()
    yield prove(conjunction(equal(g, -f) for (f, _), (g, _) in zip(gaps, _gaps(-z, -s), strict=False)))
    yield identity("The slope 1 - tanh^2 z is a square.", 1 - sympy.tanh(x) ** 2, 1 / sympy.cosh(x) ** 2)
    for k, (gap, slope) in enumerate(_gaps(x, sympy.tanh(x))[:count]):
        yield identity(f"The slope of {gap} is {slope}.", gap.diff(x), slope)
        if k:
            known = [z >= 0, *(f >= 0 for f, _ in gaps[:k])]
            yield prove(gaps[k][1] >= 0, known, instance={"z": 0, "s": 0}, products=[[z, z >= 0, known[-2]]])


def taylor_bound(order: Literal[3, 5]) -> Result:
    """The error of tanh's Taylor polynomial is at most the first term left out, whose degree is `order`.

    >>> taylor_bound(3).verdict
    'proved'
    """
    bound = "|tanh z - z| <= Z^3/3" if order == 3 else "|tanh z - z + z^3/3| <= 2 Z^5/15"
    return all_of(
        f"tanh z lies between 0 and z, and |z| <= Z gives {bound}.",
        _steps(3 if order == 3 else 4),
        scope="all real z",
        at_most="proved",
        assumes=["mean value theorem"],
    )
