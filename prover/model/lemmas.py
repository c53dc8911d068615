"""Statements about all values of their parameters, and their wording."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from prover.model.symbols import Truth, sorted_as, unknowns, worded


class Wording:
    """Writes the expressions of one statement, and leaves nothing out: a long part is named in the legend."""

    def __init__(self) -> None:
        self._done: dict[Any, Any] = {}
        self._parts: list[str] = []

    def __call__(self, x: Any, binding: int = 0) -> str:
        return worded(x, binding, self._named, self._done)

    def _named(self, part: str) -> str:
        self._parts.append(part)
        return f"#{len(self._parts)}"

    @property
    def legend(self) -> str:
        return "".join(f" #{k} stands for ({part})." for k, part in enumerate(self._parts, 1))


def for_all(kinds: Mapping[str, str], given: Sequence[Truth], text: Wording) -> str:
    """The opening of a statement: its unknowns and its hypotheses."""
    names = {kind: [name for name in kinds if kinds[name] == kind] for kind in ("real", "integer")}
    ranges = " and ".join(f"all {kind} {', '.join(group)}" for kind, group in names.items() if group)
    hypotheses = " and ".join(text(h, 2) for h in given if h is not True)
    return f"For {ranges or 'these numbers'}" + f" with {hypotheses}" * bool(hypotheses)


@dataclass(frozen=True, eq=False)
class Lemma:
    """Wherever all of `given` hold, so does `goal`."""

    given: tuple[Truth, ...]
    goal: Truth

    def __post_init__(self) -> None:
        for condition in (*self.given, self.goal):
            sorted_as("c", condition)

    @cached_property
    def parameters(self) -> dict[str, str]:
        """The kind of each unknown, by name."""
        return unknowns([*self.given, self.goal])

    @property
    def statement(self) -> str:
        text = Wording()
        return f"{for_all(self.parameters, self.given, text)}: {text(self.goal)}.{text.legend}"

    @property
    def scope(self) -> str:
        return "all such values, in exact arithmetic"
