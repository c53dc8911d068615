"""What a run gives, and the plain way to get it: the neuron rule on exact numbers, step by step."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from prover import budget
from prover.model.circuit import Circuit
from prover.model.dynamics import trace
from prover.model.errors import require
from prover.model.network import Network
from prover.model.numbers import Number, lowest
from prover.model.rule import LATE, Then, compare
from prover.model.specs import Rows


class Approach(NamedTuple):
    """How far a potential was from its threshold. Steps count from 1, and layers are the spiking ones."""

    distance: Number
    sample: int
    step: int
    layer: int
    neuron: int


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """Exact outputs. `rows` has them a row a step, and `numpy.asarray` as an array, steps first.

    `closest` is the nearest that a potential came to its threshold without meeting it; a large run may
    round that distance. `ties` counts the times that one met it exactly, and `tie` is the first of those.
    """

    outputs: Any  # by sample, step and channel: tuples of exact numbers, or an array of spikes
    batch: bool
    closest: Approach | None
    tie: Approach | None
    ties: int

    @cached_property
    def samples(self) -> tuple[Rows, ...]:
        """The rows of each sample of a batch."""
        listed = self.outputs.tolist() if hasattr(self.outputs, "tolist") else self.outputs
        return tuple(tuple(map(tuple, rows)) for rows in listed)

    @property
    def rows(self) -> Rows:
        require(not self.batch, "this is a batch: `samples` has the rows of each sample")
        return self.samples[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        """Integers, or else floats, if they hold every output exactly; otherwise Fractions."""
        import numpy as np

        y = self.outputs if hasattr(self.outputs, "tolist") else np.array(self.outputs, dtype=object)
        if dtype is None and y.dtype != object:
            dtype = np.int64
        elif dtype is None:
            short = all(abs(v.numerator) < 2**53 and 2**1000 % v.denominator == 0 for v in y.flat)
            dtype = object if not short else np.int64 if all(v.denominator == 1 for v in y.flat) else float
        return (y.swapaxes(0, 1) if self.batch else y[0]).astype(dtype)

    def __repr__(self) -> str:
        samples = f"{len(self.outputs):,} samples, " * self.batch
        return f"<Run: {samples}{len(self.outputs[0]):,} steps, {len(self.outputs[0][0]):,} channels>"


def needed(network: Network, k: int) -> list[int]:
    """Layer k and the layers that it depends on, in order."""
    found = [k]
    seen = {-1, k}
    for layer in found:
        new = {s.layer for s in network.incoming(layer) if any(s.W.rows)} - seen
        seen |= new
        found += new
    return sorted(found)


def spiking_numbers(network: Network) -> dict[int, int]:
    """For each layer that fires, its number among those."""
    return {k: count for count, k in enumerate(k for k, layer in enumerate(network.layers) if layer.fires)}


def is_small(network: Network, k: int, steps: int, samples: int) -> bool:
    """Whether the plain rule would be done before the compiled step had started."""
    seconds = 0.0
    for j in needed(network, k):
        layer = network.layers[j]
        # A leak adds so many bits to an exact potential at each step, and long fractions are slow.
        bits = steps * sum((layer.at(name, 0).denominator - 1).bit_length() for name in ("alpha", "beta"))
        synapses = sum(sum(map(len, s.W.rows)) for s in network.incoming(j))
        seconds += 5e-6 * len(layer) * (1 + bits / 2500) + 1e-7 * synapses
    return seconds * steps * samples < (0.002 if "prover.search.compiled.step" in sys.modules else 0.7)


def plain(network: Network, k: int, samples: Sequence[Rows], batch: bool = False) -> Run:
    """The output of `network.layers[k]` on each sample."""
    circuit, layers = Circuit(network), needed(network, k)
    wanted, shown = [name for j in layers for name in circuit.names(j)], circuit.names(k)
    spiking = spiking_numbers(network)
    # The comparisons of one step. A late reset first asks about the stored potential, which is no spike.
    tests: list[tuple[int, int] | None] = []
    for j in filter(spiking.__contains__, layers):
        for i in range(network.width(j)):
            tests += [None] * (network.layers[j].reset in LATE) + [(spiking[j], i)]
    distances: list[Number] = []

    def decide(v: Any, theta: Any, strict: bool, then: Then) -> tuple[Any, Any]:
        distances.append(abs(v - theta))
        return compare(v, theta, strict, then)

    outputs, closest, tie, ties = [], None, None, 0
    for sample, rows in enumerate(samples):
        y = []
        for step, values in enumerate(trace(circuit, wanted, rows, decide), 1):
            budget.progress("steps", sample * len(rows) + step, len(samples) * len(rows))
            y.append(tuple([lowest(values[name]) for name in shown]))
            for place, distance in zip(tests, distances, strict=True):
                if place and not distance:
                    tie, ties = tie or Approach(0, sample, step, *place), ties + 1
                elif place and (closest is None or distance < closest.distance):
                    closest = Approach(distance, sample, step, *place)
            distances.clear()
        outputs.append(tuple(y))
    return Run(tuple(outputs), batch, closest, tie, ties)
