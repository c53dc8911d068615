"""The error bound of the compiled step, layer by layer. docs/filter.md derives it, in the same letters.

This needs neither NumPy nor Numba, so that the cost of a search can be told before they are loaded.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from itertools import chain
from typing import Any, NamedTuple

from prover.model.network import Network, Source
from prover.model.numbers import Number, lowest

EPSILON = 2.0**-52  # twice the unit roundoff
# Magnitudes are taken to be at least 1/HUGE, which covers underflow. Past HUGE the floats are not believed.
HUGE = 2.0**300
COARSE = 2**24  # the largest common denominator that is multiplied out


class Scale(NamedTuple):
    """The floats of a layer hold its values times `factor`.

    If `q` is not 0, then at step t those are multiples of q^-t. `real` is set unless the outputs are 0 or 1.
    """

    factor: int = 1
    q: int = 1
    real: bool = False
    # For each source layer, the largest sum of absolute weights into one neuron; and the most synapses.
    gains: tuple[tuple[int, float], ...] = ()
    fan_in: int = 0
    largest: tuple[tuple[str, float], ...] = ()

    def per(self, source: "Scale") -> Number:
        """What a weight from `source` is multiplied by."""
        return lowest(Fraction(self.factor, source.factor if source.real else 1))


class Bound(NamedTuple):
    """No potential of the layer exceeds `size`, and no float is further than `error` from the truth.

    A value of an age up to `oldest` that is within `error` of a whole number is that number.
    """

    size: float
    error: float
    oldest: int = -2


def _each(value: Any) -> tuple[Number, ...]:
    return value if type(value) is tuple else (value,)


def _size(q: Number, factor: Number = 1) -> float:
    try:
        return abs(q.numerator * factor.numerator / (q.denominator * factor.denominator))
    except OverflowError:
        return math.inf


def common(denominators: Iterable[int]) -> int:
    """The least common multiple, or 0 if it is past COARSE."""
    multiple = 1
    for denominator in set(denominators):
        multiple = math.lcm(multiple, denominator)
        if multiple > COARSE:
            return 0
    return multiple


def _sources(network: Network, k: int) -> Iterator[Source]:
    return (s for s in network.incoming(k) if any(s.W.rows))


def _ordered(network: Network, layers: Sequence[int]) -> list[int] | None:
    """Each layer after those whose real values it reads. None if these feed each other in a loop."""
    real = {k for k in layers if not network.layers[k].fires}
    try:
        return list(
            TopologicalSorter({k: real & {s.layer for s in _sources(network, k)} for k in layers}).static_order()
        )
    except CycleError:
        return None


def scales(network: Network, layers: Sequence[int], input_scale: Scale) -> dict[int, Scale]:
    """A scale for each layer, in an order in which `bounds` can take them."""
    order = _ordered(network, layers)
    found = {-1: input_scale} | {k: Scale(q=0, real=not network.layers[k].fires) for k in order or layers}
    for k in order or ():
        layer, sources = network.layers[k], list(_sources(network, k))
        # Equal weights are often one object, so each is looked at once.
        weights = [{id(w): w for row in s.W.rows for w in row.values()} for s in sources]
        names = ("b", "b_v", "theta", "v_reset", "u0")
        denominators = {q.denominator for name in names for q in _each(getattr(layer, name))}
        q = math.lcm(*{decay.denominator for decay in (*_each(layer.alpha), *_each(layer.beta))})
        for s, distinct in zip(sources, weights, strict=True):
            source = found[s.layer] if found[s.layer].real else Scale()
            denominators |= {source.factor * d for d in {w.denominator for w in distinct.values()}}
            q = math.lcm(q, source.q)
        factor = common(denominators)
        own = Scale(factor or 1, q if factor else 0, not layer.fires)
        gains = []
        for s, distinct in zip(sources, weights, strict=True):
            per = own.per(found[s.layer])
            sizes = {key: _size(w, per) for key, w in distinct.items()}
            gains.append((s.layer, max(sum(map(sizes.__getitem__, map(id, row.values()))) for row in s.W.rows)))
        largest = [
            (name, max(_size(v, own.factor if name in names else 1) for v in _each(getattr(layer, name))))
            for name in chain(names, ("alpha", "beta"))
        ]
        fan_in = sum(max(map(len, s.W.rows)) for s in sources)
        found[k] = own._replace(gains=tuple(gains), fan_in=fan_in, largest=tuple(largest))
    return found


def _growth(decay: float, steps: int) -> float:
    """At least 1 + decay + ... + decay^steps."""
    if decay < 1:
        return min(steps + 1, 1 / (1 - decay))
    return (steps + 1) * decay**steps if steps * math.log2(decay) < 900 else math.inf


def bounds(found: dict[int, Scale], steps: int, largest_input: float = 1.0) -> dict[int, Bound] | None:
    """A bound for each layer over so many steps, or None if float64 gives none."""
    x = largest_input + 1 / HUGE
    known = {-1: Bound(x, EPSILON * x)}
    for k, scale in list(found.items())[1:]:
        top = dict(scale.largest)
        if not top or not max([x, *top.values(), *(gain for _, gain in scale.gains)]) < HUGE:
            return None
        real = [(known[j], gain) for j, gain in scale.gains if found[j].real]
        spiking = sum(gain for j, gain in scale.gains if not found[j].real)
        A = top["b"] + spiking + sum(gain * (b.size + b.error) for b, gain in real) + 1 / HUGE
        whole_sums = scale.q and not real and A < 2**52
        e_A = 0 if whole_sums else (scale.fan_in + 2) * EPSILON * A + sum(gain * b.error for b, gain in real)
        gamma = 8 * EPSILON
        G_c, G_u = (_growth(top[name] * (1 + gamma), steps) for name in ("alpha", "beta"))
        C = G_c * A
        V = G_u * (C + top["b_v"] + 2 * top["theta"] + top["v_reset"] + top["u0"])
        e_c = G_c * (e_A + gamma * C)
        E = 2 * G_u * (e_c + gamma * V)  # doubled, for the rounding in this very calculation
        if not V + E < HUGE:
            return None
        known[k] = Bound(V, E, _oldest(scale.q, E, steps))
        # Ages follow a neuron's own decays. With those of a real source, only the whole horizon will do.
        if known[k].oldest < steps and any(found[j].real and found[j].q != 1 for j, _ in scale.gains):
            known[k] = Bound(V, E)
    return known


def _oldest(q: int, error: float, steps: int) -> int:
    """The largest age, up to `steps`, with q^-age > 2 * error."""
    if q == 0 or 2 * error >= 1:
        return -2
    age = steps if q == 1 else 0
    while age < steps and q ** (age + 1) < 0.499 / error:
        age += 1
    return age
