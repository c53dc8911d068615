"""Prove a property of a network at every step, on all binary inputs."""

from math import inf

from prover.model.errors import InputError, require
from prover.model.network import Network
from prover.model.properties import Property
from prover.model.specs import Question
from prover.results import Result
from prover.search.assuming import lifetime
from prover.verbs.answer import answer
from prover.verbs.judge import timed


def holds(
    network: Network,
    text: str,
    *,
    assume: str | list[str] | tuple[str, ...] | None = None,
    steps: int | None = None,
    timeout: float | None = None,
    certify: bool = False,
    cluster: str | None = None,
) -> Result:
    """Whether `text` is true at each of the first `steps` steps (None: at every step), on all binary inputs.

    A violation counts only if `assume` (or each of several) has held up to it. `certify` and `cluster` are
    as in `equiv`.

    >>> from prover import Layer
    >>> halver = Network(1, [Layer([["1/2"]], beta=1)])
    >>> holds(halver, "not (y0 and prev(y0))").verdict, holds(halver, "not y0").counterexample.step
    ('proved', 2)
    """
    require(
        isinstance(network, Network),
        f"expected a network, not {type(network).__name__}; prover.load reads one from a file",
    )
    parts = [] if assume is None else assume if isinstance(assume, list | tuple) else [assume]
    each = [Property(text, part).assume for part in parts]  # each must make sense on its own
    joined = " and ".join(f"({part})" for part in each) if len(each) > 1 else next(iter(each), None)
    question = Question(network, Property(text, joined), steps)
    _ = question.circuit  # an unknown variable is an error before any work is done

    def work() -> Result:
        notes = require_met(question)
        return answer(question, certify, cluster).noting(*notes)

    return timed("holds", question.statement, timeout, work)


def require_met(question: Question) -> list[str]:
    """Refuse an assumption that no input meets through the horizon; give a note if that stays open."""
    if not isinstance(question.spec, Property) or question.spec.assume is None:
        return []
    met = lifetime(question.spec.assume, question.network.inputs, question.steps)
    if met.ends:
        hint = f"; ask about at most {met.steps} step{'s' * (met.steps != 1)}" if met.steps else ""
        raise InputError(f"no input satisfies the assumption through step {met.steps + 1}{hint}")
    if met.steps >= (question.steps or inf):
        return []
    return [f"Some input satisfies the assumption for {met.steps:,} steps; longer ones were not sought."]
