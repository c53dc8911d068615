"""A lemma about runs, its invariant and its case splits, as JSON. `case_trees` describes the parts."""

from typing import Any

from prover import budget
from prover.formats import network_json
from prover.formats.case_trees import Operand, Reader, Shared, Writer
from prover.formats.exact_json import shaped
from prover.kernel.induction import InductionProof, check
from prover.model.pulse import pulse
from prover.model.run_lemmas import Ghost, RunLemma
from prover.model.symbols import sorted_as

__all__ = ["KIND", "PROOF", "check", "decode", "encode"]

KIND = "induction"
PROOF = InductionProof


class _Proof(Shared, forbid_unknown_fields=True):
    network: Any
    steps: Operand | None
    binary: bool
    assume: Operand
    ghosts: list[tuple[Operand, Operand, Operand]]  # the ghost, its start and its update
    invariant: Operand


def encode(proof: InductionProof) -> dict[str, Any]:
    lemma = proof.lemma
    write = Writer([*lemma.expressions, proof.invariant])
    return {
        "network": network_json.encode(lemma.network, write),
        "steps": None if lemma.steps is None else write(lemma.steps),
        "binary": lemma.binary,
        "assume": write(lemma.assume),
        "ghosts": [[write(g.symbol), write(g.start), write(g.update)] for g in lemma.ghosts],
        "invariant": write(proof.invariant),
        **write.shared(lemma, proof.instance, proof.trees),
    }


@pulse(budget.tick)
def decode(data: Any) -> InductionProof:
    file = shaped(data, _Proof)
    read = Reader(file)
    lemma = RunLemma(
        network_json.decode(file.network, lambda x: sorted_as("n", read(x))),
        read.given,
        read.goal,
        None if file.steps is None else read(file.steps),
        file.binary,
        read(file.assume),
        tuple(Ghost(*map(read, ghost)) for ghost in file.ghosts),
    )
    return InductionProof(lemma, sorted_as("c", read(file.invariant)), read.instance, read.trees)
