"""A lemma about numbers and its case split, as JSON. `case_trees` describes the parts."""

from typing import Any

from prover import budget
from prover.formats.case_trees import Reader, Shared, Writer
from prover.formats.exact_json import shaped
from prover.kernel.cases import CaseProof, check
from prover.model.lemmas import Lemma
from prover.model.pulse import pulse

__all__ = ["KIND", "PROOF", "check", "decode", "encode"]

KIND = "cases"
PROOF = CaseProof


def encode(proof: CaseProof) -> dict[str, Any]:
    lemma = proof.lemma
    return Writer([*lemma.given, lemma.goal]).shared(lemma, proof.instance, proof.trees)


@pulse(budget.tick)
def decode(data: Any) -> CaseProof:
    read = Reader(shaped(data, Shared))
    return CaseProof(Lemma(read.given, read.goal), read.instance, read.trees)
