"""Theorem 3.1, the main result: Theorem D.8 for continuous transitions, and Theorem D.7 for binary ones."""

from typing import Any

from prover import Claim, Erratum, Number, Result, all_of, every
from prover.approximation import certify, design, target
from theorems.spiking import PAPER, binary_causal, continuous_causal

RESETS = ("zero", "subtract", "printed-1")


def any_reset() -> Result:
    """No neuron of the shallow network keeps a potential, so even the misprinted reset does it no harm."""
    F = target(continuous_causal.RUNNING_SUM)
    mesh = design(F, 2, "1/2")
    cases = [certify(continuous_causal.shallow(mesh, reset), F, 2, "1/2", mesh) for reset in RESETS]
    statement = f"{cases[0].statement} That is so under each of the resets {', '.join(RESETS)}."
    return every(statement, cases, scope=cases[0].scope, at_most="proved")


def check(
    T: int | None = None,
    eps: Number | None = None,
    f: Any = None,
    K: Any = None,
    n: int | None = None,
    m: int | None = None,
    seed: int = 0,
) -> Result:
    """T and n apply to both halves; eps, f and K to the continuous one; m to the binary one."""
    fixed = all(given is not None for given in (T, eps, f, n, m))
    T = 2 if T is None else T
    real = continuous_causal.check(T=T, eps=eps, f=f, K=K, n=n, seed=seed)
    binary = binary_causal.check(n=2 if n is None else n, m=1 if m is None else m, T=T)
    parts = [real.named("continuous-causal"), binary.named("binary-causal")]
    scope = f"one continuous map and every binary map of one size, at T={T}"
    if fixed:
        return all_of(f"{real.statement} {binary.statement}", parts, scope=scope, at_most="proved")
    return all_of(claim.statement, [*parts, any_reset()], scope=scope)


def errata() -> list[Erratum]:
    return [
        Erratum(
            "Theorem 3.1, the continuous half",
            "proof",
            "It rests on Theorem D.8, whose printed network fails because its copy neurons always fire. "
            "That claim lists its other defects.",
            "Repair D.8, or use the network with two hidden layers, which works under any reset.",
            continuous_causal.copy_blocks(),
        ),
        Erratum(
            "Theorem 3.1, the binary half",
            "proof",
            "It rests on Theorem D.7, whose last layer lets idle blocks into the output. "
            "That claim lists its other defects.",
            "Repair D.7, or use the network with one hidden layer (the claim one-layer).",
            binary_causal.smallest(binary_causal.Text(summed=True)),
        ),
    ]


claim = Claim(
    name="universality",
    paper=PAPER,
    place="Theorem 3.1",
    numbers=("3.1",),
    statement="Recurrent spiking networks approximate every causal map with continuous transitions on a compact "
    "set to any summed error, and compute every binary causal map exactly.",
    formula=r"\forall \epsilon > 0 \; \exists \Psi: \sum_{t=1}^T \| F(x)(t) - \Psi(x)(t) \| < \epsilon "
    r"\quad \forall x \in K^T",
    check=check,
    twin=lambda: continuous_causal.under_reset("printed-1"),
    errata=errata,
    differs="the theorem is true, but both of the constructions behind it need repairs; see --as-printed.",
    build=continuous_causal.build,
    depends=("continuous-causal", "binary-causal"),
)
