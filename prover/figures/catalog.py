"""Which figures there are, and how one is computed and saved."""

import importlib
import logging
import tempfile
from pathlib import Path
from types import ModuleType

from prover.figures.sheet import Sheet, save_numbers, save_picture
from prover.model.errors import InputError, require

# The module under prover.figures and its function, which takes a seed and the module's DEFAULT or FULL size.
FIGURES = {
    "spiking-1": ("spiking", "running_sums"),
    "spiking-2": ("spiking", "alternating_inputs"),
    "nonlinear-1": ("approximation", "linear_targets"),
    "nonlinear-2": ("approximation", "squared_targets"),
    "nonlinear-3": ("trajectories", "activations"),
    "nonlinear-4": ("trajectories", "special_pair"),
    "nonlinear-5": ("trajectories", "special_random"),
    "nonlinear-6": ("trajectories", "general_pair"),
    "nonlinear-7": ("trajectories", "general_random"),
}
TRAINING = ("torch", "spikingjelly")


def _module(figure: str) -> ModuleType:
    # Importing SpikingJelly makes PyTorch warn that there are no GPU kernels, and none is used here.
    logging.getLogger("torch._library.triton").addFilter(lambda record: record.levelno >= logging.ERROR)
    try:
        return importlib.import_module(f"prover.figures.{FIGURES[figure][0]}")
    except ModuleNotFoundError as error:
        missing = (error.name or "").partition(".")[0]
        if missing not in TRAINING:
            raise
        raise InputError(
            f'{figure} trains networks and needs {missing}: run `pip install ".[training]"` in a clone'
        ) from None


def _prepare(folder: Path) -> None:
    """Find out before the training, not after it, that the folder cannot be written."""
    require(folder.is_dir() or not folder.exists(), f"cannot write to {folder}: it is not a folder")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror or error}") from None


def reproduce(figure: str, folder: str | Path, *, full: bool = False, seed: int = 0) -> tuple[Path, Path]:
    """Write FIGURE.png and FIGURE.csv into `folder`, and give their paths.

    >>> reproduce("figure-9", "figures")  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    prover.model.errors.InputError: no figure is called 'figure-9'; there are spiking-1, ...
    """
    require(figure in FIGURES, f"no figure is called {figure!r}; there are {', '.join(FIGURES)}")
    require(type(seed) is int and 0 <= seed < 2**32, "the seed must be a whole number from 0 to 2^32 - 1")
    module, folder = _module(figure), Path(folder)
    _prepare(folder)
    sheet: Sheet = getattr(module, FIGURES[figure][1])(seed, module.FULL if full else module.DEFAULT)
    picture, numbers = folder / f"{figure}.png", folder / f"{figure}.csv"
    save_numbers(sheet, numbers)
    save_picture(sheet, picture)
    return picture, numbers
