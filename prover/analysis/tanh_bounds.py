"""How close tanh is to its Taylor polynomials, on the whole line."""

from collections.abc import Iterator
from typing import Any, Literal, TypeAlias

import sympy

from prover.analysis.argument import follows
from prover.analysis.identities import identity
from prover.results import Result
from prover.symbolic import conjunction, equal, implies, prove, reals

Order: TypeAlias = Literal[3, 5]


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


def keeps_sign(z: Any, s: Any) -> Any:
    """s = tanh z lies between 0 and z."""
    return implies(z >= 0, (s >= 0) & (s <= z)) & implies(z <= 0, (s <= 0) & (s >= z))


def remainder(z: Any, s: Any, order: Order) -> Any:
    """s = tanh z, less the terms of its series below the degree `order`."""
    return s - z if order == 3 else s - z + z**3 / 3


def is_close(z: Any, s: Any, Z: Any, order: Order) -> Any:
    """The remainder is at most the first term left out."""
    return implies(abs(z) <= Z, abs(remainder(z, s, order)) <= (Z**3 / 3 if order == 3 else 2 * Z**5 / 15))


def _steps(order: Order) -> Iterator[Result]:
    """Each gap is odd, so 0 at 0, and rises since the gaps before it are not negative."""
    x, (z, s, Z), count = sympy.Symbol("z", real=True), reals("z s Z"), 3 if order == 3 else 4
    gaps = _gaps(z, s)[:count]
    yield is_odd()
    yield prove(conjunction(equal(g, -f) for (f, _), (g, _) in zip(gaps, _gaps(-z, -s), strict=False)))
    for k, (gap, slope) in enumerate(_gaps(x, sympy.tanh(x))[:count]):
        yield identity(f"The slope of {gap} is {slope}.", gap.diff(x), slope)
        if k:
            known = [z >= 0, *(f >= 0 for f, _ in gaps[:k])]
            yield prove(gaps[k][1] >= 0, known, instance={"z": 0, "s": 0}, products=[[z, z >= 0, known[-2]]])
        else:
            yield identity("That slope is a square.", slope, 1 / sympy.cosh(x) ** 2)
    for sign in (1, -1):
        known = [sign * z >= 0, *(sign * f >= 0 for f, _ in gaps)]
        powers = [[sign * z <= Z, *[known[0]] * i, *[sign * z <= Z] * (order - 1 - i)] for i in range(order)]
        yield prove(keeps_sign(z, s) & is_close(z, s, Z, order), known, instance={"z": 0, "s": 0}, products=powers)


def taylor_bound(order: Order) -> Result:
    """`keeps_sign` and `is_close` hold for every z and Z.

    >>> taylor_bound(3).verdict
    'proved'
    """
    z, s, Z = reals("z s Z")
    return follows(
        f"s = tanh z lies between 0 and z, and {is_close(z, s, Z, order)}.",
        _steps(order),
        scope="all real z and Z",
        assumes=["mean value theorem"],
    )
