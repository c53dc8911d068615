"""The two questions: on one input, and on all binary inputs."""

import math
import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, product
from typing import TYPE_CHECKING

from prover import budget
from prover.model.circuit import Circuit
from prover.model.network import PARAMETERS, Network
from prover.model.specs import Rows
from prover.rounding.alone import uncleared
from prover.rounding.bounds import Bounds
from prover.rounding.exact import exact_spikes
from prover.rounding.precision import Precision
from prover.rounding.shadow import Departure, Fired, Shadow, TooMany, explore, follow

if TYPE_CHECKING:
    from prover.rounding.witness import Witness

MOST_CHANNELS = 16
PROBE_STEPS = 128
FIRST_MOVES = 400  # enough to see whether states merge
MOST_BITS, SHORT_BITS = 28, 20  # input bits that a sweep takes on: to finish the question, and if it cannot
MOST_DOUBTS = 100
WIDE, LONG = 8, 2000  # neurons a layer, and steps of a neuron, from which NumPy is the quicker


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


def _suspects(circuit: Circuit, names: list[str], p: Precision, rows: Rows, spikes: Sequence[Fired]) -> list[str]:
    """Those of `names` that may depart on this input. The exact bound is slow, so a coarser one goes first."""
    layers = watched(circuit.network)
    if len(names) < WIDE * len(layers) or len(names) * len(rows) < LONG:
        return names
    from prover.rounding.screen import close_neurons

    close = close_neurons(circuit, layers, p, rows, spikes)
    return [name for name in names if name in close]


def one_input(circuit: Circuit, p: Precision, rows: Rows, found: Finding) -> None:
    """Bound each layer by itself, so that a doubt about one leaves the others' answers standing."""
    layers = watched(circuit.network)
    names = names_in(circuit, layers)
    spikes = exact_spikes(circuit, names, rows)
    found.method = "a running error bound"
    if doubts := _too_large(circuit, p):
        found.doubts = doubts
    else:
        suspects = set(_suspects(circuit, names, p, rows, spikes))
        close = {k: [name for name in circuit.names(k) if name in suspects] for k in layers}
        departures = {
            k: follow(Shadow(circuit, close[k], Bounds(p)), rows, spikes) if close[k] else None for k in layers
        }
        found.doubts = [d for d in departures.values() if d]
        found.cleared = [k for k, d in departures.items() if d is None]
        names = [name for k, d in departures.items() if d for name in close[k]]
    if found.doubts:
        from prover.rounding import witness

        found.witness = witness.on_input(circuit, names, p, rows, spikes)


def all_inputs(circuit: Circuit, p: Precision, steps: int | None, found: Finding) -> None:
    """Clear what neurons can be cleared alone, and search the states that the others can reach."""
    layers = watched(circuit.network)
    found.doubts = _too_large(circuit, p)
    names = names_in(circuit, layers) if found.doubts else list(uncleared(circuit, layers, p, steps))
    found.method = "bounding each neuron alone, whichever of its sources fire"
    if not names:
        return
    found.method = "a running error bound on every reachable state"
    hunt = _Hunt(circuit, names, p, steps, found)
    for rows in _probes(len(circuit.inputs), min(steps or PROBE_STEPS, PROBE_STEPS)):
        if hunt.tried(rows):
            return
    if hunt.shadow is None or not hunt.searched(hunt.shadow):
        from prover.rounding import witness

        found.witness = witness.on_any_input(circuit, names, p, hunt.choices, steps)


def _probes(width: int, steps: int) -> Iterator[Rows]:
    """A few long inputs. Steady input is what brings a leaky neuron close, far deeper than a search gets."""
    draw = random.Random(0)
    yield ((1,) * width,) * steps
    yield ((0,) * width,) * steps
    yield tuple(tuple(draw.randrange(2) for _ in range(width)) for _ in range(steps))


class _Hunt:
    """The search for an input on which one of `names` departs. It adds what it learns to `found`."""

    def __init__(self, circuit: Circuit, names: list[str], p: Precision, steps: int | None, found: Finding) -> None:
        self.circuit, self.names, self.p, self.steps, self.found = circuit, names, p, steps, found
        self.shadow = None if found.doubts else Shadow(circuit, names, Bounds(p))

    @cached_property
    def choices(self) -> list[tuple[int, ...]]:
        """The input rows, over the channels that matter. Those with spikes come first."""
        read = {name for node in self.circuit.cone(self.names) for name in node.reads}
        channels = [(1, 0) if name in read else (0,) for name in self.circuit.inputs]
        if (width := channels.count((1, 0))) > MOST_CHANNELS:
            raise budget.Exhausted(f"{width} input channels are past the {MOST_CHANNELS} that can be searched")
        return list(product(*channels))

    def tried(self, rows: Rows) -> bool:
        """Note where the bound fails on one input, and tell whether a real run changes a spike there."""
        names, spikes = self.names, exact_spikes(self.circuit, self.names, rows)
        if shadow := self.shadow:
            names = _suspects(self.circuit, names, self.p, rows, spikes)
            if names != self.names:
                shadow = Shadow(self.circuit, names, Bounds(self.p))
            if (departure := follow(shadow, rows, spikes)) is None:
                return False
            self.found.doubts.append(departure)
        from prover.rounding import witness

        self.found.witness = witness.on_input(self.circuit, names, self.p, rows, spikes)
        return self.found.witness is not None

    def searched(self, shadow: Shadow) -> bool:
        """Whether the question is settled as far as it can be: all is cleared, or there is a witness."""
        try:
            self.explored(shadow, FIRST_MOVES)
        except TooMany as stop:
            with suppress(TooMany):
                if not stop.merging and len(self.choices) > 1 and self.swept(shadow):
                    return True
            if not self.found.doubts:
                self.explored(shadow, math.inf)
        return self.found.witness is not None or not self.found.doubts

    def explored(self, shadow: Shadow, most: float, prefix: Rows = (), steps: int | None = None) -> None:
        try:
            for t in islice(explore(shadow, self.choices, most, prefix), steps or self.steps):
                if not prefix:
                    self.found.depth = max(self.found.depth, t)
                    budget.progress("steps", t, self.steps or t + 1)
        except Departure as departure:
            self.found.doubts.append(departure)
            self.tried(departure.rows)

    def swept(self, shadow: Shadow) -> bool:
        """Where states do not merge: sweep all inputs, or the short ones, and look closely at the close calls."""
        from prover.rounding.sweep import close_calls

        width = len(self.choices).bit_length() - 1
        depth = self.steps if self.steps and self.steps * width <= MOST_BITS else SHORT_BITS // width
        for prefix in close_calls(self.circuit, self.names, self.p, self.choices, depth):
            self.explored(shadow, math.inf, prefix, depth)
            if self.found.witness or len(self.found.doubts) > MOST_DOUBTS:
                return True
        self.found.depth = max(self.found.depth, depth)
        return depth == self.steps
