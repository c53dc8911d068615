"""A network as flat arrays: tiles of up to 64 neurons, whose spikes are one word, and links into them."""

import math
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from prover import budget
from prover.model.network import Network, Source
from prover.model.numbers import Number
from prover.model.rule import LATE, RESETS
from prover.search.scales import Scale, scales

KINDS = {name: kind for kind, name in enumerate(RESETS)}
SILENT = -1  # the kind of a layer that does not fire
# Each run of eight neurons has these settings, eight values of each, in `cells`.
SETTINGS = ("alpha", "beta", "theta", "v_reset", "b_v")
ALPHA, BETA, THETA, V_RESET, B_V = range(0, 8 * len(SETTINGS), 8)
UNREACHABLE = 1e300  # the threshold of the lanes that fill a tile up

TILE = np.dtype(
    [(name, np.int64) for name in ("layer", "first", "size", "width")]  # its neurons; width rounds size up
    + [(name, np.int64) for name in ("place", "word", "passed")]  # where its state, spikes and p bits lie
    + [(name, np.int64) for name in ("instant", "delayed", "end", "weights")]  # its links, and their rows
    + [(name, np.int64) for name in ("alike", "kind", "late", "synaptic", "ages")]
    + [(name, np.float64) for name in ("scale", "error", "cut", "sure", "maybe", "oldest")],
    align=True,
)
# Source bit j of `word`, `delay` steps ago, adds row `row + j`. `place` locates the values of a real source.
LINK = np.dtype([(name, np.int64) for name in ("word", "delay", "mask", "row", "place")], align=True)
BITS = -1  # the `place` of a source that is 0 or 1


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
    weights: Any
    cells: Any
    bias: Any
    u0: Any
    rows: int  # the most that one tile can add up


def aligned(count: int, dtype: Any = np.float64) -> Any:
    """Zeros that start on a cache line."""
    raw = np.zeros(count + 64, dtype)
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


def _blocks(source: Source, factor: Number) -> Iterator[list[tuple[int, int, int, Any]]]:
    """For each tile: the source words that reach it, each with its mask, its first bit and its weights."""
    rows = source.W.rows
    starts = np.cumsum([0, *map(len, rows)])
    columns = np.fromiter(chain.from_iterable(rows), np.int64, starts[-1])
    values = floats(chain.from_iterable(row.values() for row in rows), factor)
    for first in range(0, len(rows), 64):
        budget.tick()
        ends = starts[first : first + 65]
        own, blocks = slice(ends[0], ends[-1]), []
        lanes = np.repeat(np.arange(len(ends) - 1), np.diff(ends))
        words, index = np.unique(columns[own] >> 6, return_inverse=True)
        dense = np.zeros((len(words), 64, -(-(len(ends) - 1) // 8) * 8))
        used = np.zeros((len(words), 64), bool)
        dense[index, columns[own] & 63, lanes] = values[own]
        used[index, columns[own] & 63] = True
        masks = np.packbits(used, axis=1, bitorder="little").view("<u8").ravel().tolist()
        for word, mask, block in zip(words.tolist(), masks, dense, strict=True):
            low = (mask & -mask).bit_length() - 1
            blocks.append((word, mask - (mask >> 63 << 64), low, block[low : mask.bit_length()].copy()))
        yield blocks


def _lay_out(network: Network, layers: tuple[int, ...], input_scale: Scale) -> Layout:
    scale = scales(network, layers, input_scale)
    word, place, words, places = {}, {}, 0, 0
    for k in (-1, *layers):
        word[k], place[k] = words, places
        late = k >= 0 and network.layers[k].reset in LATE
        words += -(-network.width(k) // 64) * (1 + late)
        places += -(-network.width(k) // 8) * 8
    columns = {name: np.zeros(places) for name in (*SETTINGS, "b", "u0")}
    columns["theta"][:] = UNREACHABLE
    tiles = np.zeros(sum(-(-network.width(k) // 64) for k in layers), TILE)
    free = iter(tiles)
    links: list[tuple[int, ...]] = []
    weights, filled, most_rows = [], 0, 0
    for k in layers:
        layer, n, factor = network.layers[k], network.width(k), scale[k].factor
        for name, column in columns.items():
            value = getattr(layer, name)
            own = value if type(value) is tuple else [value]
            column[place[k] : place[k] + n] = floats(own, 1 if name in ("alpha", "beta") else factor)
        sources = sorted((s for s in network.incoming(k) if any(s.W.rows)), key=lambda s: s.delay)
        feeds = [_blocks(s, scale[k].per(scale[s.layer])) for s in sources]
        previous = None
        for first in range(0, n, 64):
            tile, size, own_links, row = next(free), min(64, n - first), [], 0
            tile["weights"] = filled
            for s, feed in zip(sources, feeds, strict=True):
                for w, mask, low, block in next(feed):
                    real = place[s.layer] + 64 * w if scale[s.layer].real else BITS
                    own_links.append((word[s.layer] + w, s.delay, mask, row - low, real))
                    weights.append(block.ravel())
                    row, filled = row + len(block), filled + block.size
            fields = {
                "layer": k,
                "first": first,
                "size": size,
                "width": -(-size // 8) * 8,
                "place": place[k] + first,
                "word": word[k] + first // 64,
                "passed": word[k] + first // 64 + -(-n // 64),
                "instant": len(links),
                "delayed": len(links) + sum(link[1] == 0 for link in own_links),
                "end": len(links) + len(own_links),
                "alike": own_links == previous,
                "kind": KINDS[layer.reset] if layer.fires else SILENT,
                "late": bool(layer.fires) and layer.reset in LATE,
                "synaptic": layer.alpha != 0,
                "scale": factor,
            }
            for name, number in fields.items():
                tile[name] = number
            links += own_links
            previous, most_rows = own_links, max(most_rows, row)
    flat, cells = aligned(filled), aligned(len(SETTINGS) * places)
    np.concatenate([np.zeros(0), *weights], out=flat)
    cells[:] = np.stack([columns[name].reshape(-1, 8) for name in SETTINGS], axis=1).ravel()
    linked, bias, u0 = np.array(links, LINK), columns["b"], columns["u0"]
    return Layout(scale, word, place, words, places, tiles, linked, flat, cells, bias, u0, most_rows)


_kept: dict[int, dict[Any, Layout]] = {}


def layout(network: Network, layers: tuple[int, ...], input_scale: Scale) -> Layout:
    """These layers of the network. Kept for as long as the network lives."""
    if id(network) not in _kept:
        _kept[id(network)] = {}
        weakref.finalize(network, _kept.pop, id(network), None)
    kept, key = _kept[id(network)], (layers, input_scale)
    if key not in kept:
        kept[key] = _lay_out(network, layers, input_scale)
    return kept[key]
