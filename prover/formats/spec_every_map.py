"""All causal maps of a size, inside a certificate."""

from dataclasses import asdict
from typing import Any

import msgspec

from prover.formats.exact_json import shaped
from prover.model.errors import require
from prover.model.maps import EveryMap

KIND = "every-map"
SPEC = EveryMap


class _Size(msgspec.Struct, forbid_unknown_fields=True):
    n: int
    m: int
    T: int


def encode(spec: EveryMap) -> dict[str, Any]:
    return asdict(spec)


def decode(data: Any) -> EveryMap:
    size = shaped(data, _Size)
    return EveryMap(size.n, size.m, size.T)


def encode_state(state: tuple[int, ...]) -> list[int]:
    return list(map(int, state))


def decode_state(data: Any) -> tuple[int, ...]:
    state = shaped(data, tuple[int, ...])
    require(len(state) > 1 and state[0] >= 1 and set(state[1:]) <= {0, 1}, "a state is a step and output bits")
    return state
