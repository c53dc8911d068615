"""Certificate files: a format number and a list of proofs, each of which holds its own statement."""

import json
from collections.abc import Iterable
from typing import Any

import msgspec

from prover.formats import exact_json, kinds
from prover.model.errors import InputError, require


class _Entry(msgspec.Struct, forbid_unknown_fields=True):
    rule: str
    proof: dict[str, Any]


class _File(msgspec.Struct, forbid_unknown_fields=True):
    format: int
    proofs: list[_Entry]


def dumps(proofs: Iterable[Any]) -> str:
    entries = []
    for proof in proofs:
        codec = kinds.by_value("proof", proof)
        entries.append({"rule": codec.KIND, "proof": codec.encode(proof)})
    return json.dumps({"format": exact_json.FORMAT, "proofs": entries}, separators=(",", ":")) + "\n"


def loads(text: str) -> list[Any]:
    data = exact_json.loads(text)
    require(isinstance(data, dict) and "proofs" in data, "not a certificate: it has no `proofs`")
    if type(data.get("format")) is int:
        exact_json.check_format(data["format"])
    proofs = []
    for k, entry in enumerate(exact_json.shaped(data, _File).proofs, 1):
        try:
            proofs.append(kinds.by_kind("proof", entry.rule).decode(entry.proof))
        except InputError as error:
            raise InputError(f"proof {k}: {error}") from None
        except RecursionError:
            raise InputError(f"proof {k}: it is nested too deeply") from None
    require(bool(proofs), "the certificate holds no proof")
    return proofs
