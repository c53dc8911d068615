"""Engines take turns by counted work, so that none starves the others and the load on a machine decides nothing.

An engine is a plain function that calls `spend`. It runs in a greenlet, which can be left and resumed anywhere.
"""

from collections.abc import Callable, Generator, Sequence
from contextvars import copy_context
from dataclasses import dataclass

from greenlet import getcurrent, greenlet

# A unit of work is about one synapse in exact arithmetic. A second holds roughly this many.
SECOND = 500_000
TURN = SECOND // 100


@dataclass(frozen=True)
class Engine:
    """`run` is charged `price` for each unit of its work, and joins once the others have been charged `waits`."""

    run: Callable[[], None]
    price: float = 1
    waits: float = 0


class _Runner(greenlet):
    def __init__(self, engine: Engine) -> None:
        super().__init__(engine.run)
        self.gr_context = copy_context()
        self.price, self.discount = engine.price, 1.0
        self.work, self.charged, self.until = 0.0, engine.waits, 0.0


def spend(work: float) -> None:
    """Count work, and let the other engines catch up if this one is ahead. Outside a race it does nothing."""
    runner = getcurrent()
    if isinstance(runner, _Runner):
        runner.work += work
        runner.charged += work * runner.price * runner.discount
        if runner.charged > runner.until and runner.parent is not None:
            runner.parent.switch()


def set_discount(factor: float) -> None:
    """From now on, charge the running engine this fraction of its price."""
    runner = getcurrent()
    if isinstance(runner, _Runner):
        runner.discount = factor


def race(engines: Sequence[Engine]) -> Generator[float, None, None]:
    """Give a turn to whichever engine has been charged least, and after each yield all the work done so far."""
    everyone = [_Runner(engine) for engine in engines]
    try:
        while running := [runner for runner in everyone if not runner.dead]:
            runner = min(running, key=lambda runner: runner.charged)
            runner.until = runner.charged + TURN
            try:
                runner.switch()
            except RecursionError:  # a tree too deep for one engine is no reason to stop the others
                continue
            yield sum(runner.work for runner in everyone)
    finally:
        for runner in everyone:
            runner.throw()
