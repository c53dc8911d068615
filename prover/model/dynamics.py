"""Steps of a whole network, in any number type."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from prover.model.circuit import LAST, NOTHING, Circuit, Law, Node, state_of
from prover.model.rule import Decide, compare, update


def respond(law: Law, values: tuple[Any, ...], decide: Decide) -> tuple[Any, Any, Any]:
    """The output, c and u of a node, given the values that it reads."""
    gates = (len(values) - 2 - len(law.weights)) // 2
    weights = law.weights + values[len(values) - gates :]
    current = law.bias
    for w, v in zip(weights, values[2:], strict=False):
        if type(v) is not int or v:  # most sources are silent
            current = current + w * v
    return update(law.cell, values[0], values[1], current, decide)


def step(
    nodes: Iterable[Node], state: Mapping[str, Any], x: Mapping[str, Any], decide: Decide = compare
) -> dict[str, Any]:
    """Every value of one step by name, from the state before it and the input."""
    values = {NOTHING: 0, **x, **{LAST + name: value for name, value in state.items()}}
    for node in nodes:
        values[node.name], c, u = respond(node.law, node.read(values), decide)
        if node.c:
            values[node.c] = c
        if node.u:
            values[node.u] = u
    return values


def trace(
    circuit: Circuit, wanted: Iterable[str], rows: Iterable[Sequence[Any]], decide: Decide = compare
) -> Iterator[dict[str, Any]]:
    """Run on `rows`, and give for each step the wanted values and all that they depend on."""
    nodes = circuit.cone(wanted)
    state = {name: circuit.initial(name) for name in state_of(nodes)}
    for row in rows:
        values = step(nodes, state, dict(zip(circuit.inputs, row, strict=True)), decide)
        state = {name: values[name] for name in state}
        yield values


def outputs(circuit: Circuit, rows: Iterable[Sequence[Any]], decide: Decide = compare) -> list[tuple[Any, ...]]:
    """The network's output on `rows`, a row a step."""
    steps = trace(circuit, circuit.outputs, rows, decide)
    return [tuple(values[name] for name in circuit.outputs) for values in steps]
