"""Which conventions make a network give a recording."""

import shlex
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from itertools import product
from operator import ne
from typing import Any

from prover import budget
from prover.formats import trains
from prover.formats.readings import LATE_BIAS, check_rules, dt_of, reread, resets, stepping, with_late_bias
from prover.model.arrays import as_array
from prover.model.errors import InputError, require
from prover.model.network import TESTS, Network
from prover.model.rule import RESETS
from prover.model.specs import Rows
from prover.results import Counterexample, Result, decided, undecided
from prover.verbs.run import run

RULES = tuple(rule for rule in RESETS if not rule.startswith("printed"))
SHIFTS = (0, 1, -1, 2)
STATEMENT = "One of the readings tried gives the recording exactly."


@dataclass(frozen=True)
class Reading:
    """Options of `prover run`. None leaves each layer its own rule."""

    dt: str | None
    layer: int | None
    reset: str | None
    fires: str | None
    late_bias: bool
    shift: int

    @property
    def flags(self) -> str:
        """
        >>> Reading("0.001", 0, "zero", ">", True, 0).flags
        "--dt 0.001 --layer 0 --reset zero --fires '>' --late-bias"
        """
        words = []
        for name in ("dt", "layer", "reset", "fires"):
            words += [] if (value := getattr(self, name)) is None else [f"--{name}", str(value)]
        return shlex.join(words + ["--late-bias"] * self.late_bias + ["--shift", str(self.shift)] * bool(self.shift))


def explain(
    network: Network,
    x: Any,
    recording: Any,
    *,
    layer: int | None = None,
    reset: str | None = None,
    fires: str | None = None,
    timeout: float | None = None,
) -> Result:
    """The readings under which `network` turns the input `x` into `recording`, or else the nearest one.

    It tries each threshold test and reset rule that is not given, a NIR cycle's bias from step 2, and shifts
    in time. `layer` is the spiking layer that was recorded, counted from 0, if not the output.

    >>> from prover import Layer
    >>> neuron = Network(1, [Layer([[1]], beta="1/2")])
    >>> explain(neuron, [1, 2, 4, "1/2", 1, 1], [0, 1, 1, 1, 0, 1]).details["flags"]
    ["--reset subtract-late --fires '>'"]
    """
    started = time.perf_counter()
    require(isinstance(network, Network), "the first argument must be a network; see prover.load")
    check_rules(reset, fires)
    rows = trains.rows(single(x), network.inputs)
    layer, wanted = _recorded(network, recording, layer, len(rows))
    try:
        with budget.limit(timeout):
            result = _search(network, rows, wanted, layer, reset, fires)
    except budget.Exhausted as error:
        result = undecided(STATEMENT, f"{error} before every reading was tried")
    return replace(result, name="explain", seconds=time.perf_counter() - started)


def best_network(network: Network, result: Result) -> Network:
    """`network` under the first reading of its explanation, without the shift."""
    if not result.details:
        return network
    best = Reading(**result.details["readings"][0])
    base = (best.late_bias and with_late_bias(network)) or network
    return reread(base, reset=best.reset, fires=best.fires)


def single(x: Any) -> Any:
    """Frameworks record one sample as a batch of one."""
    x = as_array(x)
    return x[:, 0] if getattr(x, "ndim", 2) == 3 and x.shape[1] == 1 else x


def _recorded(network: Network, recording: Any, layer: int | None, steps: int) -> tuple[int | None, Rows]:
    """The layer and its rows. A recording that fits no output but one hidden layer is of that layer."""
    try:
        rows = trains.rows(single(recording))
    except InputError as error:
        raise InputError(f"the recording: {error}") from None
    width, widths = len(rows[0]), [len(each) for each in network.layers if each.fires]
    if layer is None and width != network.outputs and widths.count(width) == 1:
        layer = widths.index(width)
    source = network.layers[-1 if layer is None else network.spiking_layer(layer)]
    if (len(rows), width) != (steps, len(source)):
        hint = "; it looks transposed: a row must be a step" if width == steps != len(rows) else ""
        hint = hint or "; --layer picks a spiking layer" * (width != len(source) and width in widths)
        raise InputError(
            f"the recording has {len(rows)} steps of width {width}, but the input has {steps} steps and "
            f"{'the output' if layer is None else f'layer {layer}'} has width {len(source)}{hint}"
        )
    binary = {cell for row in rows for cell in row} <= {0, 1}
    require(binary or not source.fires, "the recording holds numbers other than 0 and 1, so it is not of spikes")
    return layer, rows


def _choices(given: str | None, own: set[Any], usual: tuple[str, ...]) -> list[str | None]:
    """The network's own rule comes first. If its layers differ, that is None."""
    if given or not own:
        return [given]
    return list(dict.fromkeys([next(iter(own)) if len(own) == 1 else None, *usual]))


def _readings(
    network: Network, rows: Rows, layer: int | None, reset: str | None, fires: str | None
) -> Iterator[list[tuple[Reading, Rows]]]:
    """Readings with their outputs, in groups from the plainest to the most far-fetched."""
    dt = dt_of(network)
    rules = _choices(reset, {each.reset for each in network.layers if resets(each)}, RULES)
    tests = _choices(fires, {each.fires for each in network.layers if each.fires}, TESTS)

    def tried(base: Network, late_bias: bool) -> list[tuple[Reading, Rows]]:
        return [
            (Reading(dt, layer, rule, test, late_bias, 0), run(reread(base, reset=rule, fires=test), rows, layer).rows)
            for rule, test in budget.tracked("readings", list(product(rules, tests)))
        ]

    yield (groups := [tried(network, LATE_BIAS in network.reading)])[0]
    # A cycle that carries no bias reads the same either way.
    if (late := with_late_bias(network)) is not None and late != network:
        groups.append(tried(late, True))
        yield groups[1]
    for shift, group in product(SHIFTS[1:], groups):
        yield [(replace(reading, shift=shift), _shifted(got, shift)) for reading, got in group]


def _shifted(rows: Rows, shift: int) -> Rows:
    silent = (0,) * len(rows[0])
    return tuple(rows[t - shift] if 0 <= t - shift < len(rows) else silent for t in range(len(rows)))


def _search(
    network: Network, rows: Rows, wanted: Rows, layer: int | None, reset: str | None, fires: str | None
) -> Result:
    cells = len(wanted) * len(wanted[0])
    scope = ", ".join([f"this input, all {cells:,} cells of the recording", *stepping(network)])
    misses = []
    for group in _readings(network, rows, layer, reset, fires):
        if found := [reading for reading, got in group if got == wanted]:
            statement = "`prover run` gives the recording exactly with the flags of each note."
            return replace(
                decided(statement, True, scope=scope, trusts=["engine"]),
                notes=tuple(reading.flags or "(no flags)" for reading in found),
                details=_details(found, 0),
            )
        misses += [(_distance(wanted, got), reading, got) for reading, got in group]
    # Taking the first of equals keeps to the plainest reading.
    distance, nearest, got = min(misses, key=lambda miss: miss[0])
    step = next(t for t in range(len(rows)) if got[t] != wanted[t]) + 1
    neuron = list(map(ne, got[step - 1], wanted[step - 1])).index(True)
    values: dict[str, Any] = {"neuron": neuron}
    if layer is not None:
        values = {"compared": f"spiking layer {layer}", "layer": layer} | values
    if nearest.shift:
        values["shift"] = nearest.shift
    witness = Counterexample(rows[:step], step, wanted[:step], got[:step], values=values)
    return replace(
        decided(STATEMENT, False, scope=f"{len(misses)} readings on {scope}", trusts=["engine"], witness=witness),
        notes=(
            f"nearest: {nearest.flags or '(no flags)'}",
            f"it differs in {distance:,} of {cells:,} cells, first at step {step}, neuron {neuron}",
        ),
        details=_details([nearest], distance),
    )


def _distance(a: Rows, b: Rows) -> int:
    return sum(sum(map(ne, p, q)) for p, q in zip(a, b, strict=True) if p != q)


def _details(readings: list[Reading], differing: int) -> dict[str, Any]:
    flags = [reading.flags for reading in readings]
    return {"flags": flags, "readings": list(map(asdict, readings)), "differing": differing}
