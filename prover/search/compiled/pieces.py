"""Independent pieces of one job, on every core or on a Dask cluster. Every piece is accounted for."""

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cached_property
from itertools import pairwise
from typing import Any

from prover import budget
from prover.search.compiled.engine import Filter, Thread

PATIENCE = 0.05  # seconds between looks at the clock
_loaded: set[Any] = set()


class Job(ABC):
    """Work that splits into pieces. A job pickles as its dataclass fields, and sets itself up on first use."""

    label: str
    loop: Any
    keep = True

    @property
    @abstractmethod
    def filter(self) -> Filter: ...

    @abstractmethod
    def arguments(self, thread: Thread, piece: Any) -> tuple[Any, ...]:
        """What the loop takes after the engine."""

    @abstractmethod
    def work(self, thread: Thread, piece: Any) -> Any:
        """The result of one piece."""

    @cached_property
    def _threads(self) -> dict[int, Thread]:
        return {}

    def do(self, piece: Any) -> Any:
        if (thread := self._threads.get(threading.get_ident())) is None:
            thread = self._threads[threading.get_ident()] = Thread(self.filter, self.keep)
        return self.work(thread, piece)

    def stop(self) -> None:
        self.filter.stop[0] = 1


def cores() -> int:
    """The cores that this process may use, or NUMBA_NUM_THREADS if that is set."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, int(os.environ.get("NUMBA_NUM_THREADS") or allowed))


def ranges(total: int, count: int) -> list[tuple[int, int]]:
    """The numbers below `total`, in at most `count` ranges.

    >>> ranges(5, 2)
    [(0, 2), (2, 5)]
    """
    count = min(count, total)
    return list(pairwise(total * k // count for k in range(count + 1)))


@contextmanager
def results(job: Job, pieces: Sequence[Any], client: Any = None) -> Iterator[Iterator[Any]]:
    """The result of each piece, in order. Leaving the block stops those that are still running."""
    if client is not None:
        from prover.search.compiled.cluster import remote

        with remote(job, pieces, client) as found:
            yield found
        return
    # Compiling takes seconds the first time, and only this thread hears Ctrl-C.
    shared = job.filter
    if (kind := (type(job), shared.layout.weights.dtype)) not in _loaded:
        thread = Thread(shared, job.keep)
        thread.load(job.loop, *job.arguments(thread, pieces[0]))
        _loaded.add(kind)
    pool = ThreadPoolExecutor(min(cores(), len(pieces)))

    def collect() -> Iterator[Any]:
        futures = [pool.submit(job.do, piece) for piece in pieces]
        for done, future in enumerate(futures):
            budget.progress(job.label, done, len(futures))
            while wait([future], PATIENCE).not_done:
                budget.progress(job.label, done, len(futures))
            yield future.result()

    try:
        yield collect()
    finally:
        job.stop()
        pool.shutdown(cancel_futures=True)
        job._threads.clear()


@contextmanager
def connected(address: str | None) -> Iterator[Any]:
    """A Dask client, or None if there is no address."""
    if address is None:
        yield None
        return
    from prover.search.compiled.cluster import client_of

    with client_of(address) as client:
        yield client
