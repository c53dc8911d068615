"""A property inside a certificate: its text, from which the kernel builds the monitor anew."""

from typing import Any

import msgspec

from prover.formats.exact_json import shaped
from prover.formats.spec_machine import decode_state, encode_state
from prover.model.properties import Property

__all__ = ["KIND", "SPEC", "decode", "decode_state", "encode", "encode_state"]

KIND = "property"
SPEC = Property


class _Property(msgspec.Struct, forbid_unknown_fields=True):
    holds: str
    assume: str | None


def encode(spec: Property) -> dict[str, Any]:
    return {"holds": spec.text, "assume": spec.assume}


def decode(data: Any) -> Property:
    found = shaped(data, _Property)
    return Property(found.holds, found.assume)
