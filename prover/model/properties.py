"""A property as a spec: more neurons watch the network, so that every engine serves it as it is.

`prev` is a delayed synapse, `count` and `t` are integrators, and a comparison is a threshold.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from prover.model.errors import InputError, require
from prover.model.intervals import Value
from prover.model.matrices import matrix, zeros
from prover.model.network import Layer, Network, Source
from prover.model.property_syntax import Expression, parse
from prover.model.specs import Spec


class Term(NamedTuple):
    """Output `unit` of `layer` (None: the number 1), `delay` steps ago; if `summed`, over all steps so far."""

    layer: int | None
    unit: int = 0
    delay: int = 0
    summed: bool = False


# Every expression is a sum of terms with integer factors. Only bits are ever summed over time.
Form: TypeAlias = dict[Term, int]
UNIT = Term(None)
ONE: Form = {UNIT: 1}


def combined(*parts: tuple[int, Form]) -> Form:
    total: Form = {}
    for factor, form in parts:
        for term, k in form.items():
            total[term] = total.get(term, 0) + factor * k
    return {term: k for term, k in total.items() if k}


def negated(bit: Form) -> Form:
    return combined((1, ONE), (-1, bit))


class Monitor:
    """A network, and the neurons added behind it so far: one to a layer, and none twice."""

    def __init__(self, network: Network) -> None:
        self.network, self.layers = network, list(network.layers)
        self._made: dict[object, Form] = {}

    def value(self, e: Expression) -> Form:
        match e:
            case ("number", k):
                return combined((k, ONE))
            case ("t",):
                return {Term(None, summed=True): 1}
            case ("x" | "y" as letter, i):
                k = -1 if letter == "x" else len(self.network.layers) - 1
                last = self.network.width(k) - 1
                known = f"{letter}0 to {letter}{last}" if last else f"only {letter}0"
                require(i <= last, f"unknown variable '{letter}{i}': the network has {known}")
                return {Term(k, i): 1}
            case ("sum", *terms):
                return combined(*[(k, self.value(term)) for k, term in terms])
            case ("prev", a):
                return {term._replace(delay=term.delay + 1): k for term, k in self.value(a).items()}
            case ("count", a):
                bit = self.truth(a)
                bit = self.positive(bit) if len(bit) > 1 else bit  # one term, so that it is seen only to rise
                return {term._replace(summed=True): k for term, k in bit.items()}
            case ("not", a):
                return negated(self.truth(a))
            case ("and" | "or" as word, *parts):
                may_fail = len(parts) - 1 if word == "and" else 0
                return self.positive(combined((-may_fail, ONE), *[(1, self.truth(part)) for part in parts]))
        test, a, b = e
        gap = combined((1, self.value(a)), (-1, self.value(b)))
        signs = {">": [1], "<=": [1], "<": [-1], ">=": [-1], "!=": [1, -1], "==": [1, -1]}[test]
        beyond = combined(*[(1, self.positive(combined((sign, gap)))) for sign in signs])
        return beyond if test in (">", "<", "!=") else negated(beyond)

    def truth(self, e: Expression) -> Form:
        """1 where `e` is not 0, else 0."""
        inner = e
        while inner[0] == "prev":
            inner = inner[1]
        is_number = inner[0] in ("number", "t", "sum", "count")
        is_potential = inner[0] == "y" and not self.network.layers[-1].fires
        return self.value(("!=", e, ("number", 0)) if is_number or is_potential else e)

    def positive(self, form: Form) -> Form:
        """1 where `form` is above 0, else 0."""
        counts = {term._replace(summed=False): k for term, k in form.items() if term.summed}
        rest = {term: k for term, k in form.items() if not term.summed}
        constant = rest.get(UNIT, 0)
        if rest.keys() <= {UNIT}:
            if not counts:
                return combined((int(constant > 0), ONE))
            # A whole number that only rises stays above a level once it is there. So the neuron may stop
            # counting at that level, which leaves it finitely many states.
            if min(counts.values()) > 0:
                return self.neuron(counts, beta=1, theta=1 - constant, v_reset=1 - constant)
            if max(counts.values()) < 0:
                return negated(self.positive(negated(form)))
        if counts:  # one integrator for them all: a difference may stay bounded where its terms do not
            rest = combined((1, rest), (1, self.neuron(counts, beta=1, fires=None)))
        return self.neuron(rest, theta=0, fires=">")

    def neuron(self, current: Form, **settings: Any) -> Form:
        key = frozenset(current.items()), frozenset(settings.items())
        if key not in self._made:
            self.add([current], **settings)
            self._made[key] = {Term(len(self.layers) - 1): 1}
        return self._made[key]

    def add(self, currents: Sequence[Form], **settings: Any) -> None:
        """A layer with a neuron for each current."""
        weights: dict[tuple[int, int], list[dict[int, int]]] = {}
        for i, current in enumerate(currents):
            for term, k in current.items():
                if term != UNIT:
                    layer = self._always() if term.layer is None else term.layer
                    weights.setdefault((layer, term.delay), [{} for _ in currents])[i][term.unit] = k
        sources = [Source(layer, delay, matrix(rows)) for (layer, delay), rows in weights.items()]
        W, b = zeros(len(currents), len(self.layers[-1])), [current.get(UNIT, 0) for current in currents]
        self.layers.append(Layer(W, b=b, sources=sources, **settings))

    def _always(self) -> int:
        """The layer of a neuron that fires at every step: a constant that can be delayed."""
        (term,) = self.neuron(ONE)
        return term.layer or 0


def _letters(e: Iterable[Any]) -> set[str]:
    """The kinds of node in an expression."""
    return {word for part in e for word in (_letters(part) if type(part) is tuple else [part])}


@dataclass(frozen=True)
class Property(Spec):
    """`text` is true at each step, for as long as `assume` has been true at every step so far.

    The watched network has two outputs: `text` is false now, and `assume` has held so far.
    """

    text: str
    assume: str | None = None

    def __post_init__(self) -> None:
        _parsed("property", self.text)
        if self.assume is not None:
            speaks = _letters(_parsed("assumption", self.assume))
            require("y" not in speaks, "the assumption may speak of inputs and t only, not of outputs")

    @property
    def start(self) -> str:
        return ""

    def watch(self, network: Network) -> Network:
        monitor = Monitor(network)
        violated = negated(monitor.truth(parse(self.text)))
        assumed = ONE if self.assume is None else monitor.truth(parse(self.assume))
        # The second neuron loses 1 at each step where the assumption fails, and fires while it has lost nothing.
        currents = [violated, combined((-1, negated(assumed)))]
        monitor.add(currents, beta=[0, int(assumed != ONE)], theta=[1, 0], reset="none")
        return Network(network.inputs, monitor.layers)

    def step(self, state: str, known: Mapping[str, Value], y: Sequence[Value]) -> list[str] | None:
        violated, assumed = y
        return [] if assumed == 0 else [state] if violated == 0 else None

    def statement(self, network: Network) -> str:
        given = "" if self.assume is None else f" up to which `{_line(self.assume)}` has always held"
        return f"The {network.shape} network satisfies `{_line(self.text)}` at every step{given}, in exact arithmetic."

    def scope(self, network: Network, steps: int | None) -> str:
        return super().scope(network, steps) + ", each until the assumption fails" * (self.assume is not None)


def _line(text: str) -> str:
    return " ".join(text.split())


def _parsed(role: str, text: str) -> Expression:
    require(isinstance(text, str), f"the {role} must be text, such as 'not y0'")
    try:
        return parse(text)
    except InputError as error:
        shown = _line(text)
        raise InputError(f"the {role} {shown[:60] + '...' * (len(shown) > 60)!r}: {error}") from None
