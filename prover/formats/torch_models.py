"""Networks from sequential PyTorch models. A module that is not known here, to the letter, is refused."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from prover.formats import linear_maps as maps
from prover.formats.graphs import Edge, Graph, Neurons, Part, Wire, at
from prover.formats.linear_maps import Shape
from prover.formats.readings import reread
from prover.model.arrays import as_array
from prover.model.errors import InputError, require
from prover.model.network import Network

try:
    import torch

    from prover.formats.torch_neurons import NEURONS, each
except ModuleNotFoundError:
    torch = None

SEQUENCES = {"torch.Sequential", "norse.SequentialState"}
SEQUENCES |= {"spikingjelly.MultiStepContainer", "spikingjelly.SeqToANNContainer"}
LOOP = "spikingjelly.LinearRecurrentContainer"


def from_torch(model: Any, *, shape: int | Sequence[int] | None = None) -> Network:
    """The network that a sequential model of snnTorch, SpikingJelly or Norse computes from its reset state.

    `model` is a Sequential, one module, or a list of modules in the order that they are applied. `shape` is
    that of one step of one input, and is needed unless a Linear tells it.
    """
    require(torch is not None, "from_torch needs PyTorch: pip install 'spikeprover[torch]'")
    modules = list(_modules(model, ""))
    require(bool(modules), "the model is empty")
    floats = (p.dtype for _, module in modules for p in module.parameters() if p.is_floating_point())
    chain = _Chain(next(floats, torch.get_default_dtype()))
    size = _input_width(modules) if shape is None else shape
    start = chain.node("input", lambda _: Wire(maps.whole("shape", size, max(np.size(size), 1), 1)))
    end = chain.node("output", Wire, chain.extend(start, modules))
    return reread(Graph(chain.nodes, chain.edges, start, end).network())


def _kind(module: Any) -> str:
    """The package and name of the very class: a subclass may compute anything."""
    return f"{type(module).__module__.partition('.')[0]}.{type(module).__name__}"


def _modules(model: Any, name: str) -> Iterator[tuple[str, Any]]:
    """The modules of nested sequences, each with a name for messages."""
    listed = isinstance(model, list | tuple | torch.nn.ModuleList)
    if not listed:
        require(isinstance(model, torch.nn.Module), f"expected a PyTorch module, found {type(model).__name__}")
        for inner in model.modules():
            altered = inner._forward_hooks or inner._forward_pre_hooks or "forward" in vars(inner)
            require(not altered, f"a {type(inner).__name__} has a forward hook, which may change anything")
    if listed or _kind(model) in SEQUENCES:
        for i, child in enumerate(model):
            yield from _modules(child, f"{name}.{i}" if name else str(i))
    else:
        yield f"{name} {type(model).__name__}".strip(), model


def _input_width(modules: Sequence[tuple[str, Any]]) -> int:
    for name, module in modules:
        if _kind(module) == LOOP:
            return int(module.rc.out_features)
        for attribute in ("in_features", "input_size", "linear_features"):
            if width := getattr(module, attribute, None):
                return int(width)
        if _kind(module) not in NEURONS:
            with at(name):
                _stateless(module)
            if hasattr(module, "kernel_size"):
                break
    raise InputError("no Linear tells the size of the input: give it, as in from_torch(model, shape=(2, 34, 34))")


def _stateless(module: Any) -> Callable[[Shape], Part]:
    package, _, kind = _kind(module).partition(".")
    if _kind(module) == "snntorch.RecurrentOneToOne":
        return partial(maps.scale, factor=as_array(module.V))
    if package in ("torch", "spikingjelly") and type(module).__module__.split(".")[1] in ("nn", "activation_based"):
        bias = 0 if getattr(module, "bias", None) is None else as_array(module.bias)
        if kind == "Identity" or (kind.startswith("Dropout") and not module.training):
            return Wire
        require(not kind.startswith("Dropout"), "it drops spikes at random; call model.eval() first")
        if kind == "Linear":
            return partial(maps.dense, weight=as_array(module.weight), bias=bias)
        if kind == "Flatten":  # its dimensions count the batch
            start, end = (d - (d > 0) for d in (module.start_dim, module.end_dim))
            return lambda shape: Wire(maps.flattened(shape, start, end))
        if kind in ("Conv1d", "Conv2d"):
            require(module.padding_mode == "zeros", f"padding_mode {module.padding_mode!r} is not modelled")
            options = {key: getattr(module, key) for key in ("stride", "padding", "dilation", "groups")}
            return partial(maps.convolution, weight=as_array(module.weight), bias=bias, **options)
        if kind == "AvgPool2d":
            plain = module.count_include_pad and not module.ceil_mode and module.divisor_override is None
            require(plain, "ceil_mode, divisor_override and count_include_pad=False are not modelled")
            options = {key: getattr(module, key) for key in ("kernel_size", "stride", "padding")}
            return partial(maps.pooling, mean=True, **options)
    hint = "; if its forward only chains its parts, pass those as a list" * any(module.children())
    raise InputError(f"{_kind(module)} is not modelled{hint}")


class _Chain:
    """Gathers the graph of modules that follow one another."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.nodes: dict[str, Callable[[Shape], Part]] = {}
        self.edges: list[Edge] = []
        self.stateful: set[int] = set()

    def node(self, name: str, make: Callable[[Shape], Part], after: str | None = None) -> str:
        self.nodes[name] = make
        self.edges += [(after, name)] if after else []
        return name

    def extend(self, last: str, modules: Sequence[tuple[str, Any]]) -> str:
        for name, module in modules:
            with at(name):
                last = self._add(last, name, module)
        return last

    def _add(self, last: str, name: str, module: Any) -> str:
        kind = _kind(module)
        if kind != LOOP and kind not in NEURONS:
            return self.node(name, _stateless(module), last)
        # Norse passes its state along; the others keep it in the module.
        shared = id(module) in self.stateful and not kind.startswith("norse")
        require(not shared, "it is used twice, and both uses would share one state")
        self.stateful.add(id(module))
        if kind == LOOP:
            W, n = as_array(module.rc.weight), module.rc.out_features
            bias = 0 if module.rc.bias is None else as_array(module.rc.bias)
            last = self.node(f"{name}.rc", partial(maps.dense, weight=W[:, :n], bias=bias), last)
            inner = list(_modules(module.sub_module, name))
            require(bool(inner) and _kind(inner[-1][1]) in NEURONS, "its sub_module must end in neurons")
            start = self.node(name, Wire, last)
            return self._loop(start, self.extend(start, inner), partial(maps.dense, weight=W[:, n:]))
        if kind == "norse.LIFRecurrentCell":
            last = self.node(f"{name}.input", partial(maps.dense, weight=as_array(module.input_weights)), last)
        self.node(name, partial(self._neurons, module), last)
        if kind == "norse.LIFRecurrentCell":
            return self._loop(name, name, partial(maps.dense, weight=as_array(module.recurrent_weights)))
        return self._loop(name, name, _stateless(module.recurrent)) if hasattr(module, "recurrent") else name

    def _loop(self, start: str, end: str, feedback: Callable[[Shape], Part]) -> str:
        self.edges.append((self.node(f"{start}.recurrent", feedback, end), start))
        return end

    def _neurons(self, module: Any, shape: Shape) -> Neurons:
        def settings() -> dict[str, Any]:
            found = NEURONS[_kind(module)](module, partial(each, shape, self.dtype))
            return {key: v.tolist() if isinstance(v, np.ndarray) else v for key, v in found.items()}

        return Neurons(shape, settings)
