"""Pruning: from one state, bound the steps that remain for all inputs at once.

The bounds go through the pieces of the compiled step, under the same error bound (docs/filter.md).
A spike is then sure, in `Engine.bits`, or open, in `Ahead.open`.
"""

from typing import Any, NamedTuple

from prover.search.compiled.currents import (
    AGE_C,
    AGE_U,
    C,
    U,
    add_listed,
    add_tabled,
    current,
    for_each_tile,
    list_sources,
    setting,
    slot,
)
from prover.search.compiled.layout import ALPHA, B_V, BETA, SILENT, THETA, V_RESET
from prover.search.compiled.machine import bits_of, inline, least, load, mask_of, most, spread, store, where
from prover.search.compiled.step import held, stored

# Lower ends lie where values do, and upper ends where their ages would.
U_TOP, C_TOP = AGE_U, AGE_C
NOWHERE = 1e305


class Ahead(NamedTuple):
    open: Any
    minus: Any  # the negative weights, and the positive ones
    plus: Any


@inline
def _currents(e: Any, tile: Any, zero: Any, a: Any, start: int, t: int) -> Any:
    """The ends of the current."""
    lo = hi = current(e, tile, zero, t, True, False)
    first, end = tile.instant, tile.delayed if t == start else tile.end
    if tile.tabled:
        lo = add_tabled(e, tile, a.minus, a.open, first, end, start, t, lo)
        return lo, add_tabled(e, tile, a.plus, a.open, first, end, start, t, hi)
    for top in range(1 - tile.real, 2):  # the lower end of an open spike is 0, and adds nothing
        list_sources(e, a.open, first, end, start, t, U_TOP if top else U, float(top))
        lo = add_listed(e.rows, e.factors, a.minus if top else a.plus, tile.weights, len(zero), lo)
        hi = add_listed(e.rows, e.factors, a.plus if top else a.minus, tile.weights, len(zero), hi)
    return lo, hi


@inline
def _plus(lo: Any, hi: Any, one: Any, other: Any) -> Any:
    """[lo, hi] plus the interval between two ends."""
    return lo + least(one, other), hi + most(one, other)


@inline
def _outcomes(tile: Any, lo: Any, hi: Any, theta: Any) -> Any:
    """Where the threshold test may pass, and where it may fail."""
    return bits_of(hi - theta >= tile.maybe), ~bits_of(lo - theta >= tile.sure)


@inline
def _reset(tile: Any, h_lo: Any, h_hi: Any, passed: int, failed: int, theta: Any, v_reset: Any) -> Any:
    """Where a spike may come and may fail to, and the ends of what is stored, over each p and s that may occur."""
    may = may_not = 0
    bottom, top = spread(NOWHERE, theta), spread(-NOWHERE, theta)
    for late in range(1 + tile.late):
        p, possible = mask_of(-late, theta), passed if late else failed
        lo, hi = (held(tile.kind, h_lo, p, theta), held(tile.kind, h_hi, p, theta)) if late else (h_lo, h_hi)
        fires, fails = _outcomes(tile, lo, hi, theta)
        may, may_not = may | fires & possible, may_not | fails & possible
        # For a given p and s, every reset is a non-decreasing function of the potential.
        for spike in range(2):
            s, occurs = mask_of(-spike, theta), mask_of((fires if spike else fails) & possible, theta)
            one = stored(tile.kind, most(lo, theta) if spike else lo, s, p, theta, v_reset)
            other = stored(tile.kind, hi if spike else least(hi, theta), s, p, theta, v_reset)
            bottom, top = where(occurs, least(bottom, one), bottom), where(occurs, most(top, other), top)
    return may, may_not, bottom, top


@for_each_tile
@inline
def _bound(e: Any, tile: Any, zero: Any, a: Any, start: int, t: int, last: bool) -> None:
    old, new, row = slot(e, t - 1, 0, tile.place), slot(e, t, 0, tile.place), e.places
    u_top, c_top = (U, C) if t == start else (U_TOP, C_TOP)
    lo, hi = _currents(e, tile, zero, a, start, t)
    if tile.synaptic:
        alpha = setting(e, tile, ALPHA, zero)
        c_lo, c_hi = load(e.state, old + C * row, zero), load(e.state, old + c_top * row, zero)
        lo, hi = _plus(lo, hi, alpha * c_lo, alpha * c_hi)
        store(e.state, new + C * row, lo)
        store(e.state, new + C_TOP * row, hi)
    beta, b_v, theta = setting(e, tile, BETA, zero), setting(e, tile, B_V, zero), setting(e, tile, THETA, zero)
    u_lo, u_hi = load(e.state, old + U * row, zero), load(e.state, old + u_top * row, zero)
    lo, hi = _plus(lo + b_v, hi + b_v, beta * u_lo, beta * u_hi)
    if tile.kind != SILENT and last and not tile.late:
        may, may_not = _outcomes(tile, lo, hi, theta)
    else:
        may = may_not = -1  # a real output counts as open, with its ends for a value
        if tile.kind != SILENT:
            passed, failed = _outcomes(tile, u_lo, u_hi, theta) if tile.late else (0, -1)
            may, may_not, lo, hi = _reset(tile, lo, hi, passed, failed, theta, setting(e, tile, V_RESET, zero))
        store(e.state, new + U * row, lo)
        store(e.state, new + U_TOP * row, hi)
    e.bits[t * e.words + tile.word], a.open[t * e.words + tile.word] = may & ~may_not, may & may_not


@inline
def look_ahead(e: Any, a: Any, start: int, t: int, depth: int) -> None:
    """Bound step t for all inputs from `start` on, after the steps before it. `prepare` has been called for t.

    The state and the bits of step t are overwritten.
    """
    e.bits[t * e.words], a.open[t * e.words] = 0, -1
    _bound(e, a, start, t, t == depth)
