"""Does the output with the most spikes stay ahead when a few input bits flip?"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, TypeAlias

from prover import budget
from prover.formats import trains
from prover.model.errors import InputError, require
from prover.model.network import Network
from prover.model.specs import Rows
from prover.results import Counterexample, Result, decided, undecided
from prover.search import runs
from prover.verbs.judge import timed

Found: TypeAlias = tuple[int, tuple[int, ...]]  # a lead, and the flipped positions: step * width + channel
PIECES = 256
QUICK = 10**9  # steps of single neurons: about a second


def robust(network: Network, x: Any, *, flips: int, timeout: float | None = None, cluster: str | None = None) -> Result:
    """Whether the output with most spikes on `x` stays strictly ahead on all inputs within `flips` flipped bits.

    `details` has the `winner`, the smallest `lead`, and the `flips` that give it, as (step, channel) from 0.

    >>> from prover import Layer
    >>> robust(Network(2, [Layer([[1, 0], [0, 1]])]), [[1, 0]] * 3, flips=2).details["lead"]
    1
    """
    require(isinstance(network, Network), "the first argument must be a network; see prover.load")
    require(type(flips) is int and flips >= 0, f"flips must be a whole number from 0, not {flips!r}")
    require(network.layers[-1].fires is not None, "robust counts spikes, and this network's outputs do not fire")
    require(network.outputs >= 2, "robust needs two or more outputs to compare, and this network has one")
    rows = trains.rows(x, network.inputs)
    for t, row in enumerate(rows, 1):
        if not set(row) <= {0, 1}:
            channel = next(j for j, value in enumerate(row) if value not in (0, 1))
            raise InputError(f"robust flips bits, and step {t}, channel {channel} is neither 0 nor 1")
    statement = _statement(network, "the output with the most spikes", flips)
    return timed("robust", statement, timeout, lambda: _robust(network, rows, flips, cluster))


def _statement(network: Network, winner: str, flips: int) -> str:
    return (
        f"In the {network.shape} network, {winner} has strictly more spikes than every other on each input "
        f"within {_flipped(flips)} of this one, in exact arithmetic."
    )


def _flipped(flips: int) -> str:
    return f"{flips} flipped bit{'s' * (flips != 1)}"


def _counts(y: Rows) -> list[int]:
    return [sum(map(int, column)) for column in zip(*y, strict=True)]


def _lead(counts: Sequence[int], winner: int) -> int:
    return counts[winner] - max(count for j, count in enumerate(counts) if j != winner)


def _replay(network: Network, rows: Rows, positions: Sequence[int]) -> tuple[Rows, Rows]:
    """The flipped input, and the outputs on it by the plain exact rule."""
    n = network.inputs
    x = tuple(tuple(int(bit) ^ (t * n + j in positions) for j, bit in enumerate(row)) for t, row in enumerate(rows))
    return x, runs.plain(network, len(network.layers) - 1, [x]).rows


def _robust(network: Network, rows: Rows, flips: int, cluster: str | None) -> Result:
    bits, k = len(rows) * network.inputs, len(network.layers) - 1
    most = min(flips, bits)
    inputs = sum(math.comb(bits, j) for j in range(most + 1)) if most <= 64 else 0
    small = cluster is None and 0 < inputs < 10**6 and runs.is_small(network, k, len(rows), inputs)
    counts = _counts(_replay(network, rows, ())[1]) if small else _compiled_counts(network, rows)
    winner = counts.index(max(counts))
    statement = _statement(network, f"output {winner}", flips)
    found: Found = _lead(counts, winner), ()
    for level in range(1, most + 1):
        if found[0] <= 0:
            break
        try:
            if small:
                found = _plain(network, rows, winner, level, found)
            else:
                found = _compiled(network, rows, winner, level, found, cluster)
        except budget.Exhausted as reason:
            return undecided(statement, f"{reason}; the lead is at least {found[0]} within {_flipped(level - 1)}")
    lead, positions = found
    places = [divmod(position, network.inputs) for position in positions]
    where = ", ".join(f"({t}, {j})" for t, j in places)
    how = f"flips at {where}, as (row, channel) from 0" if places else "no flip"
    size = f"all {inputs:,} inputs" if 0 < inputs < 10**18 else "all inputs"
    scope = "; ".join(filter(None, [f"{size} of {len(rows)} steps within {_flipped(flips)}", network.reading]))
    details = {"winner": winner, "lead": lead, "flips": places}
    if lead > 0:
        result = decided(statement, True, scope=scope, trusts=["engine"])
        return replace(result, details=details).noting(f"the smallest lead is {lead}, with {how}")
    x, got = _replay(network, rows, positions)
    counts = _counts(got)
    if _lead(counts, winner) != lead:
        return undecided(statement, f"the exact replay does not lose the lead with {how}")
    witness = Counterexample(x, None, (), got, network, {"flips": places, "counts": counts})
    result = decided(statement, False, scope=scope, trusts=["engine"], witness=witness)
    rival = next(j for j, count in enumerate(counts) if j != winner and count == counts[winner] - lead)
    note = f"output {winner} has {counts[winner]} spikes and output {rival} has {counts[rival]}, with {how}"
    return replace(result, details=details).noting(note)


def _plain(network: Network, rows: Rows, winner: int, flips: int, found: Found) -> Found:
    """The least of `found` and the leads with exactly so many flips. After a loss, only the last flip moves on."""
    bits = len(rows) * network.inputs
    for positions in combinations(range(bits), flips):
        lead = _lead(_counts(_replay(network, rows, positions)[1]), winner)
        found = (lead, positions) if lead < found[0] else found
        if found[0] <= 0 and positions[-1] == bits - 1:
            break
    return found


def _compiled_counts(network: Network, rows: Rows) -> list[int]:
    from prover.search.compiled.flips import Flips
    from prover.search.compiled.pieces import results

    with results(Flips(network, rows, winner=0, flips=0, bar=0), [(0, 0)]) as answers:
        return list(next(answers))


def _compiled(network: Network, rows: Rows, winner: int, flips: int, found: Found, cluster: str | None) -> Found:
    """The same as `_plain`."""
    from prover.search.compiled.flips import Flips
    from prover.search.compiled.pieces import connected, ranges, results

    pieces = ranges(len(rows) * network.inputs - flips + 1, PIECES if flips > 1 else 16)
    job = Flips(network, rows, winner, flips, found[0])
    wants_worst = flips == 1 and len(rows) ** 2 * network.inputs * network.neurons < QUICK
    with connected(cluster) as client, results(job, pieces, client) as answers:
        for answer in filter(None, answers):
            found = answer if answer[0] < found[0] else found
            if found[0] <= 0 and not wants_worst:
                break
    return found
