"""A brute-force simulator, written from the table of update rules and sharing no logic with the product."""

from dataclasses import replace
from fractions import Fraction as F
from itertools import product

from prover import Layer, Network, Source

RESETS = [
    "zero",
    "subtract",
    "none",
    "subtract-late",
    "zero-late",
    "subtract-snntorch",
    "printed-1",
    "printed-15",
]
# Halves and thirds of the threshold, so that potentials land on it all the time.
TIES = [0, 0, 1, 1, -1, 2, F(1, 2), F(1, 2), F(-1, 2), F(1, 3), F(2, 3), F(1, 4), F(3, 2)]
EXTREME = [
    0,
    1,
    -1,
    2**63 - 1,
    -(2**63),
    2**62,
    2**53 + 1,
    F(1, 2**63),
    1 - F(1, 10**30),
    10**400,
    F(1, 10**400),
]


def _fire(layer, i, u, h):
    theta = layer.at("theta", i)

    def over(v):
        return int(v > theta or (v == theta and layer.fires == ">="))

    p = over(u)
    match layer.reset:
        case "zero":
            return over(h), layer.at("v_reset", i) if over(h) else h
        case "subtract":
            return over(h), h - over(h) * theta
        case "none":
            return over(h), h
        case "subtract-late":
            return over(h - p * theta), h - p * theta
        case "zero-late":
            return over((1 - p) * h), (1 - p) * h
        case "subtract-snntorch":
            return over(h - p * theta), h - over(h - p * theta) * theta
        case "printed-1":
            return over(h), (h - theta) * (1 - over(h))
        case "printed-15":
            return over(h), h * over(h)


def layer_outputs(network, rows):
    """history[t][k + 1] is the output of layer k at step t + 1; history[t][0] is the input."""
    c = [[0] * len(layer) for layer in network.layers]
    u = [[layer.at("u0", i) for i in range(len(layer))] for layer in network.layers]
    history = []
    for t, row in enumerate(rows):
        history.append([list(row)])
        for k, layer in enumerate(network.layers):
            feeds = [(k - 1, 0, layer.W), (k, 1, layer.R)] + [(s.layer, s.delay, s.W) for s in layer.sources]
            out = []
            for i in range(len(layer)):
                c[k][i] = layer.at("alpha", i) * c[k][i] + layer.at("b", i)
                for origin, delay, W in feeds:
                    if W is not None and t >= delay:
                        c[k][i] += sum(w * history[t - delay][origin + 1][j] for j, w in W.rows[i].items())
                h = layer.at("beta", i) * u[k][i] + c[k][i] + layer.at("b_v", i)
                s, u[k][i] = (h, h) if layer.fires is None else _fire(layer, i, u[k][i], h)
                out.append(s)
            history[t].append(out)
    return history


def simulate(network, rows):
    return tuple(tuple(step[-1]) for step in layer_outputs(network, rows))


def all_inputs(width, steps):
    return product(product((0, 1), repeat=width), repeat=steps)


def apply_map(f, rows):
    ys, y = [], (0,) * f.m
    for t, x in enumerate(rows, 1):
        ys.append(y := f(t, x, y))
    return tuple(ys)


def first_difference(one, other, width, steps):
    """The least step at which two functions from input rows to output rows can differ, or None."""
    wrong = (
        t
        for rows in all_inputs(width, steps)
        for t, (a, b) in enumerate(zip(one(rows), other(rows), strict=True), 1)
        if a != b
    )
    return min(wrong, default=None)


def random_network(rng, inputs=1, outputs=1, numbers=TIES, max_layers=2, max_width=3, readout=None):
    """A small network that may use every neuron option. `readout=None` leaves the last layer to chance."""

    def weights(height, width):
        return [[rng.choice(numbers) for _ in range(width)] for _ in range(height)]

    def option(n, usual, choices):
        if rng.random() < 0.6:
            return usual
        return rng.choice(choices) if rng.random() < 0.5 else [rng.choice(choices) for _ in range(n)]

    widths = [inputs] + [rng.randint(1, max_width) for _ in range(rng.randrange(max_layers))] + [outputs]
    layers = []
    for k, n in enumerate(widths[1:]):
        linear = readout if readout is not None and k == len(widths) - 2 else rng.random() < 0.15
        sources = []
        if rng.random() < 0.25:
            origin = rng.randrange(-1, len(widths) - 1)
            sources = [Source(origin, rng.randint(int(origin >= k), 3), weights(n, widths[origin + 1]))]
        layers.append(
            Layer(
                weights(n, widths[k]),
                weights(n, n) if rng.random() < 0.4 else None,
                b=option(n, 0, numbers),
                alpha=option(n, 0, [0, F(1, 2), 1]),
                beta=option(n, rng.choice([0, 1, F(1, 2)]), [0, F(1, 2), F(9, 10), 1, F(-1, 2)]),
                theta=option(n, 1, [0, F(1, 2), 1, 2, -1]),
                u0=option(n, 0, numbers),
                v_reset=option(n, 0, numbers),
                b_v=option(n, 0, numbers),
                fires=None if linear else rng.choice([">=", ">"]),
                reset=rng.choice(RESETS + ["zero"] * 3),
                sources=sources,
            )
        )
    return Network(inputs, layers)


def nudged(rng, network, numbers=TIES):
    """The network with one thing changed, which may or may not alter what it computes."""
    layers = list(network.layers)
    k = rng.randrange(len(layers))
    layer = layers[k]
    rows = [dict(row) for row in layer.W.rows]
    rng.choice(rows)[rng.randrange(network.width(k - 1))] = rng.choice(numbers)
    changes = [{"W": rows}, {"reset": rng.choice(RESETS)}, {"u0": rng.choice(numbers)}, {"beta": F(3, 4)}]
    if layer.fires:
        changes.append({"fires": ">" if layer.fires == ">=" else ">="})
    layers[k] = replace(layer, **rng.choice(changes))
    return Network(network.inputs, layers)
