"""Finds the modules that read and write each kind of proof (`proof_*`) and spec (`spec_*`)."""

import importlib
import pkgutil
from collections.abc import Callable
from typing import Any

import prover.formats
from prover.model.errors import InputError


def _codec(family: str, fits: Callable[[Any], bool], wanted: str) -> Any:
    for entry in pkgutil.iter_modules(prover.formats.__path__):
        if entry.name.startswith(f"{family}_"):
            module = importlib.import_module(f"prover.formats.{entry.name}")
            if fits(module):
                return module
    raise InputError(f"certificates have no {family} of kind {wanted[:40]!r}")


def by_kind(family: str, kind: str) -> Any:
    return _codec(family, lambda module: bool(kind == module.KIND), kind)


def by_value(family: str, value: object) -> Any:
    return _codec(family, lambda module: type(value) is getattr(module, family.upper()), type(value).__name__)
