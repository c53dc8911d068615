"""What a claim is, and how claims are found: ours by file name under `theorems`, a user's in their file."""

import difflib
import importlib
import inspect
import pkgutil
import runpy
import traceback
import typing
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from prover.model.errors import InputError, require
from prover.model.network import Network
from prover.model.numbers import Number, exact
from prover.results import Erratum, Result


@dataclass(frozen=True, kw_only=True)
class Claim:
    """A statement with its checker.

    check: checks the repaired statement. Its keyword parameters are the claim's. One annotated `int` or
        `Number` (or either `| None`) is converted and checked; any other is passed as it was given.
    twin: checks a broken neighbour in the same way, which must come out refuted.
    errata: computes the defects of the printed text, each with its own witness.
    printed: checks the printed text on the instance that the parameters name.
    differs: one line for plain `check`, where the printed statement is false or says something else.
    build: makes the claim's network. A parameter named `spec` receives the map given with `--spec`.
    place, numbers: where it stands in `paper` ("Lemma D.5"), and the short names it answers to ("D.5").
    formula: the heart of the statement in LaTeX, for the report.
    ours: a result beyond the paper.
    """

    name: str
    statement: str
    check: Callable[..., Result]
    twin: Callable[[], Result] | None = None
    errata: Callable[[], Iterable[Erratum]] = tuple
    printed: Callable[..., Result] | None = None
    differs: str = ""
    build: Callable[..., Network] | None = None
    paper: str = ""
    place: str = ""
    numbers: tuple[str, ...] = ()
    formula: str = ""
    depends: tuple[str, ...] = ()
    ours: bool = False

    @property
    def parameters(self) -> list[str]:
        return list(inspect.signature(self.check).parameters)


def call(name: str, function: Callable[..., Any], given: Mapping[str, Any]) -> Any:
    """Call a claim's function with parameters as a user gave them, text included."""
    known = inspect.signature(function).parameters
    hints = typing.get_type_hints(function)
    values = {}
    for key, value in given.items():
        require(key in known, f"{name} has no parameter {key!r}; it takes {', '.join(known) or 'none'}")
        hint = hints.get(key)
        if value is not None and hint in (int, int | None, Number, Number | None):
            try:
                value = exact(value)
            except InputError as error:
                raise InputError(f"{key}: {error}") from None
            require(type(value) is int or hint not in (int, int | None), f"{key} must be a whole number")
        values[key] = value
    missing = [key for key, p in known.items() if p.default is p.empty and key not in values]
    require(not missing, f"{name} needs {', '.join(missing)}")
    return function(**values)


def modules() -> dict[str, str]:
    """The module of each of our claims, by the claim's name. None of them is imported."""
    root = importlib.import_module("theorems")
    papers = sorted((p.name for p in pkgutil.iter_modules(root.__path__) if p.ispkg), reverse=True)
    return {
        module.name.replace("_", "-"): f"theorems.{paper}.{module.name}"
        for paper in papers
        for module in pkgutil.iter_modules([str(Path(root.__path__[0], paper))])
        if not module.name.startswith("_")
    }


def _imported(module: str) -> Claim:
    claim: Claim = importlib.import_module(module).claim
    return claim


def all_claims() -> list[Claim]:
    """Our claims, a paper at a time, in the order of their numbers."""
    claims = [_imported(module) for module in modules().values()]
    return sorted(claims, key=_rank)


def _rank(c: Claim) -> tuple[Any, ...]:
    """The paper's numbered results, then its equations and remarks, then our own."""
    return c.paper, c.ours, "." not in "".join(c.numbers), [number.zfill(3) for number in c.numbers], c.name


def find(name: str) -> Claim:
    """The claim with this name or number.

    >>> find("d.7").name
    'binary-causal'
    """
    key = name.strip().lower().replace("_", "-")
    if key in modules():
        return _imported(modules()[key])
    claims = all_claims()
    matches = [c for c in claims if key in map(str.lower, (c.place, *c.numbers))]
    if len(matches) == 1:
        return matches[0]
    options = " or ".join(f"{c.name} ({c.place})" for c in matches)
    require(not matches, f"{name!r} is ambiguous: did you mean {options}?")
    names = [word for c in claims for word in (c.name, *c.numbers)]
    close = [n for n in names if key and key in n.lower()] or difflib.get_close_matches(name, names, cutoff=0.5)
    hint = f"did you mean {' or '.join(close[:4])}?" if close else "`prover list` shows them all"
    raise InputError(f"no claim is called {name!r}; {hint}")


def claims_in(path: Path) -> list[Claim]:
    """The claims that a user's Python file defines at its top level. This runs the file."""
    require(path.is_file(), f"{path}: no such file")
    try:
        found = runpy.run_path(str(path))
    except (Exception, SystemExit) as error:
        raise blamed(error, path) from error
    claims = list({id(value): value for value in found.values() if isinstance(value, Claim)}.values())
    require(bool(claims), f"{path} defines no claim; assign a prover.Claim to a name at its top level")
    return claims


def blamed(error: BaseException, path: Path) -> InputError:
    """An error in a user's claims file, as one line that names the place."""
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    return InputError(f"{path}{f', line {lines[-1]}' if lines else ''}: {kind}{error}")
