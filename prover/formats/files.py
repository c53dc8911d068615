"""Reading within the limits, and writing whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from prover.model.errors import MAX_FILE_BYTES, InputError, require, within_limit


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Refuse a file past the limit, and put the file's name on whatever goes wrong in reading it."""
    try:
        within_limit(path.stat().st_size, MAX_FILE_BYTES, "bytes")
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_text(path: Path) -> str:
    with path.open(encoding="utf-8-sig") as file:
        text = file.read(MAX_FILE_BYTES + 1)  # a pipe has no size to check beforehand
    within_limit(len(text), MAX_FILE_BYTES, "bytes")
    return text


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """A scratch path of the same name, which replaces `path` once the block has finished."""
    try:
        require(path.is_file() or not path.exists(), f"cannot write {path}: it is not a regular file")
        target = path.resolve()
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".prover-") as folder:
            scratch = Path(folder, path.name)
            yield scratch
            with scratch.open("rb+") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None


def write_text(path: Path, text: str) -> None:
    with writing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {path}: {error.strerror or error}") from None
