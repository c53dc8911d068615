"""Hold a network against another network or a spec, on all binary inputs."""

from dataclasses import replace

from prover.model.errors import InputError, require
from prover.model.maps import CausalMap
from prover.model.network import Network
from prover.model.specs import Question, Spec
from prover.model.twins import Twin
from prover.results import Result
from prover.verbs.answer import answer
from prover.verbs.judge import timed


def equiv(
    a: Network | CausalMap | Spec,
    b: Network | CausalMap | Spec,
    *,
    steps: int | None = None,
    timeout: float | None = None,
    certify: bool = False,
    cluster: str | None = None,
) -> Result:
    """Whether `a` and `b` give the same outputs on all binary inputs of `steps` steps (None: of any length).

    One of them may be a table or a state machine. With `certify`, a proof that the kernel can check is
    preferred to a quicker one that it cannot. `cluster` is the address of a Dask scheduler.

    >>> from prover import Layer
    >>> leaky, perfect = (Network(1, [Layer([["1/2"]], beta=beta)]) for beta in ("9/10", 1))
    >>> equiv(leaky, perfect).counterexample.input
    ((1,), (1,))
    """
    for side in (a, b):
        require(
            isinstance(side, Network | CausalMap | Spec),
            f"expected a network or a spec, not {type(side).__name__}; prover.load reads one from a file",
        )
    network, other = (a, b) if isinstance(a, Network) else (b, a)
    if not isinstance(network, Network):
        raise InputError("both are specs, and one must be a network; `compile` makes one from a spec")
    spec = Twin(other) if isinstance(other, Network) else other.machine if isinstance(other, CausalMap) else other
    question = Question(network, spec, spec.horizon if steps is None else steps)
    result = timed("equiv", question.statement, timeout, lambda: answer(question, certify, cluster))
    if network is not a and (found := result.counterexample):
        result = replace(result, counterexample=replace(found, expected=found.got, got=found.expected))
        return result.noting("The spec came first, so `got` is its output and `expected` is the network's.")
    return result
