"""Random networks with every option, built to land on their thresholds, for holding fast paths to the plain rule."""

from fractions import Fraction

import numpy as np

from prover import Layer, Network, Source
from prover.model.rule import RESETS


def single(x):
    return Fraction(float(np.float32(x)))


# Each family draws a weight. The last few are where float64 alone goes wrong.
FAMILIES = {
    "whole": lambda r: r.randint(-2, 2),
    "quarters": lambda r: Fraction(r.randint(-4, 5), 4),
    "tenths": lambda r: Fraction(r.randint(-7, 10), 10),
    "thirds": lambda r: Fraction(r.randint(-2, 3), 3),
    "float32": lambda r: single(r.gauss(0.2, 0.6)),
    "hair": lambda r: Fraction(r.randint(-2, 3), 2) + r.randint(-1, 1) * Fraction(1, 10**30),
    "int64": lambda r: r.choice([0, 1, -1, 2**53, -(2**53), 2**63, 1 - 2**63, 2**64 + 1]),
    "large": lambda r: r.choice([1, -1, 2**44, 1 - 2**44]),
    "huge": lambda r: r.choice([0, 1, Fraction(1, 2), 10**400, -(10**400), 10**200]),
    "tiny": lambda r: r.choice([0, 1, -1, Fraction(1, 10**400), Fraction(-1, 10**320)]),
}
DECAYS = [0, 0, 1, 1, Fraction(1, 2), Fraction(9, 10), Fraction(1, 3), Fraction(-1, 2), single(0.9), 2]


def network(r, family, inputs, outputs, fires=None, widest=4):
    """`fires` forces the last layer to spike (True) or not to (False)."""
    weight = FAMILIES[family]
    widths = [r.randint(1, widest) for _ in range(r.randint(0, 2))] + [outputs]
    decays = r.sample(DECAYS, 2)

    def matrix(n, m):
        return [[weight(r) if r.random() < 0.75 else 0 for _ in range(m)] for _ in range(n)]

    def setting(n, draw, usual, chance):
        return usual if r.random() > chance else draw() if r.random() < 0.5 else [draw() for _ in range(n)]

    spiking = [r.random() < 0.75 for _ in widths]
    spiking[-1] = spiking[-1] if fires is None else fires
    layers = []
    for k, n in enumerate(widths):
        sources = []
        while r.random() < 0.3:
            j = r.randint(-1, len(widths) - 1)
            sources.append(Source(j, r.randint(int(j >= k), 3), matrix(n, widths[j] if j >= 0 else inputs)))
        layers.append(
            Layer(
                matrix(n, widths[k - 1] if k else inputs),
                matrix(n, n) if r.random() < (0.5 if spiking[k] else 0.05) else None,
                sources=sources,
                fires=r.choice([">", ">="]) if spiking[k] else None,
                reset=r.choice(["zero", *RESETS]),
                alpha=setting(n, lambda: r.choice(decays), 0, 0.3),
                beta=setting(n, lambda: r.choice(decays), 0, 0.9),
                theta=setting(n, lambda: weight(r), 1, 0.3),
                **{name: setting(n, lambda: weight(r), 0, 0.25) for name in ("b", "b_v", "u0", "v_reset")},
            )
        )
    return Network(inputs, layers)


def spikes(r, steps, width):
    density = r.choice([0.1, 0.5, 0.9])
    return tuple(tuple(int(r.random() < density) for _ in range(width)) for _ in range(steps))
