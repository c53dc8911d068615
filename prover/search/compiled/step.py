"""One step of a network in float64. This is the only copy of the neuron rule besides model/rule.py.

A spike is taken from the floats only where the error bound settles it. Otherwise the referee is asked.
"""

from typing import Any, NamedTuple

from prover.search.compiled.layout import ALPHA, B_V, BETA, BITS, KINDS, SETTINGS, SILENT, THETA, V_RESET
from prover.search.compiled.machine import (
    bits_of,
    call,
    fused,
    inline,
    lane,
    load,
    load32,
    load64,
    lowest_bit,
    mask_of,
    most,
    rarely,
    size,
    spread,
    store,
    where,
)

ZERO, SUBTRACT, ZERO_LATE = KINDS["zero"], KINDS["subtract"], KINDS["zero-late"]
SNNTORCH, PRINTED_1, PRINTED_15 = KINDS["subtract-snntorch"], KINDS["printed-1"], KINDS["printed-15"]
# Each run of eight neurons has this state, eight values of each. The odd size spreads it over the cache.
U, C, AGE_U, AGE_C, FIELDS = 0, 8, 16, 24, 5
CELLS = len(SETTINGS)
# The entries of `notes`. CLOSEST and TIE each begin a step, a layer, a neuron and a sample.
REWOUND, SAMPLE, TIES, CLOSEST, TIE, NOTES = 0, 1, 2, 3, 7, 11
SPIKE, STORED = 0, 1  # what the referee is asked about


class Engine(NamedTuple):
    """A network's arrays, and those of one thread."""

    tiles: Any
    links: Any
    weights: Any
    cells: Any
    words: int
    places: int
    ring: int  # step t keeps its state in slot t & ring
    state: Any
    start: Any  # slot 0 as it is before step 1
    bits: Any  # `words` for each step so far: spikes, or which real outputs are not 0
    sums: Any  # `places` each: the biases, a scratch row, and the delayed currents of each slot
    rows: Any  # the rows of weights that a tile is about to add, and what each is multiplied by
    factors: Any
    notes: Any
    closest: Any
    stop: Any
    referee: int


@inline
def slot(e: Any, t: int, place: int) -> Any:
    """Where the state of the neurons from `place` on lies at step t."""
    return FIELDS * ((t & e.ring) * e.places + place)


@inline
def active(e: Any, first: int, end: int, t: int) -> int:
    """List the sources of these links that are not 0."""
    count = 0
    for k in range(first, end):
        link = e.links[k]
        then, row, place = t - link.delay, link.row, link.place
        word = e.bits[then * e.words + link.word] & link.mask if then > 0 else 0
        while word:
            j = lowest_bit(word)
            e.rows[count] = row + j
            e.factors[count] = 1.0 if place == BITS else e.state[slot(e, then, place + (j & 56)) + U + (j & 7)]
            count += 1
            word &= word - 1
    return count


def _adder(fetch: Any) -> Any:
    def add(e: Any, start: int, width: int, count: int, source: int, target: int) -> None:
        total = fetch(e.sums, source)
        for k in range(count):
            total = fused(fetch(e.weights, start + e.rows[k] * width), e.factors[k], total)
        store(e.sums, target, total)

    return inline(add)


_add8, _add32, _add64 = _adder(load), _adder(load32), _adder(load64)


@inline
def add_rows(e: Any, tile: Any, count: int, source: int, target: int) -> None:
    """sums[target] = sums[source] + the listed rows, for each neuron of the tile."""
    start, width, i = tile.weights, tile.width, 0
    if width == 64:
        _add64(e, start, 64, count, source, target)
        return
    if width >= 32:
        _add32(e, start, width, count, source, target)
        i = 32
    while i < width:
        _add8(e, start + i, width, count, source + i, target + i)
        i += 8


@inline
def delayed(e: Any, t: int, tile: Any) -> Any:
    """Where `prepare` leaves the bias and the delayed currents of step t."""
    return tile.place + ((2 + (t & e.ring)) * e.places if tile.end > tile.delayed else 0)


@inline
def prepare(e: Any, t: int) -> None:
    """Add up what reaches step t from earlier steps. It is the same for every input at t."""
    count = 0
    for k in range(len(e.tiles)):
        tile = e.tiles[k]
        if tile.end > tile.delayed:
            count = count if tile.alike else active(e, tile.delayed, tile.end, t)
            add_rows(e, tile, count, tile.place, delayed(e, t, tile))


@inline
def held(kind: int, h: Any, p: Any, theta: Any) -> Any:
    """What a late reset holds against the threshold."""
    return where(p, spread(0.0) if kind == ZERO_LATE else h - theta, h)


@inline
def stored(kind: int, v: Any, s: Any, p: Any, theta: Any, v_reset: Any) -> Any:
    zero = spread(0.0)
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
def _note(e: Any, entry: int, t: int, tile: Any, i: int) -> None:
    e.notes[entry], e.notes[entry + 1], e.notes[entry + 2] = t, tile.layer, tile.first + i
    e.notes[entry + 3] = e.notes[SAMPLE]


@inline
def passes(e: Any, t: int, tile: Any, i: int, d: Any, age: Any, about: int, watch: bool) -> Any:
    """The threshold test of eight neurons whose potentials exceed their thresholds by about d.

    Within the error bound, a young potential is a tie and `cut` decides it; an old one goes to the referee.
    """
    s = d >= tile.cut
    if watch:
        odd = bits_of(size(d) <= max(tile.error, e.closest[0] * tile.scale))
    else:
        odd = bits_of((size(d) <= tile.error) & (age > tile.oldest))
    while rarely(odd != 0):
        j = lowest_bit(odd)
        odd &= odd - 1
        distance = abs(lane(d, j))
        if i + j >= tile.size:
            break
        if distance > tile.error:
            if distance / tile.scale < e.closest[0]:
                e.closest[0] = distance / tile.scale * (1 - 2.0**-40)  # an equal one is then no news
                _note(e, CLOSEST, t, tile, i + j)
        elif lane(age, j) <= tile.oldest:
            if not e.notes[TIE]:
                _note(e, TIE, t, tile, i + j)
            e.notes[TIES] += 1
        else:
            answer = call(e.referee, t, tile.layer, tile.first + i + j, about)
            s = mask_of(bits_of(s) & ~(1 << j) | answer << j)
    return s


@inline
def _aged(tile: Any, value: Any, age: Any) -> Any:
    """A young value within the bound of 0 is 0, and no decay gives that a denominator."""
    return where((size(value) <= tile.error) & (age <= tile.oldest), spread(-1.0), age)


@inline
def _neurons(e: Any, t: int, tile: Any, current: int, watch: bool) -> None:
    kind, late, synaptic, ages = tile.kind, tile.late, tile.synaptic, tile.ages
    old, new, cell = slot(e, t - 1, tile.place), slot(e, t, tile.place), CELLS * tile.place
    before = e.bits[(t - 1) * e.words + tile.passed] if late else 0
    fired = passed = i = 0
    zero = spread(0.0)
    while i < tile.width:
        c, age = load(e.sums, current + i), zero
        if synaptic:
            c = fused(load(e.cells, cell + ALPHA), load(e.state, old + C), c)
            store(e.state, new + C, c)
            if ages:
                age = load(e.state, old + AGE_C) + 1.0
                store(e.state, new + AGE_C, _aged(tile, c, age))
        v = fused(load(e.cells, cell + BETA), load(e.state, old + U), c + load(e.cells, cell + B_V))
        if ages:
            age = most(age, load(e.state, old + AGE_U) + 1.0)
        if kind == SILENT:
            u, s = v, v != zero
        else:
            theta, p = load(e.cells, cell + THETA), mask_of(before >> i)
            if late:
                v = held(kind, v, p, theta)
            s = passes(e, t, tile, i, v - theta, age, SPIKE, watch)
            u = stored(kind, v, s, p, theta, load(e.cells, cell + V_RESET))
            if late:
                p = passes(e, t, tile, i, u - theta, age, STORED, False) if kind == SNNTORCH else s
                passed |= bits_of(p) << i
            if ages:  # a tie and a reset each leave a whole number
                age = where((size(v - theta) <= tile.error) & (age <= tile.oldest), zero, age)
                age = where(s, zero, age) if kind == ZERO else age
        if ages:
            store(e.state, new + AGE_U, _aged(tile, u, age))
        store(e.state, new + U, u)
        fired |= bits_of(s) << i
        i, old, new, cell = i + 8, old + 8 * FIELDS, new + 8 * FIELDS, cell + 8 * CELLS
    e.bits[t * e.words + tile.word] = fired
    if late:
        e.bits[t * e.words + tile.passed] = passed


@inline
def step(e: Any, t: int, prepared: bool, watch: bool) -> None:
    """From the state of step t-1 and the input bits of step t, the rest of step t.

    `prepared` says that `prepare` has been called for t. `watch` notes the closest approach and the ties.
    """
    e.notes[REWOUND] = min(e.notes[REWOUND], t)
    count = 0
    for k in range(len(e.tiles)):
        tile = e.tiles[k]
        if not tile.alike:
            count = active(e, tile.instant, tile.delayed if prepared else tile.end, t)
        current = delayed(e, t, tile) if prepared else tile.place
        if count:
            add_rows(e, tile, count, current, e.places)
            current = e.places
        _neurons(e, t, tile, current, watch)
