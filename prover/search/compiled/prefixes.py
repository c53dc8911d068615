"""Depth first over the tree of input prefixes, holding each step against a table of the spec."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from prover.model.cubes import masks
from prover.model.machines import Machine
from prover.model.network import Network
from prover.model.specs import Rows
from prover.search.compiled.ahead import ahead, look_ahead
from prover.search.compiled.engine import Filter, Thread
from prover.search.compiled.layout import aligned
from prover.search.compiled.machine import entry, inline
from prover.search.compiled.pieces import Job
from prover.search.compiled.step import prepare, step
from prover.search.runs import needed

ENDED, VIOLATED = -1, -2
# Looking ahead is paid for out of what it has saved at that depth, counted in steps.
CREDIT, ALLOWANCE, PRICE = 4096.0, 1 / 32, 2.0


class Table(NamedTuple):
    """In state s, rules first[s] to first[s+1] apply. A rule has the masks of its cubes, and its next state."""

    first: Any
    when: Any
    then: Any
    to: Any
    shown: int  # the first word of the outputs
    alive: int  # an output bit that must be 1 for the obligation to go on, as a mask; or 0
    prunes: bool  # there is one rule, and it asks for nothing but zeros


@inline
def _judge(e: Any, table: Any, state: int, t: int) -> int:
    at, after = t * e.words, ENDED
    if ~e.bits[at + table.shown] & table.alive:
        return ENDED
    for r in range(table.first[state], table.first[state + 1]):
        if e.bits[at] & table.when[r, 0] == table.when[r, 1]:
            for w in range(table.then.shape[1]):
                if e.bits[at + table.shown + w] & table.then[r, w, 0] != table.then[r, w, 1]:
                    return VIOLATED
            after = max(after, table.to[r])
    return after


@entry
def _search(e: Any, table: Any, a: Any, low: Any, high: Any, states: Any, credit: Any, fan: float) -> int:
    """The step of the first violation among inputs with low[t] <= x(t) <= high[t], or 0. `bits` has the input."""
    depth, t, entered = len(low) - 1, 1, True
    while t:
        if e.stop[0]:
            return 0
        if entered:
            entered = False
            prepare(e, t)
            e.bits[t * e.words] = low[t] - 1
            credit[t] += ALLOWANCE
            if table.prunes and credit[t] > 0:
                clear = look_ahead(e, a, t, depth, table.shown, table.then[0])
                credit[t] -= PRICE * (min(clear + 1, depth) - t + 1)
                if clear == depth:
                    credit[t] = min(credit[t] + fan ** min(depth - t + 1, 2), CREDIT)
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
            np.array([masks(rule.when) for rule in rules], np.int64),
            np.array([_words(rule.then) for rule in rules], np.uint64).view(np.int64),
            np.array([ENDED if rule.to is None else number[rule.to] for rule in rules], np.int64),
            self.filter.layout.word[len(self.network.layers) - 1],
            self.alive,
            plain and self.filter.bounded,
        )

    def arguments(self, piece: tuple[int, int]) -> tuple[Any, ...]:
        (fixed, prefix), n = piece, self.network.inputs
        low, high = np.zeros(self.depth + 1, np.int64), np.full(self.depth + 1, 2**n - 1, np.int64)
        for t in range(1, -(-fixed // n) + 1):
            free = max(0, t * n - fixed)
            low[t] = (prefix << free >> max(0, fixed - t * n)) % 2**n
            high[t] = low[t] + 2**free - 1
        credit = aligned(self.depth + 1) + 16
        return self.table, ahead(self.filter), low, high, np.zeros(self.depth + 1, np.int64), credit, 2.0**n

    def work(self, thread: Thread, piece: tuple[int, int]) -> Rows | None:
        e, steps = thread.engine, thread.call(_search, *self.arguments(piece))
        inputs = e.bits[e.words :: e.words][:steps].tolist()
        return tuple(tuple(x >> j & 1 for j in range(self.network.inputs)) for x in inputs) or None
