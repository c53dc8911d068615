"""Binary causal maps y(t) = f_t(x(t), y(t-1)) of Definition 2.3, as tables."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, TypeAlias

from prover.model.cubes import gap, meet, overlaps
from prover.model.errors import MAX_NEURONS, InputError, check_steps, require, within_limit
from prover.model.intervals import Interval, Value
from prover.model.machines import Machine, Rule
from prover.model.network import Gate, Network
from prover.model.specs import Spec, same_widths

Bits: TypeAlias = tuple[int, ...]


def bit_vectors(n: int) -> Iterator[Bits]:
    """All of {0, 1}^n, in counting order."""
    return product((0, 1), repeat=n)


def _pattern(bits: Sequence[int]) -> str:
    return "".join(map(str, bits))


@dataclass(frozen=True)
class Entry:
    """A row of a table: at step t (None: any), on input `x` after output `prev`, the output is `y`."""

    t: int | None
    x: str
    prev: str
    y: str

    def __str__(self) -> str:
        step = "" if self.t is None else f"t={self.t} "
        return f"{step}x={self.x}{f' prev={self.prev}' if self.prev.strip('-') else ''} y={self.y}"


@dataclass(frozen=True, repr=False)
class CausalMap:
    """A table from n input bits to m output bits. Call it as f(t, x, prev)."""

    n: int
    m: int
    entries: tuple[Entry, ...]

    def __post_init__(self) -> None:
        for entry in self.entries:
            if any(entry.y[j] == "-" for j in self._fed):
                raise InputError(f"the row {entry} leaves an output free that prev feeds back")
        for t in self._by_step:
            entries = self._at(t)
            for i, j in overlaps([entry.x + entry.prev for entry in entries]):
                if not meet(entries[i].y, entries[j].y):
                    raise InputError(f"two rows disagree: {entries[i]} and {entries[j]}")
        if self.T is not None:
            check_steps(self.T)

    @cached_property
    def T(self) -> int | None:
        """The last step, or None if time does not matter."""
        return max((t for t in self._by_step if t is not None), default=None)

    @cached_property
    def _fed(self) -> list[int]:
        return [j for j in range(self.m) if any(entry.prev[j] != "-" for entry in self.entries)]

    @cached_property
    def _by_step(self) -> dict[int | None, list[Entry]]:
        steps: dict[int | None, list[Entry]] = {}
        for entry in self.entries:
            steps.setdefault(entry.t, []).append(entry)
        return steps

    def _at(self, t: int | None) -> list[Entry]:
        return self._by_step.get(None, []) + ([] if t is None else self._by_step.get(t, []))

    @cached_property
    def _full(self) -> dict[tuple[int | None, str, str], str]:
        return {(e.t, e.x, e.prev): e.y for e in self.entries if "-" not in e.x + e.prev + e.y}

    def __call__(self, t: int, x: Sequence[int], prev: Sequence[int]) -> Bits:
        """f_t(x, prev). An output that no row fixes is 0."""
        now, before = _pattern(x), _pattern(prev)
        if y := self._full.get((t, now, before)):
            return tuple(map(int, y))
        ys = [entry.y for entry in self._at(t) if meet(entry.x + entry.prev, now + before)]
        return tuple(int(any(y[j] == "1" for y in ys)) for j in range(self.m))

    @cached_property
    def machine(self) -> Machine:
        """The table as a spec. A state is the step and the outputs that are fed back."""

        def fed(y: str) -> str:
            return "".join(y[j] if j in self._fed else "-" for j in range(self.m))

        def name(t: int | None, prev: str) -> str:
            return " ".join([f"t={t}"] * (t is not None) + [f"prev={prev}"] * bool(self._fed)) or "any"

        queue = [(None if self.T is None else 1, fed("0" * self.m))]
        seen = set(queue)
        rules = {}
        for t, prev in queue:
            entries = [entry for entry in self._at(t) if meet(entry.prev, prev)]
            if hole := gap([entry.x for entry in entries], self.n):
                raise InputError(f"no row covers the reachable case {name(t, prev)} x={hole}")
            final = t is not None and t == self.T
            after = {y: (None if t is None else t + 1, fed(y)) for y in dict.fromkeys(e.y for e in entries)}
            names = {y: None if final else name(*state) for y, state in after.items()}
            rules[name(t, prev)] = tuple(Rule(entry.x, entry.y, names[entry.y]) for entry in entries)
            new = [] if final else [state for state in dict.fromkeys(after.values()) if state not in seen]
            seen.update(new)
            queue += new
        return Machine(self.n, self.m, name(*queue[0]), rules, self.T)

    def __repr__(self) -> str:
        rows = "; ".join(map(str, self.entries[:16])) + "; ..." * (len(self.entries) > 16)
        return f"<CausalMap n={self.n} m={self.m} T={self.T}: {rows}>"


def _check_size(n: int, m: int, T: int) -> None:
    require(n >= 1 and m >= 1, "n and m must be at least 1")
    check_steps(T)
    within_limit(n + m, MAX_NEURONS.bit_length(), "bits of input and output in a full table")
    within_limit(T << (n + m), MAX_NEURONS, "table rows")


def causal_map(f: Callable[[int, Bits, Bits], Any], *, n: int, m: int, T: int) -> CausalMap:
    """Tabulate y(t) = f(t, x(t), y(t-1)) for t = 1..T, where y(0) = 0.

    >>> parity = causal_map(lambda t, x, prev: [x[0] ^ prev[0]], n=1, m=1, T=4)
    >>> parity(2, [1], [1])
    (0,)
    """
    _check_size(n, m, T)
    cases = [(x, prev, _pattern(x), _pattern(prev)) for x in bit_vectors(n) for prev in bit_vectors(m)]
    entries = []
    for t in range(1, T + 1):
        for x, prev, now, before in cases:
            y = f(t, x, prev)
            bits = list(y) if hasattr(y, "__len__") else [y]
            if len(bits) != m or any(bit not in (0, 1) for bit in bits):
                raise InputError(f"f({t}, {x}, {prev}) is {y!r}, not {m} bits")
            entries.append(Entry(t, now, before, _pattern([int(bit) for bit in bits])))
    return CausalMap(n, m, tuple(entries))


def random_map(*, n: int, m: int, T: int, seed: int) -> CausalMap:
    """A causal map with each bit of its table drawn at random."""
    draw = random.Random(seed).getrandbits
    return causal_map(lambda t, x, prev: [draw(1) for _ in range(m)], n=n, m=m, T=T)


@dataclass(frozen=True)
class EveryMap(Spec):
    """All causal maps of one size at once: called as f(t, x, prev), it gives table bits as gates.

    The kernel lets a gate take a new value at each step, which includes every fixed table.
    """

    n: int
    m: int
    T: int
    gated = True

    def __post_init__(self) -> None:
        _check_size(self.n, self.m, self.T)

    def __call__(self, t: int, x: Sequence[Any], prev: Sequence[Any]) -> tuple[Gate, ...]:
        row = ((t - 1) << (self.n + self.m)) + int(_pattern([*x, *prev]), 2)
        return tuple(Gate(row * self.m + j) for j in range(self.m))

    @property
    def start(self) -> tuple[int, ...]:
        """A state is the step, followed by the previous output."""
        return (1,) + (0,) * self.m

    @property
    def horizon(self) -> int:
        return self.T

    def watch(self, network: Network) -> Network:
        same_widths(network, self.n, self.m, "the table")
        return network

    def _reads(self, state: tuple[int, ...], known: Mapping[str, Value]) -> list[str]:
        """The input's bits and, once those are fixed, the gates of the table row that they select."""
        names = [f"x{k}" for k in range(self.n)]
        x = [known[name] for name in names]
        if any(isinstance(bit, Interval) for bit in x):
            return names
        return names + [f"g{gate.index}" for gate in self(state[0], x, state[1:])]

    def open_bit(self, state: tuple[int, ...], known: Mapping[str, Value]) -> str | None:
        return next((name for name in self._reads(state, known) if isinstance(known[name], Interval)), None)

    def step(self, state: tuple[int, ...], known: Mapping[str, Value], y: Sequence[Value]) -> list[Any] | None:
        bits = [known[name] for name in self._reads(state, known)]
        if any(isinstance(bit, Interval) for bit in bits) or list(y) != bits[self.n :]:
            return None
        return [(state[0] + 1, *bits[self.n :])]

    def statement(self, network: Network) -> str:
        return (
            f"For every binary causal map with n={self.n}, m={self.m}, T={self.T}, the {network.shape} network "
            "with that map's table as its gated weights gives the map's outputs, in exact arithmetic."
        )

    def scope(self, network: Network, steps: int | None) -> str:
        bits = self.m * ((1 << self.n) + ((self.T - 1) << (self.n + self.m)))
        return f"all 2^{bits} tables, each on {super().scope(network, steps)}"
