"""Pruning: from one state, bound the steps that remain for all inputs at once.

The bounds go through the pieces of the compiled step, under the same error bound (docs/filter.md).
A spike is then sure, in `Engine.bits`, or open, in `Ahead.open`.
"""

from typing import Any, NamedTuple

import numpy as np

from prover.search.compiled.engine import Filter
from prover.search.compiled.layout import ALPHA, B_V, BETA, BITS, SILENT, THETA, V_RESET
from prover.search.compiled.layout import aligned as zeros
from prover.search.compiled.machine import (
    bits_of,
    inline,
    least,
    load,
    lowest_bit,
    mask_of,
    most,
    spread,
    store,
    where,
)
from prover.search.compiled.step import (
    AGE_C,
    AGE_U,
    CELLS,
    FIELDS,
    C,
    U,
    active,
    add_rows,
    delayed,
    held,
    prepare,
    slot,
    stored,
)

# Lower ends lie where values do, and upper ends where their ages would.
U_TOP, C_TOP = AGE_U, AGE_C
NOWHERE = 1e305


class Ahead(NamedTuple):
    open: Any
    rows: Any  # the open sources of a tile: their rows of weights, and their lower and upper ends
    lows: Any
    highs: Any


def ahead(shared: Filter) -> Ahead:
    plan = shared.layout
    words = zeros(plan.words * (shared.steps + 1), np.int64)
    return Ahead(words, zeros(plan.rows, np.int64), zeros(plan.rows), zeros(plan.rows))


@inline
def _open_sources(e: Any, a: Any, tile: Any, start: int, t: int) -> int:
    count = 0
    for k in range(tile.instant, tile.delayed if t == start else tile.end):
        link = e.links[k]
        then = t - link.delay
        word = a.open[then * e.words + link.word] & link.mask if then >= start else 0
        while word:
            j = lowest_bit(word)
            a.rows[count], a.lows[count], a.highs[count] = link.row + j, 0.0, 1.0
            if link.place != BITS:
                at = slot(e, then, link.place + (j & 56)) + (j & 7)
                a.lows[count], a.highs[count] = e.state[at + U], e.state[at + U_TOP]
            count += 1
            word &= word - 1
    return count


@inline
def _plus(lo: Any, hi: Any, one: Any, other: Any) -> Any:
    """[lo, hi] plus the interval between two ends."""
    return lo + least(one, other), hi + most(one, other)


@inline
def _fire(tile: Any, lo: Any, hi: Any, p: Any, theta: Any, v_reset: Any) -> Any:
    """Where a spike may come and may fail to, and the ends of what is then stored."""
    can, can_fail = hi - theta >= tile.maybe, mask_of(~bits_of(lo - theta >= tile.sure))
    kind, no, yes, nowhere = tile.kind, mask_of(0), mask_of(255), spread(NOWHERE)
    # For a given outcome, every reset is a non-decreasing function of the potential.
    lo0, hi0 = stored(kind, lo, no, p, theta, v_reset), stored(kind, least(hi, theta), no, p, theta, v_reset)
    lo1, hi1 = stored(kind, most(lo, theta), yes, p, theta, v_reset), stored(kind, hi, yes, p, theta, v_reset)
    bottom = least(where(can_fail, lo0, nowhere), where(can, lo1, nowhere))
    top = most(where(can_fail, hi0, nowhere * -1.0), where(can, hi1, nowhere * -1.0))
    return bits_of(can), bits_of(can_fail), bottom, top


@inline
def _tile(e: Any, a: Any, tile: Any, start: int, t: int, last: bool, current: int, count: int) -> None:
    old, new, cell = slot(e, t - 1, tile.place), slot(e, t, tile.place), CELLS * tile.place
    u_top, c_top = (U, C) if t == start else (U_TOP, C_TOP)
    may = may_not = i = 0
    while i < tile.width:
        lo = hi = load(e.sums, current + i)
        for k in range(count):
            w = load(e.weights, tile.weights + a.rows[k] * tile.width + i)
            lo, hi = _plus(lo, hi, w * a.lows[k], w * a.highs[k])
        if tile.synaptic:
            alpha = load(e.cells, cell + ALPHA)
            lo, hi = _plus(lo, hi, alpha * load(e.state, old + C), alpha * load(e.state, old + c_top))
            store(e.state, new + C, lo)
            store(e.state, new + C_TOP, hi)
        beta, b_v, theta = load(e.cells, cell + BETA), load(e.cells, cell + B_V), load(e.cells, cell + THETA)
        u_lo, u_hi = load(e.state, old + U), load(e.state, old + u_top)
        lo, hi = _plus(lo + b_v, hi + b_v, beta * u_lo, beta * u_hi)
        can = can_fail = 255  # a real output counts as open, with its ends for a value
        if tile.kind != SILENT and last and not tile.late:
            can, can_fail = bits_of(hi - theta >= tile.maybe), ~bits_of(lo - theta >= tile.sure) & 255
        elif tile.kind != SILENT:
            v_reset, h_lo, h_hi = load(e.cells, cell + V_RESET), lo, hi
            can, can_fail, lo, hi = 0, 0, spread(NOWHERE), spread(-NOWHERE)
            for passed in range(1 + tile.late):
                p, possible = mask_of(255 * passed), 255
                if tile.late:
                    possible = bits_of(u_hi - theta >= tile.maybe) if passed else ~bits_of(u_lo - theta >= tile.sure)
                v_lo, v_hi = held(tile.kind, h_lo, p, theta), held(tile.kind, h_hi, p, theta)
                fires, fails, bottom, top = _fire(tile, v_lo, v_hi, p, theta, v_reset)
                can, can_fail = can | fires & possible, can_fail | fails & possible
                lo, hi = where(mask_of(possible), least(lo, bottom), lo), where(mask_of(possible), most(hi, top), hi)
        if not last or tile.kind == SILENT:
            store(e.state, new + U, lo)
            store(e.state, new + U_TOP, hi)
        may, may_not = may | can << i, may_not | can_fail << i
        i, old, new, cell = i + 8, old + 8 * FIELDS, new + 8 * FIELDS, cell + 8 * CELLS
    e.bits[t * e.words + tile.word], a.open[t * e.words + tile.word] = may & ~may_not, may & may_not


@inline
def look_ahead(e: Any, a: Any, start: int, depth: int, shown: int, forbidden: Any) -> int:
    """The last step up to which no input from `start` on can set a forbidden output bit.

    `prepare` has been called for `start`. The state and the bits of later steps are overwritten.
    """
    for t in range(start, depth + 1):
        if t > start:
            prepare(e, t)
        e.bits[t * e.words], a.open[t * e.words] = 0, -1
        count = loose = 0
        for k in range(len(e.tiles)):
            tile = e.tiles[k]
            if not tile.alike:
                count, loose = active(e, tile.instant, tile.delayed, t), _open_sources(e, a, tile, start, t)
            current = delayed(e, t, tile)
            if count:
                add_rows(e, tile, count, current, e.places)
                current = e.places
            _tile(e, a, tile, start, t, t == depth, current, loose)
        for w in range(len(forbidden)):
            at = t * e.words + shown + w
            if (e.bits[at] | a.open[at]) & forbidden[w, 0]:
                return t - 1
    return depth
