"""Every binary input, one prefix at a time, in compiled code. This lies outside the kernel."""

import sys
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeAlias

from prover import budget
from prover.model.errors import require
from prover.model.machines import Machine, Rule
from prover.model.matrices import blocks, eye
from prover.model.network import Layer, Network
from prover.model.properties import Property
from prover.model.specs import Question, Rows, Spec
from prover.model.twins import Twin
from prover.search.runs import needed
from prover.search.scales import Scale, bounds, scales

MOST_INPUTS = 48
# Seconds: to load the compiled code; for one step of a layer, a neuron and a synapse; for an exact decision.
LOAD, LAYER, NEURON, SYNAPSE, EXACT = 0.8, 6e-9, 2e-10, 1e-11, 2e-5
PIECE_BITS, MOST_PIECE_BITS = 20, 10

# A question as a network with spikes for outputs, a machine, and the mask of an output that must stay 1.
Tabled: TypeAlias = tuple[Network, Machine, int]


class Unfinished(budget.Exhausted):
    """No input of up to `clear` steps fails. `rows` does, if one was found, but may not be a shortest."""

    def __init__(self, reason: str, clear: int, rows: Rows | None) -> None:
        super().__init__(reason)
        self.clear, self.rows = clear, rows


def _beyond(network: Network, levels: tuple[int, ...]) -> Network:
    """With a last layer that tells for each level which outputs are above it, then which are below."""
    m, last = network.outputs, network.layers[-1]
    theta = [sign * level for level in levels for sign in (1, -1) for _ in range(m)]
    signs = blocks([[sign * eye(m)] for _ in levels for sign in (1, -1)])
    layers, test = network.layers, Layer(signs, theta=theta, fires=">")
    is_read = any(s.layer == len(layers) - 1 for k in range(len(layers)) for s in network.incoming(k))
    if not is_read and (last.alpha, last.beta, last.b, last.b_v) == (0, 0, 0, 0):  # a mere sum: do it there
        sources = tuple(replace(s, W=signs @ s.W) for s in last.sources)
        layers, test = layers[:-1], replace(test, W=signs @ last.W, sources=sources)
    return Network(network.inputs, [*layers, test])


def _tabled(question: Question) -> Tabled | None:
    network, spec = question.circuit.network, question.spec

    def always(then: str) -> Machine:
        return Machine(network.inputs, len(then), "", {"": (Rule("-" * network.inputs, then, ""),)})

    if type(spec) is Property:
        found = network, always("0-"), 0b10
    elif type(spec) is Twin:
        found = _beyond(network, (0,)), always("00" * network.outputs), 0
    elif type(spec) is Machine and network.layers[-1].fires:
        found = network, spec, 0
    elif type(spec) is Machine:

        def level(rule: Rule) -> Rule:
            equal = ["".join("0" if bit == want else "-" for bit in rule.then) for want in "01"]
            return replace(rule, then=2 * equal[0] + 2 * equal[1])

        rules = {state: tuple(map(level, rules)) for state, rules in spec.rules.items()}
        found = _beyond(network, (0, 1)), replace(spec, outputs=4 * spec.outputs, rules=rules), 0
    else:
        return None
    return found


# The last network and spec that were asked about. A search asks about them at one horizon after another.
_last: list[tuple[Network, Spec, Tabled | None, dict[int, Scale] | None]] = []


def _prepared(question: Question) -> tuple[Tabled | None, dict[int, Scale] | None]:
    for network, spec, tabled, found in _last:
        if network is question.network and spec is question.spec:
            return tabled, found
    tabled, found = _tabled(question), None
    if tabled is not None:
        with suppress(AttributeError):  # a gate or a symbol is no number
            found = scales(tabled[0], needed(tabled[0], len(tabled[0].layers) - 1), Scale())
    _last[:] = [(question.network, question.spec, tabled, found)]
    return tabled, found


def cost(question: Question) -> float | None:
    """About how many seconds all inputs take if nothing is pruned. None if enumeration cannot serve."""
    n, steps = question.network.inputs, question.steps
    if steps is None or n > MOST_INPUTS:
        return None
    tabled, found = _prepared(question)
    if tabled is None or found is None or (known := bounds(found, steps)) is None:
        return None
    network, machine, _ = tabled
    node = LAYER * len(network.layers) + NEURON * network.neurons + SYNAPSE * network.synapses
    node += 1e-9 * max(map(len, machine.rules.values()))
    # Real outputs that are equal tie at every step, and long numbers leave each tie to exact arithmetic.
    if not question.network.layers[-1].fires and type(question.spec) is not Property:
        node += EXACT * steps * network.outputs * (known[len(network.layers) - 1].oldest < steps)
    setup = LOAD * ("prover.search.compiled.prefixes" not in sys.modules) + 1e-6 * network.synapses + 0.005
    return setup + node * 2.0 ** min(n * steps, 900) / (1 - 2.0**-n)


def first_violation(question: Question, cluster: str | None = None) -> Rows | None:
    """A shortest input that violates the spec, or None once every input has been covered.

    Raises Unfinished if time or memory runs out, or if the cluster loses a piece.
    """
    from prover.search.compiled.pieces import connected

    tabled, n, steps = _prepared(question)[0], question.network.inputs, question.steps
    require(n <= MOST_INPUTS, f"enumeration takes at most {MOST_INPUTS} input channels, not {n}")
    if tabled is None or steps is None:
        raise ValueError("enumeration cannot serve this question; ask cost() first")
    # Each pass is some 32 times the last, so the shallow ones cost little and find shallow faults early.
    stride = -(-5 // n)
    clear, found = 0, None
    try:
        with connected(cluster) as client:
            for depth in range((steps - 1) % stride + 1, steps + 1, stride):
                if depth * n < 12 and depth < steps:
                    continue
                if found := _any_violation(tabled, depth, client):
                    break
                clear = depth
            while found and len(found) - 1 > clear:
                shorter = _any_violation(tabled, len(found) - 1, client)
                found, clear = (shorter, clear) if shorter else (found, len(found) - 1)
    except budget.Exhausted as reason:
        covered = f"; no input of up to {clear} step{'s' * (clear != 1)} fails" * (clear > 0)
        raise Unfinished(f"{reason}{covered}", clear, found) from None
    return found


def _any_violation(tabled: Tabled, depth: int, client: Any) -> Rows | None:
    from prover.search.compiled.pieces import results
    from prover.search.compiled.prefixes import Prefixes

    fixed = min(max(tabled[0].inputs * depth - PIECE_BITS, 0), MOST_PIECE_BITS)
    job = Prefixes(*tabled, depth)
    with results(job, [(fixed, prefix) for prefix in range(2**fixed)], client) as found:
        return next(filter(None, found), None)
