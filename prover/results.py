"""Verdicts: what was established, over which inputs, and what had to be trusted."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

from prover.assumptions import FACTS
from prover.model.errors import require
from prover.model.network import Network
from prover.model.specs import Rows

Verdict: TypeAlias = Literal["refuted", "undecided", "tested", "verified", "proved"]
VERDICTS: tuple[Verdict, ...] = ("refuted", "undecided", "tested", "verified", "proved")  # weakest first
SOFTWARE = ("kernel", "engine", "z3", "sympy", "arb")


@dataclass(frozen=True)
class Curves:
    """Points for a picture of a witness. An illustration: no verdict rests on it."""

    x_label: str
    y_label: str
    series: Mapping[str, Sequence[tuple[float, float]]]
    log_y: bool = False


@dataclass(frozen=True)
class Counterexample:
    """A checked witness: spike rows (a row a step, `step` counted from 1), named `values`, or both.

    `trusts` and `assumes` are what its refutation rests on, for an erratum that carries it away from its result.
    """

    input: Rows = ()
    step: int | None = None
    expected: Rows = ()
    got: Rows = ()
    network: Network | None = None
    values: Mapping[str, Any] = field(default_factory=dict)
    curves: Curves | None = None
    trusts: tuple[str, ...] = ()
    assumes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Erratum:
    """A defect of a paper's text. Without a counterexample it rests on reading, and refutes nothing.

    `statement`: false as printed. `proof`: true, but the printed argument fails. `typo`: a slip.
    """

    where: str
    kind: Literal["statement", "proof", "typo"]
    summary: str
    repair: str
    counterexample: Counterexample | None = None


@dataclass(frozen=True, repr=False)
class Result:
    """An answer. It is true only if nothing was refuted or left undecided.

    `notes` are lines for the reader, `details` are figures for programs, and `certificates` are what the
    kernel accepted for this very statement (those of `parts` stay with the parts).
    """

    verdict: Verdict
    statement: str
    scope: str
    trusts: tuple[str, ...] = ()
    assumes: tuple[str, ...] = ()
    name: str = ""
    seconds: float = 0.0
    parts: tuple["Result", ...] = ()
    errata: tuple[Erratum, ...] = ()
    counterexample: Counterexample | None = None
    notes: tuple[str, ...] = ()
    details: Mapping[str, Any] = field(default_factory=dict)
    certificates: tuple[Any, ...] = ()

    def __post_init__(self) -> None:
        require(self.verdict in VERDICTS, f"unknown verdict {self.verdict!r}")
        for fact in self.assumes:
            require(fact in FACTS, f"{fact!r} is not among the facts that may be assumed: {', '.join(FACTS)}")
        for tool in self.trusts:
            require(tool in SOFTWARE, f"{tool!r} is not among the trusted software: {', '.join(SOFTWARE)}")
        require(not self or bool(self.trusts), "a verdict must name the software that it rests on")
        for part in self.parts:
            require(weakest(self.verdict, part.verdict) == self.verdict, "a claim is stronger than its part")

    def __bool__(self) -> bool:
        return self.verdict not in ("refuted", "undecided")

    def named(self, name: str) -> "Result":
        return replace(self, name=name)

    def noting(self, *notes: str) -> "Result":
        return replace(self, notes=self.notes + notes)

    def __repr__(self) -> str:
        from prover.report.terminal import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from prover.report.notebook import result_html

        return result_html(self)


def weakest(*verdicts: Verdict) -> Verdict:
    return min(verdicts, key=VERDICTS.index)


def undecided(statement: str, why: str) -> Result:
    """No answer. `why` says how far the work got."""
    return Result("undecided", statement, why)


def decided(
    statement: str,
    holds: bool,
    *,
    scope: str,
    trusts: Sequence[str],
    assumes: Sequence[str] = (),
    at_most: Verdict = "proved",
    witness: Counterexample | None = None,
) -> Result:
    """The outcome of a finished computation outside the kernel: `at_most` if it holds, else refuted.

    >>> decided("7 is odd.", 7 % 2 == 1, scope="one number", trusts=["engine"]).verdict
    'proved'
    """
    if holds is True:
        return Result(at_most, statement, scope, tuple(trusts), tuple(assumes))
    if holds is False:
        return Result("refuted", statement, scope, tuple(trusts), tuple(assumes), counterexample=witness)
    raise TypeError(f"a check must end in True or False, not {holds!r}")


def all_of(
    statement: str,
    parts: Iterable[Result],
    *,
    scope: str,
    at_most: Verdict = "verified",
    assumes: Sequence[str] = (),
) -> Result:
    """A statement that rests on `parts`, and is no stronger than the weakest.

    Pass `at_most="proved"` only if the parts and `assumes` amount to the statement in full.
    """
    parts = tuple(parts)
    if not parts:
        return undecided(statement, "there is no case to check")
    return Result(
        weakest(at_most, *(part.verdict for part in parts)),
        statement,
        scope,
        tuple(tool for tool in SOFTWARE if any(tool in part.trusts for part in parts)),
        tuple(dict.fromkeys([*assumes, *(fact for part in parts for fact in part.assumes)])),
        parts=parts,
        counterexample=next((part.counterexample for part in parts if part.verdict == "refuted"), None),
    )


def every(statement: str, cases: Iterable[Result], *, scope: str, at_most: Verdict = "verified") -> Result:
    """Like `all_of`, for many cases of one kind: stops at the first that fails, and lists only that one."""
    seen: list[Result] = []
    for case in cases:
        if not case:
            return all_of(statement, [case], scope=f"{scope}; stopped at case {len(seen) + 1}")
        seen.append(case)
    whole = all_of(statement, seen, scope=scope, at_most=at_most)
    if not all(map(is_certified, seen)):
        return replace(whole, parts=())
    return replace(whole, parts=(), certificates=tuple(c for case in seen for c in certificates_of(case)))


def certificates_of(result: Result) -> list[Any]:
    return [*result.certificates, *(c for part in result.parts for c in certificates_of(part))]


def is_certified(result: Result) -> bool:
    return bool(result.certificates) or (bool(result.parts) and all(map(is_certified, result.parts)))


def witness(result: Result) -> Counterexample:
    """The counterexample of a refutation. An erratum built on it cannot outlive its evidence."""
    if result.verdict == "undecided":
        from prover.budget import Exhausted

        raise Exhausted(result.scope)
    if result.verdict != "refuted" or result.counterexample is None:
        raise RuntimeError(f"expected a counterexample, but this is {result.verdict}: {result.statement}")
    found = result.counterexample
    return replace(found, trusts=(*found.trusts, *result.trusts), assumes=(*found.assumes, *result.assumes))


def exit_code(results: Iterable[Result]) -> int:
    verdicts = {result.verdict for result in results}
    return 1 if "refuted" in verdicts else 3 if "undecided" in verdicts else 0
