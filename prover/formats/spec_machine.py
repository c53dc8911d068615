"""A state machine inside a certificate."""

from typing import Any

import msgspec

from prover.formats.exact_json import shaped
from prover.model.machines import Machine, Rule

KIND = "machine"
SPEC = Machine


class _Machine(msgspec.Struct, forbid_unknown_fields=True):
    inputs: int
    outputs: int
    initial: str
    rules: dict[str, list[tuple[str, str, str | None]]]
    last: int | None


def encode(spec: Machine) -> dict[str, Any]:
    rules = {state: [[r.when, r.then, r.to] for r in rules] for state, rules in spec.rules.items()}
    return {
        "inputs": spec.inputs,
        "outputs": spec.outputs,
        "initial": spec.initial,
        "rules": rules,
        "last": spec.last,
    }


def decode(data: Any) -> Machine:
    m = shaped(data, _Machine)
    rules = {state: tuple(Rule(*rule) for rule in rules) for state, rules in m.rules.items()}
    return Machine(m.inputs, m.outputs, m.initial, rules, m.last)


def encode_state(state: str) -> str:
    return state


def decode_state(data: Any) -> str:
    return shaped(data, str)
