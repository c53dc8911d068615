"""Clear a neuron by itself, as if its sources could fire in any way at all.

This needs no search of the network, and built networks repeat a few kinds of neuron many times.
"""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import islice, product

from prover import budget
from prover.model.circuit import Circuit
from prover.model.dynamics import respond
from prover.model.network import PARAMETERS, Layer, Network
from prover.model.rule import LATE
from prover.rounding.bounds import Bounds, Unsure
from prover.rounding.grid import Exactly, Grid
from prover.rounding.precision import Precision
from prover.rounding.shadow import MASKING, Departure, Shadow, TooMany, explore, masked, retyped

# Work on one kind of neuron, after which it is left to the search of the whole network.
MOST_MOVES = 3000
MOST_ROUNDS = 64


def uncleared(circuit: Circuit, layers: list[int], p: Precision, steps: int | None) -> Iterator[str]:
    """The neurons of `layers` that cannot be cleared alone for `steps` steps (None is every length)."""
    network = circuit.network
    cleared: dict[object, bool] = {}
    for k in budget.tracked("layers", layers):
        layer = network.layers[k]
        sources = [(s.W, s.layer < 0 or bool(network.layers[s.layer].fires)) for s in network.incoming(k)]
        for i in range(len(layer)):
            budget.tick()
            if not all(binary or not W.rows[i] for W, binary in sources):
                yield circuit.name(k, i)
                continue
            weights = sorted(w for W, _ in sources for w in W.rows[i].values())
            own = layer.R.rows[i].get(i, 0) if layer.R else 0
            settings = {name: layer.at(name, i) for name in PARAMETERS}
            kind = (layer.fires, layer.reset, own, *settings.values(), *weights)
            if kind not in cleared:
                if own:
                    weights.remove(own)
                lone = Layer([weights or [0]], [[own]], fires=layer.fires, reset=layer.reset, **settings)
                alone = Circuit(Network(len(weights) or 1, [lone]))
                cleared[kind] = (
                    _silent(lone, p) or _lopsided(lone, p) or _exact(alone, p, steps) or _bounded(alone, p, steps)
                )
            if not cleared[kind]:
                yield circuit.name(k, i)


def _silent(n: Layer, p: Precision) -> bool:
    """Whether no term is ever positive. Rounding keeps signs, so a positive threshold is never reached."""
    terms = [n.b, n.b_v, n.u0, *n.W.rows[0].values()]
    return bool(n.fires) and max(terms) <= 0 <= min(n.alpha, n.beta) and n.theta * 2**p.depth >= 1


def _lopsided(n: Layer, p: Precision) -> bool:
    """Whether a neuron without memory sums exactly until the terms of one sign outweigh all the others.

    A rounded sum is monotone in each term, so further terms of that sign cannot change the spike.
    """
    if n.alpha or n.beta or not n.fires or n.reset in LATE:
        return False
    terms = [n.b, n.b_v, *n.W.rows[0].values(), *(n.R.rows[0].values() if n.R else ())]
    arithmetic = Exactly(p)
    try:
        arithmetic.number(n.theta)
        total = sum(map(arithmetic.number, terms), Grid())
        arithmetic.stored(Grid(0, min(total.hi, -total.lo) + abs(n.theta) + max(map(abs, terms)), total.grain))
    except Unsure:
        return False
    # Nothing overflows: k terms err by at most k unit roundoffs of their total size (Jeannerod and Rump).
    return bool((total.hi - total.lo + abs(n.theta)) * (2 + len(terms) // 2**p.bits) * p.one <= p.largest)


def _exact(circuit: Circuit, p: Precision, steps: int | None) -> bool:
    """Whether no operation is ever rounded, so that the floating-point run is the exact one."""
    arithmetic, layer = Exactly(p), circuit.network.layers[0]
    node = circuit[circuit.outputs[0]]
    try:
        node = retyped(node, arithmetic.number)
        own = arithmetic.number(layer.R.rows[0][0] if layer.R else 0)
        sources = [1 if name in circuit.inputs else own for name in node.reads[2:]]
        state = (Grid(), arithmetic.number(layer.u0))
        for _ in range(steps or MOST_ROUNDS):
            budget.tick()
            _, c, u = respond(node.law, (*state, *sources), arithmetic.decide)
            if layer.reset in MASKING:
                arithmetic.stored(masked(node.law.cell, c, state[1]))
            before, state = state, (state[0] | arithmetic.stored(c), state[1] | arithmetic.stored(u))
            if state == before:
                return True
    except Unsure:
        return False
    return steps is not None


def _bounded(circuit: Circuit, p: Precision, steps: int | None) -> bool:
    """Whether the error bound settles every spike. Of equal weights, it only matters how many fire."""
    counts = Counter(circuit.network.layers[0].W.rows[0].values()).values()  # the weights are sorted
    if math.prod(n + 1 for n in counts) > MOST_MOVES:
        return False
    groups = [[(1,) * on + (0,) * (n - on) for on in range(n + 1)] for n in counts]
    choices = [sum(parts, ()) or (0,) for parts in product(*groups)]
    try:
        for _ in islice(explore(Shadow(circuit, circuit.outputs, Bounds(p)), choices, MOST_MOVES), steps):
            pass
    except (Departure, Unsure):
        return False
    except TooMany:
        from prover.rounding.sweep import in_one_box

        return in_one_box(circuit, p, choices)
    return True
