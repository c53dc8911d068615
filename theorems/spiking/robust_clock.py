"""Ours. The clock of Lemma D.6 meets its threshold exactly, so rounding can make it late. This one has a margin.

Adding 1/(t0 - 1/2) a step, the potential is half an increment short of 1 at step t0 - 1, and half an
increment past it at step t0. An increment is at most 2, so the weight -2T keeps it silent from then on.
"""

from dataclasses import replace
from fractions import Fraction

from prover import (
    Claim,
    Network,
    Result,
    all_of,
    causal_map,
    equiv,
    every,
    floats,
    require,
    tracked,
    witness,
)
from theorems.spiking import PAPER, extraction

LONGEST = 64
DTYPES = ("float32", "float64")


def build(T: int = LONGEST, t0: int = 10, n: int = 1) -> Network:
    """The network of Lemma D.6 with the new clock."""
    require(1 <= t0 <= T and n >= 1, "robust-clock needs 1 <= t0 <= T and n >= 1")
    copy, clock, both = extraction.layers(n, 2 * T, t0)
    return Network(n, [copy, replace(clock, b=[0] * n + [1 / (t0 - Fraction(1, 2))] * n), both])


def _extracts(T: int, t0: int) -> Result:
    return equiv(build(T, t0), causal_map(lambda t, x, prev: [x[0] * (t == t0)], n=1, m=1, T=T))


def _papers(T: int, t0: int, dtype: str) -> Result:
    return floats(Network(1, extraction.layers(1, T, t0)), [[1]] * t0, dtype=dtype)


def _is_late(T: int, t0: int, dtype: str) -> bool:
    """Whether a floating-point run of the paper's network misses the spike of step t0."""
    result = _papers(T, t0, dtype)
    return not result and witness(result).step == t0


def check(T: int | None = None, t0: int | None = None) -> Result:
    steps = max(LONGEST, t0 or 0) if T is None else T
    build(steps, 1 if t0 is None else t0)  # refuses what is outside the hypotheses
    times = range(1, steps + 1) if t0 is None else [t0]
    which = f"each t0 <= {steps}" if t0 is None else f"t0 = {t0}"
    scope = f"{which}; one channel; all binary inputs of {steps} steps"
    exactly = (_extracts(steps, t) for t in tracked("clocks", times))
    parts = [every("In exact arithmetic it extracts step t0.", exactly, scope=scope, at_most="proved")]
    for dtype in DTYPES:
        cases = (floats(build(steps, t), steps=steps, dtype=dtype) for t in tracked(dtype, times))
        statement = f"Rounding to {dtype} changes no spike, in any order of summation."
        parts.append(every(statement, cases, scope=scope, at_most="proved"))
    late = {dtype: [t for t in times if _is_late(steps, t, dtype)] for dtype in DTYPES}
    notes = [
        f"In {dtype} the paper's clock is "
        + (f"late for {len(ts)} of these: t0 = {', '.join(map(str, ts))}." if ts else "not late here.")
        for dtype, ts in late.items()
    ]
    whole = all_of(_statement(steps, which), parts, scope=scope, at_most="proved")
    return replace(whole, details={"late": late}).noting(*notes)


def _statement(T: int, which: str) -> str:
    return (
        f"With the increment 1/(t0 - 1/2) and the self-weight -2T, the network of Lemma D.6 extracts step t0 "
        f"in exact arithmetic, in float32 and in float64, for n = 1, T = {T} and {which}."
    )


claim = Claim(
    name="robust-clock",
    paper=PAPER,
    place="Beyond Lemma D.6",
    statement=_statement(LONGEST, f"each t0 <= {LONGEST}"),
    formula=r"b = \frac{1}{t_0 - 1/2} \quad\Longrightarrow\quad (t_0 - 1)\, b < 1 < t_0\, b",
    check=check,
    twin=lambda: _papers(16, 10, "float64"),
    build=build,
    depends=("extraction",),
    ours=True,
)
