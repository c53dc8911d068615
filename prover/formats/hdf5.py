"""The contents of a NIR file as nested dictionaries, read only once the file has been vetted.

HDF5 can point at other files and can declare far more than it stores. `nir.read` follows both, and its
type checks refuse files that frameworks really write, so only its plain reader is used.
"""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
from nir.serialization import hdf2dict

from prover.model.errors import MAX_FILE_BYTES, MAX_NESTING, InputError, require, within_limit

# What a text or a chunk costs to hold, however little is in it.
OVERHEAD = 1024


def read(path: Path) -> dict[str, Any]:
    require(path.is_file() and h5py.is_hdf5(path), "not a NIR file: it is not in the HDF5 format")
    try:
        with h5py.File(path, "r", locking=False) as file:
            total = 0
            for dataset in _datasets(file, 0, set()):
                for size in _sizes(dataset, path.stat().st_size):
                    within_limit(total := total + size, MAX_FILE_BYTES, "bytes, unpacked,")
            require(isinstance(file.get("node"), h5py.Group), "not a NIR graph: it has no group 'node'")
            return dict(hdf2dict(file["node"]))
    except InputError:
        raise
    except (OSError, KeyError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(f"the HDF5 file is damaged: {' '.join(str(error).split())}") from None


def _datasets(group: Any, depth: int, seen: set[Any]) -> Iterator[Any]:
    # A graph within a graph lies two groups deeper.
    require(depth <= 2 * MAX_NESTING + 2, f"the nesting is past the limit of {MAX_NESTING} levels")
    require(group.id not in seen, f"the group {group.name!r} is linked more than once")
    seen.add(group.id)
    for name in group:
        link = group.get(name, getlink=True)
        require(isinstance(link, h5py.HardLink), f"{name!r} is a link, and links are not followed")
        item = group[name]
        if isinstance(item, h5py.Group):
            yield from _datasets(item, depth + 1, seen)
        elif isinstance(item, h5py.Dataset):
            elsewhere = item.external or item.is_virtual
            require(not elsewhere, f"{name!r} keeps its data in another file, and links are not followed")
            yield item


def _sizes(dataset: Any, file_size: int) -> Iterator[int]:
    """The bytes that reading takes, a part at a time: no part is found by reading more than the limit."""
    count = math.prod(dataset.shape or ())
    yield count * dataset.dtype.itemsize
    if dataset.chunks:
        yield max(0, math.prod(dataset.chunks) - count) * dataset.dtype.itemsize
        yield OVERHEAD * math.prod(-(-n // c) for n, c in zip(dataset.shape, dataset.chunks, strict=True))
    if not dataset.dtype.hasobject:
        return
    require(bool(h5py.check_string_dtype(dataset.dtype)), f"{dataset.name!r} holds neither numbers nor text")
    yield count * OVERHEAD
    if dataset.shape and count:
        # Each text may be as long as the file, since all can point at the same bytes.
        row = count // len(dataset) * file_size
        within_limit(row // 2, MAX_FILE_BYTES, "bytes of text, unpacked,")
        step = max(1, MAX_FILE_BYTES // row)
        for start in range(0, len(dataset), step):
            yield sum(map(len, dataset[start : start + step].flat))
