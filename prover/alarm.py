"""Hold code that never calls `budget.tick` to the budget all the same, by a timer signal."""

import signal
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import copy_context
from types import FrameType

from prover import budget

# Code that does tick gets this long past the deadline to stop by itself, and to say how far it got.
GRACE = 0.5


def _ring(frame: FrameType | None) -> None:
    importing = any(f.f_globals.get("__name__") == "importlib._bootstrap" for f, _ in traceback.walk_stack(frame))
    if not importing and not -GRACE < budget.remaining() < GRACE:  # a library must not be left half imported
        budget.tick()


@contextmanager
def interrupting() -> Iterator[None]:
    """Tick ten times a second of CPU time. This needs the main thread of a Unix process, and a free timer."""
    usable = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
    if not usable or any(signal.getitimer(signal.ITIMER_VIRTUAL)):
        yield
        return
    # The budget in force here, and no shorter one inside: an engine's share of time must not break into a library.
    context = copy_context()
    # The handler is left in place, since a late signal without it would end the process.
    signal.signal(signal.SIGVTALRM, lambda number, frame: context.copy().run(_ring, frame))
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.1, 0.1)
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
