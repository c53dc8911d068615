"""A progress bar on standard error, once work has gone on long enough to need one."""

import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from prover import budget

PATIENCE = 0.7
WIDTH = 24


def clear() -> None:
    """Wipe the bar, so that a result can be printed in its place."""
    if budget.watcher.get() is not None:
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)


@contextmanager
def progress_bar() -> Iterator[None]:
    due = time.monotonic() + PATIENCE
    # Work inside other work reports too; the bar follows the outermost that is unfinished.
    outer: tuple[str, int, int] | None = None

    def draw(label: str, done: int, total: int) -> None:
        nonlocal due, outer
        if outer is None or outer[0] == label or time.monotonic() > due + PATIENCE:
            outer = (label, done, total) if done < total else None
            if outer is None:
                clear()
            elif time.monotonic() > due:
                due = time.monotonic() + 0.1
                bar = ("#" * (WIDTH * done // total)).ljust(WIDTH, ".")
                # A line that wrapped could not be wiped. The start of the label makes room.
                line = f"{label} [{bar}] {100 * done // total}%"[1 - max(2, shutil.get_terminal_size().columns) :]
                print(f"\r\x1b[K{line}\r", end="", file=sys.stderr, flush=True)

    token = budget.watcher.set(draw if sys.stderr.isatty() else None)
    try:
        yield
    finally:
        clear()
        budget.watcher.reset(token)
