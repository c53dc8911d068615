"""A box proof as JSON. Trees are flat lists in prefix order, and each list of nodes to run is written once."""

from typing import Any

import msgspec

from prover import budget
from prover.formats import kinds, network_json
from prover.formats.exact_json import number, shaped
from prover.kernel.boxes import Box, BoxProof, Leaf, Split, Stage, State, check
from prover.model.errors import InputError, require
from prover.model.intervals import Interval, Value, between
from prover.model.network import Gate
from prover.model.numbers import exact
from prover.model.pulse import beat, pulse
from prover.model.specs import Question

__all__ = ["KIND", "PROOF", "check", "decode", "encode"]

KIND = "boxes"
PROOF = BoxProof


class _Interval(msgspec.Struct, forbid_unknown_fields=True):
    lo: int | str | None
    hi: int | str | None
    ends: str
    whole: bool = False


class _State(msgspec.Struct, forbid_unknown_fields=True):
    spec: Any
    box: dict[str, Any]
    tree: list[list[Any]]


class _Stage(msgspec.Struct, forbid_unknown_fields=True):
    common: dict[str, Any]
    run: int
    states: list[_State]


class _Proof(msgspec.Struct, forbid_unknown_fields=True):
    network: Any
    against: str
    spec: Any
    steps: int | None
    runs: list[str]
    stages: list[_Stage]


def encode_value(v: Value) -> Any:
    if not isinstance(v, Interval):
        return number(v)
    lo, hi = (None if end is None else number(end) for end in (v.lo, v.hi))
    return {"lo": lo, "hi": hi, "ends": "[("[v.lo_open] + "])"[v.hi_open]} | ({"whole": True} if v.whole else {})


def decode_value(data: Any) -> Value:
    if not isinstance(data, dict):
        return data if type(data) is int else exact(shaped(data, str))
    v = shaped(data, _Interval)
    require(v.ends in ("[]", "[)", "(]", "()"), f"{v.ends[:10]!r} are not the ends of an interval")
    lo, hi = (None if end is None else exact(end) for end in (v.lo, v.hi))
    value = between(lo, hi, v.ends[0] == "(", v.ends[1] == ")", v.whole)
    if value is None:
        raise InputError("an interval is empty")
    return value


def encode(proof: BoxProof) -> dict[str, Any]:
    question = proof.question
    spec = kinds.by_value("spec", question.spec)
    runs: dict[tuple[str, ...], int] = {}

    def box(values: Box) -> dict[str, Any]:
        return {name: encode_value(v) for name, v in values.items()}

    def flat(root: Leaf | Split) -> list[list[Any]]:
        entries, pending = [], [root]
        while pending:
            tree = pending.pop()
            run = runs.setdefault(tree.run, len(runs))
            if isinstance(tree, Split):
                entries.append([run, tree.name, number(tree.at)])
                pending += [tree.above, tree.below]
            else:
                entries.append([run, list(tree.into)])
        return entries

    stages = [
        {
            "common": box(stage.common),
            "run": runs.setdefault(stage.run, len(runs)),
            "states": [
                {"spec": spec.encode_state(s.spec), "box": box(s.box), "tree": flat(s.tree)} for s in stage.states
            ],
        }
        for stage in proof.stages
    ]
    return {
        "network": network_json.encode(question.network, lambda w: f"g{w.index}" if type(w) is Gate else number(w)),
        "against": spec.KIND,
        "spec": spec.encode(question.spec),
        "steps": question.steps,
        "runs": [" ".join(run) for run in runs],
        "stages": stages,
    }


def _weight(data: Any) -> Any:
    if isinstance(data, str) and data[:1] == "g" and data[1:].isdecimal() and len(data) < 12:
        return Gate(int(data[1:]))
    return network_json.read_number(data)


def _run(runs: list[tuple[str, ...]], k: int) -> tuple[str, ...]:
    require(0 <= k < len(runs), "a tree or a stage names a run that is not listed")
    return runs[k]


def _tree(entries: list[list[Any]], runs: list[tuple[str, ...]]) -> Leaf | Split:
    built: list[Leaf | Split] = []
    for entry in reversed(entries):
        beat()
        if len(entry) == 2:
            run, into = shaped(entry, tuple[int, tuple[int, ...]])
            built.append(Leaf(_run(runs, run), into))
        else:
            run, name, at = shaped(entry, tuple[int, str, int | str])
            require(len(built) >= 2, f"a tree lacks a case of its split on {name[:20]!a}")
            built.append(Split(_run(runs, run), name, exact(at), built.pop(), built.pop()))
    require(len(built) == 1, f"a state needs one tree, and has {len(built)}")
    return built[0]


@pulse(budget.tick)
def decode(data: Any) -> BoxProof:
    file = shaped(data, _Proof)
    spec = kinds.by_kind("spec", file.against)
    question = Question(network_json.decode(file.network, _weight), spec.decode(file.spec), file.steps)
    runs = [tuple(run.split()) for run in file.runs]

    def box(values: dict[str, Any]) -> Box:
        return {name: decode_value(v) for name, v in values.items()}

    stages = (
        Stage(
            box(stage.common),
            _run(runs, stage.run),
            tuple(State(spec.decode_state(s.spec), box(s.box), _tree(s.tree, runs)) for s in stage.states),
        )
        for stage in file.stages
    )
    return BoxProof(question, tuple(stages))
