"""The remark after Theorem D.8. Outputs y(t) = g_t(x(1), ..., x(t)) can be computed too; looking ahead cannot.

The paper gives no proof. Ours: let the map of Theorem D.7 output the inputs so far beside y, so that they come
back as part of y(t-1), and let the readout drop them. We check the binary case.
"""

import random
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

from prover import (
    MAX_NEURONS,
    CausalMap,
    Claim,
    Layer,
    Machine,
    Network,
    Result,
    Rule,
    all_of,
    bit_vectors,
    causal_map,
    decided,
    equiv,
    every,
    eye,
    readout,
    require,
    tracked,
    within_limit,
)
from prover.solver import no_network
from theorems.spiking import PAPER, binary_causal

Bits = tuple[int, ...]
General = dict[Bits, Bits]  # from x(1), ..., x(t), joined, to y(t)


def random_general(n: int, m: int, T: int, seed: int) -> General:
    require(min(n, m, T) >= 1, "n, m and T must be at least 1")
    within_limit(T * (T + 1) << min(n * T + m, 1000), MAX_NEURONS, "neurons")
    draw = random.Random(seed).getrandbits
    return {past: tuple(draw(1) for _ in range(m)) for t in range(1, T + 1) for past in bit_vectors(n * t)}


def with_history(g: General, n: int, m: int, T: int, forgetful: bool = False) -> CausalMap:
    """A map in the sense of Definition 2.3, whose output is y(t) and then x(1), ..., x(T-1) as far as known."""

    def f(t: int, x: Bits, prev: Bits) -> Bits:
        past = prev[m : m + n * (t - 1)] + x
        return (g[past] + (() if forgetful else past) + (0,) * n * T)[: m + n * (T - 1)]

    return causal_map(f, n=n, m=m + n * (T - 1), T=T)


def network(f: CausalMap, m: int, T: int) -> Network:
    *hidden, total = binary_causal.network(f, T).layers
    return Network(f.n, [*hidden, readout(eye(m).padded(m, f.m) @ total.W)])


def prefix_tree(g: General, n: int, m: int, T: int) -> Machine:
    """g as a spec of its own: a state is the input so far."""
    rules: dict[str, tuple[Rule, ...]] = {}
    for past, y in g.items():
        word = "".join(map(str, past))
        rule = Rule(word[-n:], "".join(map(str, y)), word if len(past) < n * T else None)
        rules[word[:-n]] = (*rules.get(word[:-n], ()), rule)
    return Machine(n, m, "", rules, T)


def _computes(g: General, n: int, m: int, T: int, forgetful: bool = False) -> Result:
    return equiv(network(with_history(g, n, m, T, forgetful), m, T), prefix_tree(g, n, m, T))


def realizes(n: int, m: int, T: int, seed: int, forgetful: bool = False) -> Result:
    return _computes(random_general(n, m, T, seed), n, m, T, forgetful)


def every_general(n: int, m: int, T: int) -> Iterator[General]:
    pasts = [past for t in range(1, T + 1) for past in bit_vectors(n * t)]
    return (dict(zip(pasts, ys, strict=True)) for ys in product(bit_vectors(m), repeat=len(pasts)))


def of_size(n: int, m: int, T: int, seed: int) -> Result:
    """Every map of this size if there are at most 256, and else ten of them."""
    statement = f"Every map y(t) = g_t(x(1), ..., x(t)) with n={n}, m={m}, T={T} is computed by its network."
    bits = m * len(random_general(n, m, T, seed))
    if bits <= 8:
        cases = (_computes(g, n, m, T) for g in every_general(n, m, T))
        return every(statement, cases, scope=f"all {2**bits} maps, each on all inputs", at_most="proved")
    cases = (realizes(n, m, T, seed + k) for k in tracked("maps", range(10)))
    return every(statement, cases, scope=f"10 random maps of the 2^{bits}, each on all inputs", at_most="tested")


def build(n: int = 1, m: int = 1, T: int = 3, seed: int = 0) -> Network:
    return network(with_history(random_general(n, m, T, seed), n, m, T), m, T)


def no_look_ahead(width: int) -> Result:
    """y(1) = x(2) has no network: inputs 00 and 01 would have to part at step 1."""

    def family(real: Callable[[str], Any]) -> Network:
        J = range(width)
        hidden = Layer(
            [[real(f"W{i}")] for i in J],
            [[real(f"R{i}_{j}") for j in J] for i in J],
            b=[real(f"b{i}") for i in J],
            u0=[real(f"u{i}") for i in J],
            beta=real("beta"),
            theta=real("theta"),
        )
        return Network(1, [hidden, readout([[real(f"V{i}") for i in J]], b=real("d"))])

    cases: list[Any] = [([[0], [later]], [[later], [None]]) for later in (0, 1)]
    statement = f"No recurrent network with one hidden layer of up to {width} neurons gives y(1) = x(2)."
    return no_network(statement, family, cases, scope="all real parameters")


def narrower(T: int) -> Result:
    """Count the one-bit causal maps whose y(t) is fixed by x(t) and y(t-1), as Definition 2.3 asks."""

    def fits(g: General) -> bool:
        f: dict[tuple[int, int, Bits | None], Bits] = {}
        return all(f.setdefault((len(past), past[-1], g.get(past[:-1])), y) == y for past, y in g.items())

    inside = list(map(fits, every_general(1, 1, T)))
    statement = f"Definition 2.3 is narrower: it has {sum(inside)} of the {len(inside)} causal maps at T = {T}."
    return decided(statement, not all(inside), scope="n = m = 1, every map", trusts=["engine"])


def check(n: int | None = None, m: int | None = None, T: int | None = None, seed: int | None = None) -> Result:
    """With n, m and T: the maps of that size, or the one that `seed` draws."""
    size = (1 if n is None else n, 1 if m is None else m, 2 if T is None else T)
    if None not in (n, m, T):
        return of_size(*size, 0) if seed is None else realizes(*size, seed)
    maps = of_size(*size, seed or 0)
    parts = [maps, no_look_ahead(4), narrower(2), narrower(3)]
    if T is None and maps.verdict == "proved":
        longer = (realizes(*size[:2], 3, (seed or 0) + k) for k in tracked("maps", range(10)))
        parts.insert(1, every("So are ten random maps with T=3.", longer, scope="all inputs", at_most="proved"))
    scope = f"(n, m, T) = {size}: {maps.scope}; the look-ahead y(1) = x(2), up to 4 hidden neurons"
    return all_of(claim.statement, parts, scope=scope)


claim = Claim(
    name="general-causality",
    paper=PAPER,
    place="Remark after Theorem D.8",
    statement="Every binary map y(t) = g_t(x(1), ..., x(t)) is computed by a recurrent spiking network, and a map "
    "that looks ahead is computed by none.",
    formula=r"y(t) = g_t(x(1), \dots, x(t))",
    check=check,
    twin=lambda: realizes(1, 1, 3, 0, forgetful=True),
    differs="it also speaks of real-valued maps, where each g_t must be continuous; we check the binary case.",
    build=build,
    depends=("binary-causal",),
)
