"""A network against its table as an and-inverter graph, for ABC and CaDiCaL.

The encoding does the peers every favour: only the outputs' cone is unrolled, the clocks and other constants are
folded, and equal gates are shared. It handles networks whose input-dependent potentials have at most two sources.
"""

from dataclasses import dataclass
from functools import cache, reduce
from itertools import accumulate, product

from prover import bit_vectors
from prover.model.circuit import Circuit
from prover.model.dynamics import outputs
from prover.model.rule import compare


class Graph:
    """Literals as in AIGER: 0 is false, 1 is true, and 2k + 1 is the negation of 2k."""

    def __init__(self, inputs):
        self.inputs, self.gates = inputs, {}

    def both(self, a, b):
        a, b = max(a, b), min(a, b)
        if b == 0 or a == b ^ 1:
            return 0
        if b == 1 or a == b:
            return a
        return self.gates.setdefault((a, b), 2 * (self.inputs + len(self.gates) + 1))

    def either(self, a, b):
        return self.both(a ^ 1, b ^ 1) ^ 1

    def choose(self, test, a, b):
        if a == b:
            return a
        if a == 1 or b == 1:
            return self.either(test, b) if a == 1 else self.either(test ^ 1, a)
        return self.either(self.both(test, a), self.both(test ^ 1, b))

    def dimacs(self, output):
        clauses = [(1,), (output,)]
        for (a, b), gate in self.gates.items():
            clauses += [(gate ^ 1, a), (gate ^ 1, b), (gate, a ^ 1, b ^ 1)]
        lines = (" ".join(f"{'-' * (x & 1)}{x // 2 + 1}" for x in clause) + " 0\n" for clause in clauses)
        return f"p cnf {self.inputs + len(self.gates) + 1} {len(clauses)}\n" + "".join(lines)

    def aiger(self, output):
        data = bytearray(
            f"aig {self.inputs + len(self.gates)} {self.inputs} 0 1 {len(self.gates)}\n{output}\n", "ascii"
        )
        for (a, b), gate in self.gates.items():
            for delta in (gate - a, a - b):
                while delta >= 128:
                    data.append(delta & 127 | 128)
                    delta >>= 7
                data.append(delta)
        return bytes(data)


@dataclass(frozen=True)
class Sum:
    """constant + the sum of weight * literal."""

    constant: object
    terms: tuple

    def __add__(self, other):
        other = other if isinstance(other, Sum) else Sum(other, ())
        return Sum(self.constant + other.constant, self.terms + other.terms)

    def __rmul__(self, k):
        return self if k == 1 else Sum(k * self.constant, tuple((k * w, bit) for w, bit in self.terms)) if k else 0

    __radd__ = __add__


def _bit(literal):
    return literal if literal < 2 else Sum(0, ((1, literal),))


def miter(network, f):
    """A graph, and its literal that is true exactly on the inputs where the network departs from the map."""
    graph = Graph(f.n * f.T)

    def decide(v, theta, strict, then):
        if not isinstance(v, Sum):
            return compare(v, theta, strict, then)
        least, most = (list(accumulate((pick(w, 0) for w, _ in v.terms[::-1]), initial=0))[::-1] for pick in (min, max))

        @cache
        def fires(i, total):
            low, high = (compare(total + rest[i], theta, strict, lambda s, _: s) for rest in (least, most))
            w, literal = v.terms[i] if low != high else (0, 0)
            return low if low == high else graph.choose(literal, fires(i + 1, total + w), fires(i + 1, total))

        stored = set()
        for bits in product((0, 1), repeat=len(v.terms)) if len(v.terms) <= 2 else ():
            total = v.constant + sum(w * bit for (w, _), bit in zip(v.terms, bits, strict=True))
            stored.add(compare(total, theta, strict, then)[1])
        # None, where the potential depends on the input: a neuron that keeps it then fails loudly.
        return _bit(fires(0, v.constant)), stored.pop() if len(stored) == 1 else None

    x = [[2 * (t * f.n + k + 1) for k in range(f.n)] for t in range(f.T)]
    got = outputs(Circuit(network), [list(map(_bit, row)) for row in x], decide)
    wrong, prev = [], [0] * f.m
    for t in range(f.T):
        column = [f(t + 1, a[: f.n], a[f.n :]) for a in bit_vectors(f.n + f.m)]
        prev = [_lookup(graph, x[t] + prev, [y[j] for y in column]) for j in range(f.m)]
        for y, wanted in zip(got[t], prev, strict=True):
            (literal,) = [bit for _, bit in y.terms] if isinstance(y, Sum) else [y]
            wrong.append(graph.choose(literal, wanted ^ 1, wanted))
    return graph, reduce(graph.either, wrong)


def _lookup(graph, address, column):
    if not address:
        return column[0]
    half = len(column) // 2
    return graph.choose(address[0], *(_lookup(graph, address[1:], part) for part in (column[half:], column[:half])))
