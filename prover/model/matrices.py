"""Sparse exact matrices, and the block notation that the papers build them in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from prover.model.arrays import as_array
from prover.model.errors import InputError, require
from prover.model.numbers import is_zero, scalar, scalars

Row: TypeAlias = Mapping[int, Any]
EMPTY: Row = {}


@dataclass(frozen=True)
class Matrix:
    """Each row maps a column to its non-zero entry. Make one with `matrix`, `eye`, `zeros` or `blocks`.

    Rows given as mappings state no width: `columns` is then the least that holds them, and `open` is set.
    """

    rows: tuple[Row, ...]
    columns: int = field(compare=False)
    open: bool = field(default=False, compare=False)
    # Deep networks repeat one block at one offset in every layer, so those rows are shared.
    _shifts: dict[int, tuple[Row, ...]] = field(default_factory=dict, compare=False, repr=False)
    # Else a NumPy factor would arrive as a bare float, and be read as a typed decimal.
    __array_ufunc__ = None

    def __len__(self) -> int:
        return len(self.rows)

    def __rmul__(self, factor: object) -> "Matrix":
        k = scalar(factor)
        return Matrix(tuple(_row({j: k * w for j, w in row.items()}) for row in self.rows), self.columns, self.open)

    def __matmul__(self, other: "Matrix") -> "Matrix":
        require(self.fits(len(other)), f"cannot multiply {self.columns} columns by {len(other)} rows")
        rows = []
        for row in self.rows:
            total: dict[int, Any] = {}
            for k, w in row.items():
                for j, entry in other.rows[k].items():
                    total[j] = total.get(j, 0) + w * entry
            rows.append(_row(total))
        return Matrix(tuple(rows), other.columns, other.open)

    def fits(self, width: int) -> bool:
        """Whether the matrix can multiply a vector of this width."""
        return self.columns <= width if self.open else self.columns == width

    def padded(self, height: int, width: int) -> "Matrix":
        """With zeros added below and to the right."""
        require(height >= len(self) and width >= self.columns, "padding cannot shrink a matrix")
        return Matrix(self.rows + (EMPTY,) * (height - len(self)), width)

    def shifted(self, offset: int) -> tuple[Row, ...]:
        if offset not in self._shifts:
            self._shifts[offset] = tuple({j + offset: w for j, w in row.items()} or EMPTY for row in self.rows)
        return self._shifts[offset]


def _row(entries: Mapping[int, Any]) -> Row:
    return {j: w for j, entry in entries.items() if not is_zero(w := scalar(entry))} or EMPTY


def matrix(rows: Any, columns: int | None = None) -> Matrix:
    """A matrix from an array, or from rows that are lists or mappings from column to entry.

    >>> matrix([[1, 0], {1: "1/2"}]).rows
    ({0: 1}, {1: Fraction(1, 2)})
    """
    if isinstance(rows, Matrix):
        return rows
    rows = as_array(rows)
    require(isinstance(rows, list | tuple) or getattr(rows, "ndim", 0) == 2, "a matrix must be a list of rows")
    sparse, needed = [], 0
    for i, row in enumerate(rows):
        try:
            if isinstance(row, Mapping):
                require(all(type(j) is int and j >= 0 for j in row), "a column is a whole number from 0")
                needed = max(needed, max(row, default=-1) + 1)
                sparse.append(_row(row))
            else:
                entries = scalars(row)
                columns = len(entries) if columns is None else columns
                require(len(entries) == columns, f"it has {len(entries)} entries, not {columns}")
                sparse.append({j: w for j, w in enumerate(entries) if not is_zero(w)} or EMPTY)
        except InputError as error:
            raise InputError(f"row {i}: {error}") from None
    if columns is None:
        return Matrix(tuple(sparse), needed, open=True)
    require(needed <= columns, f"there is no column {needed - 1} among {columns}")
    return Matrix(tuple(sparse), columns)


def eye(n: int) -> Matrix:
    """The identity I_n."""
    return Matrix(tuple({i: 1} for i in range(n)), n)


def zeros(height: int, width: int) -> Matrix:
    return Matrix((EMPTY,) * height, width)


def blocks(grid: Sequence[Sequence[Matrix]]) -> Matrix:
    """The block matrix written out in `grid`.

    >>> blocks([[eye(1), 2 * eye(1)], [zeros(1, 2)]]).rows
    ({0: 1, 1: 2}, {})
    """
    rows: list[Row] = []
    widths = {sum(block.columns for block in band) for band in grid}
    require(len(widths) == 1, f"the bands of a block matrix differ in width: {sorted(widths)}")
    for band in grid:
        require(len(set(map(len, band))) == 1, "blocks side by side must be equally high")
        parts, offset = [], 0
        for block in band:
            if any(block.rows):
                parts.append(block.shifted(offset))
            offset += block.columns
        if len(parts) <= 1:
            rows += parts[0] if parts else band[0].rows
        else:
            rows += ({j: w for row in line for j, w in row.items()} for line in zip(*parts, strict=True))
    return Matrix(tuple(rows), widths.pop())


def diagonal(parts: Sequence[Matrix]) -> Matrix:
    """The block diagonal matrix of `parts`, which need not be square.

    >>> diagonal([eye(1), 3 * eye(1)]).rows
    ({0: 1}, {1: 3})
    """
    rows: list[Row] = []
    offset = 0
    for block in parts:
        rows += block.shifted(offset)
        offset += block.columns
    return Matrix(tuple(rows), offset)
