"""Save what the kernel checked, and have the kernel alone check it again."""

from os import PathLike
from pathlib import Path
from typing import Any

from prover import budget
from prover.formats import certificates, kinds
from prover.formats.files import read_text, reading, write_text
from prover.kernel.boxes import BoxProof
from prover.model.errors import MAX_FILE_BYTES, require, within_limit
from prover.results import Result, all_of, certificates_of
from prover.verbs.holds import require_met
from prover.verbs.judge import certified, timed

UNPROVED = "The certificate proves its statement."


def save_certificate(result: Result, path: str | PathLike[str]) -> None:
    """Write every proof that the kernel accepted for the result and its parts."""
    proofs = certificates_of(result)
    require(bool(proofs), f"the kernel has no certificate for this result ({result.verdict})")
    text = certificates.dumps(proofs)
    within_limit(len(text), MAX_FILE_BYTES, "bytes of certificate")
    write_text(Path(path), text)


def recheck(path: str | PathLike[str], *, timeout: float | None = None) -> Result:
    """What the kernel makes of a saved certificate. Its statement is worded from the file's contents."""
    path = Path(path)

    def one(proof: Any) -> Result:
        result = certified(UNPROVED, kinds.by_value("proof", proof).check, proof)
        if result and isinstance(proof, BoxProof):
            # A property under an assumption that nothing meets is true and empty. This can only refuse.
            return result.noting(*require_met(proof.question))
        return result

    def work() -> Result:
        with reading(path):
            parts = [one(proof) for proof in budget.tracked("proofs", certificates.loads(read_text(path)))]
        if len(parts) == 1:
            return parts[0]
        statement = f"Each of the {len(parts)} statements in this certificate holds."
        return all_of(statement, parts, scope="as each of them says", at_most="proved")

    return timed("recheck", UNPROVED, timeout, work)
