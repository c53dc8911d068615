"""The layers without memory that NIR and PyTorch share, as exact sparse matrices.

Values are numbered in row-major order. A map knows its size before its matrix is built, so that a huge
one can be refused first.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Any, TypeAlias

import numpy as np

from prover.model.errors import InputError, require
from prover.model.matrices import EMPTY, Row
from prover.model.numbers import Number, binary, lowest

Shape: TypeAlias = tuple[int, ...]
Array: TypeAlias = np.ndarray[Any, Any]


@dataclass(frozen=True)
class Map:
    """y = A x + bias, where `rows` builds A: at most `entries` weights, and at most `fan` in a row."""

    shape: Shape
    entries: int
    fan: int
    rows: Callable[[], Sequence[Row]]
    bias: Callable[[], Sequence[Number]] = tuple


def numbers(name: str, value: Any) -> Array:
    """`value` as an array of finite numbers."""
    array = np.asarray(value)
    require(array.dtype.kind in "biuf" and array.itemsize <= 8, f"{name} does not hold plain numbers")
    if not (finite := np.isfinite(array)).all():
        raise InputError(f"{name} holds {array[~finite].flat[0]}, which is not a finite number")
    return array


def whole(name: str, value: Any, count: int, least: int) -> Shape:
    """`count` whole numbers, of which one may stand for all."""
    array = numbers(name, value).ravel()
    fine = len(array) in (1, count) and bool((array >= least).all() and (array % 1 == 0).all())
    require(fine, f"{name} must be {count} whole number{'s' * (count != 1)} from {least}")
    return tuple(map(int, array)) * (count // len(array))


def exactly(array: Array) -> list[Number]:
    """The exact values in row-major order. Equal ones share one object."""
    values, places = np.unique(array.ravel(), return_inverse=True)
    known = [binary(x) if type(x) is float else int(x) for x in values.tolist()]
    return [known[i] for i in places.tolist()]


def spread(name: str, array: Array, shape: Shape) -> Array:
    """A parameter with one value for each place of `shape`, in a flat array."""
    if array.size == 1 or array.size == math.prod(shape):
        return np.broadcast_to(array.ravel(), math.prod(shape))
    try:
        return np.broadcast_to(array, shape).ravel()
    except ValueError:
        raise InputError(f"{name} has shape {array.shape}, but its input has shape {shape}") from None


def dense(shape: Shape, weight: Any, bias: Any = 0) -> Map:
    W, b = numbers("weight", weight), numbers("bias", bias)
    require(W.ndim >= 2 and W.size == math.prod(W.shape[-2:]) > 0, f"weight has shape {W.shape}: no matrix")
    W = W.reshape(W.shape[-2:])
    width = math.prod(shape)
    require(W.shape[1] == width, f"weight has {W.shape[1]:,} columns, but its input is {width:,} wide")
    b = spread("bias", b, (len(W),))
    counts = np.count_nonzero(W, axis=1)

    def rows() -> list[Row]:
        values, columns = iter(exactly(W[W != 0])), np.arange(width).astype(object)
        return [dict(zip(columns[row != 0].tolist(), values, strict=False)) or EMPTY for row in W]

    return Map((len(W),), int(counts.sum()), int(counts.max()), rows, lambda: exactly(b))


def scale(shape: Shape, factor: Any) -> Map:
    k = spread("scale", numbers("scale", factor), shape)
    return Map(shape, len(k), 1, lambda: [{i: w} if w else EMPTY for i, w in enumerate(exactly(k))])


def convolution(shape: Shape, weight: Any, bias: Any, stride: Any, padding: Any, dilation: Any, groups: Any) -> Map:
    """Cross-correlation with zero padding, as PyTorch defines it."""
    W = numbers("weight", weight)
    require(W.ndim in (3, 4) and W.size > 0, f"weight has shape {W.shape}: no kernel")
    (g,) = whole("groups", groups, 1, 1)
    channels, size = _planes(shape, W.ndim - 2)
    # Each output channel reads the input channels of its own group.
    require(
        channels == W.shape[1] * g and len(W) % g == 0,
        f"weight of shape {W.shape} in {g} groups does not fit an input of {channels} channels",
    )
    b = spread("bias", numbers("bias", bias), (len(W),))
    places, windows = _windows(size, W.shape[2:], stride, padding, dilation)
    area, taps, count = math.prod(size), math.prod(W.shape[2:]), math.prod(places)

    def rows() -> list[Row]:
        kernels = np.array(exactly(W), dtype=object).reshape(len(W), -1, taps).tolist()
        columns, found = list(range(channels * area)), windows()
        return [
            {
                columns[start + j]: w
                for start, plane in zip(range(first, len(columns), area), kernel, strict=False)
                for tap, j in window
                if (w := plane[tap])
            }
            for out, kernel in enumerate(kernels)
            for first in [out // (len(W) // g) * W.shape[1] * area]
            for window in found
        ]

    return Map((len(W), *places), W.size * count, W[0].size, rows, lambda: exactly(b.repeat(count)))


def pooling(shape: Shape, kernel_size: Any, stride: Any, padding: Any, *, mean: bool) -> Map:
    """The sum or the mean of each window. The padding counts as zeros."""
    channels, size = _planes(shape, 2)
    kernel = whole("kernel_size", kernel_size, 2, 1)
    places, windows = _windows(size, kernel, stride, padding, 1)
    area, taps = math.prod(size), math.prod(kernel)
    w = lowest(Fraction(1, taps)) if mean else 1

    def rows() -> list[Row]:
        found = windows()
        return [{c * area + j: w for _, j in window} for c in range(channels) for window in found]

    return Map((channels, *places), channels * math.prod(places) * taps, taps, rows)


def _planes(shape: Shape, dimensions: int) -> tuple[int, Shape]:
    require(len(shape) >= dimensions, f"it works in {dimensions} dimensions, but its input has shape {shape}")
    return math.prod(shape[:-dimensions]), shape[-dimensions:]


def _windows(
    size: Shape, kernel: Shape, stride: Any, padding: Any, dilation: Any
) -> tuple[Shape, Callable[[], list[list[tuple[int, int]]]]]:
    """The shape of an output plane, and for each of its places the pairs (tap, input place) that count."""
    n = len(size)
    strides, gaps = whole("stride", stride, n, 1), whole("dilation", dilation, n, 1)
    spans = [gap * (k - 1) for gap, k in zip(gaps, kernel, strict=True)]
    if isinstance(padding, str):
        require(padding in ("same", "valid"), f"unknown padding {padding[:20]!r}")
        require(padding == "valid" or set(strides) == {1}, "padding 'same' needs a stride of 1")
        added = spans if padding == "same" else [0] * n
    else:
        added = [2 * p for p in whole("padding", padding, n, 0)]
    places = tuple((size[d] + added[d] - spans[d] - 1) // strides[d] + 1 for d in range(n))
    require(min(places) >= 1, f"a kernel of shape {kernel} is larger than its input of shape {size}")

    def along(d: int, place: int) -> list[tuple[int, int]]:
        start, k, j = place * strides[d] - added[d] // 2, math.prod(kernel[d + 1 :]), math.prod(size[d + 1 :])
        return [(t * k, i * j) for t in range(kernel[d]) if 0 <= (i := start + t * gaps[d]) < size[d]]

    def windows() -> list[list[tuple[int, int]]]:
        axes = [[along(d, place) for place in range(places[d])] for d in range(n)]
        return [
            [(sum(t for t, _ in pairs), sum(j for _, j in pairs)) for pairs in product(*window)]
            for window in product(*axes)
        ]

    return places, windows


def flattened(shape: Shape, start: int, end: int) -> Shape:
    """`shape` with dimensions `start` to `end` made one.

    >>> flattened((8, 4, 4), 1, -1)
    (8, 16)
    """
    start, end = (d + len(shape) if d < 0 else d for d in (start, end))
    return (*shape[:start], math.prod(shape[start : end + 1]), *shape[end + 1 :]) if start <= end else shape
