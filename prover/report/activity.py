"""What a picture of a run needs: every spike, and the potentials of a few neurons."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prover import budget
from prover.model.circuit import Circuit
from prover.model.dynamics import trace
from prover.model.network import Network
from prover.model.rule import Then, compare
from prover.model.specs import Rows

Neuron = tuple[int, int]  # the index of a layer, and of a neuron in it
Table = NDArray[np.float64]  # a row a step
# Past this, Matplotlib cannot work out an axis.
LARGEST = 1e150


def near(q: Any) -> float:
    """A float to draw in place of `q`, however large that is."""
    if not isinstance(q, float):
        q = float(Decimal(q.numerator) / Decimal(q.denominator)) if abs(q) > LARGEST else float(q)
    return float(min(max(q, -LARGEST), LARGEST))


def table(rows: Sequence[Sequence[Any]]) -> Table:
    return np.array([[near(cell) for cell in row] for row in rows], dtype=float).reshape(len(rows), -1)


@dataclass(frozen=True)
class Activity:
    """An exact run: each layer's output, and the value that each neuron held against its threshold."""

    network: Network
    outputs: list[Table]
    potentials: list[Table]

    def potential(self, neuron: Neuron) -> Table:
        return self.potentials[neuron[0]][:, neuron[1]]


def record(network: Network, rows: Rows) -> Activity:
    circuit = Circuit(network)
    names = [circuit.names(k) for k in range(len(network.layers))]
    spiking = [name for layer, own in zip(network.layers, names, strict=True) if layer.fires for name in own]
    held: list[Any] = []

    def watch(v: Any, theta: Any, strict: bool, then: Then) -> tuple[Any, Any]:
        # A late reset asks twice, one question inside the other; the inner one decides the spike.
        before = len(held)
        answer = compare(v, theta, strict, then)
        if len(held) == before:
            held.append(v)
        return answer

    outputs = [np.zeros((len(rows), len(own))) for own in names]
    potentials = [np.zeros((len(rows), len(own))) for own in names]
    for t, values in enumerate(trace(circuit, [name for own in names for name in own], rows, watch)):
        budget.progress("drawing", t + 1, len(rows))
        tested = dict(zip(spiking, held, strict=True))
        held.clear()
        for k, own in enumerate(names):
            outputs[k][t] = [near(values[name]) for name in own]
            potentials[k][t] = [near(tested.get(name, values[name])) for name in own]
    return Activity(network, outputs, potentials)
