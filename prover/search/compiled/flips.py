"""The lead of one output on every input at a given Hamming distance. Inputs share the steps before a flip."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from prover.model.network import Network
from prover.model.specs import Rows
from prover.search.compiled.engine import Filter, Thread
from prover.search.compiled.layout import aligned
from prover.search.compiled.machine import bare, entry, inline, load, mask_of, store, where, zeros
from prover.search.compiled.pieces import Job
from prover.search.compiled.step import step
from prover.search.runs import needed


class Search(NamedTuple):
    """Flips are positions step * width + channel, in rising order: from `at`, until the first reaches `end`."""

    steps: int
    width: int
    shown: int  # the first word of the outputs
    outputs: int
    padded: int
    winner: int
    counts: Any  # `padded` for each step: each output's spikes so far
    flips: int
    at: Any
    end: int
    worst: Any


@inline
def _lead(s: Any, t: int) -> int:
    rival = 0.0
    for j in range(s.outputs):
        rival = rival if j == s.winner else max(rival, s.counts[t * s.padded + j])
    return int(s.counts[t * s.padded + s.winner] - rival)


@inline
def _count(e: Any, s: Any, first: int, last: int) -> None:
    """From the counts of step `first`, those of each step up to `last`."""
    for j in range(0, s.outputs, 8):
        counts = load(s.counts, first * s.padded + j, zeros(8))
        for t in range(first + 1, last + 1):
            fired = mask_of(e.bits[t * e.words + s.shown + (j >> 6)] >> (j & 63), counts)
            counts = where(fired, counts + 1.0, counts)
            store(s.counts, t * s.padded + j, counts)


@inline
def _flip(e: Any, s: Any, k: int) -> None:
    t, channel = divmod(s.at[k], s.width)
    e.bits[(t + 1) * e.words + (channel >> 6)] ^= 1 << (channel & 63)


@entry
def _least(engine: Any, search: Any, best: int) -> int:
    """The least lead below `best`, with its flips in `worst`.

    Once the lead is lost, it only lets the last flip run to the end, for the worst loss.
    """
    e, s = bare(engine), bare(search)
    t = 0  # the state up to this step is that of the present flips
    for k in range(s.flips):
        _flip(e, s, k)
    while True:
        check = s.at[s.flips - 1] // s.width if s.flips else s.steps
        while True:
            first = t
            while t < check and not e.stop[0]:
                t += 1
                step(e, t, False, False)
            _count(e, s, first, t)
            if e.stop[0]:
                return best
            # A step takes at most 1 off the lead, so the run can end once too few are left to matter.
            lead = _lead(s, t)
            short = best - (lead - (s.steps - t))
            if short <= 0 or t == s.steps:
                break
            check = min(t + (short + 1) // 2, s.steps)
        if short > 0:
            best = lead
            for k in range(s.flips):
                s.worst[k] = s.at[k]
        k = s.flips - 1
        while k >= 0 and s.at[k] == s.steps * s.width - (s.flips - k):
            k -= 1
        if k < 0 or (best <= 0 and k < s.flips - 1) or (k == 0 and s.at[0] + 1 == s.end):
            return best
        t, position = s.at[k] // s.width, s.at[k]
        for j in range(k, s.flips):
            _flip(e, s, j)
            s.at[j] = position + 1 + j - k
            _flip(e, s, j)


@dataclass
class Flips(Job):
    """Leads below `bar` with exactly `flips` flips. A piece is a range of positions for the first of them."""

    network: Network
    x: Rows
    winner: int
    flips: int
    bar: int
    label, loop = "flips", _least

    @cached_property
    def filter(self) -> Filter:
        return Filter(self.network, needed(self.network, len(self.network.layers) - 1), len(self.x))

    @cached_property
    def words(self) -> Any:
        x = np.pad(np.array(self.x, np.uint8), [(0, 0), (0, -self.network.inputs % 64)])
        return np.packbits(x, axis=1, bitorder="little").view("<i8")

    def arguments(self, thread: Thread, piece: tuple[int, int]) -> tuple[Any, ...]:
        network, steps, at = self.network, len(self.x), np.arange(piece[0], piece[0] + self.flips, dtype=np.int64)
        shown, padded = self.filter.layout.word[len(network.layers) - 1], -(-network.outputs // 8) * 8
        sizes = steps, network.inputs, shown, network.outputs, padded
        return Search(*sizes, self.winner, aligned((steps + 1) * padded), self.flips, at, piece[1], at.copy()), self.bar

    def work(self, thread: Thread, piece: tuple[int, int]) -> Any:
        """The least lead and its flips, or None if none is below the bar. With no flip, the spike counts."""
        thread.engine.bits.reshape(len(self.x) + 1, -1)[1:, : self.words.shape[1]] = self.words
        search, bar = self.arguments(thread, piece)
        lead = thread.call(_least, search, bar)
        if not self.flips:
            return [int(count) for count in search.counts[-search.padded :][: search.outputs]]
        if lead == bar:
            return None
        # Other pieces still report an equal lead, so the answer does not depend on which ends first.
        self.bar = min(self.bar, max(lead, 0) + 1)
        return lead, tuple(search.worst.tolist())
