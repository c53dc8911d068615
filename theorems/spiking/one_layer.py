"""Ours. One recurrent hidden layer computes any binary causal map, and only one of its neurons fires at a step.

There is a neuron for each row (t, x, y) of the table, where y is the previous output; at t = 1 it is 0. The
neuron's input weights are 2x - 1, so they sum to |x| on x and to less on any other input. It also hears, with
weight 1, the rows of step t - 1 that output y; its bias 1/2 - |x| lets it fire only if both agree. The rows of
step 1 need nobody, and every spike silences them. Each potential is 3/2 or at most 1/2, against a threshold of 1.
"""

from fractions import Fraction
from itertools import product

from prover import (
    CausalMap,
    Claim,
    Layer,
    Network,
    Result,
    all_of,
    bit_vectors,
    causal_map,
    equiv,
    every,
    holds,
    random_map,
    readout,
    tracked,
)
from theorems.spiking import PAPER

SIZES = [(1, 1, 2), (1, 1, 8), (2, 2, 4), (2, 2, 8), (3, 2, 6), (2, 3, 6)]


def network(f: CausalMap, silence: int = -1) -> Network:
    """2^n + (T - 1) 2^(n+m) hidden neurons. The readout holds the table."""
    rows = [(1, x, (0,) * f.m) for x in bit_vectors(f.n)]
    rows += product(range(2, (f.T or 1) + 1), bit_vectors(f.n), bit_vectors(f.m))
    leads_to: dict[object, dict[int, int]] = {}
    for j, (t, x, y) in enumerate(rows):
        leads_to.setdefault((t + 1, f(t, x, y)), {})[j] = 1
    hidden = Layer(
        W=[[2 * bit - 1 for bit in x] for _, x, _ in rows],
        R=[dict.fromkeys(range(len(rows)), silence) if t == 1 else leads_to.get((t, y), {}) for t, _, y in rows],
        b=[Fraction(3 if t == 1 else 1, 2) - sum(x) for t, x, _ in rows],
    )
    return Network(f.n, [hidden, readout(list(zip(*(f(*row) for row in rows), strict=True)))])


def realizes(f: CausalMap, silence: int = -1) -> Result:
    net = network(f, silence)
    hidden = net.layers[0]
    counting = Network(f.n, [hidden, readout([[1] * len(hidden)])])
    parts = [
        equiv(net, f, certify=True).named("outputs"),
        holds(counting, "y0 == 1", steps=f.T, certify=True).named("spikes, summed as y0"),
    ]
    statement = f"One layer of {len(hidden):,} neurons computes this map, with exactly one spike at each step."
    return all_of(statement, parts, scope=f"all 2^{f.n * (f.T or 1)} inputs", at_most="proved")


def build(n: int = 1, m: int = 1, T: int = 4, seed: int = 0) -> Network:
    return network(random_map(n=n, m=m, T=T, seed=seed))


def _numbered(table: int) -> CausalMap:
    """Map number `table` of the 64 with n = m = 1 and T = 2."""
    return causal_map(lambda t, x, y: table >> (x[0] if t == 1 else 2 + 2 * x[0] + y[0]) & 1, n=1, m=1, T=2)


def check(n: int | None = None, m: int | None = None, T: int | None = None, seed: int | None = None) -> Result:
    """With all four parameters: the map that `seed` draws. Otherwise small maps, and random ones of several sizes."""
    sizes = sorted({(a if n is None else n, b if m is None else m, c if T is None else T) for a, b, c in SIZES})
    maps = [random_map(n=a, m=b, T=c, seed=seed or 0) for a, b, c in sizes]
    if None not in (n, m, T, seed):
        return realizes(maps[0])
    each = "One layer computes each of these maps, with exactly one spike at each step."
    parts = []
    if (1, 1, 2) in sizes:
        small = map(realizes, map(_numbered, range(64)))
        parts.append(every(each, small, scope="all 64 maps with (n, m, T) = (1, 1, 2)", at_most="proved"))
        if None not in (n, m, T):
            return parts[0]
    drawn = f"a random map for each (n, m, T) of {', '.join(map(str, sizes))}"
    parts.append(every(each, map(realizes, tracked("maps", maps)), scope=drawn, at_most="proved"))
    scope = f"{', and '.join(part.scope for part in parts)}; each on all inputs"
    return all_of(claim.statement, parts, scope=scope, at_most="verified" if len(parts) > 1 else "tested")


claim = Claim(
    name="one-layer",
    paper=PAPER,
    place="After Theorem D.7",
    statement="Every binary causal map is computed exactly by one recurrent hidden layer of 2^n + (T-1) 2^(n+m) "
    "neurons and a linear readout, with exactly one spike at each step.",
    formula=r"n_1 = 2^n + (T-1)\,2^{n+m}, \qquad \sum_j s_j(t) = 1",
    check=check,
    # Unless they are silenced, the rows of step 1 fire again at every step.
    twin=lambda: realizes(random_map(n=2, m=2, T=4, seed=0), silence=0),
    build=build,
    ours=True,
)
