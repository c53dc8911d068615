"""Mealy machines in DOT, as AALpy and LearnLib write them: edges labelled `input/output`."""

import re
import warnings
from collections.abc import Iterator
from typing import Any

from pydot.dot_parser import GraphParser
from pyparsing import ParseBaseException

from prover.model.errors import MAX_FILE_BYTES, InputError, require, within_limit
from prover.model.machines import Machine, Rule

START = "__start"
# A quoted or a bare name, which a port may follow.
NAME = re.compile(r'"((?:\\.|[^"\\])*)"|[^:]*', re.DOTALL)


def loads(text: str) -> Machine:
    """The machine in a DOT file. Symbols become one-hot channels, in sorted order.

    The edge from `__start0` points at the first state.
    """
    starts = []
    moves: dict[tuple[str, str], tuple[str, str]] = {}
    for source, target, label in _edges(_graph(text)):
        if source.startswith(START):
            starts.append(target)
            continue
        x, y = _symbols(label, f"the edge {source} -> {target}")
        require(
            moves.setdefault((source, x), (y, target)) == (y, target),
            f"state {source} has two edges for the input {x!r}, and they disagree",
        )
    require(bool(moves), "the graph has no edge labelled input/output")
    require(len(set(starts)) == 1, f"mark exactly one first state, with an edge such as `{START}0 -> s0`")
    inputs = _one_hot("x", {x for _, x in moves})
    outputs = _one_hot("y", {y for y, _ in moves.values()})
    rules: dict[str, list[Rule]] = {}
    for (source, x), (y, target) in moves.items():
        rules.setdefault(source, []).append(Rule(inputs[x], outputs[y], target))
    require(starts[0] in rules, f"no edge leaves the first state, {starts[0]}")
    return Machine(len(inputs), len(outputs), starts[0], {q: tuple(rs) for q, rs in rules.items()})


def _graph(text: str) -> Any:
    try:
        # pydot's own entry point prints its errors, and ignores whatever follows a graph.
        graphs = GraphParser.parser.parse_string(text, parse_all=True)
    except ParseBaseException as error:
        raise InputError(f"line {error.lineno}, column {error.col}: not DOT") from None
    except RecursionError:
        raise InputError("the graph is nested too deeply") from None
    require(len(graphs) == 1 and graphs[0].get_type() == "digraph", "expected one digraph")
    return graphs[0]


def _edges(graph: Any) -> Iterator[tuple[str, str, str]]:
    for edge in graph.get_edges():
        ends = edge.get_source(), edge.get_destination()
        require(all(isinstance(end, str) for end in ends), "an edge must join two states, not groups of them")
        label = edge.get("label") or ""
        yield _unquoted(ends[0]), _unquoted(ends[1]), _unquoted(label) if label.startswith('"') else label
    for subgraph in graph.get_subgraphs():
        yield from _edges(subgraph)


def _unquoted(text: str) -> str:
    match = NAME.match(text)
    return text if match is None else match[0] if match[1] is None else match[1].replace('\\"', '"')


def _symbols(label: str, where: str) -> tuple[str, str]:
    require(not label.startswith("<"), f'{where} has an HTML label; write label="input/output"')
    parts = [part.strip() for part in label.split(" / " if " / " in label else "/")]
    if len(parts) != 2 or not parts[0]:
        raise InputError(f'{where} needs one label="input/output", and has {label[:60]!r}')
    return parts[0], parts[1]


def _one_hot(letter: str, symbols: set[str]) -> dict[str, str]:
    order = sorted(symbols)
    within_limit(len(order) ** 2, MAX_FILE_BYTES, "bits of one-hot symbols")
    warnings.warn(", ".join(f"{letter}{k} is {symbol!r}" for k, symbol in enumerate(order)), stacklevel=2)
    return {symbol: "0" * k + "1" + "0" * (len(order) - k - 1) for k, symbol in enumerate(order)}
