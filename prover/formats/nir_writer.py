"""Networks as NIR files that read back the same.

Weights and thresholds go into NIR's own fields, bit for bit. What NIR has no field for (dt, the threshold
test, the reset rule, the first potential, the last digits of a decay) goes into metadata.
"""

import io
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import nir
import numpy as np

from prover.formats.files import writing
from prover.formats.graphs import MAX_SYNAPSES, Edge
from prover.formats.linear_maps import Array
from prover.formats.nir_reader import WRITER
from prover.formats.readings import decimal
from prover.model.errors import MAX_FILE_BYTES, InputError, require, within_limit
from prover.model.network import PARAMETERS, Layer, Network, Source
from prover.model.numbers import Number, Symbolic, brief, written
from prover.model.rule import LATE

# NIR has no neuron that leaks in part. With dt/tau this small, the decay is 1 in float32.
LEAST_LEAK = Fraction(1, 2**40)


def _values(layer: Layer, name: str) -> tuple[Any, ...]:
    value = getattr(layer, name)
    return value if type(value) is tuple else (value,)


def _stored(network: Network) -> Iterator[tuple[str, Any]]:
    """The numbers that NIR holds as they are, each with its place."""
    for k, layer in enumerate(network.layers):
        place = f"a weight of layer {k}"
        for source in network.incoming(k):
            yield from ((place, w) for row in source.W.rows for w in row.values())
        for name in ("b", "theta", "v_reset") if layer.fires else ("b",):
            yield from ((f"{name} of layer {k}", value) for value in _values(layer, name))


def _dtype(network: Network, rounded: bool) -> tuple[Any, list[str]]:
    """The narrowest float that holds the network, and a note on what even float64 changes."""
    distinct = {id(q): (place, q) for place, q in _stored(network)}.values()
    others = (q for layer in network.layers for name in PARAMETERS for q in _values(layer, name))
    for q in (*(q for _, q in distinct), *others):
        require(not isinstance(q, Symbolic), "a network with unknowns in it cannot be saved")
        require(abs(q.numerator) < q.denominator << 80, "NIR cannot hold a number past 2^80")
    if changed := [(place, q) for place, q in distinct if float(q).as_integer_ratio() != q.as_integer_ratio()]:
        place, q = changed[0]
        what = f"{place} is {brief(q)}, and its nearest float64 is off by {float(Fraction(float(q)) - q):.2g}"
        what += f" ({len({q for _, q in changed}):,} distinct numbers change)" * (len(changed) > 1)
        require(rounded, f"NIR holds only floats: {what}. --round (rounded=True) accepts that")
        return np.float64, [f"rounded, so spikes may differ: {what}"]
    floats = np.array([float(q) for _, q in distinct])
    return np.float32 if (floats.astype(np.float32) == floats).all() else np.float64, []


def _neurons(layer: Layer, k: int, dt: Fraction, dtype: Any) -> Any:
    def field(values: Any) -> Array:
        return np.broadcast_to(np.array(list(map(float, values)), dtype), len(layer)).copy()

    def leaks(name: str) -> list[Fraction]:
        for q in _values(layer, name):
            require(0 <= q <= 1, f"NIR cannot hold {name} = {brief(q)} of layer {k}: its decays lie in [0, 1]")
        return [max(Fraction(1 - q), LEAST_LEAK) for q in _values(layer, name)]

    recorded = {name: " ".join(map(written, _values(layer, name))) for name in ("alpha", "beta", "b_v", "u0")}
    fields: dict[str, Any] = {"metadata": {"writer": WRITER, **recorded}}
    if layer.fires:
        fields["metadata"] |= {"fires": layer.fires, "reset": layer.reset}
        fields |= {"v_threshold": field(_values(layer, "theta")), "v_reset": field(_values(layer, "v_reset"))}
    if _integrates(layer):
        return (nir.IF if layer.fires else nir.I)(r=field([1 / dt]), **fields)
    # r = tau/dt makes the gain 1, so that the weights stay as they are.
    r, tau = field(1 / leak for leak in leaks("beta")), field(dt / leak for leak in leaks("beta"))
    fields |= {"r": r, "v_leak": field(_values(layer, "b_v")) * r}
    if layer.alpha == 0:
        return (nir.LIF if layer.fires else nir.LI)(tau=tau, **fields)
    w_in, tau_syn = field(1 / leak for leak in leaks("alpha")), field(dt / leak for leak in leaks("alpha"))
    return (nir.CubaLIF if layer.fires else nir.CubaLI)(tau_syn=tau_syn, tau_mem=tau, w_in=w_in, **fields)


def _integrates(layer: Layer) -> bool:
    return (layer.alpha, layer.beta, layer.b_v) == (0, 1, 0)


def _affine(network: Network, source: Source, bias: tuple[Any, ...], dtype: Any) -> Any:
    weight = np.zeros((len(source.W), network.width(source.layer)), dtype)
    for i, row in enumerate(source.W.rows):
        weight[i, list(row)] = [w.numerator / w.denominator for w in row.values()]
    return nir.Affine(weight, np.broadcast_to(np.array(list(map(float, bias)), dtype), len(weight)).copy())


def _graph(network: Network, dt: Fraction, dtype: Any) -> Any:
    last = len(network.layers) - 1
    end = network.layers[last]
    fed_back = any(s.layer == last for k in range(last + 1) for s in network.incoming(k))
    plain = not (end.fires or fed_back) and (end.alpha, end.beta, end.b_v, end.u0) == (0, 0, 0, 0)
    names = {-1: "input"} | {k: "output" if plain and k == last else f"layer{k}" for k in range(last + 1)}
    nodes = {"input": nir.Input(np.array([network.inputs])), "output": nir.Output(np.array([network.outputs]))}
    # The main line comes first: a walk from the input then finds that just the backward edges close cycles.
    # R's loop is listed ahead of the way on, since nirtorch returns the node that such a walk meets last.
    line: list[Edge] = []
    rest: list[Edge] = []
    for k, layer in enumerate(network.layers):
        if names[k] != "output":
            nodes[names[k]] = _neurons(layer, k, dt, dtype)
        for i, source in enumerate(network.incoming(k)):
            weights, origin = f"weights{k}_{i}" if i else f"weights{k}", names[source.layer]
            nodes[weights] = _affine(network, source, (0,) if i else _values(layer, "b"), dtype)
            # Closing a cycle takes a step by itself.
            if steps := source.delay - (source.layer >= k):
                delay = np.full(network.width(source.layer), float(steps * dt), dtype)
                nodes[f"delay{k}_{i}"] = nir.Delay(delay)
                rest.append((origin, origin := f"delay{k}_{i}"))
            (line if not i or source.W is layer.R else rest).extend([(origin, weights), (weights, names[k])])
    line += [] if plain else [(names[last], "output")]
    metadata = {"writer": WRITER, "dt": decimal(dt), "integration": "forward Euler"}
    return nir.NIRGraph(nodes, line + rest, metadata, type_check=False)


def _unspoken(network: Network, dt: Fraction) -> list[str]:
    """What other tools will read differently."""
    found: dict[str, None] = {}
    for layer in network.layers:
        remembers = layer.beta != 0 or layer.reset in LATE
        if layer.fires == ">=":
            found["the test >= (NIR's is >)"] = None
        if layer.fires and layer.reset != "zero" and remembers:
            found[f"the reset {layer.reset} (NIR's is zero)"] = None
        if remembers and (layer.u0, layer.b_v) != (0, 0):
            found["the first potentials"] = None
    notes = [f"only the metadata holds {' and '.join(found)}, so other tools may give other spikes"] * bool(found)
    if dt != 1 and any(map(_integrates, network.layers)):
        notes.append("an integrator's gain is written as r*dt; for tools that take it as r, write with dt=1")
    return notes


def write(network: Network, path: Path, dt: Number, rounded: bool) -> list[str]:
    """Write the file, and say what a reader of it should know."""
    try:
        within_limit(network.synapses, MAX_SYNAPSES, "synapses")
        dtype, notes = _dtype(network, rounded)
        cells = sum(len(s.W) * network.width(s.layer) for k in range(len(network.layers)) for s in network.incoming(k))
        size = (cells + 8 * network.neurons) * np.dtype(dtype).itemsize
        within_limit(size, MAX_FILE_BYTES, "bytes, as NIR stores every zero,")
        graph = _graph(network, Fraction(dt), dtype)
    except InputError as error:
        raise InputError(f"cannot write {path}: {error}") from None
    nir.write(image := io.BytesIO(), graph)  # in memory, since HDF5 crashes on a full disk
    with writing(path) as scratch:
        scratch.write_bytes(image.getvalue())
    return notes + _unspoken(network, Fraction(dt))
