"""What the engines have found so far about one question."""

from dataclasses import dataclass

from prover.kernel.boxes import BoxProof, Stage
from prover.model.errors import MAX_STEPS
from prover.model.specs import Question, Rows


@dataclass
class Findings:
    """Each field that ends in `_by` names an engine.

    No input violates the spec within `safe` steps, and `rows` is the shortest known to violate it.
    `trusted_by` has shown outside the kernel that none ever does; `proof` is for the kernel to judge.
    """

    question: Question
    safe: int = 0
    safe_by: str = ""
    rows: Rows = ()
    rows_by: str = ""
    trusted_by: str = ""
    proof: BoxProof | None = None
    proof_by: str = ""

    @property
    def horizon(self) -> int:
        """The last step at which a violation would be news."""
        return len(self.rows) - 1 if self.rows else self.question.steps or MAX_STEPS

    @property
    def is_shortest(self) -> bool:
        return bool(self.rows) and self.safe >= self.horizon

    def cleared(self, engine: str, steps: int) -> None:
        if steps > self.safe:
            self.safe, self.safe_by = steps, engine

    def violated(self, engine: str, rows: Rows, shortest: bool = False) -> None:
        if not self.rows or len(rows) < len(self.rows):
            self.rows, self.rows_by = rows, engine
        if shortest:
            self.cleared(engine, len(rows) - 1)

    def proved(self, engine: str, *stages: Stage) -> None:
        self.proof, self.proof_by = BoxProof(self.question, stages), engine
