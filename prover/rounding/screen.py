"""One long input on a wide network: the sweep's coarser bound on a layer at a time, to pick out the close neurons."""

from collections.abc import Sequence
from dataclasses import fields
from itertools import chain
from typing import Any

import numpy as np

from prover import budget
from prover.model.circuit import Circuit
from prover.model.network import Source
from prover.model.rule import Cell, update
from prover.model.specs import Rows
from prover.rounding.precision import Precision
from prover.rounding.shadow import Fired
from prover.rounding.sweep import Ball, Sweep


class _Synapses:
    """A source as flat arrays, with an entry for each synapse."""

    def __init__(self, source: Source, sweep: Sweep) -> None:
        rows = source.W.rows
        self.layer, self.delay, self.width = source.layer, source.delay, len(rows)
        self.to = np.repeat(np.arange(len(rows)), list(map(len, rows)))
        self.origin = np.fromiter(chain.from_iterable(rows), np.intp)
        self.weights = sweep.numbers([w for row in rows for w in row.values()])

    def current(self, active: Any, values: Ball | None) -> Ball:
        """Each neuron's open sum over the `active` sources. Their `values` are 1 unless given."""
        live = np.flatnonzero(active[self.origin])
        terms = self.weights.pick(live)
        if values is not None:
            terms = terms * values.pick(self.origin[live])
        to = self.to[live]
        return Ball(terms.sweep, *(np.bincount(to, np.broadcast_to(x, to.shape), self.width) for x in terms.parts()))


class _Layer:
    """A lane for each neuron. Once a neuron is not `sure`, its lane means nothing."""

    def __init__(self, circuit: Circuit, k: int, sweep: Sweep) -> None:
        layer = circuit.network.layers[k]

        def setting(name: str) -> Ball:
            value = getattr(layer, name)
            return sweep.numbers(value) if type(value) is tuple else sweep.number(value)

        numbers = {f.name: setting(f.name) for f in fields(Cell) if f.name not in ("fires", "reset")}
        self.cell = Cell(fires=layer.fires, reset=layer.reset, **numbers)
        self.bias, self.c, self.u = setting("b"), sweep.zero, setting("u0")
        self.sources = [_Synapses(s, sweep) for s in circuit.network.incoming(k) if any(s.W.rows)]
        self.names, self.sure = circuit.names(k), np.ones(len(layer), dtype=bool)


@np.errstate(all="ignore")
def close_neurons(
    circuit: Circuit, layers: Sequence[int], p: Precision, rows: Rows, spikes: Sequence[Fired]
) -> set[str]:
    """The neurons of `layers` that may depart. For the others, `spikes` must be exact on all that they depend on."""
    sweep = Sweep(p)
    stack = {k: _Layer(circuit, k, sweep) for k in layers}
    everyone = {name for layer in stack.values() for name in layer.names}
    reach = max((s.delay for layer in stack.values() for s in layer.sources), default=0)
    outputs: dict[int, dict[int, tuple[Any, Ball | None]]] = {}  # by step and layer: who is active, and the values
    for t, (row, fired) in enumerate(zip(rows, spikes, strict=True)):
        budget.progress("rounded run", t, len(rows))
        real = not set(row) <= {0, 1}
        if real and not -sweep.largest < min(row) <= max(row) < sweep.largest:
            return everyone
        outputs[t] = {-1: (np.array(row, dtype=bool), sweep.numbers(row) if real else None)}
        for k, layer in stack.items():
            currents = [s.current(*outputs[t - s.delay][s.layer]) for s in layer.sources if s.delay <= t]
            sweep.sure = layer.sure
            s, c, u = update(layer.cell, layer.c, layer.u, sum(currents, layer.bias), sweep.decide)
            layer.c, layer.u = sweep.stored(c), sweep.stored(u)
            if layer.cell.fires:
                exact = np.fromiter(map(fired.__contains__, layer.names), bool)
                layer.sure, outputs[t][k] = sweep.sure & (s == exact), (exact, None)
            elif np.all(sweep.sure):
                outputs[t][k] = layer.sure, layer.u
            else:  # whoever reads this value has no bound either
                return everyone
        outputs.pop(t - reach, None)
    return {name for layer in stack.values() for name, sure in zip(layer.names, layer.sure, strict=True) if not sure}
