"""From a state machine to one recurrent hidden layer. Nothing here is trusted: the result is proved afterwards.

A neuron stands for a cube of inputs in a set of states, which share their output and next state. Within a
state the cubes are disjoint, so at most one neuron fires, and its spike tells the next step its state.
Silence means the first state.
"""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from prover import budget
from prover.model.cubes import masks, overlaps
from prover.model.errors import MAX_NEURONS, within_limit
from prover.model.machines import Machine, Rule
from prover.model.network import Layer, Network, readout

# A potential is GAIN if all conditions are met, and GAIN less for each that is not. So it is 3 or at most 0
# against a threshold of 1, and a framework that subtracts the threshold after a spike still finds 2.
GAIN = 3

Cube: TypeAlias = tuple[int, int]  # the bits that it fixes, and those of them that are 1
Move: TypeAlias = tuple[int, str | None]  # the outputs that are 1, and the next state


def one_layer(machine: Machine) -> Network:
    """A network that conforms to `machine`. An output that is left free is 0."""
    neurons: dict[tuple[Cube, Move], list[str]] = {}
    for state in budget.tracked("compiling", machine.states(machine.last)):
        for piece in _merged(_disjoint(machine.rules.get(state, ()))):
            neurons.setdefault(piece, []).append(state)
        within_limit(len(neurons), MAX_NEURONS, "neurons")
    into: dict[str, list[int]] = {}
    for j, (_, (_, to)) in enumerate(neurons):
        into.setdefault(machine.initial if to is None else to, []).append(j)
    W, R, b = [], [], []
    V: list[dict[int, int]] = [{} for _ in range(machine.outputs)]
    for j, (((care, ones), (y, _)), states) in enumerate(neurons.items()):
        budget.tick()
        W.append({k: GAIN if ones >> k & 1 else -GAIN for k in _positions(care)})
        if first := machine.initial in states:
            R.append({i: -GAIN for state in into.keys() - set(states) for i in into[state]})
        else:
            R.append({i: GAIN for state in states for i in into.get(state, ())})
        R[j] = dict(sorted(R[j].items()))
        b.append(GAIN * (first - ones.bit_count()))
        for k in _positions(y):
            V[k][j] = 1
    # Either test would do; this one is NIR's.
    return Network(machine.inputs, [Layer(W, R, b=b, fires=">"), readout(V)])


def _positions(mask: int) -> Iterator[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1


def _outside(a: Cube, b: Cube) -> Iterator[Cube]:
    """Disjoint cubes that make up `a` without `b`."""
    care, ones = a
    if (ones ^ b[1]) & care & b[0]:
        yield a
        return
    for k in _positions(b[0] & ~care):
        care |= 1 << k
        yield care, ones | (~b[1] & 1 << k)
        ones |= b[1] & 1 << k


def _disjoint(rules: Sequence[Rule]) -> dict[Cube, Move]:
    """Cubes that do not meet, each with all that the rows which match it ask for."""
    shared = {i for pair in overlaps([rule.when for rule in rules]) for i in pair}
    rows = [(masks(rule.when), (masks(rule.then)[1], rule.to)) for rule in rules]
    pieces: dict[Cube, Move] = {}
    for cube, (y, to) in (rows[i] for i in sorted(shared)):
        new = [cube]
        for old, move in list(pieces.items()):
            if (old[1] ^ cube[1]) & old[0] & cube[0]:
                continue
            budget.tick()
            new = [part for rest in new for part in _outside(rest, old)]
            if (both := (move[0] | y, move[1] if to is None else to)) != move:
                del pieces[old]
                pieces.update(dict.fromkeys(_outside(old, cube), move))
                pieces[old[0] | cube[0], old[1] | cube[1]] = both
        pieces.update(dict.fromkeys(new, (y, to)))
    return pieces | {cube: move for i, (cube, move) in enumerate(rows) if i not in shared}


def _merged(pieces: dict[Cube, Move]) -> list[tuple[Cube, Move]]:
    """Join cubes that make the same move and differ in one bit, for as long as there are any."""
    pending = list(pieces)
    for care, ones in pending:
        budget.tick()
        if (move := pieces.get((care, ones))) is None:
            continue
        for k in _positions(care):
            if pieces.get((care, ones ^ 1 << k)) == move:
                del pieces[care, ones], pieces[care, ones ^ 1 << k]
                pending.append((care ^ 1 << k, ones & ~(1 << k)))
                pieces[pending[-1]] = move
                break
    return list(pieces.items())
