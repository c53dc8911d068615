"""The conventions that a file may leave open, and one network read with others."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction

from prover.model.errors import InputError, require
from prover.model.network import PARAMETERS, TESTS, Layer, Network
from prover.model.numbers import Number, exact, parse, written
from prover.model.rule import RESETS

LATE_BIAS = "a cycle's bias from step 2"


def time_step(dt: object) -> Number:
    try:
        step = exact(dt)
    except InputError as error:
        raise InputError(f"dt: {error}") from None
    require(Fraction(1, 10**15) <= step <= 10**15, "dt must be a positive time, from 1e-15 to 1e15")
    return step


def decimal(q: Number) -> str:
    """`q` as people type it, if that loses nothing.

    >>> decimal(Fraction(1, 10000)), decimal(Fraction(1, 3))
    ('0.0001', '1/3')
    """
    text = format(Decimal(q.numerator) / q.denominator, "f")
    return text if parse(text) == q else written(q)


def check_rules(reset: str | None, fires: str | None) -> None:
    require(reset is None or reset in RESETS, f"unknown reset {reset!r}; the rules are {', '.join(RESETS)}")
    require(fires is None or fires in TESTS, f"fires must be '>=' or '>', not {fires!r}")


def resets(layer: Layer) -> bool:
    """Whether a reset rule applies. A plain threshold, such as NIR's Threshold, stores nothing."""
    return bool(layer.fires) and (layer.reset, layer.alpha, layer.beta) != ("none", 0, 0)


def reread(network: Network, *, reset: str | None = None, fires: str | None = None, how: Sequence[str] = ()) -> Network:
    """`network` with this reset rule and threshold test in every spiking layer. Its reading says so.

    >>> reread(Network(1, [Layer([[1]], beta=1)]), reset="subtract").reading
    'fires >=, reset subtract'
    """
    check_rules(reset, fires)
    layers = [
        Layer(
            layer.W,
            layer.R,
            fires=layer.fires and (fires or layer.fires),
            reset=reset if reset and resets(layer) else layer.reset,
            sources=layer.sources,
            **{name: getattr(layer, name) for name in PARAMETERS},
        )
        if reset or fires
        else layer
        for layer in network.layers
    ]
    used = {
        "fires": dict.fromkeys(layer.fires for layer in layers if layer.fires),
        "reset": dict.fromkeys(layer.reset for layer in layers if resets(layer)),
    }
    rules = [f"{name} {' and '.join(values)}" for name, values in used.items() if values]
    return Network(network.inputs, layers, ", ".join([*how, *rules]))


def stepping(network: Network) -> list[str]:
    """The part of a reading that no other reset rule or threshold test would change."""
    return [part for part in network.reading.split(", ") if part and not part.startswith(("fires", "reset"))]


def dt_of(network: Network) -> str | None:
    """The time step that a network was read with."""
    return next((part.removeprefix("dt=") for part in stepping(network) if part.startswith("dt=")), None)


def offer_late_bias(network: Network, read: Callable[[], Network]) -> None:
    """A layer has one bias, so only the file knows which part of it came over a cycle. Keep the way back."""
    vars(network)["_late_bias"] = read


def with_late_bias(network: Network) -> Network | None:
    """`network` as its file reads with `late_bias`, if it came from a NIR file with a cycle."""
    read = vars(network).get("_late_bias")
    return read() if read else None
