"""Turn a table or a state machine into a network, and prove that it is right before anyone gets it."""

import random
from dataclasses import replace
from typing import Any

from prover.model.circuit import Circuit
from prover.model.dynamics import trace
from prover.model.errors import InputError
from prover.model.machines import Machine
from prover.model.maps import CausalMap
from prover.model.network import Network
from prover.model.specs import Question, Rows
from prover.results import Result
from prover.search.compiler import one_layer
from prover.verbs.answer import answer
from prover.verbs.check import build
from prover.verbs.judge import timed

SAMPLE_STEPS = 8
# The paper's network is built for comparison only while that is quick.
MOST_NEURONS_TO_COMPARE = 20_000


def compile(spec: CausalMap | Machine, *, timeout: float | None = None) -> Network:
    """A network with one recurrent hidden layer and a linear readout, proved to conform to `spec`.

    Raises TimeoutError if the proof is not finished in time.

    >>> from prover import Rule
    >>> compile(Machine(1, 1, "a", {"a": (Rule("-", "0", "b"),), "b": (Rule("-", "1", "a"),)}))
    <Network 1-2-1: 3 neurons, 3 synapses>
    """
    network, result = compiled(spec, timeout=timeout, compare=False)
    if network is None:
        failure = TimeoutError if result.scope.startswith("out of") else RuntimeError
        raise failure(f"the compiled network is {result.verdict}: {result.scope}")
    return network


def compiled(
    spec: CausalMap | Machine, *, timeout: float | None = None, compare: bool = True
) -> tuple[Network | None, Result]:
    """The network, if it was proved, and the verdict. With `compare`, the verdict's notes give its size."""
    machine = spec.machine if isinstance(spec, CausalMap) else spec
    if not isinstance(machine, Machine):
        raise InputError(f"expected a table (.csv) or a state machine (.kiss2, .dot), not a {type(spec).__name__}")
    network = None

    def work() -> Result:
        nonlocal network
        network = one_layer(machine)
        return answer(Question(network, machine, machine.horizon), certify=True)

    result = timed("compile", "The compiled network conforms to the spec.", timeout, work)
    if not result or network is None:
        return None, result
    return network, _with_sizes(result, network, spec, machine) if compare else result


def _with_sizes(result: Result, network: Network, spec: CausalMap | Machine, machine: Machine) -> Result:
    rows = _walk(machine)
    sizes = {"compiled": _size(network, rows)}
    notes = [f"Compiled: {_worded(sizes['compiled'])}, averaged over a random input of {len(rows)} steps."]
    if isinstance(spec, CausalMap) and (T := spec.T) is not None:
        least = T * (T + 1) << (spec.n + spec.m)
        if least <= MOST_NEURONS_TO_COMPARE:
            sizes["paper"] = _size(build("binary-causal", spec=spec), rows)
            notes.append(f"Theorem D.7: {_worded(sizes['paper'])}, on the same input.")
        else:
            notes.append(f"Theorem D.7: over {T + 3:,} hidden layers and 2^{least.bit_length() - 1} neurons.")
    return replace(result, details={**result.details, **sizes}).noting(*notes)


def _walk(machine: Machine) -> Rows:
    """A short random input that stays within the spec."""
    rng, rows = random.Random(0), list[tuple[int, ...]]()
    state: str | None = machine.initial
    while state is not None and machine.rules.get(state) and len(rows) < SAMPLE_STEPS:
        rules = machine.rules[state]
        rule = rng.choice([rule for rule in rules if rule.to is not None] or rules)
        rows.append(tuple([rng.getrandbits(1) if bit == "-" else int(bit) for bit in rule.when]))
        state = rule.to
    return tuple(rows)


def _size(network: Network, rows: Rows) -> dict[str, Any]:
    circuit = Circuit(network)
    hidden = [k for k, layer in enumerate(network.layers) if layer.fires]
    names = [name for k in hidden for name in circuit.names(k)]
    spikes = sum(values[name] for values in trace(circuit, names, rows) for name in names)
    return {
        "hidden_layers": len(hidden),
        "neurons": len(names),
        "synapses": network.synapses,
        "spikes_a_step": round(spikes / len(rows), 2),
    }


def _worded(size: dict[str, Any]) -> str:
    words = zip(size.values(), ("hidden layer", "spiking neuron", "synapse", "spike"), strict=True)
    return ", ".join(f"{count:,.10g} {word}{'s' * (count != 1)}" for count, word in words) + " a step"
