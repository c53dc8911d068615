"""Spike trains and currents: CSV with a row a step and a column a channel, or .npy."""

from collections.abc import Sequence
from functools import cache
from os import PathLike
from pathlib import Path
from tokenize import TokenError
from typing import Any

from prover.formats import cells, train_csv
from prover.formats.files import TRAINS, check_output, read_text, reading, write_text, writing
from prover.model.arrays import as_array
from prover.model.errors import MAX_STEPS, InputError, require, within_limit
from prover.model.numbers import scalars, written
from prover.model.specs import Rows

OTHER_KINDS = (".xlsx", ".xls", ".ods", ".npz", ".pt", ".pth", ".pkl", ".h5", ".mat", ".nir", ".json")


def load(path: str | PathLike[str], width: int | None = None) -> Any:
    """Exact rows from CSV, or an array from .npy (steps by channels, or steps by batch by channels)."""
    path = Path(path)
    with reading(path):
        require(path.suffix.lower() not in OTHER_KINDS, "a train is CSV or .npy; save it as one of those")
        if path.suffix.lower() != ".npy":
            table = train_csv.loads(read_text(path), width, lambda guess: cells.warn(f"{path}: {guess}"))
            _check_shape(len(table), len(table[0]), width)
            return table
        import numpy as np

        try:
            # Mapping reads no data yet, so a header that declares more than the file holds fails at once.
            array = np.lib.format.open_memmap(path, mode="r")
        except (ValueError, EOFError, OverflowError, SyntaxError, TypeError, TokenError) as error:
            reason = str(error).partition("\n")[0][:100]
            raise InputError(f"not a whole .npy file of numbers ({reason})") from None
        return checked_array(np.array(array), width)


def checked_array(array: Any, width: int | None) -> Any:
    """The array as steps by channels, or steps by batch by channels."""
    import numpy as np

    require(array.dtype.kind in "biuf" and array.itemsize <= 8, f"the array holds {array.dtype}, not real numbers")
    if array.ndim == 1 and width in (None, 1):
        array = array[:, None]
    require(array.ndim in (2, 3), f"expected steps by channels, or steps by batch by channels, not {array.shape}")
    require(array.size > 0, "the array is empty")
    _check_shape(len(array), array.shape[-1], width)
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        where = np.argwhere(~np.isfinite(array))[0]
        value = "NaN" if np.isnan(array[tuple(where)]) else "infinity"
        raise InputError(f"step {where[0] + 1}, channel {where[-1]} is {value}, not a finite number")
    return array


def _check_shape(steps: int, channels: int, width: int | None) -> None:
    require(steps > 0, "there are no steps")
    within_limit(steps, MAX_STEPS, "steps")
    if width is not None and channels != width:
        hint = "; it looks transposed: a row must be a step" * (steps == width)
        raise InputError(f"wrong width: {steps} steps of {channels} channels, and the network takes {width}{hint}")


def rows(x: Any, width: int | None = None) -> Rows:
    """Lists, an array or a tensor as exact rows. A flat list is a single channel.

    >>> rows([1, 0.5], 1)
    ((1,), (Fraction(1, 2),))
    """
    x = as_array(x)
    is_array = hasattr(x, "tolist") and getattr(x, "ndim", 0) > 0
    # Having a length is not enough: a DataFrame or a dict would give its labels for steps.
    is_list = isinstance(x, Sequence) and not isinstance(x, str | bytes)
    require(is_array or is_list, "an input is a list or an array with a row a step")
    require(getattr(x, "ndim", 2) <= 2, "this needs one input, steps by channels, and was given a batch")
    within_limit(len(x), MAX_STEPS, "steps")
    result = []
    for t, row in enumerate(x, 1):
        if not (isinstance(row, list | tuple) or getattr(row, "ndim", 0) > 0):
            row = x[t - 1 : t] if hasattr(x, "tolist") else [row]  # a float in an array is not a typed decimal
        try:
            result.append(scalars(row))
        except InputError as error:
            raise InputError(f"step {t}: {error}") from None
        if len(result[-1]) != len(result[0]):
            raise InputError(f"step {t} has {len(result[-1])} channels, and step 1 has {len(result[0])}")
    _check_shape(len(result), len(result[0]) if result else 0, width)
    return tuple(result)


def dumps(table: Any) -> str:
    """Exact CSV with no header."""
    text = cache(written)
    return "".join(",".join(map(text, row)) + "\n" for row in (rows(table) if hasattr(table, "ndim") else table))


def save(table: Any, path: str | PathLike[str]) -> None:
    """Write CSV, or .npy where that holds every number exactly."""
    path = Path(path)
    check_output(path, TRAINS)
    if path.suffix.lower() != ".npy":
        write_text(path, dumps(table))
        return
    import numpy as np

    array = table if isinstance(table, np.ndarray) else np.array(table, dtype=object)
    if array.dtype == object:
        for q in set(array.flat):
            fits = abs(q) < 2**1023 and float(q) == q
            require(fits, f"cannot write {path}: {written(q)[:40]} is not a float64; write CSV to keep it exact")
        array = array.astype(np.uint8 if set(array.flat) <= {0, 1} else np.float64)
    with writing(path) as scratch, scratch.open("wb") as file:
        np.save(file, array)
