"""A second network inside a certificate."""

from typing import Any

from prover.formats import network_json
from prover.formats.spec_machine import decode_state, encode_state
from prover.model.twins import Twin

__all__ = ["KIND", "SPEC", "decode", "decode_state", "encode", "encode_state"]

KIND = "network"
SPEC = Twin


def encode(spec: Twin) -> dict[str, Any]:
    return network_json.encode(spec.other)


def decode(data: Any) -> Twin:
    return Twin(network_json.decode(data))
