"""Hypothesis on Theorem D.7: random causal maps, each on all of its inputs."""

from dataclasses import replace

from prover import budget
from prover.claims import find
from prover.model.errors import require
from prover.model.maps import CausalMap
from prover.results import Result, all_of
from prover.verbs.judge import timed


class _Failed(Exception):
    def __init__(self, f: CausalMap, result: Result) -> None:
        self.f, self.result = f, result


def fuzz(
    *, examples: int = 100, seed: int = 0, as_printed: bool = False, timeout: float | None = None
) -> Result:
    """Build and check the network of each random map. A failure is shrunk to a small map.

    >>> fuzz(examples=3).verdict
    'tested'
    """
    import hypothesis

    from prover.strategies import causal_maps

    require(examples >= 1, "the number of examples must be at least 1")
    claim = find("binary-causal")
    check = (as_printed and claim.printed) or claim.check
    statement = (
        f"The {'printed' if as_printed else 'repaired'} network of Theorem D.7 computes its causal map."
    )
    passed: list[Result] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=examples,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(causal_maps())
    def attempt(f: CausalMap) -> None:
        budget.progress("maps", min(len(passed), examples), examples)
        result = check(spec=f)
        if result.verdict == "undecided":
            raise budget.Exhausted(result.scope)
        if not result:
            raise _Failed(f, result)
        passed.append(replace(result, certificates=()))

    def work() -> Result:
        try:
            attempt()
        except _Failed as failure:
            f, result = failure.f, failure.result
            table = {"n": f.n, "m": f.m, "T": f.T, "map": [str(entry) for entry in f.entries]}
            found = result.counterexample and replace(result.counterexample, values=table)
            return replace(
                result, statement=statement, scope=f"random maps, seed {seed}; shrunk", counterexample=found
            )
        except ExceptionGroup as group:  # Hypothesis bundles a time-out that does not repeat
            if group.subgroup(budget.Exhausted) is None:
                raise
            raise budget.Exhausted(f"out of time or memory after {len(passed)} maps") from None
        scope = f"{len(passed)} random maps up to n=2, m=2, T=6 (seed {seed}), each on all inputs"
        return replace(all_of(statement, passed, scope=scope, at_most="tested"), parts=())

    return timed("fuzz", statement, timeout, work)
