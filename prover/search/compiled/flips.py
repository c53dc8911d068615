"""The lead of one output on every input at a given Hamming distance. Inputs share the steps before a flip."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from prover.model.network import Network
from prover.search.compiled.engine import Filter, Thread
from prover.search.compiled.machine import entry, inline, load, mask_of, spread, store, where
from prover.search.compiled.pieces import Job
from prover.search.compiled.step import step
from prover.search.runs import needed


@inline
def _lead(counts: Any, t: int, winner: int, outputs: int) -> int:
    rival = 0.0
    for j in range(outputs):
        rival = rival if j == winner else max(rival, counts[t, j])
    return int(counts[t, winner] - rival)


@inline
def _flip(x: Any, width: int, position: int) -> None:
    t, channel = divmod(position, width)
    x[t, channel >> 6] ^= 1 << (channel & 63)


@entry
def _least(
    e: Any,
    x: Any,
    width: int,
    shown: int,
    outputs: int,
    winner: int,
    counts: Any,
    at: Any,
    end: int,
    best: int,
    worst: Any,
) -> int:
    """The least lead below `best`, with its flips in `worst`, from the flips `at` until the first reaches `end`.

    Flips are positions step * width + channel, in rising order. It stops at a lead that is lost.
    """
    steps, flips, fresh = len(x), len(at), 0  # the state up to step `fresh` is that of the present flips
    for k in range(flips):
        _flip(x, width, at[k])
    while True:
        # A step takes at most 1 off the lead, so the run can end once too few are left to matter.
        t, check = fresh, max(fresh, at[flips - 1] // width if flips else 0)
        while True:
            if t == check:
                lead = _lead(counts, t, winner, outputs)
                short = best - (lead - (steps - t))
                if short <= 0 or t == steps:
                    break
                check = min(t + (short + 1) // 2, steps)
            if e.stop[0]:
                return best
            t += 1
            for w in range(x.shape[1]):
                e.bits[t * e.words + w] = x[t - 1, w]
            step(e, t, False, False)
            for j in range(0, outputs, 8):
                fired = mask_of(e.bits[t * e.words + shown + (j >> 6)] >> (j & 63))
                store(counts[t], j, load(counts[t - 1], j) + where(fired, spread(1.0), spread(0.0)))
        if short > 0:
            best = lead
            for k in range(flips):
                worst[k] = at[k]
        k = flips - 1
        while k >= 0 and at[k] == steps * width - (flips - k):
            k -= 1
        if best <= 0 or k < 0 or (k == 0 and at[0] + 1 == end):
            return best
        fresh, position = at[k] // width, at[k]
        for j in range(k, flips):
            _flip(x, width, at[j])
            at[j] = position + 1 + j - k
            _flip(x, width, at[j])


@dataclass
class Flips(Job):
    """Leads below `bar` with exactly `flips` flips. A piece is a range of positions for the first of them."""

    network: Network
    x: Any  # packed, a row a step
    winner: int
    flips: int
    bar: int
    label, loop = "flips", _least

    @cached_property
    def filter(self) -> Filter:
        return Filter(self.network, needed(self.network, len(self.network.layers) - 1), len(self.x))

    def arguments(self, piece: tuple[int, int]) -> tuple[Any, ...]:
        network, at = self.network, np.arange(piece[0], piece[0] + self.flips, dtype=np.int64)
        shown = self.filter.layout.word[len(network.layers) - 1]
        counts = np.zeros((len(self.x) + 1, -(-network.outputs // 8) * 8))
        sizes = network.inputs, shown, network.outputs
        return self.x.copy(), *sizes, self.winner, counts, at, piece[1], self.bar, at.copy()

    def work(self, thread: Thread, piece: tuple[int, int]) -> tuple[int, tuple[int, ...]] | None:
        arguments = self.arguments(piece)
        bar, lead = arguments[-2], thread.call(_least, *arguments)
        if lead == bar:
            return None
        # Other pieces still report an equal lead, so the answer does not depend on which ends first.
        self.bar = min(self.bar, max(lead, 0) + 1)
        return lead, tuple(arguments[-1].tolist())
