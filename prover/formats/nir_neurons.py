"""NIR's neurons, which are differential equations, as steps of forward Euler."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from prover.formats.linear_maps import Array, Shape, exactly, numbers, spread
from prover.model.errors import InputError, require
from prover.model.numbers import Number, binary, brief, lowest, parse

# The fields of each kind of neuron. Old files lack those with a default.
FIELDS = {
    "I": ("r",),
    "LI": ("tau", "r", "v_leak"),
    "CubaLI": ("tau_syn", "tau_mem", "r", "v_leak", "w_in"),
    "IF": ("r", "v_threshold", "v_reset"),
    "LIF": ("tau", "r", "v_leak", "v_threshold", "v_reset"),
    "CubaLIF": ("tau_syn", "tau_mem", "r", "v_leak", "w_in", "v_threshold", "v_reset"),
    "Threshold": ("threshold",),
}
DEFAULTS = {"v_reset": 0, "w_in": 1}
DECAY_ERROR = Fraction(1, 2**23)  # absolute
GAIN_ERROR = Fraction(1, 2**22)  # relative


def simplest(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the least denominator from `low` to `high`.

    >>> simplest(Fraction("0.33"), Fraction("0.34"))
    Fraction(1, 3)
    """
    if math.ceil(low) <= high:
        return Fraction(min(max(round((low + high) / 2), math.ceil(low)), math.floor(high)))
    part = math.floor(low)
    return part + 1 / simplest(1 / (high - part), 1 / (low - part))


def _as_run(q: Fraction, error: Fraction) -> Number:
    """The float32 that a framework ran with, before its exporter turned it into tau and r."""
    require(not q or 2**-126 < abs(q) < 2**127 or abs(q) <= error, f"{brief(q)} is outside float32's range")
    return binary(float(np.float32(float(simplest(q - error, q + error)))))


def _gain(q: Fraction) -> Number:
    return _as_run(q, abs(q) * GAIN_ERROR)


def _decay(name: str, tau: Number, dt: Fraction) -> Number:
    require(tau > 2**-126, f"{name} is {float(tau):g}, and a time constant must be positive in float32")
    if (q := 1 - dt / tau) < -DECAY_ERROR:
        raise InputError(
            f"{name} = {float(tau):g} is less than dt = {float(dt):g}, so the decay would be {float(q):g}. "
            f"Either dt is wrong, or this is Norse's export, which multiplies {name} by dt"
            + (f" (the decay meant is then {float(meant):g})" if (meant := 1 - dt * dt / tau) >= 0 else "")
        )
    return _as_run(q, DECAY_ERROR)


def fields(kind: str, node: Mapping[str, Any]) -> dict[str, Array]:
    given = {**DEFAULTS, **node}
    for name in FIELDS[kind]:
        if name.startswith("tau") and np.any(np.asarray(given[name], dtype=object) == math.inf):
            raise InputError(
                f"{name} = inf, which leaves the gain r*dt/{name} undefined. snnTorch writes this for a decay "
                "of 1; use an IF node, or prover.from_torch on the model"
            )
    return {name: numbers(name, given[name]) for name in FIELDS[kind]}


def settings(
    arrays: Mapping[str, Array], shape: Shape, step: Callable[[], Fraction], recorded: Mapping[str, Any]
) -> dict[str, Any]:
    """The keywords of a Layer, and its gain. `recorded` is the metadata that we wrote, if we did."""
    f = {name: exactly(spread(name, array, shape)) for name, array in arrays.items()}
    if "threshold" in f:
        return {"theta": f["threshold"], "fires": ">", "reset": "none"}
    dt, n = step(), math.prod(shape)

    def each(rule: Callable[..., Any], *columns: list[Any]) -> list[Any]:
        return list(map(cache(rule), *columns))

    name = "tau" if "tau" in f else "tau_mem"
    if name not in f:
        found: dict[str, Any] = {"beta": [1] * n, "gain": each(lambda r: _gain(r * dt), f["r"])}
    else:
        found = {
            "beta": each(lambda tau: _decay(name, tau, dt), f[name]),
            "gain": each(lambda r, tau: _gain(r * dt / tau), f["r"], f[name]),
            "b_v": each(lambda v, tau: lowest(v * Fraction(_gain(dt / tau))), f["v_leak"], f[name]),
        }
    if "tau_syn" in f:
        found["alpha"] = each(lambda tau: _decay("tau_syn", tau, dt), f["tau_syn"])
        found["gain"] = each(
            lambda g, w, tau: lowest(Fraction(g) * _gain(w * dt / tau)),
            found["gain"],
            f["w_in"],
            f["tau_syn"],
        )
    for key in found.keys() & recorded.keys():
        found[key] = each(_sharpened, found[key], _listed(key, recorded[key], n))
    if "u0" in recorded:
        found["u0"] = _listed("u0", recorded["u0"], n)
    if "v_threshold" not in f:
        return found | {"fires": None}
    rule = {"fires": str(recorded.get("fires", ">")), "reset": str(recorded.get("reset", "zero"))}
    return found | rule | {"theta": f["v_threshold"], "v_reset": f["v_reset"]}


def _listed(name: str, text: Any, n: int) -> list[Number]:
    words = str(text).split()
    require(len(words) in (1, n), f"its metadata has {len(words):,} values of {name} for {n:,} neurons")
    return list(map(cache(parse), words)) * (n // len(words))


def _sharpened(derived: Number, exact: Number) -> Number:
    """Metadata may supply the digits that a float drops. It never overrules the fields that others read."""
    close = abs(Fraction(exact - derived)) <= 4 * GAIN_ERROR * (abs(Fraction(exact)) + 1)
    return exact if close else derived
