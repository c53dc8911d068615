"""Rule 3 with an invariant: induction over time, for all parameters.

Premises: parameters and a first input that meet the hypotheses; the invariant holds before step 1; and from
    any moment that satisfies it, one step of the neuron rule on symbols gives the invariant and the goal.
Conclusion: the goal holds at every step that the lemma speaks of.
Refuses: what rule 3 refuses, an invariant that looks back or has parameters of its own, and an integer ghost
    that is not plainly whole.

The certificate brings the invariant and the trees. The obligations come from the lemma and the rule.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from prover.kernel.cases import Tree, discharge, satisfies, value_at
from prover.kernel.findings import Rejected, Theorem
from prover.kernel.obligations import Context, Obligation
from prover.model.circuit import LAST, NOTHING
from prover.model.dynamics import respond
from prover.model.numbers import Number
from prover.model.pulse import pulse
from prover.model.run_lemmas import RunLemma, Runner, choose, is_bit, prev
from prover.model.specs import Rows
from prover.model.symbols import Truth, substitute, unknown, unknowns


@dataclass(frozen=True, eq=False)
class InductionProof:
    lemma: RunLemma
    invariant: Truth
    instance: Mapping[str, Number]
    trees: tuple[Tree, ...]


@dataclass(frozen=True, eq=False)
class Induction:
    """The obligations, with the step's context and values, in which search reads its hints."""

    obligations: Sequence[Obligation]
    context: Context
    now: Mapping[str, Any]


def check(proof: InductionProof, tick: Callable[[], None] = lambda: None) -> Theorem:
    """Check the proof, or raise Rejected. `tick` is called often, and may raise to give up."""
    lemma = proof.lemma
    with pulse(tick):
        discharge(induction(lemma, proof.invariant).obligations, proof.trees)
        satisfies(proof.instance, *first_step(lemma))
        return Theorem(lemma.statement, lemma.scope)


def first_step(lemma: RunLemma) -> tuple[dict[str, str], list[Truth]]:
    """The unknowns and the conditions of a run of one step. Without one, the lemma would be empty."""
    runner = Runner(lemma)
    kinds = dict.fromkeys(runner.circuit.inputs, "real")
    now = runner.advance(runner.start, [unknown("real", name) for name in kinds])
    return lemma.parameters | kinds, [*lemma.given, *runner.allowed(now)]


def induction(lemma: RunLemma, invariant: Truth) -> Induction:
    runner = Runner(lemma, [invariant])
    if strange := unknowns([invariant]).keys() - runner.start.keys() - lemma.parameters.keys():
        raise Rejected(f"the invariant mentions {min(strange)}, which is neither a parameter nor a present value")

    start = Context()
    start.assume(lemma.given)
    for x in lemma.constants:
        start.meaning(x)  # for its divisors
    start.show("the invariant at the start", substitute(invariant, runner.start))

    before, bits = _any_moment(runner)
    kind = "integer" if lemma.binary else "real"
    now = runner.advance(before, [unknown(kind, name) for name in runner.circuit.inputs])
    *domain, assumed = runner.allowed(now)
    held, kept, goal = substitute(invariant, before), substitute(invariant, now), substitute(lemma.goal, now)
    used = unknowns([assumed, held, kept, goal])
    step = Context()
    step.assume([*lemma.given, now["t"] >= 1, *domain, *(is_bit(before[n]) for n in bits if prev(n) in used)])
    step.assume([held, assumed])
    for ghost in lemma.ghosts:
        whole = [start.is_whole(ghost.start), step.is_whole(now[ghost.name])]
        if ghost.symbol.op == "integer" and not all(whole):
            raise Rejected(f"the ghost {ghost.name} is an integer, but its start or update may not be")
    step.show("the invariant after a step", kept)
    step.show("the goal", goal)
    return Induction([*start.obligations, *step.obligations], step, now)


def _any_moment(runner: Runner) -> tuple[dict[str, Any], list[str]]:
    """An unknown moment before step t, and the names in it that are bits."""
    lemma = runner.lemma
    bits = [name for name in runner.inner if name[0] == "s"] + list(runner.circuit.inputs) * lemma.binary
    kinds = dict.fromkeys(bits, "integer") | {ghost.name: ghost.symbol.op for ghost in lemma.ghosts}
    moment = {name: unknown(kinds.get(name, "real"), prev(name)) for name in runner.start}
    moment |= {"t": unknown("integer", "t") - 1} | {y: moment[name] for y, name in runner.outputs.items()}
    # A current that is due at the next step is a sum over this moment's outputs; before step 1 all are 0.
    for node in runner.nodes:
        if node.name[0] == "r" and not any(name.startswith(LAST) for name in node.reads):
            moment[node.name] = respond(node.law, node.read({NOTHING: 0, **moment}), choose)[0]
    return moment, bits


def replay(lemma: RunLemma, point: Mapping[str, Number], rows: Rows) -> int:
    """The first step at which the goal fails with these parameters on this input, or raise Rejected."""
    satisfies(point, lemma.parameters, lemma.given)
    runner = Runner(lemma)
    for x in lemma.constants:
        value_at(point, x)
    moment = runner.start
    for t, row in enumerate(rows, 1):
        moment = runner.advance(moment, row)
        moment = {name: value_at(point, value) for name, value in moment.items()}
        satisfies(point, {}, runner.allowed(moment))
        if value_at({**point, **moment}, lemma.goal) is False:
            return t
    raise Rejected("the goal holds on this input")
