"""The arrays that the compiled step works on, and how it adds up a tile's synapses."""

from typing import Any, NamedTuple

import numpy as np

from prover.search.compiled.layout import BITS, MIDDLE, NARROW, WIDE, B
from prover.search.compiled.machine import aside, fused, inline, less_one, load, lowest_bit, ones, store, zeros

# The rows of a step's state. DELAYED is the bias and all that reaches the step from earlier ones.
U, C, AGE_U, AGE_C, DELAYED, FIELDS = range(6)
SPARE = 4  # `list_sources` may write so many entries past the end of its list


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
    bits: Any  # `words` for each step so far: spikes, or which real outputs are not 0
    rows: Any  # how many rows of weights a tile is about to add, then which
    factors: Any  # what each of them is multiplied by
    scratch: Any
    notes: Any
    closest: Any
    stop: Any
    referee: int


@inline
def slot(e: Any, t: int, field: int, place: int) -> Any:
    """Where one row of the state of step t lies, from `place` on."""
    return ((t & e.ring) * FIELDS + field) * e.places + place


@inline
def setting(e: Any, tile: Any, row: int, like: Any) -> Any:
    return load(e.cells, row * e.places + tile.place, like)


@aside
def list_sources(e: Any, bits: Any, first: Any, end: Any, since: int, t: int, field: int, spike: float) -> None:
    """List the sources in `bits` of these links, from step `since` on. A real one has its value in `field`."""
    count = 0
    for k in range(first, end):
        link = e.links[k]
        then, row, place = t - link.delay, link.row, link.place
        word = bits[then * e.words + link.word] & link.mask if then >= since else 0
        at, count, rest = count + 1, count + ones(word), word
        while True:  # several at a time, even past the end: a wrong guess at the count costs the processor more
            for j in range(SPARE):
                e.rows[at + j], e.factors[at + j] = row + ones(link.mask & less_one(rest) & ~rest), spike
                rest &= less_one(rest)
            at += SPARE
            if not rest:
                break
        while place != BITS and word:
            e.factors[count + 1 - ones(word)] = e.state[slot(e, then, field, place + lowest_bit(word))]
            word &= less_one(word)
    e.rows[0] = count


@aside
def add_listed(rows: Any, factors: Any, weights: Any, start: int, width: int, total: Any) -> Any:
    for k in range(1, rows[0] + 1):
        total = fused(load(weights, start + rows[k] * width, total), factors[k], total)
    return total


@inline
def add_tabled(e: Any, tile: Any, weights: Any, bits: Any, first: Any, end: Any, since: int, t: int, total: Any) -> Any:
    width = len(total)
    for k in range(first, end):
        link = e.links[k]
        if t - link.delay >= since:
            word = np.uint64(bits[(t - link.delay) * e.words + link.word] & link.mask) >> np.uint64(link.low)
            start = tile.weights + link.row * width
            while word:
                total = total + load(weights, start + np.int64(word & np.uint64(255)) * width, total)
                word, start = word >> np.uint64(8), start + 256 * width
    return total


@inline
def add(e: Any, tile: Any, first: Any, end: Any, t: int, reuse: bool, total: Any) -> Any:
    """`total` and the currents of these links at step t. With `reuse`, the last tile's list is still there."""
    if tile.tabled:
        return add_tabled(e, tile, e.weights, e.bits, first, end, 1, t, total)
    if not (reuse and tile.alike):
        list_sources(e, e.bits, first, end, 1, t, U, 1.0)
    return add_listed(e.rows, e.factors, e.weights, tile.weights, len(total), total)


def for_each_tile(work: Any) -> Any:
    """Compiled: `work(e, tile, zero, *rest)` for every tile in order, where `zero` is a vector of its width."""

    def each(e: Any, *rest: Any) -> None:
        for tile in e.tiles:
            if tile.width == NARROW:
                work(e, tile, zeros(NARROW), *rest)
            elif tile.width == MIDDLE:
                work(e, tile, zeros(MIDDLE), *rest)
            else:
                work(e, tile, zeros(WIDE), *rest)

    each.__qualname__ = f"each{work.__name__}"
    return inline(each)


@for_each_tile
@inline
def prepare(e: Any, tile: Any, zero: Any, t: int) -> None:
    """Add up what reaches step t from earlier steps. It is the same for every input at t."""
    if tile.end > tile.delayed:
        total = add(e, tile, tile.delayed, tile.end, t, True, setting(e, tile, B, zero))
        store(e.state, slot(e, t, DELAYED, tile.place), total)


@inline
def current(e: Any, tile: Any, zero: Any, t: int, prepared: bool, reuse: bool) -> Any:
    """The bias and all synapses at step t."""
    if prepared and tile.end > tile.delayed:
        total = load(e.state, slot(e, t, DELAYED, tile.place), zero)
    else:
        total = setting(e, tile, B, zero)
    return add(e, tile, tile.instant, tile.delayed if prepared else tile.end, t, reuse, total)
