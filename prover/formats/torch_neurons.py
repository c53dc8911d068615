"""The neurons of snnTorch, SpikingJelly and Norse, with the conventions that each module really follows.

Each function gives a Layer's keywords, as flat arrays of exact numbers or as text, and the `gain`.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
import torch

from prover.formats.linear_maps import Array, Shape, exactly, numbers, spread
from prover.model.arrays import as_array
from prover.model.errors import InputError, require

Settings: TypeAlias = dict[str, Any]
# The exact values, one a neuron, of a named parameter.
Each: TypeAlias = Callable[[str, Any], Array]


def each(shape: Shape, dtype: Any, name: str, value: Any) -> Array:
    """A bare float meets the model's tensors in their own `dtype`, so that is what it means."""
    tensor = value if torch.is_tensor(value) else torch.tensor(value, dtype=dtype)
    return np.array(exactly(spread(name, numbers(name, as_array(tensor)), shape)), dtype=object)


def _test(spike: Callable[[Any], Any]) -> str:
    """The threshold test, found by trying the module's own spike function."""
    tries = 64  # some spike at random
    with torch.no_grad():
        seen = spike(torch.tensor([-4.0, -(2.0**-20), 0.0, 2.0**-20, 4.0] * tries)).tolist()
    require(seen in ([0, 0, 0, 1, 1] * tries, [0, 0, 1, 1, 1] * tries), "its spike function is no step from 0 to 1")
    return ">=" if seen[2] else ">"


def _snntorch(cell: Any, each: Each) -> Settings:
    kind = type(cell).__name__
    for option in ("inhibition", "state_quant"):
        require(not getattr(cell, option), f"{option} is not modelled")
    require(bool((cell.graded_spikes_factor == 1).all()), "graded spikes are not modelled")
    mechanism = ("_base_sub", "_base_zero", "_base_int")[int(cell.reset_mechanism_val)]
    require(
        cell.state_function.__name__ == mechanism,
        "its reset_mechanism was changed after it was made, which snnTorch follows only in part",
    )
    # RSynaptic computes the immediate reset and then drops it.
    delayed = cell.reset_delay or kind == "RSynaptic"
    theta = each("threshold", cell.threshold)
    if mechanism == "_base_sub":
        reset = "subtract-late" if delayed else "subtract-snntorch"
    elif mechanism == "_base_zero":
        reset = "zero-late" if delayed and kind != "Leaky" else "zero"
    else:
        reset = "none"
    fires = _test(cell.spike_grad)
    # A potential of 0 would still pass the test, and snnTorch would then double the next one.
    require(
        delayed or reset != "zero" or bool((theta >= 0 if fires == ">" else theta > 0).all()),
        "an immediate reset to zero with a threshold below zero is not modelled",
    )
    names = ("alpha", "beta") if "Synaptic" in kind else ("beta",)
    decays = {name: each(name, getattr(cell, name).clamp(0, 1)) for name in names}
    return {**decays, "theta": theta, "fires": fires, "reset": reset}


def _spikingjelly(cell: Any, each: Each) -> Settings:
    rest = each("v_reset", cell.v_reset or 0.0)
    found = {
        "beta": 1,
        "theta": each("v_threshold", cell.v_threshold),
        "v_reset": rest,
        "u0": rest,
        "fires": _test(cell.surrogate_function),
        "reset": "subtract" if cell.v_reset is None else "zero",
    }
    if type(cell).__name__ == "LIFNode":
        k = Fraction(1) / each("tau", cell.tau)
        found |= {"beta": 1 - k, "b_v": k * rest, "gain": k if cell.decay_input else ()}
    return found


def _norse(cell: Any, each: Each) -> Settings:
    p = cell.p
    k, rest = each("tau_mem_inv", cell.dt * p.tau_mem_inv), each("v_leak", p.v_leak)
    found = {"beta": 1 - k, "gain": k, "b_v": k * rest, "u0": rest}
    if hasattr(p, "tau_syn_inv"):
        found["alpha"] = 1 - each("tau_syn_inv", cell.dt * p.tau_syn_inv)
    if not hasattr(p, "v_th"):
        return found | {"fires": None}
    from norse.torch.functional.reset import reset_subtract, reset_value

    steps = ("heaviside", "super", "triangle", "tanh", "circ", "heavi_erfc")
    require(p.method in steps, f"the method {p.method!r} is not modelled")
    reset = {reset_value: "zero", reset_subtract: "subtract"}.get(getattr(p, "reset_method", reset_value))
    if reset is None:
        raise InputError("its reset_method is neither reset_value nor reset_subtract")
    return found | {
        "theta": each("v_th", p.v_th),
        "v_reset": each("v_reset", p.v_reset),
        "fires": ">",
        "reset": reset,
    }


NEURONS: dict[str, Callable[[Any, Each], Settings]] = {
    **{f"snntorch.{name}": _snntorch for name in ("Leaky", "RLeaky", "Synaptic", "RSynaptic")},
    **{f"spikingjelly.{name}": _spikingjelly for name in ("IFNode", "LIFNode")},
    **{f"norse.{name}": _norse for name in ("LIFBoxCell", "LIFCell", "LIFRecurrentCell", "LIBoxCell", "LICell")},
}
