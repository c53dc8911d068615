"""What a rule of the kernel concludes, and how it refuses."""

from dataclasses import dataclass


class Rejected(Exception):
    """The certificate does not prove its statement. The message says where, what was needed and what was found."""


@dataclass(frozen=True)
class Theorem:
    """A statement that a rule has checked, worded from what it checked."""

    statement: str
    scope: str
    trusts: tuple[str, ...] = ("kernel",)
