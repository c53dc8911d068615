"""Theorem E.4. Recurrent networks with n1 >= 3 hidden neurons output C(floor((T-3)/6), n1-2) members of S_T^prime.

Neuron 1 fires at step 1 alone, neuron 2 at the even steps, and each other neuron at one step 6k+3, an odd multiple
of 3 and so no prime. The output is their OR. Each choice of the k gives its own network and its own train.
The paper's weights all vanish at theta = 0, so there we give our own.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from math import comb
from typing import Any

from prover import (
    MAX_NEURONS,
    Claim,
    Counterexample,
    Erratum,
    Network,
    Number,
    Result,
    all_of,
    brief,
    check_steps,
    decided,
    every,
    exact_outputs,
    gives,
    matrix,
    progress,
    require,
    within_limit,
    witness,
)
from prover.symbolic import equal, iff, implies, induct, integers, now, prev, reals
from theorems.spiking import PAPER
from theorems.spiking.prime_plain import is_member, prime, require_setting, shallow


def network(ks: Sequence[Any], T: Any, theta: Any = 1, reset: str = "zero") -> Network:
    w = [theta, theta * Fraction(1, 2), *(theta * Fraction(1) / (6 * k + 3) for k in ks)]
    R = [{} if j == 1 else {j: -T * theta} for j in range(len(w))]
    return shallow(w, [theta] * len(w), theta, R, reset=reset)


def at_threshold_0(ks: Sequence[int], T: int) -> Network:
    """Ours. All fire at step 1, and neuron 1's one spike sets each clock as far below 0 as it has to wait."""
    R = [{0: -1}, {0: 2, 1: -2}, *({0: T - (6 * k + 2), j: -T} for j, k in enumerate(ks, 2))]
    return shallow([0] + [1] * (len(R) - 1), [2] * len(R), 0, R, [[-1]])


def member(ks: Sequence[int], T: int, theta: Number, reset: str = "zero", n0: int = 1) -> Network:
    """One network of the family. It ignores every input but the first."""
    ours = theta == 0 and reset == "zero"
    hidden, output = (at_threshold_0(ks, T) if ours else network(ks, T, theta, reset)).layers
    return Network(n0, [replace(hidden, W=hidden.W.padded(len(hidden), n0)), output])


def train(net: Network, T: int, x: int = 1) -> tuple[Number, ...]:
    return tuple(y for (y,) in exact_outputs(net, [[x] * net.inputs] * T))


def promised(n1: int, T: int) -> int:
    return comb((T - 3) // 6, n1 - 2)


def least_T(n1: int) -> int:
    """The paper asks for T > p_(n1+2). Below 6*n1 - 9 its family is empty."""
    return max(prime(n1 + 2) + 1, 6 * n1 - 9)


def _require_hypotheses(n1: int, T: int, theta: Number, n0: int) -> None:
    require_setting(theta, n0)
    within_limit(n0, MAX_NEURONS, "inputs")
    require(n1 >= 3, "Theorem E.4 needs n1 >= 3")
    within_limit(n1 + 2, 10_000, "primes")
    require(6 * n1 - 9 <= T, f"the family is empty below T = 6*n1 - 9 = {6 * n1 - 9}, so there is nothing to check")
    require(prime(n1 + 2) < T, f"Theorem E.4 needs T > p_(n1+2) = {prime(n1 + 2)}")
    check_steps(T)


def family(n1: int, T: int, theta: Number = 1, reset: str = "zero", n0: int = 1) -> Result:
    """Run every member of the family, and count the different members of S_T^prime that come out."""
    size = promised(n1, T)
    within_limit(size, 10**6, "networks in the family")
    statement = (
        f"With theta = {brief(theta)}, n0 = {n0} and the reset {reset}, the family's networks with {n1} hidden neurons "
        f"output {size} different member{'s' * (size > 1)} of S_{T}^prime, one each."
    )
    scope = f"{f'all {size} networks' if size > 1 else 'the one network'} of the family, run exactly"
    trains = set()
    for done, ks in enumerate(combinations(range(1, (T - 3) // 6 + 1), n1 - 2)):
        progress("networks", done, size)
        net = member(ks, T, theta, reset, n0)
        if not is_member(y := train(net, T)):
            return decided(statement, False, scope=scope, trusts=["engine"], witness=_departure(net, ks, T))
        trains.add(y)
    found = Counterexample(values={"promised": size, "different trains": len(trains)})
    return decided(statement, len(trains) == size >= 1, scope=scope, trusts=["engine"], witness=found)


def lemmas() -> list[Result]:
    """Each neuron of the paper's network, for all T, k and theta > 0."""
    (T, k, odd), theta, t = integers("T k odd"), reals("theta"), now.t
    net = network([k], T, theta)
    setting = {"given": [theta > 0, k >= 1, 6 * k + 3 <= T], "steps": T, "assume": equal(now.x(0), 1)}

    def once(j: int, at: Any) -> Result:
        u, s = now.u(0, j), now.s(0, j)
        before, after = equal(u, theta * t / at) & equal(s, 0), u - T * theta * s <= theta * ((t - at) / at - T)
        return induct(
            net, iff(equal(s, 1), equal(t, at)), invariant=[implies(t < at, before), implies(t >= at, after)], **setting
        )

    even = induct(
        net,
        equal(now.s(0, 1), 1 - odd),
        ghosts={odd: (0, 1 - prev(odd))},
        invariant=[odd >= 0, odd <= 1, equal(now.u(0, 1), odd * theta / 2)],
        **setting,
    )
    # The output's weights are all equal, so one input x0, the number of hidden spikes, stands for any n1.
    spikes = now.x(0)
    either = induct(
        Network(1, [replace(net.layers[1], W=matrix([[net.layers[1].W.rows[0][0]]]))]),
        iff(equal(now.y(0), 1), spikes >= 1),
        given=theta > 0,
        binary=False,
        assume=equal(spikes, 0) | (spikes >= 1),
        invariant=equal(now.u(0, 0), 0),
    )
    named = {"neuron 1": once(0, 1), "neuron 2": even, "neuron j": once(2, 6 * k + 3), "output neuron": either}
    return [lemma.named(name) for name, lemma in named.items()]


def _departure(net: Network, ks: Sequence[int], T: int) -> Counterexample:
    """Where the network leaves the train that the proof describes."""
    described = [[int(t == 1 or t % 2 == 0 or t in [6 * k + 3 for k in ks])] for t in range(1, T + 1)]
    return witness(gives(net, [[1] * net.inputs] * T, described))


def build(n1: int = 3, T: int | None = None, theta: Number = 1, n0: int = 1) -> Network:
    """The first member of the family."""
    n1, T = sizes(n1, T, theta, n0)[0]
    return member(range(1, n1 - 1), T, theta, n0=n0)


def sizes(n1: int | None, T: int | None, theta: Number, n0: int) -> list[tuple[int, int]]:
    """The pairs (n1, T) to check: the user's, or the three least lengths of each width."""
    widths = [n1] if n1 is not None else [k for k in range(3, 9) if T is None or k == 3 or least_T(k) <= T]
    pairs = [(k, least_T(max(k, 3)) + 6 * more if T is None else T) for k in widths for more in range(3)]
    for pair in pairs:
        _require_hypotheses(*pair, theta, n0)
    return sorted(set(pairs))


def check(n1: int | None = None, T: int | None = None, theta: Number | None = None, n0: int = 1) -> Result:
    thetas = [1, 0] if theta is None else [theta]
    pairs = sizes(n1, T, thetas[0], n0)
    if n1 is not None and T is not None:
        return family(n1, T, thetas[0], n0=n0)
    count = len(thetas) * sum(promised(*pair) for pair in pairs)
    scope = (
        f"theta = {' and '.join(map(brief, thetas))}, (n1, T) = {', '.join(map(str, pairs))}: {brief(count)} networks"
    )
    families = (family(*pair, q, n0=n0) for q in thetas for pair in pairs)
    whole = every("The families of these sizes do.", families, scope=scope, at_most="proved")
    return all_of(claim.statement, [whole, *lemmas()], scope=scope)


def enough_inputs(n0: int, n1: int, T: int) -> Result:
    """One network has one output for each constant input in {0, 1}^n0, and so at most 2^n0."""
    counts = {"n0": n0, "n1": n1, "T": T, "outputs claimed": promised(n1, T), "constant inputs": 2**n0}
    return decided(
        f"With n0 = {n0}, n1 = {n1} and T = {T}, one network has inputs enough for the outputs claimed.",
        promised(n1, T) <= 2**n0,
        scope="every network",
        trusts=["engine"],
        assumes=["pigeonhole"],
        witness=Counterexample(values=counts),
    )


def printed(n1: int | None = None, T: int | None = None, theta: Number = 1, n0: int = 1) -> Result:
    n1, T = sizes(n1, T, theta, n0)[0]
    return enough_inputs(n0, n1, T) and family(n1, T, theta, "printed-1", n0)


def errata() -> list[Erratum]:
    crowded = next(T for T in range(least_T(3), 100) if not enough_inputs(1, 3, T))
    empty = next(n1 for n1 in range(3, 100) if promised(n1, prime(n1 + 2) + 1) == 0)
    return [
        Erratum(
            "E.4 and E.1(2), one network",
            "statement",
            "They promise one network with that many outputs, but it has only 2^n0 constant inputs. "
            "The proof builds one network for each train.",
            "Say that each of these trains is the output of some network.",
            witness(enough_inputs(1, 3, crowded)),
        ),
        Erratum(
            "E.4, construction under Eq. (14)",
            "proof",
            "With the printed reset a silent neuron loses its threshold at each step, so only neuron 1 fires.",
            "Reset to zero: u = v(1 - s).",
            witness(family(3, least_T(3), reset="printed-1")),
        ),
        Erratum(
            "E.4, construction at theta = 0",
            "proof",
            "The theorem allows theta = 0, where all weights vanish and the output fires at every step.",
            "Require theta > 0, or take other weights there, as `prover build prime-recurrent theta=0` does.",
            _departure(network([1], least_T(3), theta=0), [1], least_T(3)),
        ),
        Erratum(
            "E.4, the binomial",
            "typo",
            "The hypothesis T > p_(n1+2) allows a binomial of 0, where the theorem is true and says nothing.",
            "Also require T >= 6*n1 - 9.",
            Counterexample(
                values={"n1": empty, "T": prime(empty + 2) + 1, "binomial": promised(empty, prime(empty + 2) + 1)}
            ),
        ),
        Erratum(
            "E.4, wording of the proof",
            "typo",
            "p - 1 is called odd, the index j starts at 2, and p = 3 is said not to be divisible by 3.",
            "p - 1 is even; j starts at 3; step 3 is avoided because k_j >= 1.",
        ),
    ]


claim = Claim(
    name="prime-recurrent",
    paper=PAPER,
    place="Theorem E.4",
    numbers=("E.4",),
    statement="For theta >= 0, n1 >= 3, T > p_(n1+2) and T >= 6*n1 - 9, at least C(floor((T-3)/6), n1-2) members of "
    "S_T^prime are each the output of a recurrent IF network with n1 hidden neurons.",
    formula=r"\left| S_T^{\mathrm{prime}} \cap \text{outputs} \right| \geq \binom{\lfloor (T-3)/6 \rfloor}{n_1 - 2}",
    check=check,
    twin=lambda: family(4, 21, reset="none"),
    errata=errata,
    printed=printed,
    differs="it says that one network gives all these trains, which is false.",
    build=build,
    depends=("if-periodicity",),
)
