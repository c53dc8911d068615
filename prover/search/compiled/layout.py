"""A network as flat arrays: tiles of up to 64 neurons, whose spikes are one word, and links into them."""

import math
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from prover import budget
from prover.model.network import Network, Source
from prover.model.numbers import Number
from prover.model.rule import LATE, RESETS
from prover.search.scales import Scale, scales

NARROW, MIDDLE, WIDE = WIDTHS = 8, 40, 64  # a tile is filled up to one of these, and computed as one vector
KINDS = {name: kind for kind, name in enumerate(RESETS)}
SILENT = -1  # the kind of a layer that does not fire
SETTINGS = ("alpha", "beta", "theta", "v_reset", "b_v", "b", "u0")  # the rows of `cells`
ALPHA, BETA, THETA, V_RESET, B_V, B, U0 = np.arange(len(SETTINGS))  # for a Python int, Numba compiles anew
UNREACHABLE = 1e300  # the threshold of the lanes that fill a tile up
# Weights beyond about so many crowd the processor's cache. Below, a link has a row for each value of each byte
# of its spikes, which is quicker to add up. Above, it has a row for each source, in float32 if that is exact.
CACHE = 160_000

TILE = np.dtype(
    [(name, np.int64) for name in ("layer", "first", "size", "width")]  # its neurons
    + [(name, np.int64) for name in ("place", "word", "passed")]  # where its state, spikes and p bits lie
    + [(name, np.uint64) for name in ("instant", "delayed", "end")]  # its links
    + [(name, np.int64) for name in ("weights", "tabled", "alike", "real")]  # alike: it has the last tile's links
    + [(name, np.int64) for name in ("kind", "late", "synaptic", "ages")]
    + [(name, np.float64) for name in ("scale", "error", "cut", "sure", "maybe", "oldest")],
    align=True,
)
# The `mask` bits of `word`, `delay` steps ago. The first is bit `low`, and their weights start at `row`.
# `place` locates the values of a real source.
LINK = np.dtype([(name, np.int64) for name in ("word", "delay", "mask", "low", "row", "place")], align=True)
BITS = -1  # the `place` of a source that is 0 or 1


class Block(NamedTuple):
    """The weights from one word of a source into one tile, a row for each bit of `mask`."""

    source: Source
    word: int
    mask: int
    rows: Any

    @property
    def low(self) -> int:
        return (self.mask & -self.mask).bit_length() - 1

    @property
    def span(self) -> int:
        return self.mask.bit_length() - self.low

    def height(self, tabled: bool) -> int:
        full, rest = divmod(self.span - 1, 8)
        return 256 * full + (2 << rest) if tabled else len(self.rows)

    def table(self, rows: Any) -> Any:
        """For each value of each byte of the spikes, from bit `low` on, the sum of its rows."""
        table, remaining = np.zeros((self.height(True), rows.shape[1])), iter(rows)
        with np.errstate(all="ignore"):
            for j in range(self.span):
                start, half = 256 * (j // 8), 1 << j % 8
                row = next(remaining) if self.mask >> self.low + j & 1 else 0
                table[start + half : start + 2 * half] = table[start : start + half] + row
        return table


@dataclass(frozen=True)
class Layout:
    """All that does not depend on the number of steps. Layer -1 is the input."""

    scales: dict[int, Scale]
    word: dict[int, int]
    place: dict[int, int]
    words: int
    places: int
    tiles: Any
    links: Any
    cells: Any
    blocks: list[tuple[Block, bool]]  # each link's weights, and whether they are tabled

    @cached_property
    def weights(self) -> Any:
        return self._flat(-np.inf, np.inf)

    @cached_property
    def signed(self) -> tuple[Any, Any]:
        """Like `weights`, of the negative ones alone and of the positive ones alone."""
        return self._flat(-np.inf, 0), self._flat(0, np.inf)

    @cached_property
    def most_rows(self) -> int:
        return 64 * int((self.tiles["end"] - self.tiles["instant"]).max())

    @cached_property
    def _dtype(self) -> Any:
        large = sum(block.rows.size for block, _ in self.blocks) > CACHE
        fit = large and all(_is_single(block.rows) for block, _ in self.blocks)
        return np.float32 if fit and not self.tiles["tabled"].any() else np.float64

    def _flat(self, least: float, most: float) -> Any:
        flat, end = aligned(sum(b.height(tabled) * b.rows.shape[1] for b, tabled in self.blocks), self._dtype), 0
        for block, tabled in self.blocks:
            rows = np.minimum(np.maximum(block.rows, least), most)
            rows = block.table(rows) if tabled else rows
            flat[end : end + rows.size], end = rows.ravel(), end + rows.size
        return flat


def _is_single(rows: Any) -> bool:
    """Whether float32 holds these exactly. Its subnormal numbers will not do: a thread may flush them to zero."""
    with np.errstate(all="ignore"):
        return bool((rows.astype(np.float32) == rows).all() and not rows[abs(rows) < 2.0**-126].any())


def _width(neurons: int) -> int:
    return next(width for width in WIDTHS if width >= min(neurons, 64))


def aligned(count: int, dtype: Any = np.float64) -> Any:
    """Zeros that start on a cache line, and share none."""
    raw = np.zeros(count + 32, dtype)
    return raw[-raw.ctypes.data % 64 // raw.itemsize :][:count]


def floats(values: Iterable[Number], factor: Number) -> Any:
    """The nearest float64 to each value times `factor`. Equal weights are often one object."""
    values = list(values)
    top, bottom = factor.numerator, factor.denominator

    def nearest(q: Number) -> float:
        try:
            return q.numerator * top / (q.denominator * bottom)
        except OverflowError:
            return math.inf

    known = {key: nearest(q) for key, q in dict(zip(map(id, values), values, strict=True)).items()}
    return np.fromiter(map(known.__getitem__, map(id, values)), np.float64, len(values))


def _blocks(source: Source, factor: Number) -> Iterator[list[Block]]:
    """The blocks of each tile."""
    rows = source.W.rows
    starts = np.cumsum([0, *map(len, rows)])
    columns = np.fromiter(chain.from_iterable(rows), np.int64, starts[-1])
    values = floats(chain.from_iterable(row.values() for row in rows), factor)
    for first in range(0, len(rows), 64):
        budget.tick()
        ends = starts[first : first + 65]
        own, lanes = slice(ends[0], ends[-1]), np.repeat(np.arange(len(ends) - 1), np.diff(ends))
        used, index = np.unique(columns[own], return_inverse=True)
        dense = np.zeros((len(used), _width(len(ends) - 1)))
        dense[index, lanes] = values[own]
        words, firsts = np.unique(used >> 6, return_index=True)
        masks = np.bitwise_or.reduceat(np.uint64(1) << (used & 63).astype(np.uint64), firsts)
        spans = pairwise([*firsts.tolist(), len(used)])
        yield [
            Block(source, w, m, dense[a:b]) for w, m, (a, b) in zip(words.tolist(), masks.tolist(), spans, strict=True)
        ]


def _lay_out(network: Network, layers: tuple[int, ...], input_scale: Scale) -> Layout:
    scale = scales(network, layers, input_scale)
    word, place, words, places = {}, {}, 0, 0
    for k in (-1, *layers):
        word[k], place[k], full = words, places, (network.width(k) - 1) // 64
        words += (full + 1) * (1 + (k >= 0 and network.layers[k].reset in LATE))
        places += 64 * full + _width(network.width(k) - 64 * full)
    cells = aligned(len(SETTINGS) * places).reshape(-1, places)
    cells[THETA] = UNREACHABLE
    feeds: list[tuple[int, int, list[Block]]] = []
    for k in layers:
        n = network.width(k)
        for name, row in zip(SETTINGS, cells, strict=True):
            value, factor = getattr(network.layers[k], name), 1 if name in ("alpha", "beta") else scale[k].factor
            row[place[k] : place[k] + n] = floats(value if type(value) is tuple else [value], factor)
        sources = sorted((s for s in network.incoming(k) if any(s.W.rows)), key=lambda s: s.delay)
        by_tile = zip(range(0, n, 64), *[_blocks(s, scale[k].per(scale[s.layer])) for s in sources], strict=True)
        feeds += [(k, first, list(chain(*blocks))) for first, *blocks in by_tile]
    table_sizes = [sum(b.height(True) * b.rows.shape[1] for b in blocks) for _, _, blocks in feeds]
    small = sum(table_sizes) <= CACHE
    tiles, filled = np.zeros(len(feeds), TILE), 0
    links: list[tuple[int, ...]] = []
    all_blocks, previous = [], None
    for tile, (k, first, blocks) in zip(tiles, feeds, strict=True):
        layer, n, own, row = network.layers[k], network.width(k), [], 0
        real = any(scale[b.source.layer].real for b in blocks)
        tabled = small and not real
        for block in blocks:
            source, w, mask, _ = block
            values = place[source.layer] + 64 * w if scale[source.layer].real else BITS
            bits = mask - (mask >> 63 << 64), block.low
            own.append((word[source.layer] + w, source.delay, *bits, row, values))
            all_blocks.append((block, tabled))
            row += block.height(tabled)
        fields = {
            "layer": k,
            "first": first,
            "size": min(64, n - first),
            "width": _width(n - first),
            "place": place[k] + first,
            "word": word[k] + first // 64,
            "passed": word[k] + first // 64 + -(-n // 64),
            "instant": len(links),
            "delayed": len(links) + sum(b.source.delay == 0 for b in blocks),
            "end": len(links) + len(own),
            "weights": filled,
            "tabled": tabled,
            "alike": own == previous,
            "real": real,
            "kind": KINDS[layer.reset] if layer.fires else SILENT,
            "late": bool(layer.fires) and layer.reset in LATE,
            "synaptic": layer.alpha != 0,
            "scale": scale[k].factor,
        }
        for name, number in fields.items():
            tile[name] = number
        previous, filled = own, filled + row * _width(n - first)
        links += own
    return Layout(scale, word, place, words, places, tiles, np.array(links, LINK), cells, all_blocks)


_kept: dict[int, dict[Any, Layout]] = {}


def layout(network: Network, layers: tuple[int, ...], input_scale: Scale) -> Layout:
    """These layers of the network. Kept for as long as the network lives."""
    if id(network) not in _kept:
        # First, or an interrupt could leave an entry for the next network with this id to inherit.
        weakref.finalize(network, _kept.pop, id(network), None)
        _kept[id(network)] = {}
    kept, key = _kept[id(network)], (layers, input_scale)
    if key not in kept:
        kept[key] = _lay_out(network, layers, input_scale)
    return kept[key]
