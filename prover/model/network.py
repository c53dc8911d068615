"""A network as constructors and files speak of it: layers of sparse exact weights."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from typing import Any

from prover.model.errors import MAX_NEURONS, InputError, require, within_limit
from prover.model.matrices import Matrix, matrix
from prover.model.numbers import Symbolic, scalar, scalars
from prover.model.rule import RESETS

PARAMETERS = {"b": 0, "alpha": 0, "beta": 0, "theta": 1, "u0": 0, "v_reset": 0, "b_v": 0}
TESTS = (">=", ">")


@dataclass(frozen=True)
class Gate(Symbolic):
    """A weight that is 0 or 1, nobody says which. A proof about the network covers both."""

    index: int


@dataclass(frozen=True)
class Source:
    """Synapses from the output of `layer` (-1 is the input) as it was `delay` steps ago."""

    layer: int
    delay: int
    W: Matrix


@dataclass(frozen=True, init=False)
class Layer:
    """c = alpha*c + W x(t) + R s(t-1) + b, then v = beta*u + c + b_v, and a spike if v >= theta.

    Each parameter is one number or a tuple with one a neuron. With `fires=None` the layer outputs v.

    >>> Layer([[1], [0]], b=[0, "1/3"], beta=1).at("b", 1)
    Fraction(1, 3)
    """

    W: Matrix
    R: Matrix | None
    b: Any
    alpha: Any
    beta: Any
    theta: Any
    u0: Any
    v_reset: Any
    b_v: Any
    fires: str | None
    reset: str
    sources: tuple[Source, ...]

    def __init__(
        self,
        W: Any,
        R: Any = None,
        *,
        fires: str | None = ">=",
        reset: str = "zero",
        sources: Iterable[Source] = (),
        **parameters: Any,
    ) -> None:
        require(fires is None or fires in TESTS, f"fires must be '>=' or '>', not {fires!r}")
        require(reset in RESETS, f"unknown reset {reset!r}; the rules are {', '.join(RESETS)}")
        for name in parameters:
            require(name in PARAMETERS, f"unknown parameter {name!r}; a layer has {', '.join(PARAMETERS)}")
        W = _weights("W", W)
        n = len(W)
        require(n >= 1, "W has no rows, and a layer needs a neuron")
        if R is not None:
            R = _weights("R", R)
            require(len(R) == n and R.fits(n), f"R must be {n} by {n}, not {len(R)} by {R.columns}")
        vars(self).update(
            {name: _parameter(name, parameters.get(name, usual), n) for name, usual in PARAMETERS.items()},
            W=W,
            R=R if R is not None and any(R.rows) else None,
            fires=fires,
            reset=reset,
            sources=tuple(Source(s.layer, s.delay, _weights("from", s.W)) for s in sources),
        )

    def __len__(self) -> int:
        return len(self.W)

    def at(self, name: str, i: int) -> Any:
        """Parameter `name` of neuron i."""
        value = getattr(self, name)
        return value[i] if type(value) is tuple else value


def _weights(name: str, rows: Any) -> Matrix:
    try:
        return matrix(rows)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _parameter(name: str, value: Any, n: int) -> Any:
    try:
        if not isinstance(value, list | tuple | range) and not getattr(value, "ndim", 0):
            return scalar(value)
        values = scalars(value)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    require(len(values) == n, f"{name} has {len(values)} entries for {n} neurons")
    numeric = not any(issubclass(kind, Symbolic) for kind in set(map(type, values)))
    return values[0] if numeric and values.count(values[0]) == n else values


def readout(W: Any, **parameters: Any) -> Layer:
    """The linear last layer of Eq. (2): it never fires, and outputs its potential."""
    return Layer(W, fires=None, **parameters)


@dataclass(frozen=True, init=False, repr=False)
class Network:
    """Layers in evaluation order. The output is that of the last layer.

    `reading` says how a file that leaves things open was read; verdicts repeat it in their scope.

    >>> Network(1, [Layer([[1], [1]]), readout([[1, 1]])])
    <Network 1-2-1: 3 neurons, 4 synapses>
    """

    inputs: int
    layers: tuple[Layer, ...]
    reading: str = field(compare=False)

    def __init__(self, inputs: int, layers: Iterable[Layer], reading: str = "") -> None:
        vars(self).update(inputs=inputs, layers=tuple(layers), reading=reading)
        require(type(inputs) is int and inputs >= 1, f"a network needs at least one input, not {inputs!r}")
        require(len(self.layers) >= 1, "a network needs at least one layer")
        require(all(isinstance(layer, Layer) for layer in self.layers), "each layer must be a Layer")
        within_limit(inputs, MAX_NEURONS, "inputs")
        within_limit(self.neurons, MAX_NEURONS, "neurons")
        for k in range(len(self.layers)):
            for source in self.incoming(k):
                self._check(k, source)
        in_flight = sum(
            len(layer) * (max(s.delay for s in layer.sources) or 1) for layer in self.layers if layer.sources
        )
        within_limit(in_flight, MAX_NEURONS, "neurons, counting one for each step of a delay,")

    def _check(self, k: int, s: Source) -> None:
        where, n = f"layer {k}", len(self.layers[k])
        require(type(s.layer) is int and -1 <= s.layer < len(self.layers), f"{where}: no layer {s.layer!r}")
        require(type(s.delay) is int and s.delay >= 0, f"{where}: a delay is a whole number from 0")
        require(s.delay > 0 or s.layer < k, f"{where}: delay 0 needs an earlier layer, not layer {s.layer}")
        origin = f"layer {s.layer}" if s.layer >= 0 else "the input"
        require(len(s.W) == n, f"{where}: the weights from {origin} have {len(s.W)} rows for {n} neurons")
        width = self.width(s.layer)
        require(s.W.fits(width), f"{where}: W has {s.W.columns} columns, but {origin} is {width} wide")

    def width(self, k: int) -> int:
        return self.inputs if k == -1 else len(self.layers[k])

    def incoming(self, k: int) -> Iterator[Source]:
        """Every synapse into layer k: W, R and the other sources alike."""
        layer = self.layers[k]
        yield Source(k - 1, 0, layer.W)
        if layer.R is not None:
            yield Source(k, 1, layer.R)
        yield from layer.sources

    def spiking_layer(self, k: int) -> int:
        """The index in `layers` of spiking layer k, counted from 0."""
        spiking = [i for i, layer in enumerate(self.layers) if layer.fires]
        require(0 <= k < len(spiking), f"there is no spiking layer {k}: the network has {len(spiking)}")
        return spiking[k]

    @property
    def outputs(self) -> int:
        return len(self.layers[-1])

    @property
    def neurons(self) -> int:
        return sum(map(len, self.layers))

    @cached_property
    def synapses(self) -> int:
        return sum(sum(map(len, s.W.rows)) for k in range(len(self.layers)) for s in self.incoming(k))

    @property
    def shape(self) -> str:
        """The widths from input to output, or the ends and the depth of a deep network."""
        if len(self.layers) > 6:
            return f"{self.inputs}-...-{self.outputs} ({len(self.layers)} layers)"
        return "-".join(map(str, [self.inputs, *map(len, self.layers)]))

    def __repr__(self) -> str:
        return f"<Network {self.shape}: {self.neurons:,} neurons, {self.synapses:,} synapses>"

    def _repr_html_(self) -> str:
        # Looked up by name, as the model itself depends on the standard library alone.
        return str(import_module("prover.report.notebook").network_html(self))
