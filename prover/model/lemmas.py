"""Statements about all values of their parameters, and their wording."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from prover.model.symbols import Truth, sorted_as, text, unknowns


def for_all(kinds: Mapping[str, str], given: Sequence[Truth]) -> str:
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
        return f"{for_all(self.parameters, self.given)}: {text(self.goal)}."

    @property
    def scope(self) -> str:
        return "all such values, in exact arithmetic"
