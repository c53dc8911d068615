"""The spikes of the exact run, which every rounded run is held against."""

from collections.abc import Collection
from itertools import compress

from prover import budget
from prover.model.circuit import Circuit
from prover.model.dynamics import trace
from prover.model.errors import MAX_NEURONS
from prover.model.matrices import EMPTY, Matrix, eye, zeros
from prover.model.network import Layer, Network, Source
from prover.model.specs import Rows
from prover.rounding.shadow import Fired, fired_in
from prover.search.runs import is_small


def exact_spikes(circuit: Circuit, names: Collection[str], rows: Rows) -> list[Fired]:
    """Who fires at each step, at least among `names` and the neurons that they depend on."""
    network = circuit.network
    spiking = [k for k, layer in enumerate(network.layers) if layer.fires]
    few = 10 * len(names) < network.neurons and 10 * len(circuit.cone(names)) < network.neurons
    too_deep = len(spiking) * network.neurons > MAX_NEURONS // 2
    if few or too_deep or is_small(network, spiking[-1], len(rows), 1):
        steps = trace(circuit, names, rows)
        return [fired_in(next(steps)) for _ in budget.tracked("exact run", rows)]
    from prover.verbs.run import run

    everyone = [name for k in spiking for name in circuit.names(k)]
    return [frozenset(compress(everyone, row)) for row in run(_shown(network, spiking), rows).rows]


def _shown(network: Network, layers: list[int]) -> Network:
    """With a last layer that repeats the spikes of all these layers."""
    total, first, sources = sum(map(network.width, layers)), 0, []
    for k in layers:
        n = network.width(k)
        sources.append(Source(k, 0, Matrix((EMPTY,) * first + eye(n).rows, n).padded(total, n)))
        first += n
    return Network(network.inputs, [*network.layers, Layer(zeros(total, network.outputs), sources=sources)])
