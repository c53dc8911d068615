"""Reading within the limits, and writing whole or not at all."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from prover.model.errors import MAX_DIGITS, MAX_FILE_BYTES, InputError, require, within_limit

NETWORKS = (".json", ".nir")
TRAINS = (".csv", ".txt", ".npy")
PICTURES = (".png", ".svg", ".pdf")
EXPONENT = re.compile(r"[eE](?<=[\d.].)[-+]?0*([1-9]\d{2,4})")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Refuse a file past the limit, and put the file's name on whatever goes wrong in reading it."""
    try:
        within_limit(path.stat().st_size, MAX_FILE_BYTES, "bytes")
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8, or from a spreadsheet as CSV UTF-8") from None
    except InputError as error:
        raise InputError(f"{path}: {_one_line(str(error))}") from None


def _one_line(message: str) -> str:
    """A name quoted from a file may hold line breaks or terminal codes, and be of any length."""
    shown = re.sub(r"(\S{120})\S{4,}", r"\1...", message[:100_000])
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in shown)


def read_text(path: Path) -> str:
    with path.open(encoding="utf-8-sig") as file:
        text = file.read(-1 if path.is_file() else MAX_FILE_BYTES + 1)  # a pipe has no size to check beforehand
    within_limit(size := len(text), MAX_FILE_BYTES, "bytes")
    for exponent in EXPONENT.finditer(text):  # 1e9999 is six bytes, and unpacks to ten thousand digits
        size += min(int(exponent[1]), MAX_DIGITS)
        within_limit(size, MAX_FILE_BYTES, "or more bytes, with exponents written out,")
    return text


def check_output(path: Path, endings: tuple[str, ...] = ()) -> None:
    """Refuse a file that cannot be written. Commands ask this before they start to work."""
    if endings and path.suffix.lower() not in endings:
        raise InputError(f"cannot write {path}: its name must end in {', '.join(endings[:-1])} or {endings[-1]}")
    require(path.is_file() or not path.exists(), f"cannot write {path}: it is not a regular file")
    require(os.access(path, os.W_OK) or not path.exists(), f"cannot write {path}: it is read-only")
    folder = Path(os.path.realpath(path)).parent
    require(folder.is_dir(), f"cannot write {path}: there is no folder {folder}")
    require(os.access(folder, os.W_OK), f"cannot write {path}: its folder is read-only")


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """A scratch path of the same name, which replaces `path` once the block has finished."""
    try:
        check_output(path)
        target = Path(os.path.realpath(path))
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
