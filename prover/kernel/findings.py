"""What a rule of the kernel concludes, and how it refuses."""

from dataclasses import dataclass


class Rejected(Exception):
    """The certificate does not prove its statement. The message says where, what was needed and what was found."""

    def __str__(self) -> str:
        # Names in it come from the certificate, and must not move a terminal's cursor.
        return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in super().__str__())


@dataclass(frozen=True)
class Theorem:
    """A statement that a rule has checked, worded from what it checked."""

    statement: str
    scope: str
    trusts: tuple[str, ...] = ("kernel",)
