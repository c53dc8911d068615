"""An error bound inside a certificate. Transitions are text, so that a reader sees what was proved."""

from typing import Any

import msgspec

from prover.analysis.elementary import elementary
from prover.formats.exact_json import number, shaped
from prover.formats.transitions import expressions
from prover.model.error_bound import Course, ErrorBound, Target
from prover.model.errors import MAX_STEPS, require
from prover.model.expressions import Ends, text
from prover.model.numbers import exact

KIND = "error-bound"
SPEC = ErrorBound

_Pair = tuple[int | str, int | str]


class _Bound(msgspec.Struct, forbid_unknown_fields=True):
    f: list[str]
    K: list[_Pair]
    eps: int | str


class _Course(msgspec.Struct, forbid_unknown_fields=True):
    t: int
    y: list[_Pair]
    error: _Pair


def _pair(ends: Ends) -> list[int | str]:
    return list(map(number, ends))


def _ends(pair: _Pair) -> Ends:
    lo, hi = map(exact, pair)
    require(lo <= hi, "an interval is empty")
    return lo, hi


def encode(spec: ErrorBound) -> dict[str, Any]:
    f = [", ".join(map(text, turn)) for turn in spec.target.f]
    return {"f": f, "K": list(map(_pair, spec.target.K)), "eps": number(spec.eps)}


def decode(data: Any) -> ErrorBound:
    bound = shaped(data, _Bound)
    target = Target(tuple(map(expressions, bound.f)), tuple(map(_ends, bound.K)), elementary)
    return ErrorBound(target, exact(bound.eps))


def encode_state(state: Course) -> dict[str, Any]:
    return {"t": state.t, "y": list(map(_pair, state.y)), "error": _pair(state.error)}


def decode_state(data: Any) -> Course:
    course = shaped(data, _Course)
    require(0 <= course.t <= MAX_STEPS, f"a state cannot be at step {course.t}")
    return Course(course.t, tuple(map(_ends, course.y)), _ends(course.error))
