"""State machines over bit vectors: the spec that tables, KISS2 and DOT files all become."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from prover.model.cubes import gap, masks, meet, overlaps
from prover.model.errors import InputError, require
from prover.model.intervals import Interval, Value
from prover.model.network import Network
from prover.model.specs import Rows, Spec, same_widths

# One word, or the step and the fed-back outputs of a table.
PLAIN = re.compile(r"[\w.=-]{1,40}|(t=\d{1,9} )?prev=[01-]+", re.ASCII)


def called(state: str | None) -> str:
    """A state's name, in quotes unless it is plain, so that it cannot pass for words of a verdict.

    >>> print(called("q0"), called("q0; and all others"))
    q0 'q0; and all others'
    """
    name = str(state)
    return name if PLAIN.fullmatch(name) else ascii(name[:40]) + "..." * (len(name) > 40)


@dataclass(frozen=True)
class Rule:
    """On an input that matches `when`, the output matches `then`, and the state becomes `to`.

    Every rule that matches binds. If none of them names a next state, the obligation ends.
    """

    when: str
    then: str
    to: str | None


@dataclass(frozen=True)
class Machine(Spec):
    """A Mealy machine, perhaps partial. `last` is the final step of a machine that came from a timed table."""

    inputs: int
    outputs: int
    initial: str
    rules: Mapping[str, tuple[Rule, ...]]
    last: int | None = None

    def __post_init__(self) -> None:
        require(self.inputs >= 1 and self.outputs >= 1, "a spec needs an input and an output")
        for state, rules in self.rules.items():
            for rule in rules:
                masks(rule.when + rule.then)
                if (len(rule.when), len(rule.then)) != (self.inputs, self.outputs):
                    raise InputError(
                        f"state {called(state)}: the row {rule.when} {rule.then} does not have "
                        f"{self.inputs} inputs and {self.outputs} outputs"
                    )
            for i, j in overlaps([rule.when for rule in rules]):
                a, b = rules[i], rules[j]
                if not meet(a.then, b.then) or (a.to != b.to and None not in (a.to, b.to)):
                    raise InputError(
                        f"state {called(state)}: the rows for inputs {a.when} and {b.when} overlap and disagree "
                        f"(output {a.then}, next {called(a.to)}; output {b.then}, next {called(b.to)})"
                    )
        self.require_content(self.last)

    @cached_property
    def reachable(self) -> dict[str, int]:
        """Each state that some input reaches, with the first step that can start in it."""
        first = {self.initial: 1}
        queue = [self.initial]
        for state in queue:
            for rule in self.rules.get(state, ()):
                if rule.to is not None and rule.to not in first:
                    first[rule.to] = first[state] + 1
                    queue.append(rule.to)
        return first

    def states(self, steps: int | None = None) -> list[str]:
        """The states in which one of the first `steps` steps can start."""
        return [state for state, first in self.reachable.items() if steps is None or first <= steps]

    def require_content(self, steps: int | None) -> None:
        binds = any(rule.then.strip("-") for state in self.states(steps) for rule in self.rules.get(state, ()))
        require(binds, "the spec constrains no output" + (f" within {steps} steps" if steps else ""))

    @cached_property
    def left_out(self) -> list[str]:
        """For each reachable state that has one, an input at which the obligation ends."""
        holes = []
        for state in self.states(self.last):
            rules = self.rules.get(state, ())
            final = self.reachable[state] == self.last
            if hole := gap([rule.when for rule in rules if rule.to is not None or final], self.inputs):
                holes.append(f"{hole} in state {called(state)}")
        return holes

    @cached_property
    def _index(self) -> dict[str, tuple[dict[str, list[Rule]], list[Rule]]]:
        index: dict[str, tuple[dict[str, list[Rule]], list[Rule]]] = {}
        for state, rules in self.rules.items():
            full, loose = index[state] = {}, []
            for rule in rules:
                (loose if "-" in rule.when else full.setdefault(rule.when, [])).append(rule)
        return index

    def met(self, state: str, cube: str) -> list[Rule]:
        """The rules of `state` that some input in `cube` matches."""
        if "-" in cube or state not in self.rules:
            return [rule for rule in self.rules.get(state, ()) if meet(rule.when, cube)]
        full, loose = self._index[state]
        return full.get(cube, []) + [rule for rule in loose if meet(rule.when, cube)]

    def _cube(self, known: Mapping[str, Value]) -> str:
        bits = (known[f"x{k}"] for k in range(self.inputs))
        return "".join(["-" if isinstance(bit, Interval) else str(bit) for bit in bits])

    @property
    def start(self) -> str:
        return self.initial

    @property
    def horizon(self) -> int | None:
        return self.last

    def watch(self, network: Network) -> Network:
        same_widths(network, self.inputs, self.outputs, "the spec")
        return network

    def step(self, state: str, known: Mapping[str, Value], y: Sequence[Value]) -> list[str] | None:
        rules = self.met(state, self._cube(known))
        for rule in rules:
            if any(want != "-" and got != int(want) for want, got in zip(rule.then, y, strict=True)):
                return None
        return list(dict.fromkeys(rule.to for rule in rules if rule.to is not None))

    def open_bit(self, state: str, known: Mapping[str, Value]) -> str | None:
        cube = self._cube(known)
        fixed, ones = masks(cube)
        for rule in self.rules.get(state, ()) if "-" in cube else ():
            care, wanted = masks(rule.when)
            if (free := care & ~fixed) and not (wanted ^ ones) & care & fixed:
                return f"x{(free & -free).bit_length() - 1}"
        return None

    def expected(self, rows: Rows, got: Rows) -> Rows:
        """An output that the machine leaves free is shown as the network gave it."""
        state, wanted = self.initial, []
        for x, y in zip(rows, got, strict=True):
            row = list(y)
            for rule in self.met(state, "".join(map(str, x))):
                row = [v if want == "-" else int(want) for want, v in zip(rule.then, row, strict=True)]
                state = state if rule.to is None else rule.to
            wanted.append(tuple(row))
        return tuple(wanted)

    def statement(self, network: Network) -> str:
        rules = [rule for state in self.reachable for rule in self.rules.get(state, ())]
        partial = self.left_out or any("-" in rule.then for rule in rules)
        return (
            f"The {network.shape} network {'conforms to' if partial else 'gives the outputs of'} the spec "
            f"({len(self.reachable):,} reachable states, {len(rules):,} rows), in exact arithmetic."
        )

    def scope(self, network: Network, steps: int | None) -> str:
        holes, scope = self.left_out, super().scope(network, steps)
        if not holes:
            return scope
        more = f", and others in {len(holes) - 3} more states" if len(holes) > 3 else ""
        return f"{scope}, each until the spec leaves it out, as with input {'; '.join(holes[:3])}{more}"
