"""One step of a network in float64. This is the only copy of the neuron rule besides model/rule.py.

A spike is taken from the floats only where the error bound settles it. Otherwise the referee is asked.
"""

from typing import Any

from prover.search.compiled.currents import AGE_C, AGE_U, C, U, current, for_each_tile, setting, slot
from prover.search.compiled.layout import ALPHA, B_V, BETA, KINDS, SILENT, THETA, V_RESET, WIDE
from prover.search.compiled.machine import (
    aside,
    bits_of,
    call,
    fused,
    inline,
    less_one,
    load,
    lowest_bit,
    mask_of,
    most,
    rarely,
    size,
    some,
    spread,
    store,
    where,
)

ZERO, SUBTRACT, ZERO_LATE = KINDS["zero"], KINDS["subtract"], KINDS["zero-late"]
SNNTORCH, PRINTED_1, PRINTED_15 = KINDS["subtract-snntorch"], KINDS["printed-1"], KINDS["printed-15"]
# The entries of `notes`. CLOSEST and TIE each begin a sample, a step, a layer and a neuron.
REWOUND, SAMPLE, TIES, CLOSEST, TIE, NOTES = 0, 1, 2, 3, 7, 11
SPIKE, STORED = 0, 1  # what the referee is asked about


@inline
def held(kind: int, h: Any, p: Any, theta: Any) -> Any:
    """What a late reset holds against the threshold."""
    return where(p, spread(0.0, h) if kind == ZERO_LATE else h - theta, h)


@inline
def stored(kind: int, v: Any, s: Any, p: Any, theta: Any, v_reset: Any) -> Any:
    zero = spread(0.0, v)
    if kind == ZERO:
        return where(s, v_reset, v)
    if kind == SUBTRACT:
        return where(s, v - theta, v)
    if kind == SNNTORCH:
        return v + (where(p, theta, zero) - where(s, theta, zero))
    if kind == PRINTED_1:
        return where(s, zero, v - theta)
    if kind == PRINTED_15:
        return where(s, v, zero)
    return v


@inline
def _note(e: Any, entry: int, t: int, tile: Any, j: int) -> None:
    e.notes[entry], e.notes[entry + 1] = e.notes[SAMPLE], t
    e.notes[entry + 2], e.notes[entry + 3] = tile.layer, tile.first + j


@aside
def _settle(e: Any, tile: Any, t: int, odd: int, s: int, about: int) -> int:
    """Look at each of the `odd` neurons, whose distances and ages are in `scratch`."""
    while odd:
        j = lowest_bit(odd)
        odd &= less_one(odd)
        if j >= tile.size:
            break
        if e.scratch[j] > tile.error:
            if e.scratch[j] / tile.scale < e.closest[0]:
                e.closest[0] = e.scratch[j] / tile.scale * (1 - 2.0**-40)  # an equal one is then no news
                _note(e, CLOSEST, t, tile, j)
        elif e.scratch[WIDE + j] <= tile.oldest:
            if not e.notes[TIE + 1]:
                _note(e, TIE, t, tile, j)
            e.notes[TIES] += 1
        else:
            s = s & ~(1 << j) | call(e.referee, t, tile.layer, tile.first + j, about) << j
    return s


@inline
def _passes(e: Any, tile: Any, t: int, d: Any, age: Any, about: int, watch: bool) -> Any:
    """The threshold test, for potentials that exceed their thresholds by about d.

    Within the error bound, a young potential is a tie, which `cut` decides; an old one goes to the referee.
    """
    s = bits_of(d >= tile.cut)
    if watch or tile.ages or tile.oldest < 0:
        odd = size(d) <= (max(tile.error, e.closest[0] * tile.scale) if watch else tile.error)
        if tile.ages and not watch:
            odd = odd & (age > tile.oldest)
        if rarely(some(odd)):
            store(e.scratch, 0, size(d))
            store(e.scratch, WIDE, age)
            s = _settle(e, tile, t, bits_of(odd), s, about)
    return s


@inline
def _unless(tile: Any, value: Any, age: Any, instead: float) -> Any:
    """The age, unless the value is young and within the bound of 0, and so is 0."""
    return where((size(value) <= tile.error) & (age <= tile.oldest), spread(instead, age), age)


@for_each_tile
@inline
def _neurons(e: Any, tile: Any, zero: Any, t: int, prepared: bool, watch: bool) -> None:
    old, new, row, kind = slot(e, t - 1, 0, tile.place), slot(e, t, 0, tile.place), e.places, tile.kind
    c, age = current(e, tile, zero, t, prepared, True), zero
    if tile.synaptic:
        c = fused(setting(e, tile, ALPHA, zero), load(e.state, old + C * row, zero), c)
        store(e.state, new + C * row, c)
        if tile.ages:
            age = load(e.state, old + AGE_C * row, zero) + 1.0
            store(e.state, new + AGE_C * row, _unless(tile, c, age, -1.0))
    v = fused(setting(e, tile, BETA, zero), load(e.state, old + U * row, zero), c + setting(e, tile, B_V, zero))
    if tile.ages:
        age = most(age, load(e.state, old + AGE_U * row, zero) + 1.0)
    if kind == SILENT:
        u, s = v, bits_of(v != zero)
    else:
        theta, p = setting(e, tile, THETA, zero), 0
        if tile.late:
            p = e.bits[(t - 1) * e.words + tile.passed]
            v = held(kind, v, mask_of(p, zero), theta)
        s = _passes(e, tile, t, v - theta, age, SPIKE, watch)
        u = stored(kind, v, mask_of(s, zero), mask_of(p, zero), theta, setting(e, tile, V_RESET, zero))
        if tile.late:  # the other late resets store the very value that they have just tested
            p = _passes(e, tile, t, u - theta, age, STORED, False) if kind == SNNTORCH else s
            e.bits[t * e.words + tile.passed] = p
        if tile.ages:  # a reset to a value leaves a whole number, and so does a tie
            age = where(mask_of(s if kind == ZERO else 0, zero), zero, _unless(tile, v - theta, age, 0.0))
    if tile.ages:
        store(e.state, new + AGE_U * row, _unless(tile, u, age, -1.0))
    store(e.state, new + U * row, u)
    e.bits[t * e.words + tile.word] = s


@inline
def step(e: Any, t: int, prepared: bool, watch: bool) -> None:
    """From the state of step t-1 and the input bits of step t, the rest of step t.

    `prepared` says that `prepare` has been called for t. `watch` notes the closest approach and the ties.
    """
    e.notes[REWOUND] = min(e.notes[REWOUND], t)
    _neurons(e, t, prepared, watch)
