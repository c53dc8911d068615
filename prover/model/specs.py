"""Whatever a network is held against has one shape: an initial state, a step, and what it accepts."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar, TypeAlias

from prover.model.circuit import Circuit
from prover.model.errors import check_steps, require
from prover.model.intervals import BIT, Value
from prover.model.network import PARAMETERS, Gate, Network
from prover.model.numbers import Number

Rows: TypeAlias = tuple[tuple[Number, ...], ...]


class Spec(ABC):
    """The kernel trusts these methods, so each spec lives in the model."""

    gated: ClassVar[bool] = False  # whether the statement speaks of gates among the weights

    @property
    @abstractmethod
    def start(self) -> Any:
        """The spec's state before step 1; hashable."""

    @abstractmethod
    def watch(self, network: Network) -> Network:
        """The network whose outputs `step` judges: this one, or this one with a monitor attached.

        Raises InputError if the network does not fit the spec.
        """

    @abstractmethod
    def step(self, state: Any, known: Mapping[str, Value], y: Sequence[Value]) -> list[Any] | None:
        """Every state that can follow, if all outputs in `y` are right for all inputs in `known`; else None.

        `known` gives the inputs by name (x0, x1, ...). No next state means that the obligation has ended.
        """

    @abstractmethod
    def statement(self, network: Network) -> str:
        """What it means for the network to meet the spec, worded from the spec's contents."""

    def scope(self, network: Network, steps: int | None) -> str:
        if steps is None:
            return "all binary inputs of any length"
        return f"all 2^{network.inputs * steps} inputs of {steps} step{'s' * (steps != 1)}"

    def require_content(self, steps: int | None) -> None:
        """Refuse a spec that any network at all would meet in these steps."""
        return

    def domain(self, channel: int) -> Value:
        """The values that an input channel can take."""
        return BIT

    def covers(self, listed: Any, state: Any) -> bool:
        """Whether a proof from state `listed` is one from `state` too."""
        return bool(listed == state)

    def violated(self, state: Any, known: Mapping[str, Value], y: Sequence[Value]) -> bool:
        """Whether this exact output is surely wrong for this exact input."""
        return self.step(state, known, y) is None

    def expected(self, rows: Rows, got: Rows) -> Rows:
        """The outputs that the spec asks for on this input, where it has such a thing. For display."""
        return ()

    def open_bit(self, state: Any, known: Mapping[str, Value]) -> str | None:
        """An undetermined bit that the spec's next move depends on. A hint for search, never trusted."""
        return None

    @property
    def trusts(self) -> tuple[str, ...]:
        """The software that `step` rests on."""
        return ("kernel",)

    @property
    def horizon(self) -> int | None:
        """The last step that the spec speaks of."""
        return None


@dataclass(frozen=True)
class Question:
    """Does `network` meet `spec` at each of the first `steps` steps (None: at every step), on all inputs?"""

    network: Network
    spec: Spec
    steps: int | None

    def __post_init__(self) -> None:
        last = self.spec.horizon
        if self.steps is not None:
            check_steps(self.steps)
        if last is not None:
            require(self.steps is not None and self.steps <= last, f"the spec ends at step {last}")
        self.spec.require_content(self.steps)
        require_numbers(self.network, self.spec.gated)

    @cached_property
    def circuit(self) -> Circuit:
        """The network with the spec's monitor, if it has one."""
        return Circuit(self.spec.watch(self.network))

    def __reduce__(self) -> tuple[Any, ...]:
        return Question, (self.network, self.spec, self.steps)  # without the cached circuit

    @property
    def statement(self) -> str:
        return self.spec.statement(self.network)

    @property
    def scope(self) -> str:
        return "; ".join(filter(None, [self.spec.scope(self.network, self.steps), self.network.reading]))


def require_numbers(network: Network, gated: bool = False) -> None:
    """Refuse a network that holds anything but exact numbers and, if `gated`, gates as weights."""
    weights: set[type] = set()
    others: set[type] = set()
    for k, layer in enumerate(network.layers):
        for source in network.incoming(k):
            weights.update(map(type, chain.from_iterable(row.values() for row in filter(None, source.W.rows))))
        for name in PARAMETERS:
            value = getattr(layer, name)
            others.update(map(type, value) if type(value) is tuple else [type(value)])
    strange = (others | (weights - {Gate} if gated else weights)) - {int, Fraction}
    found = " and a ".join(sorted(kind.__name__ for kind in strange))
    require(not strange, f"this question needs a network of exact numbers, and this one holds a {found}")


def same_widths(network: Network, inputs: int, outputs: int, other: str) -> None:
    require(
        (network.inputs, network.outputs) == (inputs, outputs),
        f"the widths differ: the network has {network.inputs} inputs and {network.outputs} outputs, "
        f"{other} has {inputs} and {outputs}",
    )
