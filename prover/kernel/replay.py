"""Rule 1. Run one input exactly, and see the spec violated.

Premise: an input within the question's domain and horizon.
Conclusion: the first step at which the network's output violates the spec.
Refuses: an input outside the question, or one on which nothing goes wrong.
"""

from prover.kernel.findings import Rejected
from prover.model.dynamics import trace
from prover.model.intervals import contains
from prover.model.specs import Question, Rows


def first_violation(question: Question, rows: Rows) -> int:
    spec, circuit = question.spec, question.circuit
    if question.steps is not None and len(rows) > question.steps:
        raise Rejected(f"the input has {len(rows)} steps, the question {question.steps}")
    for t, row in enumerate(rows, 1):
        if len(row) != len(circuit.inputs) or not all(contains(spec.domain(k), v) for k, v in enumerate(row)):
            raise Rejected(f"step {t}: the input lies outside the question's domain")
    if any(name.startswith("g") for node in circuit.cone(circuit.outputs) for name in node.reads):
        raise Rejected("a network with gates has no single run to replay")
    state = spec.start
    for t, values in enumerate(trace(circuit, circuit.outputs, rows), 1):
        y = [values[name] for name in circuit.outputs]
        if spec.violated(state, values, y):
            return t
        after = spec.step(state, values, y)
        if after is None or len(after) != 1:
            raise Rejected(f"step {t}: the spec has no single next state on this input")
        (state,) = after
    raise Rejected("the network meets the spec on this input")
