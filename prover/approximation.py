"""Networks against real-valued causal maps: state the map, choose a mesh, and certify the error on all inputs.

>>> from prover import Layer, Network, readout
>>> step = Network(1, [Layer([[2]]), readout([["1/2"]], b="1/4")])
>>> certify(step, target("x", K=(0, 1)), T=1, eps=0.3).verdict
'proved'
"""

import random
from collections.abc import Callable
from dataclasses import replace
from decimal import ROUND_CEILING, Context, Decimal
from fractions import Fraction
from itertools import chain
from operator import add, mul, neg, sub, truediv
from typing import Any, TypeAlias

from prover import budget
from prover.analysis.elementary import elementary
from prover.formats import transitions
from prover.kernel import boxes
from prover.model.dynamics import outputs
from prover.model.error_bound import ErrorBound, Target
from prover.model.errors import MAX_NEURONS, check_steps, require, within_limit
from prover.model.expressions import Apply, evaluate, names, substituted
from prover.model.network import Network
from prover.model.numbers import Number, brief, exact
from prover.model.specs import Question, Rows
from prover.results import Result, undecided
from prover.search.meshes import Axis, Index, Mesh, Shape, Table, refine, tabulate
from prover.search.regions import Loose, cover, switches
from prover.verbs.judge import certified, replayed

__all__ = ["Axis", "Index", "Mesh", "Shape", "Table", "Target", "certify", "design", "displaced", "tabulate", "target"]

# From the shapes of the tables: about how many neurons a network has, and how many synapses in dense blocks.
Size: TypeAlias = Callable[[list[Shape]], tuple[int, int]]

MAX_INPUTS = 1_000
MAX_CELLS = 100_000
MAX_DENSE = 5_000_000
# What the kernel checks in about a minute. Each cell is a case of the proof, and each case reads the whole network.
MAX_PROVED_CELLS_TIMES_NEURONS = 300_000_000
MAX_PROVED_DENSE = 1_000_000
SAMPLED_NEURON_STEPS = 20_000
DIGITS = 60
OPERATORS: dict[str, Any] = {"+": add, "-": sub, "*": mul, "/": truediv, "**": pow, "neg": neg}


def target(f: Any, K: Any = (-1, 1), n: int | None = None, m: int | None = None) -> Target:
    """The map y(t) = f(x(t), y(t-1)) from y(0) = 0, with each x(t) in the box K.

    `f` is text or SymPy, in x0, x1, ..., y0, y1, ... and t. One pair of ends for K serves every input.

    >>> print(target("y + x0; y + x1"))
    y = y0 + x0, then y0 + x1, in turn, where y is the previous value and starts at 0
    """
    turns, sides = transitions.transitions(f), transitions.box(K)
    read = [int(name[1:]) for turn in turns for e in turn for name in names(e) if name[0] == "x"]
    if n is None:
        n = len(sides) if len(sides) > 1 else max(read, default=0) + 1
    require(n >= 1, "n must be at least 1")
    within_limit(n, MAX_INPUTS, "inputs")
    require(len(sides) in (1, n), f"K has {len(sides)} sides, and n is {n}")
    require(m in (None, len(turns[0])), f"m must be the number of outputs of f, which is {len(turns[0])}")
    return Target(turns, sides * (n // len(sides)), elementary)


def displaced(F: Target, delta: Number) -> Target:
    """F at the point of K nearest to x + d. Its inputs are those of x, then those of d, each at most `delta`.

    >>> print(displaced(target("x", K=(0, 1)), 1))
    y = min(max(x0 + x1, 0), 1)
    """
    moved = {
        x: Apply("min", (Apply("max", (Apply("+", (x, f"x{F.n + k}")), lo)), hi))
        for k, (x, (lo, hi)) in enumerate(zip(F.inputs, F.K, strict=True))
    }
    f = tuple(tuple(substituted(e, moved) for e in turn) for turn in F.f)
    return replace(F, f=f, K=F.K + ((-delta, delta),) * F.n)


def _one_a_cell(shapes: list[Shape]) -> tuple[int, int]:
    return sum(shape.cells + sum(shape.x) for shape in shapes), 0


def design(F: Target, T: int, eps: Any, size: Size = _one_a_cell, proof: bool = True) -> Mesh:
    """Tables that follow F for T steps with a summed error below `eps`.

    `size` estimates the network that they will make. An eps is refused before any long work if that is too large
    to build or, when a `proof` is wanted, to check.

    >>> design(target("x"), 1, "1/4").cells
    [5]
    """
    check_steps(T)
    within_limit(T, MAX_CELLS, "steps of a real-valued map")

    def refusal(shapes: list[Shape]) -> str:
        cells, (neurons, dense) = sum(shape.cells for shape in shapes), size(shapes)
        limits = [(neurons, MAX_NEURONS, "neurons"), (cells, MAX_CELLS, "cells"), (dense, MAX_DENSE, "dense synapses")]
        if proof:
            limits += [
                (cells * neurons, MAX_PROVED_CELLS_TIMES_NEURONS, "cells times neurons in a proof"),
                (dense, MAX_PROVED_DENSE, "dense synapses in a proof"),
            ]
        past = next((f"{limit:,} {what}" for count, limit, what in limits if count > limit), "")
        return past and f"{_about(neurons)} neurons for {_about(cells)} cells, which is past the limit of {past}"

    return refine(F, T, exact(eps), refusal)


def _about(count: Number, digits: int = 3) -> str:
    """`count` rounded up."""
    rounded = Context(digits, ROUND_CEILING).divide(Decimal(count.numerator), Decimal(count.denominator))
    return f"{rounded:,f}" if 1e-6 < count < 10**15 else f"{rounded:g}"


def certify(network: Network, F: Target, T: int, eps: Any, mesh: Mesh | None = None, seed: int = 0) -> Result:
    """Whether the network's absolute error against F, summed over T steps, is below `eps` on all real inputs.

    The `mesh` that the network was built from lets the search merge more runs; nothing trusts it.
    A proof is then tried on inputs drawn from `seed`, against mpmath.
    """
    spec = ErrorBound(F, exact(eps))
    question = Question(network, spec, T)

    def alike(t: int, z: tuple[Number, ...]) -> Index:
        return mesh.tables[t].state(z) if mesh and t < len(mesh.tables) else ()

    try:
        proof, bound = cover(question, spec, T, alike if mesh else None)
    except Loose as loose:
        return _refuted(question, loose)
    result = certified(question.statement, boxes.check, proof)
    if not result:
        return result
    count = min(max(SAMPLED_NEURON_STEPS // (network.neurons * T), 2), 32)
    worst = max(_error(F, rows, outputs(question.circuit, rows)) for rows in _samples(question, F, count, seed))
    if worst > bound + Fraction(1, 10 ** (DIGITS // 3)):
        return undecided(question.statement, f"mpmath finds an error of {brief(worst)}, above the certified bound")
    details = {"neurons": network.neurons, "bound": bound, "samples": count, "sampled_error": float(worst)}
    return replace(result, details=details).noting(
        f"{network.neurons:,} neurons; the error is at most {_about(bound, 4)}, "
        f"and the largest on {count} sampled inputs, against mpmath, is {float(worst):.4g}."
    )


def _refuted(question: Question, loose: Loose) -> Result:
    for rows in loose.suspects:
        if (result := replayed(question, rows)).counterexample is not None:
            found = result.counterexample
            pairs = zip(chain(*found.expected), chain(*found.got), strict=True)
            error = sum(max(y - z, z - y) for y, z in pairs)
            return replace(result, counterexample=replace(found, values={"summed error": error}))
    reached = "has no bound" if loose.bound is None else f"is only known to be at most {_about(loose.bound, 4)}"
    return undecided(question.statement, f"by step {loose.step} the error {reached}, and no input refutes it")


def _samples(question: Question, F: Target, count: int, seed: int) -> list[Rows]:
    """Every other input lies on thresholds and on the faces of K, where errors are largest and ties happen."""
    rng = random.Random(seed)
    edges = [(*side, *cuts) for side, cuts in zip(F.K, switches(question).values(), strict=True)]

    def row(on_edges: int) -> tuple[Number, ...]:
        if on_edges:
            return tuple(map(rng.choice, edges))
        return tuple(lo + (hi - lo) * Fraction(rng.getrandbits(30), 2**30) for lo, hi in F.K)

    return [tuple(row(k % 2) for _ in range(question.steps or 0)) for k in range(count)]


def _error(F: Target, rows: Rows, got: list[tuple[Number, ...]]) -> Number:
    """The summed error on one input, with F computed by mpmath and no intervals."""
    from mpmath import mp

    budget.tick()
    plain: dict[str, Any] = OPERATORS | {"abs": abs, "min": min, "max": max}

    def leaf(a: Number | str) -> Any:
        return values[a] if isinstance(a, str) else mp.mpf(a.numerator) / a.denominator

    def apply(op: str, *args: Any) -> Any:
        return mp.re((plain.get(op) or getattr(mp, op))(*args))  # rounding can push a root's 0 below 0

    with mp.workdps(2 * DIGITS):
        y, error = [mp.zero] * F.m, mp.zero
        for t, (x, z) in enumerate(zip(rows, got, strict=True), 1):
            values = dict(zip([*F.inputs, "t", *F.outputs], [*map(leaf, (*x, t)), *y], strict=True))
            y = [evaluate(e, leaf, apply) for e in F.at(t)]
            error += sum(abs(true - leaf(given)) for true, given in zip(y, z, strict=True))
        return exact(mp.nstr(error, DIGITS))
