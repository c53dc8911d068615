"""Check many claims: all of ours on every core, or those in a user's file."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from prover import budget
from prover.claims import all_claims, blamed, claims_in, find
from prover.model.errors import require
from prover.results import Result
from prover.verbs.check import both, check


def check_all(*, as_printed: bool = False, timeout: float | None = None, keep: bool = False) -> Iterator[Result]:
    """A result for each of our claims, in the order of `prover list`. `keep` brings the certificates along."""
    return (results[-1] for results in _each(as_printed, timeout, keep))


def check_both(*, timeout: float | None = None, keep: bool = False) -> Iterator[tuple[Result, ...]]:
    """Each of our claims, repaired and as printed."""
    return _each(True, timeout, keep)


def _each(as_printed: bool, timeout: float | None, keep: bool) -> Iterator[tuple[Result, ...]]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    names = [claim.name for claim in all_claims()]
    pool = ProcessPoolExecutor(min(os.cpu_count() or 1, 8), multiprocessing.get_context("spawn"), _prepare)
    try:
        futures = [pool.submit(_one, name, as_printed, timeout, keep) for name in names]
        for future in budget.tracked("claims", futures):
            yield future.result()
    finally:
        for child in multiprocessing.active_children():
            child.terminate()
        pool.shutdown(cancel_futures=True)


def _prepare() -> None:
    import signal

    budget.sweep_rarely()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C, and stops us


def _one(name: str, as_printed: bool, timeout: float | None, keep: bool) -> tuple[Result, ...]:
    results = both(find(name), timeout=timeout) if as_printed else (check(name, timeout=timeout),)
    return results if keep else tuple(map(_bare, results))


def _bare(result: Result) -> Result:
    return replace(result, certificates=(), parts=tuple(map(_bare, result.parts)))


def check_file(
    path: Path, parameters: Mapping[str, Any], *, as_printed: bool = False, timeout: float | None = None
) -> Iterator[Result]:
    """A result for each claim in a user's file. Each claim gets those of `parameters` that it takes."""
    claims = claims_in(path)
    for key in parameters:
        require(any(key in claim.parameters for claim in claims), f"no claim in {path} has a parameter {key!r}")
    for claim in claims:
        own = {key: value for key, value in parameters.items() if key in claim.parameters}
        try:
            result = check(claim, as_printed=as_printed, timeout=timeout, **own)
        except Exception as error:
            raise blamed(error, path) from error
        yield result
