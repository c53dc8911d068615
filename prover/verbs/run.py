"""Run a network exactly on one input, or on a batch."""

from dataclasses import replace
from typing import Any

from prover.formats import trains
from prover.model.arrays import as_array
from prover.model.errors import require
from prover.model.network import Network
from prover.search.runs import Run as Run
from prover.search.runs import is_small, plain


def run(network: Network, x: Any, layer: int | None = None, *, shift: int = 0) -> Run:
    """The exact outputs on `x`, a row a step. A 3-D array is a batch, steps first.

    `layer` asks for the spikes of that spiking layer instead, counted from 0. `shift` makes row t the
    network's row t - shift, or zeros where there is none, as in a recording that was logged late or early.

    >>> from prover import Layer
    >>> run(Network(1, [Layer([["1/2"]], beta=1)]), [[1], [1]]).rows
    ((0,), (1,))
    """
    require(isinstance(network, Network), "the first argument must be a network; see prover.load")
    require(layer is None or type(layer) is int, f"layer must be a whole number from 0, not {layer!r}")
    require(type(shift) is int, f"shift must be a whole number, not {shift!r}")
    k = len(network.layers) - 1 if layer is None else network.spiking_layer(layer)
    x = as_array(x)
    numeric = hasattr(x, "dtype") and x.dtype != object
    found = _on_array(network, k, x) if numeric else _on_lists(network, k, x)
    if not shift:
        return found
    blank, steps = (0,) * network.width(k), range(-shift, len(found.outputs[0]) - shift)
    moved = [tuple(rows[t] if 0 <= t < len(rows) else blank for t in steps) for rows in found.samples]
    return replace(found, outputs=tuple(moved))


def _on_lists(network: Network, k: int, x: Any) -> Run:
    first = x[0] if isinstance(x, list | tuple) and x else None
    nested = isinstance(first, list | tuple) and bool(first) and isinstance(first[0], list | tuple)
    batch = nested or getattr(x, "ndim", 0) == 3
    if batch:
        sizes = {len(step) if hasattr(step, "__len__") else 0 for step in x}
        require(len(sizes) == 1 and 0 not in sizes, "each step of a batch needs a row for each sample")
    samples = [trains.rows(sample, network.inputs) for sample in (zip(*x, strict=True) if batch else [x])]
    if is_small(network, k, len(samples[0]), len(samples)):
        return plain(network, k, samples, batch)
    import numpy as np

    from prover.search.compiled import batch as compiled

    array = np.array(samples, dtype=object).swapaxes(0, 1)
    words, _ = compiled.packed(array != 0)
    return compiled.run(network, k, array, words, set(array.flat) <= {0, 1}, batch)


def _on_array(network: Network, k: int, x: Any) -> Run:
    import numpy as np

    x = np.asarray(x)
    if x.dtype.kind != "f" or x.itemsize > 8:
        x = trains.checked_array(x, network.inputs)
    else:  # only the shape for now: an array that turns out to be binary needs no search for NaN
        x = x.reshape(trains.checked_array(np.broadcast_to(False, x.shape), network.inputs).shape)
    batch = x.ndim == 3
    x = x if batch else x[:, None]
    if is_small(network, k, len(x), x.shape[1]):
        trains.checked_array(x, network.inputs)
        return plain(network, k, [trains.rows(x[:, j]) for j in range(x.shape[1])], batch)
    from prover.search.compiled import batch as compiled

    words, is_binary = compiled.packed(x)
    return compiled.run(network, k, x if is_binary else trains.checked_array(x, None), words, is_binary, batch)
