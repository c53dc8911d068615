"""The remark after Eq. (1). Reset by subtraction, u = v - theta*s, leaves the universality results as they are.

In the repaired networks, a neuron that keeps its potential fires only when exactly on the threshold, where the
two resets agree. Appendix E is different: there a spike can leave charge behind.
"""

from fractions import Fraction

from prover import Claim, EveryMap, Network, Result, all_of, brief, every, witness
from prover.symbolic import integers, reals
from theorems.spiking import PAPER, binary_causal, continuous_causal, extraction, identity, if_periodicity


def under(reset: str, sizes: list[tuple[int, int, int]]) -> Result:
    beta, (T, t0) = reals("beta"), integers("T t0")
    listed = f"(n, m, T) = {', '.join(map(str, sizes))}"
    maps = (binary_causal.realizes(EveryMap(*size), binary_causal.Text(reset=reset)) for size in sizes)
    parts = [
        identity.copies(identity.network(1, beta, reset), beta).named("D.5"),
        extraction.extracts(Network(1, extraction.layers(1, T, t0, reset)), T, t0).named("D.6"),
        every("The network computes every map of these sizes.", maps, scope=listed, at_most="proved").named("D.7"),
    ]
    if all(parts):
        parts.append(continuous_causal.under_reset(reset).named("D.8"))
    return all_of(claim.statement, parts, scope=f"D.5 and D.6 in full; D.7 at {listed}; one instance of D.8")


def check() -> Result:
    drift = witness(if_periodicity.instances([Fraction(2, 3)], 1, 8, reset="subtract"))
    expected, got = ("".join(brief(y) for (y,) in rows) for rows in (drift.expected, drift.got))
    note = f"It does not extend to Lemma E.2, nor is that claimed: w = 2/3 gives {got} for {expected}."
    return under("subtract", [(1, 1, 8), (2, 2, 4)]).noting(note)


claim = Claim(
    name="subtraction-reset",
    paper=PAPER,
    place="Remark after Eq. (1)",
    statement="The repaired constructions of D.5 to D.8 also work under reset by subtraction.",
    formula=r"u(t) = \beta u(t-1) + i(t) - \vartheta s(t)",
    check=check,
    twin=lambda: under("none", [(1, 1, 3)]),
    depends=("identity", "extraction", "binary-causal", "continuous-causal"),
)
