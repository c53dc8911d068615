"""Ours. To output a member of S_T^prime, a plain network needs exactly pi(T) hidden neurons; a recurrent one, 2.

Enough: one neuron fires always, and a neuron of period p for each odd prime p <= T pulls the output down a little.
With recurrence, a neuron for step 1 and one for the even steps do. Z3 shows that one neuron fewer does not.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from prover import Claim, Counterexample, Network, Result, all_of, decided, every, require, tracked
from prover.solver import no_network
from theorems.spiking import PAPER, prime_recurrent
from theorems.spiking.prime_plain import impossible, is_member, is_prime, pattern, shallow


def pi(T: int) -> int:
    return sum(map(is_prime, range(T + 1)))


def build(T: int = 12) -> Network:
    """The plain network with pi(T) hidden neurons."""
    require(T >= 3, "prime-sharp needs T >= 3")
    odd_primes = [t for t, y in enumerate(pattern(T), 1) if y == 0]
    return shallow([1, *(Fraction(1, p) for p in odd_primes)], [1, *(Fraction(-1, T) for _ in odd_primes)])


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


def at(T: int) -> Result:
    parts = [
        _suffices(build(T), "plain", pi(T), T),
        impossible(pi(T) - 1, T),  # a narrower network is one of these with weights of 0
        _suffices(prime_recurrent.network([], T), "recurrent", 2, T),
        _one_is_too_few(T),
    ]
    statement = (
        f"For a member of S_{T}^prime, a plain IF network needs exactly {pi(T)} hidden neurons, and a recurrent one 2."
    )
    return all_of(statement, parts, scope="all real weights and all theta > 0", at_most="proved")


def check(T: int | None = None) -> Result:
    if T is not None:
        return at(T)
    return every(claim.statement, map(at, tracked("lengths", range(3, 19))), scope="T = 3 to 18; all real weights")


claim = Claim(
    name="prime-sharp",
    paper=PAPER,
    place="Beyond Theorem E.1",
    statement="For T >= 3, a plain IF network needs exactly pi(T) hidden neurons to output a member of S_T^prime, "
    "and a recurrent one exactly 2.",
    formula=r"n_1^{\mathrm{plain}}(T) = \pi(T), \qquad n_1^{\mathrm{recurrent}}(T) = 2",
    check=check,
    twin=lambda: impossible(pi(7), 7),
    build=build,
    depends=("prime-plain", "prime-recurrent"),
    ours=True,
)
