"""Time and memory for one question, and progress on the way. Long loops call `tick`."""

import gc
import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from prover.model.errors import require

TIMEOUT = 120.0
# Share of the memory within reach that a search may fill; the rest is for its certificate and report.
MEMORY_SHARE = 0.6

Item = TypeVar("Item")


class Exhausted(Exception):
    """Out of time or memory. Whoever catches it answers `undecided`."""


@dataclass
class _Clock:
    deadline: float
    next_look: float


_clock: ContextVar[_Clock | None] = ContextVar("clock", default=None)
# Called with a label, the work done and the total. The command line draws a bar from it.
watcher: ContextVar[Callable[[str, int, int], None] | None] = ContextVar("watcher", default=None)


@contextmanager
def limit(seconds: float | None) -> Iterator[None]:
    """Allow the enclosed work `seconds`, and no more than an enclosing limit leaves.

    None means the enclosing limit, or TIMEOUT where there is none.
    """
    if seconds is None:
        seconds = TIMEOUT if _clock.get() is None else math.inf
    require(seconds > 0, f"the timeout must be a positive number of seconds, not {seconds}")
    outer, now = _clock.get(), time.monotonic()
    token = _clock.set(_Clock(now + min(seconds, remaining()), outer.next_look if outer else now + 0.5))
    try:
        yield
    finally:
        _clock.reset(token)


def remaining() -> float:
    """Seconds left, for handing on to a solver."""
    clock = _clock.get()
    return math.inf if clock is None else clock.deadline - time.monotonic()


def tick() -> None:
    """Raise Exhausted if time or memory has run out."""
    clock, now = _clock.get(), time.monotonic()
    if clock is None:
        return
    if now > clock.deadline:
        raise Exhausted("out of time")
    if now > clock.next_look:
        clock.next_look = now + 0.25
        if _memory_is_short():
            raise Exhausted("out of memory")


def sweep_rarely() -> None:
    """For a process of our own. Proofs are millions of small objects that form no cycles, and sweeping them again and
    again would double the time. Young objects are still swept often, since parsers leave many cycles behind.
    """
    gc.set_threshold(2000, 500, 1000)


def _memory_is_short() -> bool:
    import psutil

    process = psutil.Process()
    used = process.memory_info()
    cap = process.rlimit(psutil.RLIMIT_AS)[0] if hasattr(psutil, "RLIMIT_AS") else 0
    if cap > 0 and cap - used.vms < (1 - MEMORY_SHARE) / 2 * cap:
        return True
    return bool(used.rss > MEMORY_SHARE * (used.rss + psutil.virtual_memory().available))


def progress(label: str, done: int, total: int) -> None:
    """Tell whoever watches how far the work is, and tick."""
    if watch := watcher.get():
        watch(label, done, total)
    tick()


def tracked(label: str, items: Sequence[Item]) -> Iterator[Item]:
    """The items one by one, with progress.

    >>> list(tracked("sizes", [1, 2]))
    [1, 2]
    """
    for done, item in enumerate(items):
        progress(label, done, len(items))
        yield item
    progress(label, len(items), len(items))
