"""Follow a few promising runs deep, where the states are too many to list. This finds faults and proves nothing.

Potentials are driven to a threshold by the runs that are already nearest to it, so the runs with the highest
and the lowest value of each state variable are kept.
"""

import random
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain, islice, product, zip_longest
from typing import Any, NamedTuple

from prover import budget
from prover.kernel.boxes import blank, evaluate
from prover.model.network import Network
from prover.search import turns
from prover.search.findings import Findings
from prover.search.grouping import Grouping
from prover.search.unroll import Trail, rows_of

NAME = "search of the extreme runs"
DEPTH, ATTEMPTS = 128, 16

Bits = tuple[int, ...]


class _Run(NamedTuple):
    spec: Any
    values: tuple[Any, ...]
    trail: Trail


def probe(found: Findings) -> None:
    network, rng = found.question.network, random.Random(0)
    for attempt in range(ATTEMPTS):
        grouping = Grouping(found.question, 2 * (attempt % 3))
        rows = list(islice(_distinct(_rows(network, rng)), min(4 << attempt, 1 << min(network.inputs, 10))))
        for steady in rows[: 4 + attempt]:
            _follow(found, grouping, [steady], 1, DEPTH << 2 * attempt, rng)
        _follow(found, grouping, rows, 4 << attempt, DEPTH << attempt // 2, rng)


def _rows(network: Network, rng: random.Random) -> Iterator[Bits]:
    """Inputs to try: all or nothing, each neuron's favourite, and random ones, dense and sparse."""
    n = network.inputs
    yield from ((1,) * n, (0,) * n)
    favourites = list(network.layers[0].W.rows)
    rng.shuffle(favourites)
    for weights, counted in zip_longest(favourites, islice(product((0, 1), repeat=n), 1 << 10)):
        if weights is not None:
            yield tuple([int(hasattr(w := weights.get(k, 0), "denominator") and w > 0) for k in range(n)])
        yield tuple([rng.getrandbits(1) for _ in range(n)])
        lone = rng.randrange(n)
        yield tuple([int(k == lone) for k in range(n)])
        if counted is not None:
            yield counted


def _distinct(items: Iterator[Any]) -> Iterator[Any]:
    seen = set()
    for item in items:
        if item is not None and item not in seen:
            seen.add(item)
            yield item


def _follow(
    found: Findings, grouping: Grouping, rows: Sequence[Bits], width: int, depth: int, rng: random.Random
) -> None:
    question = found.question
    circuit, unknown = question.circuit, blank(question)
    work = sum(len(node.reads) + 4 for node in grouping.nodes) / 2
    runs = [_Run(question.spec.start, tuple(grouping.start.values()), None)]
    for step in range(1, depth + 1):
        groups: dict[Hashable, dict[tuple[Any, ...], _Run]] = {}
        for run, row in product(runs, rows):
            budget.tick()
            turns.spend(work * (1 + step / 256))  # the numbers grow longer
            if step > found.horizon:
                return
            known = unknown.after(dict(zip(grouping.live, run.values, strict=True)))
            known.update(zip(circuit.inputs, row, strict=True))
            evaluate(grouping.nodes, known)
            y = [known[name] for name in circuit.outputs]
            if question.spec.violated(run.spec, known, y):
                return found.violated(NAME, rows_of((run.trail, row)))
            values = tuple(map(known.__getitem__, grouping.live))
            for successor in question.spec.step(run.spec, known, y) or ():
                group = groups.setdefault(grouping.key(successor, known), {})
                group.setdefault(values, _Run(successor, values, (run.trail, row)))
        ranked = [_ranked(list(group.values()), rng) for group in groups.values()]
        rng.shuffle(ranked)
        kept = list(islice(filter(None, chain.from_iterable(zip_longest(*ranked))), width))
        if [run[:2] for run in kept] == [run[:2] for run in runs]:
            return
        runs = kept


def _ranked(runs: list[_Run], rng: random.Random) -> Iterator[_Run]:
    """The extreme runs first, starting from the variables nearest the outputs; then the others."""
    rng.shuffle(runs)
    columns = list(zip(*(run.values for run in runs), strict=True))[::-1]
    extremes = (c.index(pick(c)) for pick in (max, min) for c in columns if c.count(c[0]) < len(c))
    return (runs[i] for i in _distinct(chain(extremes, range(len(runs)))))
