"""Hold a network against another network or a spec, on all binary inputs."""

from prover.model.errors import InputError
from prover.model.machines import Machine
from prover.model.maps import CausalMap
from prover.model.network import Network
from prover.model.specs import Question, Spec
from prover.model.twins import Twin
from prover.results import Result
from prover.verbs.answer import answer
from prover.verbs.judge import timed


def equiv(
    a: Network, b: Network | CausalMap | Spec, *, steps: int | None = None, timeout: float | None = None
) -> Result:
    """Whether `a` gives the outputs of `b` on all binary inputs of `steps` steps."""
    if not isinstance(a, Network):
        raise InputError("the first argument must be a network")
    spec = Twin(b) if isinstance(b, Network) else b.machine if isinstance(b, CausalMap) else b
    question = Question(a, spec, spec.horizon if steps is None else steps)
    if isinstance(spec, Machine):
        spec.require_content(question.steps)
    return timed("equiv", question.statement, timeout, lambda: answer(question))
