"""Ours. To output a member of S_T^prime, a plain network needs exactly pi(T) hidden neurons; a recurrent one, 2.

Enough: one neuron fires always, and a neuron of period p for each odd prime p <= T pulls the output down a little.
With recurrence, a neuron for step 1 and one for the even steps do. Z3 shows that one neuron fewer does not.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from prover import Claim, Counterexample, Network, Number, Result, all_of, brief, decided, every, require, tracked
from prover.solver import no_network
from theorems.spiking import PAPER, prime_recurrent
from theorems.spiking.prime_plain import impossible, is_member, pattern, primes, shallow


def pi(T: int) -> int:
    return len(primes(T))


def build(T: int = 12, theta: Number = 1) -> Network:
    """The plain network with pi(T) hidden neurons."""
    require(T >= 3, "prime-sharp needs T >= 3")
    require(theta > 0, "prime-sharp needs theta > 0")
    odd = primes(T)[1:]
    return shallow([theta, *(Fraction(theta, p) for p in odd)], [theta, *[Fraction(-theta, T)] * len(odd)], theta)


def _suffices(net: Network, kind: str, width: int, T: int) -> Result:
    y = prime_recurrent.train(net, T)
    return decided(
        f"A {kind} network with {width} hidden neurons outputs a member of S_{T}^prime.",
        is_member(y) and len(net.layers[0]) == width,
        scope="one network, run exactly",
        trusts=["engine"],
        witness=Counterexample(((1,),) * T, got=tuple((v,) for v in y), network=net),
    )


def _one_is_too_few(T: int) -> Result:
    def family(real: Callable[[str], Any]) -> Network:
        return shallow([real("w")], [real("a")], real("theta"), [[real("R1")]], [[real("R2")]])

    return no_network(
        f"No IF network with one hidden neuron outputs a member of S_{T}^prime, even with recurrence in both layers.",
        family,
        [([[1]] * T, [[y] for y in pattern(T)])],
        scope="all real weights and all theta > 0",
        positive=["theta"],
    )


def at(T: int, theta: Number = 1) -> Result:
    parts = [
        _suffices(build(T, theta), "plain", pi(T), T),
        impossible(pi(T) - 1, T),  # a narrower network is one of these with weights of 0
        _suffices(prime_recurrent.network([], T, theta), "recurrent", 2, T),
        _one_is_too_few(T),
    ]
    statement = (
        f"With theta = {brief(theta)}, a plain IF network needs exactly {pi(T)} hidden neurons to output a member of "
        f"S_{T}^prime, and a recurrent one 2."
    )
    return all_of(statement, parts, scope="all real weights", at_most="proved")


def check(T: int | None = None, theta: Number = 1) -> Result:
    if T is not None:
        return at(T, theta)
    cases = (at(T, theta) for T in tracked("lengths", range(3, 19)))
    return every(claim.statement, cases, scope=f"T = 3 to 18 and theta = {brief(theta)}; all real weights")


claim = Claim(
    name="prime-sharp",
    paper=PAPER,
    place="Beyond Theorem E.1",
    statement="For theta > 0 and T >= 3, a plain IF network needs exactly pi(T) hidden neurons to output a member of "
    "S_T^prime, and a recurrent one exactly 2.",
    formula=r"n_1^{\mathrm{plain}}(T) = \pi(T), \qquad n_1^{\mathrm{recurrent}}(T) = 2",
    check=check,
    twin=lambda: impossible(pi(7), 7),
    build=build,
    depends=("prime-plain", "prime-recurrent"),
    ours=True,
)
