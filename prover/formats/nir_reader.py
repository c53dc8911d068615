"""Networks from NIR files. What a file leaves open is read as docs/frameworks.md says, and told."""

import math
import warnings
from collections.abc import Mapping
from fractions import Fraction
from functools import cache, partial
from typing import Any

import numpy as np

from prover.formats import linear_maps as maps
from prover.formats import nir_neurons
from prover.formats.graphs import Edge, Graph, Neurons, Part, Wire, at
from prover.formats.linear_maps import Shape
from prover.formats.readings import LATE_BIAS, decimal, offer_late_bias, reread, time_step
from prover.model.errors import MAX_NEURONS, MAX_STEPS, InputError, require, within_limit
from prover.model.network import Network
from prover.model.numbers import Number

Node = Mapping[str, Any]
WRITER = "spikeprover"  # the metadata that says this is trusted to mean what we mean by it
NO_DT = (
    "a NIR file does not say its time step, so give --dt (dt= in Python): snnTorch uses 1e-4, "
    "SpikingJelly 1e-4 and Norse 1e-3 unless told otherwise, and Sinabs 1"
)


def _text(value: Any) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _kind(node: Any) -> str:
    return _text(node.get("type", "")) if isinstance(node, dict) else ""


def _metadata(node: Node) -> Node:
    metadata = node.get("metadata")
    return metadata if isinstance(metadata, dict) and str(metadata.get("writer")) == WRITER else {}


def _end(graph: Node, kind: str, prefix: str) -> str:
    nodes = graph.get("nodes")
    names = [name for name, node in nodes.items() if _kind(node) == kind] if isinstance(nodes, dict) else []
    where = f"the subgraph {prefix[:-1]!r}" if prefix else "the graph"
    require(len(names) == 1, f"{where} has {len(names)} {kind} nodes, and must have one")
    return f"{prefix}{names[0]}"


def _flatten(graph: Node, prefix: str, nodes: dict[str, Node], edges: list[Edge]) -> None:
    """Gather the nodes and edges of nested graphs. Inner names get the outer name and a dot in front."""
    own, pairs = graph.get("nodes"), np.asarray(graph.get("edges", ()))
    where = f"the subgraph {prefix[:-1]!r}" if prefix else "the graph"
    if not isinstance(own, dict) or (pairs.size and pairs.shape[1:] != (2,)):
        raise InputError(f"{where} is broken: it needs nodes, and edges that are pairs of names")
    for name, node in own.items():
        if _kind(node) == "NIRGraph":
            _flatten(node, f"{prefix}{name}.", nodes, edges)
        else:
            require(prefix + name not in nodes, f"two nodes are named {prefix + name!r}")
            nodes[prefix + name] = node

    def port(name: str, kind: str) -> str:
        if _kind(own.get(name)) == "NIRGraph":
            return _end(own[name], kind, f"{prefix}{name}.")
        if prefix + name not in nodes:
            known = ", ".join(map(repr, list(own)[:8])) + ", ..." * (len(own) > 8)
            raise InputError(f"{where} is broken: an edge names {name[:60]!r}, but its nodes are {known}")
        return prefix + name

    edges += [(port(_text(a), "Output"), port(_text(b), "Input")) for a, b in pairs if pairs.size]


class _Reader:
    """Makes the part for each node, and keeps what it had to assume."""

    def __init__(self, dt: Number | None) -> None:
        self.dt = dt
        self.notes: dict[str, None] = {}

    def step(self) -> Fraction:
        if self.dt is None:
            raise InputError(NO_DT)
        return Fraction(self.dt)

    def part(self, node: Node, shape: Shape) -> Part:
        try:
            return self._part(_kind(node), node, shape)
        except KeyError as error:
            raise InputError(f"this {_kind(node)} has no field {error}") from None

    def _part(self, kind: str, node: Node, shape: Shape) -> Part:
        if kind == "Input" and not shape:
            count = maps.numbers("shape", node["shape"]).size
            require(count <= 32, "its shape has too many dimensions")
            return Wire(maps.whole("shape", node["shape"], count, 1) if count else (1,))
        if kind in ("Input", "Output"):
            return Wire(shape)
        if kind == "Flatten":
            ends = (maps.whole(key, node[key], 1, -len(shape))[0] for key in ("start_dim", "end_dim"))
            return Wire(maps.flattened(shape, *ends))
        if kind in ("Affine", "Linear"):
            return maps.dense(shape, node["weight"], node["bias"] if kind == "Affine" else 0)
        if kind == "Scale":
            return maps.scale(shape, node["scale"])
        if kind in ("Conv1d", "Conv2d"):
            keys = ("weight", "bias", "stride", "padding", "dilation", "groups")
            return maps.convolution(shape, *(node[key] for key in keys))
        if kind in ("SumPool2d", "AvgPool2d"):
            keys3 = ("kernel_size", "stride", "padding")
            return maps.pooling(shape, *(node[key] for key in keys3), mean=kind == "AvgPool2d")
        if kind == "Delay":
            delays = maps.numbers("delay", node["delay"])
            steps = np.reshape(list(map(cache(self._steps), maps.exactly(delays))), delays.shape)
            each = maps.spread("delay", steps, shape)
            within_limit(int(each.max()) * len(each), MAX_NEURONS, "delayed values")
            return Wire(shape, each.tolist())
        if kind in nir_neurons.FIELDS:
            return self._neurons(kind, node, shape)
        raise InputError(f"its type {kind[:40]!r} is not supported")

    def _neurons(self, kind: str, node: Node, shape: Shape) -> Neurons:
        arrays = nir_neurons.fields(kind, node)
        for name, array in arrays.items():
            maps.spread(name, array, shape)
        if kind in ("IF", "I") and self.dt != 1 and not _metadata(node):
            self.notes["an integrator's gain is r*dt; Sinabs, snnTorch and Norse mean r, which is dt=1"] = None
        # A full set of parameters says how the neurons are laid out, even behind a flat layer.
        laid_out = (a.shape for a in arrays.values() if a.size == math.prod(shape) and a.ndim > len(shape))
        settings = partial(nir_neurons.settings, arrays, shape, self.step, _metadata(node))
        return Neurons(next(laid_out, shape), settings)

    def _steps(self, delay: Number) -> int:
        q = delay / self.step()
        within_limit(steps := round(q), MAX_STEPS, "steps of delay")
        require(
            q >= 0 and abs(q - steps) <= q * nir_neurons.GAIN_ERROR,
            f"a delay of {float(delay):g} is {decimal(round(q, 6))} steps, and must be a whole number of them from 0",
        )
        return steps


def _read(root: Node, dt: Number | None, late_bias: bool) -> tuple[Network, Graph, list[str]]:
    require(_kind(root) == "NIRGraph", f"it holds one node of type {_kind(root)[:40]!r}, and no graph")
    nodes: dict[str, Node] = {}
    edges: list[Edge] = []
    _flatten(root, "", nodes, edges)
    require(len(set(edges)) == len(edges), "the graph lists an edge twice")
    require(dt is not None or not {*map(_kind, nodes.values())} & {*nir_neurons.FIELDS} - {"Threshold"}, NO_DT)
    reader = _Reader(dt)
    makers = {name: partial(reader.part, node) for name, node in nodes.items()}
    graph = Graph(makers, edges, _end(root, "Input", ""), _end(root, "Output", ""))
    return graph.network(late_bias=late_bias), graph, list(reader.notes)


def _with_late_bias(root: Node, dt: Number | None) -> Network:
    return _read(root, dt, True)[0]


def network(
    root: Node,
    *,
    dt: Number | None = None,
    reset: str | None = None,
    fires: str | None = None,
    late_bias: bool = False,
) -> Network:
    """The network in the contents of a NIR file."""
    recorded = _metadata(root)
    if "dt" in recorded:
        with at("metadata"):
            written = time_step(str(recorded["dt"]))
        if dt not in (None, written):
            warnings.warn(f"the file was written for dt={decimal(written)}, not the dt given", stacklevel=3)
        dt = dt or written
    found, graph, notes = _read(root, dt, late_bias)
    how = [f"dt={decimal(dt)}, forward Euler"] if dt else []
    how += [LATE_BIAS] * (late_bias and bool(graph.late))
    found = reread(found, reset=reset, fires=fires, how=how)
    if graph.late and not late_bias:
        offer_late_bias(found, partial(_with_late_bias, root, dt))
    if found.reading and not recorded:
        late = ", ".join(f"{a} -> {b}" for a, b in sorted(graph.late)[:4]) + ", ..." * (len(graph.late) > 4)
        notes = [
            f"read with {found.reading}; potentials start at 0" + _numbers_used(found),
            *[f"one step late, with any bias from step {1 + late_bias}: {late}"] * bool(late),
            *notes,
        ]
    for note in notes:
        warnings.warn(note, stacklevel=3)
    return found


def _numbers_used(network: Network) -> str:
    def shown(value: Any) -> str:
        values = value if type(value) is tuple else (value,)
        return " to ".join(dict.fromkeys(str(np.float32(float(end(values)))) for end in (min, max)))

    decays = dict.fromkeys(
        f"{name} {shown(getattr(layer, name))}"
        for layer in network.layers
        for name in ("alpha", "beta")
        if getattr(layer, name) != 0
    )
    listed = ", ".join(list(decays)[:8]) + ", ..." * (len(decays) > 8)
    return f"; decays and gains are the float32 of the simplest fraction that fits ({listed})" * bool(decays)
