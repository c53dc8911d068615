"""Can rounding change a spike?"""

from typing import Any

from prover import budget
from prover.formats import trains
from prover.model.circuit import Circuit
from prover.model.errors import check_steps, require
from prover.model.network import Network
from prover.model.specs import Rows
from prover.results import Counterexample, Result, undecided
from prover.rounding import search
from prover.rounding.exact import exact_spikes
from prover.rounding.precision import Precision, precision
from prover.rounding.search import Finding
from prover.rounding.shadow import Departure, Fired
from prover.search.runs import needed
from prover.verbs.judge import timed

FORMULA = "c = alpha*c + W x + R s + b, v = beta*u + c + b_v"
COVERS = "rounded parameters and inputs, any order of summation, fused or not"
LOOK_AHEAD = 32
SHOWN = 10**6  # synapses times steps that a counterexample goes on for, past the changed spike
TRUSTS, ASSUMES = ("engine",), ("IEEE 754",)


def floats(
    network: Network, x: Any = None, *, steps: int | None = None, dtype: Any, timeout: float | None = None
) -> Result:
    """Whether every neuron fires in `dtype` just as it does in exact arithmetic.

    On the input `x` (its first `steps` rows, if that is given), else on all binary inputs of `steps` steps,
    else of every length. `dtype` is float16, bfloat16, float32 or float64.

    >>> from prover import Layer
    >>> tenths = Network(1, [Layer([["1/10"]], beta=1)])
    >>> floats(tenths, steps=12, dtype="float32").verdict
    'proved'
    >>> floats(tenths, steps=12, dtype="float64").counterexample.step
    10
    """
    require(isinstance(network, Network), "the first argument must be a network; see prover.load")
    require(any(layer.fires for layer in network.layers), "the network has no spiking layer")
    p = precision(dtype)
    if steps is not None:
        check_steps(steps)
    rows = None if x is None else trains.rows(x, network.inputs)
    if rows is not None and steps is not None:
        require(steps <= len(rows), f"{steps} steps were asked for, and the input has {len(rows)}")
        rows = rows[:steps]
    statement = f"Rounding to {p.name} changes no spike of the {network.shape} network."
    return timed("floats", statement, timeout, lambda: _answer(statement, network, p, rows, steps))


def _answer(statement: str, network: Network, p: Precision, rows: Rows | None, steps: int | None) -> Result:
    circuit, found = Circuit(network), Finding()
    scope = _scope(network, rows, steps)
    try:
        if rows is None:
            search.all_inputs(circuit, p, steps, found)
        else:
            search.one_input(circuit, p, rows, found)
    except budget.Exhausted as reason:
        if not found.doubts:
            so_far = f"; no spike changes on any input of {found.depth} steps" * bool(found.depth)
            return undecided(statement, f"{reason}{so_far}")
    if not found.doubts:
        notes = (f"By {found.method}.",)
        return Result("proved", statement, f"{scope}; {COVERS}", TRUSTS, ASSUMES, notes=notes)
    parts = _cleared(network, p, found.cleared, scope)
    if found.witness:
        begun = found.witness.departure.rows
        shown = rows[: len(begun) + max(LOOK_AHEAD, SHOWN // max(network.synapses, 1))] if rows else begun
        witness, note = _replayed(circuit, p, found.witness.order, shown)
        return Result("refuted", statement, scope, TRUSTS, parts=parts, counterexample=witness, notes=(note,))
    doubt = min(found.doubts, key=lambda d: len(d.rows))
    note = "No run that was tried changes a spike, but another order of summation may."
    when = f" at step {len(doubt.rows)}" * bool(doubt.rows)
    why = f"{_neuron(network, doubt.name)} {doubt.why}{when}; {scope}"
    return Result("undecided", statement, why, parts=parts, notes=(note,), details=_where(network, doubt, rows))


def _scope(network: Network, rows: Rows | None, steps: int | None) -> str:
    length = len(rows) if rows else steps
    inputs = "one input" if rows else "all binary inputs"
    span = "every length" if length is None else f"{length} step{'s' * (length != 1)}"
    resets = ", ".join(dict.fromkeys(layer.reset for layer in network.layers if layer.fires))
    formula = FORMULA if any(layer.b_v for layer in network.layers) else FORMULA.removesuffix(" + b_v")
    return f"{inputs} of {span}; the update {formula}; {network.reading or f'reset {resets}'}"


def _place(network: Network, name: str) -> dict[str, int]:
    """A spiking neuron as users count: layers as `--layer` does."""
    k, i = map(int, name[1:].split("."))
    return {"layer": sum(bool(layer.fires) for layer in network.layers[:k]), "neuron": i}


def _neuron(network: Network, name: str) -> str:
    if name[0] == "s":
        return "neuron {neuron} of spiking layer {layer}".format(**_place(network, name))
    return f"the {'input' if name[0] == 'x' else 'value'} {name}"


def _where(network: Network, doubt: Departure, rows: Rows | None) -> dict[str, Any]:
    place = _place(network, doubt.name) if doubt.name[0] == "s" else {}
    return {**place, "step": len(doubt.rows) or None} | ({} if rows else {"input": doubt.rows})


def _cleared(network: Network, p: Precision, cleared: list[int], scope: str) -> tuple[Result, ...]:
    """The layers that are cleared along with all that they depend on."""
    spiking = [k for k, layer in enumerate(network.layers) if layer.fires]
    # A real value that overflows can reach a later layer even through weights of zero, and a changed spike can make
    # it overflow. So every layer depends on the real ones, and on all that those depend on.
    real = {j for k in search.watched(network) if k not in spiking for j in needed(network, k)}
    safe = [str(n) for n, k in enumerate(spiking) if real.union(needed(network, k)) <= set(cleared)]
    if not safe:
        return ()
    statement = f"Rounding to {p.name} changes no spike of spiking layer{'s' * (len(safe) > 1)} {', '.join(safe)}."
    return (Result("proved", statement, f"{scope}; {COVERS}", TRUSTS, ASSUMES),)


def _replayed(circuit: Circuit, p: Precision, order: str, rows: Rows) -> tuple[Counterexample, str]:
    """Run the whole network both ways. Show the outputs if they differ at once, else the layer that does."""
    from prover.rounding.witness import potentials, replay

    network = circuit.network
    names = search.names_in(circuit, search.watched(network))
    exact, rounded = exact_spikes(circuit, names, rows), replay(circuit, names, p, order, rows)
    t = next(t for t in range(len(rows)) if exact[t] != rounded[t])
    changed = exact[t] ^ rounded[t]
    name = next(name for name in names if name in changed)
    place = _place(network, name)
    at_output = not changed.isdisjoint(circuit.outputs)
    shown = circuit.outputs if at_output else circuit.names(network.spiking_layer(place["layer"]))

    def table(spikes: list[Fired]) -> Rows:
        return tuple(tuple(int(name in fired) for name in shown) for fired in spikes)

    note = _timing(circuit, p, order, name, rows, t + 1)
    compared = "outputs" if at_output else f"spiking layer {place['layer']}"
    v, v_rounded = potentials(circuit, name, p, order, rows[: t + 1], exact[: t + 1])
    values: dict[str, Any] = {"dtype": p.name, "order": order, **place, "compared": compared}
    values |= {"exact potential": v, "rounded potential": repr(v_rounded)}
    return Counterexample(rows, t + 1, table(exact), table(rounded), network, values), note


def _timing(circuit: Circuit, p: Precision, order: str, name: str, rows: Rows, step: int) -> str:
    """Which run fires at `step`, and when the other does. An input that ends there is held a little longer."""
    from prover.rounding.witness import replay

    held = (rows + rows[-1:] * LOOK_AHEAD)[: step + LOOK_AHEAD]
    cone = [node.name for node in circuit.cone([name]) if node.name[0] == "s"]
    runs = [
        ("exact arithmetic", exact_spikes(circuit, cone, held)),
        (p.name, replay(circuit, cone, p, order, held)),
    ]
    (first, _), (second, other) = runs if name in runs[0][1][step - 1] else runs[::-1]
    note = f"{_neuron(circuit.network, name).capitalize()} fires at step {step} in {first}, and not in {second}"
    later = next((t for t, fired in enumerate(other, 1) if t > step and name in fired), None)
    if later is None:
        return f"{note}."
    return f"{note}, where it next fires at step {later}{' if the last input is held' * (later > len(rows))}."
