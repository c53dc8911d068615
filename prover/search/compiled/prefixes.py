"""Depth first over the tree of input prefixes, holding each step against a table of the spec."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from prover.model.cubes import masks
from prover.model.machines import Machine
from prover.model.network import Network
from prover.model.specs import Rows
from prover.search.compiled.ahead import Ahead, look_ahead
from prover.search.compiled.currents import prepare
from prover.search.compiled.engine import Filter, Thread
from prover.search.compiled.layout import aligned
from prover.search.compiled.machine import bare, entry, inline
from prover.search.compiled.pieces import Job
from prover.search.compiled.step import step
from prover.search.runs import needed

ENDED, VIOLATED = -1, -2
# Looking ahead is paid for out of what it has saved at that depth, counted in steps.
CREDIT, ALLOWANCE, PRICE = 4096.0, 1 / 32, 1.5


class Table(NamedTuple):
    """In state s, rules first[s] to first[s+1] apply. A rule has the masks of its cubes, and its next state."""

    first: Any
    when: Any
    then: Any
    to: Any
    words: int
    shown: int  # the first word of the outputs
    alive: int  # an output bit that must be 1 for the obligation to go on, as a mask; or 0
    prunes: bool  # there is one rule, and it asks for nothing but zeros


class Path(NamedTuple):
    """The inputs with low[t] <= x(t) <= high[t], read as numbers; and what the search keeps for each step."""

    depth: int
    low: Any
    high: Any
    states: Any
    credit: Any
    fan: float  # the number of inputs of one step


@inline
def _judge(e: Any, table: Any, state: int, t: int) -> int:
    x, y, after = e.bits[t * e.words], t * e.words + table.shown, ENDED
    if ~e.bits[y] & table.alive:
        return ENDED
    for r in range(table.first[state], table.first[state + 1]):
        if x & table.when[2 * r] == table.when[2 * r + 1]:
            for w in range(table.words):
                at = 2 * (r * table.words + w)
                if e.bits[y + w] & table.then[at] != table.then[at + 1]:
                    return VIOLATED
            after = max(after, table.to[r])
    return after


@inline
def _may_violate(e: Any, a: Any, table: Any, t: int) -> bool:
    y, forbidden = t * e.words + table.shown, 0
    for w in range(table.words):
        forbidden |= (e.bits[y + w] | a.open[y + w]) & table.then[2 * w]
    return forbidden != 0


@entry
def _search(engine: Any, spec: Any, ahead: Any, path: Any) -> int:
    """The step of the first violation among the inputs of `path`, or 0. `bits` then has the input."""
    e, table, a, (depth, low, high, states, credit, fan) = bare(engine), bare(spec), bare(ahead), bare(path)
    t, entered = 1, True
    while t and not e.stop[0]:
        if entered:
            credit[t] += ALLOWANCE
            entered, clear, looks = False, t - 1, table.prunes and credit[t] > 0
            while clear < depth:
                prepare(e, clear + 1)
                if not looks:
                    break
                credit[t] -= PRICE
                look_ahead(e, a, t, clear + 1, depth)
                if _may_violate(e, a, table, clear + 1):
                    break
                clear += 1
            if clear == depth:
                credit[t] = min(credit[t] + (fan if t == depth else fan * (1 + PRICE) * (depth - t)), CREDIT)
                t -= 1
                continue
            e.bits[t * e.words] = low[t] - 1
        if e.bits[t * e.words] == high[t]:
            t -= 1
            continue
        e.bits[t * e.words] += 1
        step(e, t, True, False)
        states[t] = _judge(e, table, states[t - 1], t)
        if states[t] == VIOLATED:
            return t
        if states[t] != ENDED and t < depth:
            t, entered = t + 1, True
    return 0


def _words(cube: str) -> list[list[int]]:
    """For each 64 places of a cube: which it fixes, and which of those are 1."""
    return [list(masks(cube[first : first + 64])) for first in range(0, len(cube), 64)]


@dataclass
class Prefixes(Job):
    """Do the outputs of `network` meet `machine` up to step `depth`? A piece fixes the first input bits."""

    network: Network
    machine: Machine
    alive: int
    depth: int
    label, loop = "inputs", _search

    @cached_property
    def filter(self) -> Filter:
        return Filter(self.network, needed(self.network, len(self.network.layers) - 1), self.depth)

    @cached_property
    def table(self) -> Table:
        number = {state: k for k, state in enumerate(self.machine.reachable)}
        groups = [self.machine.rules.get(state, ()) for state in number]
        rules = [rule for group in groups for rule in group]
        plain = len(rules) == 1 and "1" not in rules[0].then and not rules[0].when.strip("-")
        return Table(
            np.cumsum([0, *map(len, groups)], dtype=np.int64),
            np.array([masks(rule.when) for rule in rules], np.int64).ravel(),
            np.array([_words(rule.then) for rule in rules], np.uint64).view(np.int64).ravel(),
            np.array([ENDED if rule.to is None else number[rule.to] for rule in rules], np.int64),
            -(-self.network.outputs // 64),
            self.filter.layout.word[len(self.network.layers) - 1],
            self.alive,
            plain and self.filter.bounded,
        )

    def arguments(self, thread: Thread, piece: tuple[int, int]) -> tuple[Any, ...]:
        (fixed, prefix), n = piece, self.network.inputs
        low, high = np.zeros(self.depth + 1, np.int64), np.full(self.depth + 1, 2**n - 1, np.int64)
        for t in range(1, -(-fixed // n) + 1):
            free = max(0, t * n - fixed)
            low[t] = (prefix << free >> max(0, fixed - t * n)) % 2**n
            high[t] = low[t] + 2**free - 1
        states, credit = aligned(self.depth + 1, np.int64), aligned(self.depth + 1)
        credit[:] = 8 * PRICE
        weights = self.filter.layout.signed if self.table.prunes else [self.filter.layout.weights] * 2
        ahead = Ahead(aligned(len(thread.engine.bits), np.int64), *weights)
        return self.table, ahead, Path(self.depth, low, high, states, credit, 2.0**n)

    def work(self, thread: Thread, piece: tuple[int, int]) -> Rows | None:
        e, steps = thread.engine, thread.call(_search, *self.arguments(thread, piece))
        inputs = e.bits[e.words :: e.words][:steps].tolist()
        return tuple(tuple(x >> j & 1 for j in range(self.network.inputs)) for x in inputs) or None
