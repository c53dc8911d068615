"""Two questions for all lengths about each of 100 leaky networks from fresh seeds, with 5 s for each."""

import random
from collections import Counter
from fractions import Fraction
from statistics import median

import prover
from benchmarks.harness import Row, Timing, call


def _leaky() -> prover.Network:
    """3 to 8 neurons: a recurrent layer, and one output neuron."""
    n, inputs = random.randint(2, 7), random.randint(1, 2)
    kind = {"beta": random.choice(["1/2", "3/4", "9/10"]), "fires": random.choice([">", ">="])}

    def weights(height, width):
        return [[Fraction(random.randint(-8, 8), 10) for _ in range(width)] for _ in range(height)]

    hidden = prover.Layer(weights(n, inputs), weights(n, n), **kind)
    return prover.Network(inputs, [hidden, prover.Layer(weights(1, n), **kind)])


def rows():
    networks = [_leaky() for _ in range(100)]
    for text in ("not y0", "not (y0 and prev(y0))"):
        runs = [call(lambda net=net, text=text: prover.holds(net, text, timeout=5).verdict) for net in networks]
        verdicts = ", ".join(f"{count} {verdict}" for verdict, count in sorted(Counter(r.value for r in runs).items()))
        typical = Timing(median(run.seconds for run in runs), max(run.megabytes for run in runs))
        yield Row(f"`{text}`: {verdicts}; median", typical, target="90 decided")
