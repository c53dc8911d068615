"""Statements about every step of every run of a network, for all values of the symbols in it.

Conditions speak of the step `t`, the input `x0`, ..., the output `y0`, ..., the values that `circuit` names,
the ghosts, and `prev(...)` of any of these. Before step 1 they are 0, apart from u0 and the ghosts' starts.
Every other unknown is a parameter, and keeps one value throughout.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from prover.model.circuit import Circuit, Node, state_of
from prover.model.dynamics import step
from prover.model.errors import require, within_limit
from prover.model.lemmas import Wording, for_all
from prover.model.matrices import Matrix, matrix
from prover.model.network import PARAMETERS, Gate, Layer, Network
from prover.model.rule import Then
from prover.model.symbols import KINDS, Symbol, Truth, Value, apply, sorted_as, substitute, unknowns

RESERVED = re.compile(r"t|[xy]\d+|.*[.(].*")
# Up to this many inputs and neurons, the scope spells the network out.
SPELT_OUT = 8
MOST_NEURONS = 10_000
MOST_GHOSTS = 1000


def prev(name: str) -> str:
    return f"prev({name})"


def choose(v: Any, theta: Any, strict: bool, then: Then) -> tuple[Any, Any]:
    """The `Decide` of symbols: take both branches, and join them by `where`."""
    fires = apply(">" if strict else ">=", v, theta)
    (s1, u1), (s0, u0) = then(1, v), then(0, v)
    return apply("where", fires, s1, s0), apply("where", fires, u1, u0)


def is_bit(x: Value) -> Any:
    return apply("or", apply("=", x, 0), apply("=", x, 1))


def with_numbers(network: Network, f: Callable[[Any], Any]) -> Network:
    """The network with f of each of its numbers, and each row in the order of its columns."""
    require(isinstance(network, Network), f"expected a Network, not {type(network).__name__}")

    def weights(W: Matrix) -> Matrix:
        return matrix([{j: f(row[j]) for j in sorted(row)} for row in W.rows])

    def changed(layer: Layer) -> Layer:
        values = {name: getattr(layer, name) for name in PARAMETERS}
        return Layer(
            weights(layer.W),
            layer.R and weights(layer.R),
            fires=layer.fires,
            reset=layer.reset,
            sources=[replace(s, W=weights(s.W)) for s in layer.sources],
            **{name: list(map(f, v)) if type(v) is tuple else f(v) for name, v in values.items()},
        )

    return Network(network.inputs, map(changed, network.layers), network.reading)


@dataclass(frozen=True, eq=False)
class Ghost:
    """A variable beside the network: `start` before step 1, then `update`, which may use earlier ghosts."""

    symbol: Symbol
    start: Value
    update: Value

    @property
    def name(self) -> str:
        require(type(self.symbol) is Symbol and self.symbol.op in KINDS, "a ghost must be a plain unknown")
        return str(self.symbol.operands[0])


@dataclass(frozen=True, eq=False)
class RunLemma:
    """Where `given` holds, `goal` holds at each step up to `steps` (None: all), while `assume` has held."""

    network: Network
    given: tuple[Truth, ...]
    goal: Truth
    steps: Value | None = None
    binary: bool = True
    assume: Truth = True
    ghosts: tuple[Ghost, ...] = ()

    def __post_init__(self) -> None:
        within_limit(self.network.neurons, MOST_NEURONS, "neurons in a proof by induction")
        within_limit(self.network.inputs, MOST_NEURONS, "inputs in a proof by induction")
        within_limit(len(self.ghosts), MOST_GHOSTS, "ghosts")
        for condition in (*self.given, self.goal, self.assume):
            sorted_as("c", condition)
        for x in (*self.constants, *(ghost.update for ghost in self.ghosts)):
            require(type(x) is not Gate, "a lemma takes no gates; use an integer unknown from 0 to 1")
            sorted_as("n", x)
        names = [ghost.name for ghost in self.ghosts]
        for k, name in enumerate(names):
            require(not RESERVED.fullmatch(name) and name not in names[:k], f"the name {name} is taken")
            for used in unknowns([self.ghosts[k].update]):
                require(used not in names[k:], f"{used} has no value yet in the update of {name}; write prev({used})")
        for name in unknowns([*self.given, *self.constants]):
            require(not self.moves(name), f"{name} changes from step to step, so it cannot be a parameter")

    @cached_property
    def constants(self) -> list[Any]:
        """The network's numbers, the horizon and the ghosts' starts."""
        found = [ghost.start for ghost in self.ghosts] + ([] if self.steps is None else [self.steps])
        for k, layer in enumerate(self.network.layers):
            found += [w for s in self.network.incoming(k) for row in s.W.rows for w in row.values()]
            for value in (getattr(layer, name) for name in PARAMETERS):
                found += value if type(value) is tuple else [value]
        return found

    @property
    def expressions(self) -> list[Any]:
        ghosts = [x for ghost in self.ghosts for x in (ghost.symbol, ghost.update)]
        return [*self.given, *self.constants, *ghosts, self.assume, self.goal]

    def moves(self, name: str) -> bool:
        return bool(RESERVED.fullmatch(name)) or any(name == ghost.name for ghost in self.ghosts)

    @cached_property
    def parameters(self) -> dict[str, str]:
        return {name: kind for name, kind in unknowns(self.expressions).items() if not self.moves(name)}

    @property
    def statement(self) -> str:
        text = Wording()
        opening = for_all(self.parameters, self.given, text) + ", on" if self.parameters else "On"
        steps = "every step t >= 1" if self.steps is None else f"every step 1 <= t <= {text(self.steps)}"
        proviso = f" up to which ({text(self.assume)}) has held" * (self.assume is not True)
        ghosts = "".join(
            f" Here {g.name} starts as {text(g.start)}, and at each step {g.name} = {text(g.update)}."
            for g in self.ghosts
        )
        return (
            f"{opening} every {'binary' if self.binary else 'real'} input, the {self.network.shape} network "
            f"has at {steps}{proviso}: {text(self.goal)}.{ghosts}{text.legend}"
        )

    @property
    def scope(self) -> str:
        network, text = self.network, Wording()
        small = network.inputs + network.neurons <= SPELT_OUT
        layers = [self._spelt(k, text) for k in range(len(network.layers) * small)]
        return "; ".join(filter(None, ["all such runs, in exact arithmetic", *layers, network.reading])) + text.legend

    def _spelt(self, k: int, text: Wording) -> str:
        def listed(values: Iterable[Any]) -> str:
            return f"[{', '.join(value if type(value) is str else text(value) for value in values)}]"

        layer, words = self.network.layers[k], []
        labels = ["W", *["R"] * (layer.R is not None), *(f"from({s.layer}, {s.delay})" for s in layer.sources)]
        for label, s in zip(labels, self.network.incoming(k), strict=True):
            columns = range(self.network.width(s.layer))
            words.append(f"{label}={listed(listed(row.get(j, 0) for j in columns) for row in s.W.rows)}")
        for name, usual in {**PARAMETERS, "fires": ">=", "reset": "zero"}.items():
            value = getattr(layer, name)
            shown = listed(value) if type(value) is tuple else text(value) if name in PARAMETERS else value
            words += [f"{name}={shown}"] * (shown != str(usual))
        return f"layer {k}: {' '.join(words)}"


class Runner:
    """Steps a lemma's network and ghosts on numbers or symbols. A moment maps each name to its value."""

    def __init__(self, lemma: RunLemma, also: Sequence[Any] = ()) -> None:
        self.lemma, self.circuit = lemma, Circuit(lemma.network)
        mentioned = [name for name in unknowns([*lemma.expressions, *also]) if lemma.moves(name)]
        names = [name.removeprefix("prev(").removesuffix(")") for name in mentioned]
        self.nodes: list[Node] = self.circuit.cone([*self.circuit.outputs, *(n for n in names if "." in n)])
        self.outputs = {f"y{k}": name for k, name in enumerate(self.circuit.outputs)}
        self.inner = [name for node in self.nodes for name in (node.name, node.c, node.u) if name]
        self.start: dict[str, Any] = (
            dict.fromkeys(["t", *self.circuit.inputs, *self.outputs], 0)
            | {name: self.circuit.initial(name) for name in self.inner}
            | {ghost.name: ghost.start for ghost in lemma.ghosts}
        )
        for name in names:
            why = " (a neuron keeps u only with a leak, and c only with alpha)" * (name[0] in "uc")
            require(name in self.start, f"the run has no value named {name}{why}")

    def advance(self, before: Mapping[str, Any], x: Sequence[Any]) -> dict[str, Any]:
        """The moment after one more step, with `prev(...)` of each name."""
        inputs = dict(zip(self.circuit.inputs, x, strict=True))
        values = step(self.nodes, {name: before[name] for name in state_of(self.nodes)}, inputs, choose)
        now = {"t": before["t"] + 1, **inputs, **{name: values[name] for name in self.inner}}
        now |= {y: values[name] for y, name in self.outputs.items()}
        now |= {prev(name): before[name] for name in self.start}
        for ghost in self.lemma.ghosts:
            now[ghost.name] = substitute(ghost.update, now)
        return now

    def allowed(self, now: Mapping[str, Any]) -> list[Any]:
        """The conditions under which the lemma speaks of this step."""
        lemma = self.lemma
        bits = [is_bit(now[name]) for name in self.circuit.inputs if lemma.binary]
        horizon = [] if lemma.steps is None else [apply("<=", now["t"], lemma.steps)]
        return [*horizon, *bits, substitute(lemma.assume, now)]
