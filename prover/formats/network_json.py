"""Network files in JSON."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec

from prover.formats import exact_json
from prover.model.errors import MAX_NEURONS, InputError, require, within_limit
from prover.model.matrices import Matrix, matrix
from prover.model.network import PARAMETERS, Layer, Network, Source
from prover.model.numbers import Symbolic, exact

READOUT_KEYS = {"W", "b", "alpha", "beta", "u0"}
Rows = list[list[Any] | dict[str, Any]]


class _Source(msgspec.Struct, forbid_unknown_fields=True):
    layer: int
    delay: int
    W: Rows


class _Readout(msgspec.Struct, forbid_unknown_fields=True):
    W: Rows
    b: Any = 0
    alpha: Any = 0
    beta: Any = 0
    u0: Any = 0


class _Layer(_Readout, forbid_unknown_fields=True):
    R: Rows | None = None
    theta: Any = 1
    v_reset: Any = 0
    b_v: Any = 0
    fires: str | None = ">="
    reset: str = "zero"
    sources: list[_Source] = msgspec.field(default_factory=list, name="from")


class _Network(msgspec.Struct, forbid_unknown_fields=True):
    inputs: int
    layers: list[_Layer]
    format: int = exact_json.FORMAT
    readout: _Readout | None = None


class _Unread(msgspec.Struct, gc=False):
    W: msgspec.Raw


class _Outline(msgspec.Struct):
    layers: list[_Unread]


def read_number(value: Any) -> Any:
    if isinstance(value, bool | list | dict | None):
        found = "a list" if isinstance(value, list) else "an object" if isinstance(value, dict) else json.dumps(value)
        raise InputError(f"expected a number, found {found}")
    return exact(value)


def _written(value: Any) -> Any:
    require(not isinstance(value, Symbolic), "a network with unknowns in it cannot be saved")
    return exact_json.number(value)


def decode(data: Any, number: Callable[[Any], Any] = read_number) -> Network:
    """The network in parsed JSON. A certificate brings its own `number`, to read unknowns too."""
    if isinstance(data, dict) and type(data.get("format")) is int:
        exact_json.check_format(data["format"])
    file = exact_json.shaped(data, _Network)
    within_limit(sum(len(layer.W) for layer in file.layers), MAX_NEURONS, "neurons")

    def rows(W: Rows) -> list[Any]:
        return [list(map(number, row)) if isinstance(row, list) else _sparse(row, number) for row in W]

    layers = []
    for k, entry in enumerate([*file.layers, *([file.readout] if file.readout else [])]):
        try:
            given = {name: getattr(entry, name) for name in PARAMETERS if hasattr(entry, name)}
            options: dict[str, Any] = {
                name: list(map(number, v)) if isinstance(v, list) else number(v) for name, v in given.items()
            }
            if isinstance(entry, _Layer):
                sources = [Source(s.layer, s.delay, matrix(rows(s.W))) for s in entry.sources]
                R = None if entry.R is None else rows(entry.R)
                layers.append(Layer(rows(entry.W), R, fires=entry.fires, reset=entry.reset, sources=sources, **options))
            else:
                layers.append(Layer(rows(entry.W), fires=None, **options))
        except InputError as error:
            raise InputError(f"{f'layer {k}' if k < len(file.layers) else 'readout'}: {error}") from None
    return Network(file.inputs, layers)


def _sparse(row: dict[str, Any], number: Callable[[Any], Any]) -> dict[int, Any]:
    for key in row:
        if not (key.isascii() and key.isdigit() and len(key) < 10):
            raise InputError(f"{key[:20]!r} is not a column number")
    entries = {int(key): number(w) for key, w in row.items()}
    require(len(entries) == len(row), "a row names one column twice")
    return entries


def encode(network: Network, number: Callable[[Any], Any] = _written) -> dict[str, Any]:
    """The network as JSON data, with every default left out."""

    def rows(W: Matrix, source: int) -> list[Any]:
        width = network.width(source)
        return [
            [number(row.get(j, 0)) for j in range(width)]
            if 2 * len(row) >= width
            else {str(j): number(w) for j, w in row.items()}
            for row in W.rows
        ]

    layers = []
    for k, layer in enumerate(network.layers):
        entry: dict[str, Any] = {"W": rows(layer.W, k - 1)}
        if layer.R is not None:
            entry["R"] = rows(layer.R, k)
        if layer.sources:
            entry["from"] = [{"layer": s.layer, "delay": s.delay, "W": rows(s.W, s.layer)} for s in layer.sources]
        for name, usual in PARAMETERS.items():
            value = getattr(layer, name)
            if (data := list(map(number, value)) if type(value) is tuple else number(value)) != usual:
                entry[name] = data
        entry |= {"fires": layer.fires} if layer.fires != ">=" else {}
        entry |= {"reset": layer.reset} if layer.reset != "zero" else {}
        layers.append(entry)
    file = {"format": exact_json.FORMAT, "inputs": network.inputs, "layers": layers}
    if network.layers[-1].fires is None and set(layers[-1]) - READOUT_KEYS == {"fires"}:
        file["readout"] = {key: value for key, value in layers.pop().items() if key != "fires"}
    return file


def loads(text: str) -> Network:
    if text.count("[") + text.count("{") > MAX_NEURONS:
        _count_neurons(text)
    return decode(exact_json.loads(text))


def _count_neurons(text: str) -> None:
    """Refuse too many before their numbers are read. Each row of a W opens one bracket."""
    within_limit(text.count('"W"'), MAX_NEURONS, "or more neurons")
    with suppress(msgspec.DecodeError, RecursionError):  # reading the file in full names the fault
        matrices = (bytes(layer.W) for layer in msgspec.json.decode(text, type=_Outline).layers)
        within_limit(sum(W.count(b"[") + W.count(b"{") - 1 for W in matrices), MAX_NEURONS, "neurons")


def dumps(network: Network) -> str:
    """A line a layer, which keeps small files readable and large ones compact."""
    file = encode(network)
    layers = ",\n  ".join(map(json.dumps, file["layers"]))
    readout = f',\n "readout": {json.dumps(file["readout"])}' if "readout" in file else ""
    return f'{{"format": {file["format"]}, "inputs": {file["inputs"]},\n "layers": [\n  {layers}]{readout}}}\n'
