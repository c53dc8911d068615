"""Run a network exactly on one input, or on a batch."""

from typing import Any

from prover.formats import trains
from prover.model.errors import require
from prover.model.network import Network
from prover.search.runs import Run as Run
from prover.search.runs import plain


def run(network: Network, x: Any, layer: int | None = None) -> Run:
    """The exact outputs on `x`, a row a step. A 3-D array is a batch, steps first.

    `layer` asks for the spikes of that spiking layer instead, counted from 0.

    >>> from prover import Layer
    >>> run(Network(1, [Layer([["1/2"]], beta=1)]), [[1], [1]]).rows
    ((0,), (1,))
    """
    require(isinstance(network, Network), "the first argument must be a network; see prover.load")
    k = len(network.layers) - 1 if layer is None else network.spiking_layer(layer)
    batch = getattr(x, "ndim", 2) == 3
    samples = [x[:, b] for b in range(x.shape[1])] if batch else [x]
    return plain(network, k, [trains.rows(sample, network.inputs) for sample in samples], batch)
