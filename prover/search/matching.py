"""Show two networks equal for all time by matching their neurons, up to order and scale. Outside the kernel.

Multiplying a neuron's weights, biases and potentials by a positive number changes none of its spikes. Sort the
neurons of both networks into classes, such that two in a class have the same rule and, up to such a factor,
the same numbers and the same total weight from each class at each delay. By induction over the steps and the
layers, the neurons of a class then give the same output. Start with one class, and split until none splits.
"""

from collections.abc import Hashable, Sequence
from math import gcd, lcm
from typing import Any, NamedTuple

from prover import budget
from prover.model.network import Network
from prover.model.rule import LATE
from prover.search import turns


class _Neuron(NamedTuple):
    """`numbers` and the weights are whole, on one scale. A synapse is (delay, source, weight)."""

    rule: tuple[Any, ...]
    numbers: list[int]
    synapses: list[tuple[int, int, int]]


def matched(a: Network, b: Network) -> bool:
    """True only if the two networks, of the same widths, give the same outputs on every input of any length.

    >>> from prover import Layer
    >>> matched(Network(1, [Layer([["1/3"]], beta=1)]), Network(1, [Layer([[1]], beta=1, theta=3)]))
    True
    """
    neurons: list[_Neuron] = []
    outputs = []
    for network in (a, b):
        if not _add(network, neurons):
            return False
        outputs.append(range(len(neurons) - network.outputs, len(neurons)))
    # Input channels come last, at negative positions, and each is a class of its own.
    classes = [0] * len(neurons) + list(range(-a.inputs, 0))
    count = 1
    while True:
        before, names = classes.copy(), dict[Hashable, int]()
        for i, neuron in enumerate(neurons):
            classes[i] = names.setdefault((before[i], _signature(neuron, classes, before)), len(names))
        if any(classes[i] != classes[j] for i, j in zip(*outputs, strict=True)):
            return False
        if len(names) == count:
            return True
        count = len(names)


def _signature(neuron: _Neuron, now: Sequence[int], before: Sequence[int]) -> Hashable:
    """What decides the neuron's output. A source in an earlier layer already has its new class."""
    budget.tick()
    turns.spend(2 + len(neuron.synapses) / 4)
    totals: dict[tuple[int, int], int] = {}
    for delay, source, w in neuron.synapses:
        key = delay, (before if delay else now)[source]
        totals[key] = totals.get(key, 0) + w
    unit = gcd(*neuron.numbers, *totals.values()) or 1
    weights = frozenset([(key, w // unit) for key, w in totals.items() if w])
    return neuron.rule, tuple([number // unit for number in neuron.numbers]), weights


def _add(network: Network, neurons: list[_Neuron]) -> bool:
    """Append the network's neurons, unless it has a symbol for a number."""
    first = {-1: -network.inputs, 0: len(neurons)}
    for k, layer in enumerate(network.layers):
        first[k + 1] = first[k] + len(layer)
    for k, layer in enumerate(network.layers):
        sources = list(network.incoming(k))
        for i in range(len(layer)):
            budget.tick()
            synapses = [(s.delay, first[s.layer] + j, w) for s in sources for j, w in s.W.rows[i].items()]
            turns.spend(4 + len(synapses) / 4)
            given = [layer.at(name, i) for name in ("alpha", "beta", "b", "b_v", "theta", "u0", "v_reset")]
            weights = [w for _, _, w in synapses]
            if not all(hasattr(q, "denominator") for q in given + weights):
                return False
            rule, numbers = _normal(layer.fires, layer.reset, *given)
            scale = lcm(*{q.denominator for q in numbers + weights})
            whole = [q.numerator * (scale // q.denominator) for q in numbers]
            scaled = [(delay, j, w.numerator * (scale // w.denominator)) for delay, j, w in synapses]
            neurons.append(_Neuron(rule, whole, scaled))
    return True


def _normal(fires: str | None, reset: str, *given: Any) -> tuple[tuple[Any, ...], list[Any]]:
    """A neuron's rule and the numbers that scale with it, without those that have no effect."""
    alpha, beta, b, b_v, theta, u0, v_reset = given
    if alpha == 0:
        b, b_v = 0, b + b_v
    if fires is None:  # the output is the potential itself, and the 1 pins its scale
        return (alpha, beta), [1, b, b_v, beta * u0]
    if beta == 0 and reset not in LATE:  # nothing stored is read again
        return (alpha, fires), [b, b_v - theta]
    return (alpha, beta, fires, reset), [b, b_v, theta, u0, v_reset if reset == "zero" else 0]
