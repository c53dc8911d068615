"""Bad input, and the limits past which input is refused."""

MAX_FILE_BYTES = 256 * 2**20
MAX_NEURONS = 5_000_000
MAX_STEPS = 1_000_000
MAX_DIGITS = 10_000
MAX_NESTING = 100


class InputError(ValueError):
    """The user's input or usage is at fault. The message is one line that names the cause."""


def require(condition: bool, message: str) -> None:
    """Refuse input that does not meet `condition`.

    >>> require(2 <= 1, "t0 must be at most T")
    Traceback (most recent call last):
    prover.model.errors.InputError: t0 must be at most T
    """
    if not condition:
        raise InputError(message)


def within_limit(count: int, limit: int, what: str) -> None:
    """Refuse `count` of `what` when that is past `limit`."""
    if count > limit:
        shown = f"{count:,}" if count < 10**18 else f"over 2^{count.bit_length() - 1}"
        raise InputError(f"{shown} {what} is past the limit of {limit:,}")


def check_steps(steps: int) -> None:
    require(type(steps) is int, f"steps must be a whole number, not a {type(steps).__name__}")
    require(steps >= 1, "steps must be at least 1")
    within_limit(steps, MAX_STEPS, "steps")
