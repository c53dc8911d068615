"""The two questions: on one input, and on all binary inputs."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, product
from typing import TYPE_CHECKING

from prover import budget
from prover.model.circuit import Circuit
from prover.model.network import PARAMETERS, Network
from prover.model.specs import Rows
from prover.rounding.alone import uncleared
from prover.rounding.bounds import Bounds
from prover.rounding.precision import Precision
from prover.rounding.shadow import Departure, Shadow, exact_spikes, explore, follow

if TYPE_CHECKING:
    from prover.rounding.witness import Witness

MOST_CHANNELS = 16
PROBE_STEPS = 128


@dataclass
class Finding:
    """What is known so far. With no doubt and no witness, a search that has returned has cleared everything."""

    doubts: list[Departure] = field(default_factory=list)
    witness: "Witness | None" = None
    depth: int = 0  # no spike changes on any input this long
    cleared: list[int] = field(default_factory=list)  # layers that do not depart when fed the exact spikes
    method: str = ""


def watched(network: Network) -> list[int]:
    """The layers that spike or are read. A last layer that does neither cannot change a spike."""
    last = len(network.layers) - 1
    read = any(s.layer == last for k in range(last) for s in network.incoming(k))
    return list(range(last + 1 if read or network.layers[last].fires else last))


def names_in(circuit: Circuit, layers: list[int]) -> list[str]:
    return [name for k in layers for name in circuit.names(k)]


def _too_large(circuit: Circuit, p: Precision) -> list[Departure]:
    """A parameter that rounds to infinity spoils even a product with a silent source."""
    network, largest = circuit.network, p.largest // p.one
    for k in watched(network):
        layer, sources = network.layers[k], list(network.incoming(k))
        for i in range(len(layer)):
            budget.tick()
            numbers = [layer.at(name, i) for name in PARAMETERS]
            numbers += [w for s in sources for w in s.W.rows[i].values()]
            if any(abs(q.numerator) > largest * q.denominator for q in numbers):
                return [Departure(circuit.name(k, i), f"has a parameter past the range of {p.name}")]
    return []


def one_input(circuit: Circuit, p: Precision, rows: Rows, found: Finding) -> None:
    """Bound each layer by itself, so that a doubt about one leaves the others' answers standing."""
    layers = watched(circuit.network)
    names = names_in(circuit, layers)
    spikes = list(exact_spikes(circuit, names, rows))
    found.method = "a running error bound"
    if doubts := _too_large(circuit, p):
        found.doubts = doubts
    else:
        departures = {k: follow(Shadow(circuit, circuit.names(k), Bounds(p)), rows, spikes) for k in layers}
        found.doubts = [d for d in departures.values() if d]
        found.cleared = [k for k, d in departures.items() if d is None]
        names = names_in(circuit, [k for k, d in departures.items() if d])
    if found.doubts:
        from prover.rounding import witness

        found.witness = witness.on_input(circuit, names, p, rows, spikes)


def all_inputs(circuit: Circuit, p: Precision, steps: int | None, found: Finding) -> None:
    """Clear what neurons can be cleared alone, and search the states that the others can reach."""
    layers = watched(circuit.network)
    found.doubts = _too_large(circuit, p)
    names = names_in(circuit, layers) if found.doubts else list(uncleared(circuit, layers, p, steps))
    found.method = "each neuron alone, whichever of its sources fire"
    if not names:
        return
    found.method += ", and a search of the reachable states"
    shadow = None if found.doubts else Shadow(circuit, names, Bounds(p))
    for rows in _probes(len(circuit.inputs), min(steps or PROBE_STEPS, PROBE_STEPS)):
        if _suspect(circuit, names, p, shadow, rows, found):
            return
    read = {name for node in circuit.cone(names) for name in node.reads}
    channels = [(0, 1) if name in read else (0,) for name in circuit.inputs]
    if (width := channels.count((0, 1))) > MOST_CHANNELS:
        raise budget.Exhausted(f"{width} input channels are too many to search, past {MOST_CHANNELS}")
    choices = list(product(*channels))[::-1]
    if shadow and not found.doubts:
        try:
            for found.depth in islice(explore(shadow, choices, math.inf), steps):
                budget.progress("steps", found.depth, steps or found.depth + 1)
            return
        except Departure as departure:
            if _suspect(circuit, names, p, shadow, departure.rows, found):
                return
    from prover.rounding import witness

    found.witness = witness.on_any_input(circuit, names, p, choices, steps)


def _probes(width: int, steps: int) -> Iterator[Rows]:
    """A few long inputs. Steady input is what brings a leaky neuron close, far deeper than a search gets."""
    draw = random.Random(0)
    yield ((1,) * width,) * steps
    yield ((0,) * width,) * steps
    yield tuple(tuple(draw.randrange(2) for _ in range(width)) for _ in range(steps))


def _suspect(
    circuit: Circuit, names: list[str], p: Precision, shadow: Shadow | None, rows: Rows, found: Finding
) -> bool:
    """Try one input: note where the bound fails on it, and tell whether a real run changes a spike."""
    spikes = list(exact_spikes(circuit, names, rows))
    if shadow:
        if (departure := follow(shadow, rows, spikes)) is None:
            return False
        found.doubts.append(departure)
    from prover.rounding import witness

    found.witness = witness.on_input(circuit, names, p, rows, spikes)
    return found.witness is not None
