"""One network on one input, by the plain exact rule: the small steps that claims are made of."""

from collections.abc import Iterator, Sequence
from typing import Any

from prover import budget
from prover.model.circuit import Circuit
from prover.model.dynamics import outputs
from prover.model.errors import require
from prover.model.network import Network
from prover.model.numbers import scalars
from prover.model.specs import Rows
from prover.results import Counterexample, Result, decided


def exact_outputs(network: Network, rows: Sequence[Any]) -> Rows:
    """The outputs on `rows`, a row a step.

    >>> from prover import Layer
    >>> exact_outputs(Network(1, [Layer([["1/2"]], beta=1)]), [[1], [1]])
    ((0,), (1,))
    """
    x = [scalars(row) for row in rows]
    require(all(len(row) == network.inputs for row in x), f"each input row needs {network.inputs} entries")
    return tuple(outputs(Circuit(network), _ticking(x)))


def _ticking(rows: Sequence[Any]) -> Iterator[Any]:
    for row in rows:
        budget.tick()
        yield row


def gives(network: Network, rows: Sequence[Any], expected: Sequence[Any]) -> Result:
    """Whether the network gives `expected` on this one input. A counterexample keeps every step."""
    x, wanted, got = tuple(map(scalars, rows)), tuple(map(scalars, expected)), exact_outputs(network, rows)
    require(len(wanted) == len(x) >= 1, "give one expected row for each input row, and at least one")
    require(all(len(row) == network.outputs for row in wanted), f"each expected row needs {network.outputs} entries")
    wrong = next((t for t in range(1, len(x) + 1) if got[t - 1] != wanted[t - 1]), None)
    return decided(
        f"The {network.shape} network gives the expected outputs on this input.",
        wrong is None,
        scope=f"one input of {len(x)} step{'s' * (len(x) != 1)}",
        trusts=["engine"],
        witness=Counterexample(x, wrong, wanted, got, network),
    )
