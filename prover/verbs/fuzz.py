"""Hypothesis on Theorem D.7: random causal maps, each on all of its inputs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from tempfile import TemporaryDirectory

from prover import budget
from prover.claims import find
from prover.model.errors import require
from prover.model.maps import CausalMap
from prover.results import Result, all_of
from prover.verbs.judge import timed


class _Failed(Exception):
    """Tells Hypothesis to shrink."""


@contextmanager
def _elsewhere() -> Iterator[None]:
    """Hypothesis keeps a cache even without a database, and would leave it in the user's folder."""
    from hypothesis.configuration import set_hypothesis_home_dir

    with TemporaryDirectory() as folder:
        set_hypothesis_home_dir(folder)
        try:
            yield
        finally:
            set_hypothesis_home_dir(None)


def fuzz(*, examples: int = 100, seed: int = 0, as_printed: bool = False, timeout: float | None = None) -> Result:
    """Build and check the network of each random map. A failure is shrunk to a small map.

    >>> fuzz(examples=3).verdict
    'tested'
    """
    import hypothesis

    from prover.strategies import causal_maps

    require(examples >= 1, "the number of examples must be at least 1")
    claim = find("binary-causal")
    check = (as_printed and claim.printed) or claim.check
    statement = f"The {'printed' if as_printed else 'repaired'} network of Theorem D.7 computes its causal map."
    passed: list[Result] = []
    sizes: list[tuple[int, int, int | None]] = []
    failed: list[tuple[CausalMap, Result]] = []  # Hypothesis ends on the smallest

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
            failed.append((f, result))
            raise _Failed
        passed.append(replace(result, certificates=()))
        sizes.append((f.n, f.m, f.T))

    def work() -> Result:
        finished = True
        try:
            with _elsewhere():
                attempt()
        except* _Failed:
            pass
        except* budget.Exhausted:
            finished = False
        if failed:
            f, result = failed[-1]
            table = {"n": f.n, "m": f.m, "T": f.T, "map": [str(entry) for entry in f.entries]}
            found = result.counterexample and replace(result.counterexample, values=table)
            scope = f"random maps, seed {seed}; {'shrunk' if finished else 'out of time while shrinking'}"
            return replace(result, statement=statement, scope=scope, counterexample=found)
        if not finished:
            raise budget.Exhausted(f"out of time or memory after {len(passed)} maps")
        n, m, T = map(max, zip(*sizes, strict=True))
        scope = f"{len(passed)} random map{'s' * (len(passed) > 1)} up to n={n}, m={m}, T={T} (seed {seed})"
        whole = all_of(statement, passed, scope=f"{scope}, each on all inputs", at_most="tested")
        return replace(whole, parts=())

    return timed("fuzz", statement, timeout, work)
