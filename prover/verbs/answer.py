"""Answer a question about all binary inputs."""

from prover.kernel import boxes
from prover.model.errors import require
from prover.model.specs import Question
from prover.results import Result
from prover.search.unroll import Violation, unroll
from prover.verbs.judge import certified, replayed


def answer(question: Question, certify: bool = False, cluster: str | None = None) -> Result:
    require(question.steps is not None, "give the number of steps")
    try:
        stages = tuple(unroll(question, question.steps or 1))
    except Violation as violation:
        return replayed(question, violation.rows)
    return certified(question.statement, boxes.check, boxes.BoxProof(question, stages))
