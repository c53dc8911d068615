"""Sets of bit vectors written as patterns such as `1-0`, where `-` is either."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

from prover.model.errors import require, within_limit
from prover.model.pulse import beat

CARE = str.maketrans("01-", "110")
ONES = str.maketrans("01-", "010")
SPARE_WORK = 5_000_000


@lru_cache(maxsize=1 << 16)
def masks(cube: str) -> tuple[int, int]:
    """The bits that a cube fixes, and those of them that are 1. Column k is bit k.

    >>> masks("1-0")
    (5, 1)
    """
    require(not cube.strip("01-"), f"{cube[:40]!r} is not a pattern of 0, 1 and -")
    return int("0" + cube.translate(CARE)[::-1], 2), int("0" + cube.translate(ONES)[::-1], 2)


def meet(a: str, b: str) -> bool:
    """Whether some vector matches both cubes."""
    (care_a, ones_a), (care_b, ones_b) = masks(a), masks(b)
    return not (ones_a ^ ones_b) & care_a & care_b


def overlaps(cubes: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Pairs of positions whose cubes meet. A repeat of a full vector is paired with each earlier copy."""
    full: dict[str, list[int]] = {}
    loose: list[int] = []
    for j, cube in enumerate(cubes):
        beat()
        if "-" in cube:
            yield from ((i, j) for i in range(j) if meet(cubes[i], cube))
            loose.append(j)
        else:
            copies = full.setdefault(cube, [])
            yield from ((i, j) for i in chain(copies, loose) if meet(cubes[i], cube))
            copies.append(j)


def gap(cubes: Sequence[str], width: int) -> str | None:
    """A cube that none of `cubes` meets, or None if they cover everything.

    >>> gap(["1-", "01"], 2), gap(["1-", "0-"], 2)
    ('00', None)
    """
    if len({cube for cube in cubes if "-" not in cube}).bit_length() > width:
        return None
    pending = [(0, 0, [masks(cube) for cube in cubes])]
    # A list of full vectors takes `width` passes. Overlapping patterns can take exponentially many.
    work, most = 0, SPARE_WORK + 4 * width * len(cubes)
    while pending:
        beat()
        fixed, ones, met = pending.pop()
        work += len(met)
        within_limit(work, most, "comparisons, to see whether the rows cover every input,")
        if not met:
            return "".join(str(ones >> k & 1) if fixed >> k & 1 else "-" for k in range(width))
        # Following the loosest cube ends a branch soonest.
        free = min((care & ~fixed for care, _ in met), key=int.bit_count)
        if bit := free & -free:
            for value in (bit, 0):
                pending.append((fixed | bit, ones | value, [m for m in met if not (m[1] ^ value) & m[0] & bit]))
    return None
