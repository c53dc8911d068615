"""Figures 1 and 2. The captions' parameter counts. The paper gives the layers of Figure 2; we infer Figure 1's.

Each network has 2 inputs, hidden layers of one width n, and a linear output. SpikingJelly's recurrent container,
without its bias, adds 2n^2 weights to a layer, where Eq. (1) adds n^2.
"""

from itertools import pairwise
from typing import NamedTuple

from prover import Claim, Counterexample, Erratum, Result, decided, every, witness
from theorems.spiking import PAPER


class Model(NamedTuple):
    figure: int
    depth: int
    width: int
    recurrent: bool
    caption: int


MODELS = [
    Model(1, 3, 10, False, 261), Model(1, 3, 20, False, 921), Model(1, 3, 30, False, 1981),
    Model(1, 3, 5, True, 231), Model(1, 3, 10, True, 861), Model(1, 3, 20, True, 3321),
    Model(2, 2, 20, False, 501), Model(2, 2, 50, False, 2751),
    Model(2, 2, 10, True, 551), Model(2, 2, 20, True, 2101),
]  # fmt: skip


def parameters(model: Model, matrices: int = 2) -> int:
    """Weights and biases, with `matrices` recurrent n by n matrices in each hidden layer."""
    widths = [2, *[model.width] * model.depth, 1]
    forward = sum((fan_in + 1) * n for fan_in, n in pairwise(widths))
    return forward + model.recurrent * model.depth * matrices * model.width**2


def counts(matrices: int) -> Result:
    def one(model: Model) -> Result:
        found = parameters(model, matrices)
        return decided(
            f"{model.depth} hidden layers of width {model.width} have {model.caption} parameters.",
            found == model.caption,
            scope=f"Figure {model.figure}",
            trusts=["engine"],
            witness=Counterexample(values={**model._asdict(), "counted": found}),
        )

    return every(claim.statement, map(one, MODELS), scope=f"all {len(MODELS)} counts", at_most="proved")


def errata() -> list[Erratum]:
    plain, recurrent = parameters(MODELS[1]), parameters(MODELS[4])
    sizes = Counterexample(values={"T": 4, "large plain network": plain, "large recurrent network": recurrent})
    fewer = decided(
        "The large plain network is the smaller.", plain < recurrent, scope="T = 4", trusts=["engine"], witness=sizes
    )
    return [
        Erratum(
            "Section 4, the comparison of sizes",
            "statement",
            "The large plain network is said to have fewer parameters than the large recurrent one. "
            "At T = 4 it has more.",
            "Say so for T = 8 only.",
            witness(fewer),
        ),
        Erratum(
            "Figures 1 and 2, against Eq. (1)",
            "typo",
            "The recurrent counts have 2n^2 extra weights a layer, as SpikingJelly's container does; Eq. (1) has n^2.",
            "Say how recurrence was implemented.",
            witness(counts(1)),
        ),
    ]


claim = Claim(
    name="parameter-counts",
    paper=PAPER,
    place="Figures 1 and 2",
    statement="The captions' ten counts are those of networks with 2 inputs, 1 output, and 3 (Figure 1) or "
    "2 (Figure 2) equal hidden layers, where recurrence adds 2n^2 weights to a layer of width n.",
    formula=r"3n + (L-1)(n^2 + n) + n + 1 + 2Ln^2\,[\text{recurrent}]",
    check=lambda: counts(2),
    twin=lambda: counts(1),
    errata=errata,
    differs="Section 4 also says that the large plain network has the fewer parameters, which is false at T = 4.",
)
