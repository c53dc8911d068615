"""Runs of one network on given inputs."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from prover import budget
from prover.model.network import Network
from prover.model.numbers import Number, binary
from prover.search.compiled.currents import U, slot
from prover.search.compiled.engine import Filter, Thread
from prover.search.compiled.layout import floats
from prover.search.compiled.machine import bare, bits_of, entry, load, some, store, zeros
from prover.search.compiled.pieces import Job, cores, ranges, results
from prover.search.compiled.step import CLOSEST, REWOUND, SAMPLE, TIE, TIES, step
from prover.search.runs import Approach, Run, needed, spiking_numbers
from prover.search.scales import Scale, common


@entry
def _pack(x: Any, width: int, words: Any) -> bool:
    """Set a bit in `words` for each entry of x that is not 0. True if all those are 1."""
    other = at = 0
    for t in range(words.shape[1]):
        for sample in range(words.shape[0]):
            for w in range(words.shape[2]):
                word, end = 0, min(64, width - 64 * w)
                if at + 64 <= len(x):  # any bits past the width belong to the next row, and no link reads them
                    values = load(x, at, zeros(64))
                    word, other = bits_of(values != 0.0), other | some((values != 0.0) & (values != 1.0))
                else:
                    for j in range(end):
                        word |= int(x[at + j] != 0) << j
                        other |= int(x[at + j] != 0 and x[at + j] != 1)
                words[sample, t, w], at = word, at + end
    return other == 0


@entry
def _run(engine: Any, start: Any, first: int, end: int, x: Any, values: Any, shown: int, y: Any) -> None:
    e, zero = bare(engine), zeros(8)
    for sample in range(first, end):
        e.notes[SAMPLE] = sample
        for j in range(0, start.size, 8):
            store(e.state, j, load(start, j, zero))
        for t in range(1, x.shape[1] + 1):  # all at once, so that no step waits for its input to leave memory
            for w in range(x.shape[2]):
                e.bits[t * e.words + w] = x[sample, t - 1, w]
        for t in range(1, x.shape[1] + 1):
            if e.stop[0]:
                return
            for j in range(0, values.shape[2], 8):
                store(e.state, slot(e, t, U, j), load(values[t - 1, sample], j, zero))
            step(e, t, False, True)
            for w in range(y.shape[2]):
                y[sample, t - 1, w] = e.bits[t * e.words + shown + w]


def packed(x: Any) -> tuple[Any, bool]:
    """Which entries of x are not 0, by sample, step and word of 64 channels; and whether x is binary."""
    x = np.ascontiguousarray(x)  # by step, sample and channel
    if x.dtype == bool:
        x = x.view(np.uint8)
    elif x.dtype not in (np.uint8, np.float32, np.float64):
        x = x.astype(np.float64)
    words = np.empty((x.shape[1], len(x), -(-x.shape[-1] // 64)), np.int64)
    flat = x.reshape(-1).view()
    flat.flags.writeable = False  # one compiled version then serves arrays of both kinds
    return words, bool(_pack(flat, x.shape[-1], words))


def _scaled(x: Any) -> tuple[Any, Scale]:
    """Inputs that are not binary, in float64 and over their common denominator if that is small."""
    if x.dtype == object:
        factor = common(q.denominator for q in x.flat)
        values = floats(x.flat, factor or 1).reshape(x.shape)
    else:
        values = x.astype(np.float64, order="C")  # the compiled loop reads each row as one stretch of memory
        with np.errstate(all="ignore"):
            factor = next((k for k in (1, 2**4, 2**8) if not np.fmod(values * k, 1).any()), 0)
        values *= factor or 1
    return np.pad(values, [(0, 0), (0, 0), (0, -x.shape[2] % 8)]), Scale(factor or 1, int(factor > 0), True)


@dataclass
class _Batch(Job):
    network: Network
    k: int
    x: Any  # by step, sample and channel, exactly
    words: Any
    values: Any
    scale: Scale
    label, loop, keep = "samples", _run, False

    @cached_property
    def filter(self) -> Filter:
        largest = float(np.abs(self.values).max(initial=1))
        return Filter(self.network, needed(self.network, self.k), len(self.x), self.scale, largest)

    @cached_property
    def y(self) -> Any:
        return np.zeros((self.x.shape[1], len(self.x), -(-self.network.width(self.k) // 64)), np.int64)

    def arguments(self, thread: Thread, piece: tuple[int, int]) -> tuple[Any, ...]:
        return thread.start, *piece, self.words, self.values, self.filter.layout.word[self.k], self.y

    def work(self, thread: Thread, piece: tuple[int, int]) -> Any:
        """The near approaches and ties as (distance, sample, step, layer, neuron), the ties' count, and outputs."""
        notes, referee = thread.engine.notes, thread.referee
        found: dict[bool, list[Any]] = {False: [], True: []}

        def heard(t: int, k: int, i: int, distance: Number) -> None:
            kind = found[distance == 0]
            kind[:] = [min([*kind, (distance, int(notes[SAMPLE]), t, k, i)])]
            notes[TIES] += distance == 0

        def exact_input(t: int, channel: int) -> Number:
            value = self.x.item(t - 1, notes[SAMPLE], channel)
            return binary(value) if type(value) is float else +value

        thread.heard, referee.x = heard, exact_input
        notes[:], thread.engine.closest[0] = 0, np.inf
        outputs = []
        if self.network.layers[self.k].fires:
            thread.call(_run, *self.arguments(thread, piece))
        for sample in () if self.network.layers[self.k].fires else range(*piece):
            thread.call(_run, *self.arguments(thread, (sample, sample + 1)))
            referee.rewind(int(notes[REWOUND]))
            channels, steps = range(self.network.width(self.k)), range(1, len(self.x) + 1)
            outputs.append(tuple(tuple([referee.output(self.k, i, t) for i in channels]) for t in steps))
        for entry_, distance in ((CLOSEST, thread.engine.closest[0]), (TIE, 0.0)):
            sample, t, k, i = notes[entry_ : entry_ + 4].tolist()
            found[entry_ == TIE] += [(Fraction(f"{distance:.9g}"), sample, t, k, i)] if t else []
        return found[False], found[True], int(notes[TIES]), outputs


def run(network: Network, k: int, x: Any, words: Any, is_binary: bool, batch: bool) -> Run:
    """The output of `network.layers[k]` on x, an array by step, sample and channel. `words` is x packed."""
    values, scale = (np.zeros((0, 0, 0)), Scale()) if is_binary else _scaled(x)
    job, samples = _Batch(network, k, x, words, values, scale), x.shape[1]
    spikes = job.y
    count = cores() * (1 + x.size * network.neurons // 2**32)  # more pieces only where progress is worth showing
    with results(job, ranges(samples, count)) as found:
        near, tied, ties, outputs = zip(*found, strict=True)
    budget.progress(job.label, 1, 1)
    numbers = spiking_numbers(network)

    def first(by_piece: Any) -> Approach | None:
        at = min(map(Approach._make, chain(*by_piece)), default=None)
        return at and at._replace(layer=numbers[at.layer])

    # NumPy unpacks one long row much faster than many short ones.
    used = spikes.view(np.uint8)[..., : -(-network.width(k) // 8)]
    y = np.unpackbits(used, bitorder="little").reshape(*used.shape[:2], -1)[..., : network.width(k)]
    return Run(tuple(chain(*outputs)) or y, batch, first(near), first(tied), sum(ties))
