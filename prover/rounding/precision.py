"""The floating-point formats, and correct rounding to them in exact integers."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from prover.model.errors import InputError
from prover.model.numbers import Number


@dataclass(frozen=True, eq=False)
class Precision:
    """A binary format with `bits` significant bits, whose finite numbers lie below 2^`top`.

    Its numbers are multiples of 2^-`depth`, so they and their products are whole numbers of units of
    2^(-2 depth). All but `nearest` count in those units.
    """

    name: str
    bits: int
    top: int

    @cached_property
    def depth(self) -> int:
        return self.top + self.bits - 3

    @cached_property
    def one(self) -> int:
        return 1 << 2 * self.depth

    @cached_property
    def largest(self) -> int:
        return ((1 << self.bits) - 1) << (2 * self.depth + self.top - self.bits)

    def spacing(self, n: int) -> int:
        """The distance between the format's numbers around n. Subnormal numbers are evenly spaced."""
        return 1 << max(n.bit_length() - self.bits, self.depth)

    def rounded(self, n: int) -> int:
        """The nearest number, the even one on a tie. Past `largest`, the format holds an infinity instead."""
        gap = self.spacing(n)
        rest = n & (gap - 1)
        return n - rest + (gap if 2 * rest > gap or (2 * rest == gap and n & gap) else 0)

    def nearest(self, q: Number) -> Fraction:
        """`rounded` for any rational.

        >>> PRECISIONS["bfloat16"].nearest(Fraction(1, 10))
        Fraction(205, 2048)
        """
        gap = self.spacing(int(q * self.one))
        return Fraction(round(Fraction(q * self.one, gap)) * gap, self.one)

    def holds(self, size: int, grain: int) -> bool:
        """Whether every multiple of `grain`, a power of two, is in the format up to `size` either way."""
        return size == 0 or (grain >> self.depth > 0 and size <= min(grain << self.bits, self.largest))


PRECISIONS = {
    p.name: p
    for p in (
        Precision("float16", 11, 16),
        Precision("bfloat16", 8, 128),
        Precision("float32", 24, 128),
        Precision("float64", 53, 1024),
    )
}


def precision(dtype: object) -> Precision:
    """The format that a name, a NumPy type or a PyTorch type stands for."""
    name = str(getattr(dtype, "__name__", dtype)).removeprefix("torch.").lower()
    if name not in PRECISIONS:
        raise InputError(f"unknown dtype {name[:40]!r}; the formats are {', '.join(PRECISIONS)}")
    return PRECISIONS[name]
