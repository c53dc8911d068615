"""A floating-point simulator that sums in random orders and fuses at random, and networks to try it on."""

from fractions import Fraction as F

import oracle

from prover import Layer, Network
from prover.rounding.precision import PRECISIONS

DTYPES = list(PRECISIONS)
# Significant bits, and the exponents of the smallest number and of the first that overflows.
FORMATS = {
    "float16": (11, -24, 16),
    "bfloat16": (8, -133, 128),
    "float32": (24, -149, 128),
    "float64": (53, -1074, 1024),
}


def rounded(q, dtype):
    bits, least, top = FORMATS[dtype]
    if q == 0:
        return F(0)
    q = F(q)
    exponent = q.numerator.bit_length() - q.denominator.bit_length()
    exponent += abs(q) >= F(2) ** exponent
    gap = F(2) ** max(exponent - bits, least)
    if abs(q := round(q / gap) * gap) >= 2**top:
        raise OverflowError
    return q


def scrambled_run(network, rows, dtype, rng):
    """Every layer's outputs in one legal floating-point run, with brackets and fusing drawn at random."""

    def fl(q):
        return rounded(q, dtype)

    def total(products):
        terms = [q if rng.random() < 0.5 else fl(q) for q in products if q]
        while len(terms) > 1:
            rng.shuffle(terms)
            terms.append(fl(terms.pop() + terms.pop()))
        return fl(sum(terms))

    c = [[0] * len(layer) for layer in network.layers]
    u = [[fl(layer.at("u0", i)) for i in range(len(layer))] for layer in network.layers]
    history = []
    for t, row in enumerate(rows):
        history.append([list(map(fl, row))])
        for k, layer in enumerate(network.layers):
            history[t].append([])
            for i in range(len(layer)):
                b, alpha, beta, theta, v_reset, b_v = (
                    fl(layer.at(name, i)) for name in ("b", "alpha", "beta", "theta", "v_reset", "b_v")
                )
                terms = [alpha * c[k][i], b] + [
                    fl(w) * history[t - s.delay][s.layer + 1][j]
                    for s in network.incoming(k)
                    if t >= s.delay
                    for j, w in s.W.rows[i].items()
                ]
                c[k][i] = total(terms)
                terms = [beta * u[k][i], b_v, *rng.choice([terms, [c[k][i]]])]
                p = u[k][i] > theta or (u[k][i] == theta and layer.fires == ">=")
                if layer.fires and p and layer.reset in ("subtract-late", "subtract-snntorch"):
                    terms.append(-theta)
                v = 0 if layer.fires and p and layer.reset == "zero-late" else total(terms)
                s = int(v > theta or (v == theta and layer.fires == ">="))
                after = {
                    "zero": v_reset if s else v,
                    "subtract": v - s * theta,
                    "subtract-snntorch": v + (p - s) * theta,
                    "printed-1": (v - theta) * (1 - s),
                    "printed-15": v * s,
                }
                u[k][i] = fl(after.get(layer.reset, v)) if layer.fires else v
                history[t][-1].append(s if layer.fires else v)
    return history


def spikes(network, history):
    return [[step[k + 1] for k, layer in enumerate(network.layers) if layer.fires] for step in history]


def changes_a_spike(network, rows, dtype, rng):
    exact = spikes(network, oracle.layer_outputs(network, rows))
    return spikes(network, scrambled_run(network, rows, dtype, rng)) != exact


def near_ties(dtype):
    """Numbers whose sums land on the threshold, or within a few roundings of it."""
    ulp = F(1, 2 ** FORMATS[dtype][0])
    return [*oracle.TIES, F(1, 10), F(9, 10), ulp, -ulp / 2, 3 * ulp / 4, 1 - ulp, 1 + 2 * ulp, F(1, 2) - ulp]


def dense(rng, inputs, n, reset="zero"):
    def weights(height, width):
        return [[F(rng.randint(-500000, 900000), 1000003) for _ in range(width)] for _ in range(height)]

    return Network(inputs, [Layer(weights(n, inputs), weights(n, n), alpha="1/2", beta="9/10", reset=reset)])
