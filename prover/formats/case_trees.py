"""What the certificates of rule 3 share: a table of expressions, a table of facts, an instance and trees.

expressions  ["real", "x"], ["/", 1, "@0"], ...   "@k" is row k; other operands are numbers or true and false
facts        {"p": {"x x": 1, "": -2}, "is": ">"}  is x^2 - 2 > 0; {"cases": [[0, 1], [2]]} names earlier rows
trees        a list each, in prefix order, of {"split": row, "branches": 2}, {"cut": p, "branches": 2} and
             {"terms": [[weight, [rows], factor], ...]}
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias

import msgspec

from prover.formats.exact_json import number, shaped
from prover.kernel.cases import Contradiction, Cut, Split, Term, Tree
from prover.model.errors import InputError, require
from prover.model.numbers import Number, exact
from prover.model.polynomials import Either, Fact, Polynomial, collect
from prover.model.pulse import beat
from prover.model.symbols import KINDS, Expression, from_table, row_of, table

_Polynomial: TypeAlias = dict[str, int | str]
Operand: TypeAlias = bool | int | str


class _Fact(msgspec.Struct, forbid_unknown_fields=True):
    p: _Polynomial
    relation: Literal[">=", ">", "="] = msgspec.field(name="is")


class _Either(msgspec.Struct, forbid_unknown_fields=True):
    cases: list[list[int]]


class _Leaf(msgspec.Struct, forbid_unknown_fields=True):
    terms: list[tuple[int | str, list[int], _Polynomial]]


class _Split(msgspec.Struct, forbid_unknown_fields=True):
    split: int
    branches: int


class _Cut(msgspec.Struct, forbid_unknown_fields=True):
    cut: _Polynomial
    branches: int


class Shared(msgspec.Struct, forbid_unknown_fields=True):
    expressions: list[list[Operand]]
    given: list[Operand]
    goal: Operand
    instance: dict[str, int | str]
    facts: list[dict[str, Any]]
    trees: list[list[dict[str, Any]]]


class Writer:
    """Writes operands that are among `roots`."""

    def __init__(self, roots: Iterable[Any]) -> None:
        self._rows, self._index = table(roots)

    def __call__(self, x: Any) -> Operand:
        return _operand([self._index[x]] if isinstance(x, Expression) else x)

    def shared(self, lemma: Any, instance: Mapping[str, Number], trees: Sequence[Tree]) -> dict[str, Any]:
        facts: list[dict[str, Any]] = []
        rows: dict[Fact | Either, int] = {}

        def row(part: Fact | Either) -> int:
            if part not in rows:
                if isinstance(part, Either):
                    facts.append({"cases": [list(map(row, case)) for case in part.cases]})
                else:
                    facts.append({"p": _written(part.p), "is": part.relation})
                rows[part] = len(facts) - 1
            return rows[part]

        def flat(tree: Tree) -> list[dict[str, Any]]:
            if isinstance(tree, Contradiction):
                return [
                    {"terms": [[number(t.weight), list(map(row, t.facts)), _written(t.factor)] for t in tree.terms]}
                ]
            head = {"split": row(tree.either)} if isinstance(tree, Split) else {"cut": _written(tree.p)}
            return [{**head, "branches": len(tree.branches)}, *(entry for b in tree.branches for entry in flat(b))]

        return {
            "expressions": [[op, *map(_operand, operands)] for op, *operands in self._rows],
            "given": list(map(self, lemma.given)),
            "goal": self(lemma.goal),
            "instance": {name: number(value) for name, value in instance.items()},
            "facts": facts,
            "trees": list(map(flat, trees)),
        }


def _operand(x: Any) -> Operand:
    return f"@{x[0]}" if isinstance(x, list) else x if isinstance(x, bool | str) else number(x)


def _written(p: Polynomial) -> _Polynomial:
    return {" ".join(m): number(c) for m, c in p}


class Reader:
    """Reads operands, and holds the instance and the trees."""

    def __init__(self, file: Shared) -> None:
        require(all(row and type(row[0]) is str for row in file.expressions), "an expression lacks its operation")
        self._rows = from_table(r if r[0] in KINDS else [r[0], *map(_read, r[1:])] for r in file.expressions)
        self.given, self.goal = tuple(map(self, file.given)), self(file.goal)
        self.instance = {name: exact(value) for name, value in file.instance.items()}
        self._facts: list[Fact | Either] = []
        for entry in file.facts:
            beat()
            if "cases" in entry:
                cases = shaped(entry, _Either).cases
                self._facts.append(Either(tuple(tuple(self._part(k, Fact, Either) for k in case) for case in cases)))
            else:
                fact = shaped(entry, _Fact)
                self._facts.append(Fact(_polynomial(fact.p), fact.relation))
        self.trees = tuple(map(self._tree, file.trees))

    def __call__(self, data: Any) -> Any:
        return row_of(self._rows, _read(shaped(data, Operand)))  # type: ignore[arg-type]

    def _part(self, k: int, *kinds: type) -> Any:
        if not (0 <= k < len(self._facts) and isinstance(self._facts[k], kinds)):
            raise InputError(f"row {k} of the facts is missing, or is of the wrong kind")
        return self._facts[k]

    def _tree(self, entries: list[dict[str, Any]]) -> Tree:
        built: list[Tree] = []

        def branches(count: int) -> tuple[Tree, ...]:
            require(0 <= count <= len(built), f"a tree lacks a branch of a split in {count}")
            return tuple([built.pop() for _ in range(count)])

        for entry in reversed(entries):
            if "split" in entry:
                split = shaped(entry, _Split)
                built.append(Split(self._part(split.split, Either), branches(split.branches)))
            elif "cut" in entry:
                cut = shaped(entry, _Cut)
                built.append(Cut(_polynomial(cut.cut), branches(cut.branches)))
            else:
                terms = (
                    Term(exact(weight), tuple(self._part(k, Fact) for k in rows), _polynomial(factor))
                    for weight, rows, factor in shaped(entry, _Leaf).terms
                )
                built.append(Contradiction(tuple(terms)))
        require(len(built) == 1, f"an obligation needs one tree, and has {len(built)}")
        return built[0]


def _read(x: Any) -> Any:
    if isinstance(x, str) and x[:1] == "@" and x[1:].isdecimal() and len(x) < 12:
        return [int(x[1:])]
    return x if type(x) is bool else exact(x)


def _polynomial(data: _Polynomial) -> Polynomial:
    return collect((tuple(sorted(names.split())), exact(c)) for names, c in data.items())
