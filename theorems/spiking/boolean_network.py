"""Lemma D.2. Every map f from n bits to m bits is H(U H(W x + b_W) + b_U).

The paper cites this classical result. We take its usual proof: a hidden neuron for each row a of the table
fires on x = a alone, and output j is the OR of the rows where f_j is 1.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from prover import (
    Claim,
    EveryMap,
    Layer,
    Matrix,
    Network,
    Result,
    all_of,
    bit_vectors,
    equiv,
    every,
    matrix,
    random_map,
    require,
)
from prover.symbolic import equal, iff, induct, integers, now, where
from theorems.spiking import PAPER


class BNN(NamedTuple):
    W: Matrix
    b_W: list[int]
    U: Matrix
    b_U: list[int]


def row(a: Sequence[Any]) -> tuple[list[Any], Any]:
    """Weights and bias whose current (2a - 1).x - |a| is minus the number of bits where x and a differ."""
    return [2 * bit - 1 for bit in a], -sum(a)


@cache
def hidden(n: int) -> tuple[Matrix, list[int]]:
    """W and b_W, which do not depend on f."""
    W, b_W = zip(*map(row, bit_vectors(n)), strict=True)
    return matrix(W), list(b_W)


def bnn(f: Callable[[tuple[int, ...]], Sequence[Any]], n: int) -> BNN:
    U = matrix(list(zip(*map(f, bit_vectors(n)), strict=True)))
    return BNN(*hidden(n), U, [-1] * len(U))


def network(net: BNN) -> Network:
    return Network(net.W.columns, [Layer(net.W, b=net.b_W, theta=0), Layer(net.U, b=net.b_U, theta=0)])


def lemmas() -> list[Result]:
    """The two layers at any size, a bit or a row at a time. Input x1 is the current from all the others."""
    (a, g), y = integers("a g"), now.y(0)
    (w,), b = row([a])
    own, others = now.x(0), now.x(1)
    bit = equal(own, 0) | equal(own, 1)
    one_more_bit = induct(
        Network(2, [Layer([[w, 1]], b=b, theta=0)]),
        [iff(equal(y, 1), equal(own, a) & equal(others, 0)), equal(w * own + b, where(equal(own, a), 0, -1))],
        given=[a >= 0, a <= 1],
        binary=False,
        assume=[bit, others <= 0],
    )
    net = bnn(lambda x: [g], 1)
    one_more_row = induct(
        Network(2, [Layer([[net.U.rows[0][0], 1]], b=net.b_U, theta=0)]),
        equal(y, where(equal(own, 1), g, others)),
        given=[g >= 0, g <= 1],
        assume=own + others <= 1,
    )
    return [one_more_bit.named("row lemma"), one_more_row.named("selection lemma")]


def _of_table(f: Any) -> BNN:
    return bnn(lambda x: f(1, x, (0,) * f.m), f.n)


def build(n: int = 2, m: int = 1, seed: int = 0, spec: Any = None) -> Network:
    f = random_map(n=n, m=m, T=1, seed=seed) if spec is None else spec
    static = hasattr(f, "entries") and f.T in (None, 1) and len(f.machine.rules) == 1
    require(static, "Lemma D.2 needs a table without memory: columns x and y alone")
    return network(_of_table(f))


def check(n: int | None = None, m: int | None = None, seed: int | None = None) -> Result:
    """With n and m: every map of that size, or the one that `seed` draws."""

    def size(n: int, m: int) -> Result:
        f = EveryMap(n, m, 1)
        return equiv(network(_of_table(f)), f)

    if n is not None and m is not None and seed is not None:
        f = random_map(n=n, m=m, T=1, seed=seed)
        return equiv(network(_of_table(f)), f)
    require(seed is None, "a seed draws one map, so give n and m too")
    if n is not None and m is not None:
        return size(n, m)
    ns, ms = range(1, 6) if n is None else [n], range(1, 4) if m is None else [m]
    scope = f"every map, on every input, with n in {list(ns)} and m in {list(ms)}"
    sizes = (size(n, m) for n in ns for m in ms)
    cases = every("The network computes every map of these sizes.", sizes, scope=scope, at_most="proved")
    return all_of(claim.statement, [cases, *lemmas()], scope=scope)


def twin() -> Result:
    """Without its bias, a row neuron fires on inputs other than its own."""
    f = random_map(n=2, m=2, T=1, seed=1)
    return equiv(network(_of_table(f)._replace(b_W=[0] * 4)), f)


claim = Claim(
    name="boolean-network",
    paper=PAPER,
    place="Lemma D.2",
    numbers=("D.2",),
    statement="Every map from n bits to m bits is computed by two layers of threshold units.",
    formula=r"f(x) = H(U\,H(Wx + b_W) + b_U) \quad \text{for all } x \in \{0,1\}^n",
    check=check,
    twin=twin,
    build=build,
)
