"""How a time limit reaches the model's long loops: a short file can ask them for any amount of work."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_tick: ContextVar[Callable[[], None]] = ContextVar("tick", default=lambda: None)


@contextmanager
def pulse(tick: Callable[[], None]) -> Iterator[None]:
    """Have each `beat` of the enclosed work call `tick`, which may raise to give up.

    >>> with pulse(lambda: print("tick")):
    ...     beat()
    tick
    """
    token = _tick.set(tick)
    try:
        yield
    finally:
        _tick.reset(token)


def beat() -> None:
    _tick.get()()
