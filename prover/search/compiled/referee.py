"""Exact answers about single neurons, from the spikes so far and the one neuron rule.

Each neuron's state is kept between questions, so that asking at every step costs one step each time.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from fractions import Fraction
from functools import cache
from typing import Any

from prover.model.intervals import Interval, Value, between, halves, span
from prover.model.network import Network
from prover.model.numbers import Number, lowest
from prover.model.rule import LATE, Cell, Then, compare, update
from prover.search.compiled.layout import Layout

# A leak makes exact numbers longer at each step. Past LONG bits they give way to an interval of FINE bits.
LONG, FINE = 1024, 256


class _Straddles(Exception):
    """The interval lies on both sides of the threshold."""


@dataclass(frozen=True)
class _Neuron:
    """Its current is (bias + the weights of the spikes) / denominator + the real sources."""

    cell: Cell
    u0: Number
    denominator: int
    bias: int
    spiking: list[tuple[int, int, int, dict[int, int]]]  # word, delay, mask, and the weight of each bit
    real: list[tuple[int, int, int, Number]]  # layer, neuron, delay, weight


def _outward(q: Number, side: int) -> Number:
    """A short number just beyond q: a simple one if there is one, as a creeping potential has for its limit."""
    simple = Fraction(q).limit_denominator(2**64)
    if 0 < side * (simple - q) < Fraction(1, 2 ** (FINE - 56)):
        return simple
    return Fraction(side * (math.floor(side * q * 2**FINE) + 1), 2**FINE)


def _short(value: Value) -> Any:
    if not isinstance(value, Interval) and value.denominator.bit_length() <= LONG:
        return value
    v: Any = span(value)
    lo, lo_open = (v.lo, v.lo_open) if v.lo.denominator.bit_length() <= LONG else (_outward(v.lo, -1), True)
    hi, hi_open = (v.hi, v.hi_open) if v.hi.denominator.bit_length() <= LONG else (_outward(v.hi, 1), True)
    return between(lo, hi, lo_open, hi_open)


def _one_side(v: Any, theta: Any, strict: bool, then: Then) -> tuple[Any, Any]:
    fails, passes = halves(v, theta, strict)
    if fails is not None and passes is not None:
        raise _Straddles
    return then(int(fails is None), v)


class Referee:
    """`bits` are the engine's, and `x(t, channel)` is the exact input where that is not binary."""

    def __init__(self, network: Network, layout: Layout, bits: Any, tick: Callable[[], None]) -> None:
        self.network, self.layout, self.bits, self.tick = network, layout, memoryview(bits), tick
        self.x: Callable[[int, int], Number] = lambda t, channel: 0
        self._neuron = cache(self._describe)
        # By layer and neuron: a step, and c and u after it. The rough ones may be intervals.
        self._exact: dict[tuple[int, int], tuple[int, Any, Any]] = {}
        self._rough: dict[tuple[int, int], tuple[int, Any, Any]] = {}
        self._outputs: dict[tuple[int, int], list[Number]] = {}
        self._latest = 0

    def rewind(self, t: int) -> None:
        """Steps from t on have been computed anew."""
        if t <= self._latest:
            self._exact, self._rough, self._outputs, self._latest = {}, {}, {}, 0

    def _describe(self, k: int, i: int) -> _Neuron:
        layer, layout = self.network.layers[k], self.layout
        synapses = [(s.layer, j, s.delay, w) for s in self.network.incoming(k) for j, w in s.W.rows[i].items()]
        spikes = [synapse for synapse in synapses if not layout.scales[synapse[0]].real]
        d = math.lcm(layer.at("b", i).denominator, *{w.denominator for *_, w in spikes})
        words: dict[tuple[int, int], dict[int, int]] = {}
        for source, j, delay, w in spikes:
            weights, bit = words.setdefault((layout.word[source] + j // 64, delay), {}), 1 << j % 64
            weights[bit] = weights.get(bit, 0) + w.numerator * (d // w.denominator)
        return _Neuron(
            Cell(*[layer.at(f.name, i) for f in fields(Cell)]),
            layer.at("u0", i),
            d,
            int(layer.at("b", i) * d),
            [(word, delay, sum(weights), weights) for (word, delay), weights in words.items()],
            [synapse for synapse in synapses if layout.scales[synapse[0]].real],
        )

    def _current(self, n: _Neuron, t: int) -> Number:
        self.tick()
        total: Number = n.bias
        for word, delay, mask, weights in n.spiking:
            spikes = self.bits[(t - delay) * self.layout.words + word] & mask if t > delay else 0
            while spikes:
                total += weights[spikes & -spikes]
                spikes &= spikes - 1
        if n.denominator > 1:
            total = total and Fraction(total, n.denominator)
        for k, j, delay, w in n.real:
            if t > delay and (value := self.output(k, j, t - delay)):
                total += w * value
        return total

    def output(self, k: int, i: int, t: int) -> Number:
        """The value at step t of an input, or of a neuron that does not fire."""
        if k == -1:
            return self.x(t, i)
        outputs, self._latest = self._outputs.setdefault((k, i), []), max(self._latest, t)
        while len(outputs) < t:
            n = self._neuron(k, i)
            done, c, u = self._exact.get((k, i), (0, 0, n.u0))
            v, c, u = update(n.cell, c, u, self._current(n, done + 1), compare)
            self._exact[k, i] = done + 1, c, u
            outputs.append(lowest(v))
        return outputs[t - 1]

    def test(self, k: int, i: int, t: int, stored: bool) -> tuple[int, Number]:
        """Whether the neuron fires at step t (or its stored potential then passes), and by what distance.

        The distance is 0 only for a tie, and exact unless the numbers have grown long.
        """
        try:
            return self._test(k, i, t, stored, rough=True)
        except _Straddles:
            answer = self._test(k, i, t, stored, rough=False)
            self._rough[k, i] = self._exact[k, i]
            return answer

    def _test(self, k: int, i: int, t: int, stored: bool, rough: bool) -> tuple[int, Number]:
        n, kept = self._neuron(k, i), self._rough if rough else self._exact
        done, c, u = kept.get((k, i), (0, 0, n.u0))
        done, u = self._since_reset(k, i, done, t) or (done, u)
        # What is kept ends at step t-1, since step t may be asked about again, or tried with another input.
        for step in range(done + 1, t):
            _, c, u = update(n.cell, c, u, self._current(n, step), _one_side)
            if rough:
                c, u = _short(c), _short(u)
        kept[k, i], self._latest = (t - 1, c, u), max(self._latest, t - 1)
        seen = []

        def decide(v: Any, theta: Any, strict: bool, then: Then) -> tuple[Any, Any]:
            seen.append(v)
            return _one_side(v, theta, strict, then)

        s, _, u = update(n.cell, c, u, self._current(n, t), decide)
        if stored and n.cell.reset in LATE:
            s, _ = decide(u, n.cell.theta, n.cell.fires == ">", lambda s, v: (s, v))
        d: Any = span(seen[-1] - n.cell.theta)
        if d.lo != d.hi and 0 in (d.lo, d.hi) and not (d.lo_open if d.lo == 0 else d.hi_open):
            raise _Straddles  # it may be a tie
        return s, max(abs(d.lo), abs(d.hi))

    def _since_reset(self, k: int, i: int, done: int, t: int) -> tuple[int, Number] | None:
        """The last step after `done` and before t at which a spike wiped out all the neuron's memory."""
        cell, word = self._neuron(k, i).cell, self.layout.word[k] + i // 64
        for step in range(t - 1, done, -1) if cell.reset == "zero" and cell.alpha == 0 else ():
            if self.bits[step * self.layout.words + word] >> i % 64 & 1:
                return step, cell.v_reset
        return None
