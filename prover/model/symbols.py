"""Unknowns, expressions and conditions, kept as they were written. The kernel expands them."""

import operator
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import partial, reduce
from typing import Any, NoReturn, TypeAlias, TypeVar

from prover.model.errors import InputError, require, within_limit
from prover.model.numbers import Number, Symbolic, brief, exact, lowest, written
from prover.model.polynomials import MAX_BITS, bits
from prover.model.pulse import beat

KINDS = ("real", "integer")
# A name is printed in statements, so it has no letter that is blank, a digit or the double of another.
LETTERS = "A-Za-z_αβγδεζηθλμξπρστφχψωΓΔΘΛΞΠΣΦΨΩ"
KEYWORDS = "all and else exactly false if not or then true when with".split()  # noqa: SIM905
# A word, or a network's value such as u1.0 or r1.0+1. The kernel's own variables start with "#".
WORD = rf"(?:[{LETTERS}][{LETTERS}0-9]*|[svcur][0-9]+\.[0-9]+(?:\+[0-9]+)?)"
NAME = re.compile(rf"{WORD}|prev\({WORD}\)")
LONGEST_TEXT = 1000


class Expression:
    """An operation and its operands. An unknown has a kind as its operation and a name as its operand."""

    __slots__ = ("op", "operands")

    op: str
    operands: tuple[Any, ...]

    def __init__(self, *_: Any) -> None:
        # Only `unknown` and `apply` make expressions, so the kernel meets none that they have not checked.
        raise InputError("symbols come from reals() and integers(), and conditions from comparing them")

    def __bool__(self) -> NoReturn:
        raise InputError(
            f"'{self}' has no truth value: join conditions with & | ~, and write a <= x <= b as (a <= x) & (x <= b)"
        )

    def __eq__(self, other: object) -> NoReturn:
        raise InputError(f"'{self}' cannot be compared with == or !=; use equal(a, b)")

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return text(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return _last_of, (table([self])[0],)  # flat, as a long sum is deeper than pickle can go


def _arithmetic(op: str, reflected: bool = False) -> Callable[["Symbol", Any], Any]:
    def method(self: "Symbol", other: Any) -> Any:
        if isinstance(other, Condition):
            raise InputError(f"'{other}' is a condition, not a number; where(condition, 1, 0) is one")
        if not isinstance(other, Symbol):
            if not isinstance(other, int | float | Fraction) and getattr(other, "ndim", None) != 0:
                return NotImplemented
            other = exact(other)
        return apply(op, other, self) if reflected else apply(op, self, other)

    return method


class Symbol(Expression, Symbolic):
    """A number that depends on unknowns. Comparing it gives a Condition."""

    __slots__ = ()
    __add__, __radd__ = _arithmetic("+"), _arithmetic("+", reflected=True)
    __sub__, __rsub__ = _arithmetic("-"), _arithmetic("-", reflected=True)
    __mul__, __rmul__ = _arithmetic("*"), _arithmetic("*", reflected=True)
    __truediv__, __rtruediv__ = _arithmetic("/"), _arithmetic("/", reflected=True)
    __lt__, __le__, __gt__, __ge__ = _arithmetic("<"), _arithmetic("<="), _arithmetic(">"), _arithmetic(">=")

    def __neg__(self) -> Any:
        return apply("neg", self)

    def __pow__(self, k: int) -> Any:
        require(type(k) is int, f"an exponent must be a whole number, not {k!r}")
        return apply("^", self, k) if k >= 0 else 1 / self**-k

    def __abs__(self) -> Any:
        return apply("abs", self)


class Condition(Expression):
    """True or false, depending on unknowns. Join conditions with & | ~."""

    __slots__ = ()

    def __and__(self, other: "Truth") -> Any:
        return apply("and", self, other)

    def __or__(self, other: "Truth") -> Any:
        return apply("or", self, other)

    def __invert__(self) -> Any:
        return apply("not", self)

    __rand__, __ror__ = __and__, __or__


Value: TypeAlias = Symbol | Number
Truth: TypeAlias = Condition | bool
Made = TypeVar("Made", bound=Expression)


def _quotient(a: Number, b: Number) -> Number:
    require(b != 0, "division by zero")
    return lowest(Fraction(a, b))


# Each operation: its operands and its result (n a number, c a condition), and what it does to constants.
OPERATIONS: dict[str, tuple[str, str, Callable[..., Any]]] = {
    "+": ("nn", "n", operator.add),
    "-": ("nn", "n", operator.sub),
    "*": ("nn", "n", operator.mul),
    "/": ("nn", "n", _quotient),
    "^": ("nn", "n", operator.pow),
    "neg": ("n", "n", operator.neg),
    "abs": ("n", "n", abs),
    "where": ("cnn", "n", lambda c, a, b: a if c else b),
    "<": ("nn", "c", operator.lt),
    "<=": ("nn", "c", operator.le),
    ">": ("nn", "c", operator.gt),
    ">=": ("nn", "c", operator.ge),
    "=": ("nn", "c", operator.eq),
    "not": ("c", "c", operator.not_),
    "and": ("cc", "c", operator.and_),
    "or": ("cc", "c", operator.or_),
    "implies": ("cc", "c", operator.le),
    "iff": ("cc", "c", operator.eq),
}
SORTS = {Symbol: "n", int: "n", Fraction: "n", Condition: "c", bool: "c"}
MAX_EXPONENT = 1000


def _made(sort: type[Made], op: str, *operands: Any) -> Made:
    x = object.__new__(sort)
    x.op, x.operands = op, operands
    return x


def unknown(kind: str, name: str) -> Symbol:
    if not (kind in KINDS and type(name) is str and NAME.fullmatch(name)) or name in KEYWORDS:
        raise InputError(f"{ascii(name)[:40]} cannot name an unknown")
    return _made(Symbol, kind, name)


def sorted_as(sort: str, x: Any) -> Any:
    """`x`, which must be a number (n) or a condition (c)."""
    if SORTS.get(type(x)) != sort:
        found = brief(x) if type(x) in (int, Fraction) else repr(x)[:60]
        raise InputError(f"expected {'a number' if sort == 'n' else 'a condition'}, found {found}")
    return x


def apply(op: str, *operands: Any) -> Any:
    """The operation on these operands: computed if they are all constants, else written down."""
    if op not in OPERATIONS or len(operands) != len(OPERATIONS[op][0]):
        raise InputError(f"there is no operation {op[:20]!r} of {len(operands)} operands")
    sorts, result, compute = OPERATIONS[op]
    for sort, x in zip(sorts, operands, strict=True):
        sorted_as(sort, x)
    if op == "^" and not (type(operands[1]) is int and 0 <= operands[1] <= MAX_EXPONENT):
        raise InputError(f"an exponent must be a whole number, at most {MAX_EXPONENT:,}")
    if not any(isinstance(x, Expression) for x in operands):
        size = bits(operands[0]) * operands[1] if op == "^" else sum(map(bits, operands))
        within_limit(size, MAX_BITS, "bits in a number")
        value = compute(*operands)
        return lowest(value) if type(value) is Fraction else value
    if op in ("+", "*", "and"):
        for a, b in (operands, operands[::-1]):
            if type(a) in (int, bool) and a == (op != "+"):
                return b
    return _made(Symbol if result == "n" else Condition, op, *operands)


def all_hold(conditions: Iterable[Truth]) -> Any:
    """The conjunction of the conditions.

    >>> all_hold([unknown("real", "a") > 0, True, unknown("real", "b") > 0])
    a > 0 and b > 0
    """
    return reduce(partial(apply, "and"), conditions, True)


def walk(roots: Iterable[Any], done: Mapping[Any, Any] = {}) -> Iterator[Expression]:
    """Each expression under `roots` that is not `done`, once, after its operands."""
    seen: set[Expression] = set()
    pending = [(root, False) for root in roots][::-1]
    while pending:
        x, ready = pending.pop()
        if ready:
            beat()
            yield x
        elif isinstance(x, Expression) and x not in seen and x not in done:
            seen.add(x)
            pending += [(x, True), *((operand, False) for operand in x.operands[::-1])]


def fold(root: Any, visit: Callable[..., Any], constant: Callable[[Any], Any], done: dict[Any, Any]) -> Any:
    """Compute from the leaves up: `visit(expression, *results of its operands)`. `done` remembers."""

    def result(x: Any) -> Any:
        return done[x] if isinstance(x, Expression) else constant(x)

    for x in walk([root], done):
        done[x] = visit(x) if x.op in KINDS else visit(x, *map(result, x.operands))
    return result(root)


def unknowns(roots: Iterable[Any]) -> dict[str, str]:
    """The kind of each unknown, by name."""
    kinds: dict[str, str] = {}
    for x in walk(roots):
        if x.op in KINDS and kinds.setdefault(x.operands[0], x.op) != x.op:
            raise InputError(f"{x} is used both as a real and as an integer")
    return dict(sorted(kinds.items()))


def substitute(root: Any, values: Mapping[str, Any]) -> Any:
    """With `values` for the unknowns that they name. Given all of them, this evaluates exactly.

    >>> substitute(1 / unknown("real", "x") > 2, {"x": Fraction(1, 3)})
    True
    """

    def visit(x: Expression, *operands: Any) -> Any:
        return values.get(x.operands[0], x) if x.op in KINDS else apply(x.op, *operands)

    return fold(root, visit, lambda constant: constant, {})


def table(roots: Iterable[Any]) -> tuple[list[list[Any]], dict[Expression, int]]:
    """The expressions as rows [operation, operands...], where [k] stands for row k, and each one's row."""
    index = {x: k for k, x in enumerate(walk(roots))}
    return [[x.op, *([index[a]] if isinstance(a, Expression) else a for a in x.operands)] for x in index], index


def from_table(rows: Iterable[list[Any]]) -> list[Expression]:
    found: list[Expression] = []
    for op, *operands in rows:
        beat()
        named = op in KINDS and len(operands) == 1
        x = unknown(op, operands[0]) if named else apply(op, *(row_of(found, a) for a in operands))
        require(isinstance(x, Expression), "a row of expressions holds no unknown")
        found.append(x)
    return found


def row_of(rows: list[Expression], x: Any) -> Any:
    if not isinstance(x, list):
        return x
    require(len(x) == 1 and type(x[0]) is int and 0 <= x[0] < len(rows), "an expression names no earlier row")
    return rows[x[0]]


def _last_of(rows: list[list[Any]]) -> Expression:
    return from_table(rows)[-1]


# How each operation is written, how tightly it binds, and how tightly each operand must.
FORMS: dict[str, tuple[str, int, tuple[int, ...]]] = {
    "+": ("{} + {}", 5, (5, 5)),
    "-": ("{} - {}", 5, (5, 6)),
    "*": ("{}*{}", 6, (6, 6)),
    "/": ("{}/{}", 6, (6, 7)),
    "^": ("{}^{}", 7, (8, 8)),
    "neg": ("-{}", 5, (6,)),
    "abs": ("|{}|", 8, (0,)),
    "where": ("({1} if {0} else {2})", 8, (0, 0, 0)),
    **{op: (f"{{}} {op} {{}}", 4, (5, 5)) for op in ("<", "<=", ">", ">=", "=")},
    "not": ("not {}", 3, (8,)),
    "and": ("{} and {}", 2, (2, 2)),
    "or": ("{} or {}", 1, (1, 1)),
    "implies": ("if {} then {}", 0, (1, 1)),
    "iff": ("{} exactly when {}", 0, (3, 3)),
}


def text(root: Any) -> str:
    """For a message: as a reader would write it, but cut short if it is long.

    >>> text((1 - unknown("real", "x")) ** 2 >= Fraction(1, 2))
    '(1 - x)^2 >= 1/2'
    """
    return worded(root, 0, lambda part: f"{part[:LONGEST_TEXT]}... [cut short]", {})


def worded(root: Any, binding: int, shorten: Callable[[str], str], done: dict[Any, Any]) -> str:
    """In brackets if it binds more loosely than `binding`, and with `shorten` of each part that is long."""

    def bracketed(part: tuple[str, int], least: int) -> str:
        return part[0] if part[1] >= least else f"({part[0]})"

    def constant(x: Any) -> tuple[str, int]:
        if type(x) is bool:
            return str(x).lower(), 8
        return written(x), 5 if x < 0 else 8 if x.denominator == 1 else 6

    def visit(x: Expression, *parts: tuple[str, int]) -> tuple[str, int]:
        if x.op in KINDS:
            return x.operands[0], 8
        form, binds, needs = FORMS[x.op]
        whole = form.format(*map(bracketed, parts, needs))
        return (whole, binds) if len(whole) <= LONGEST_TEXT else (shorten(whole), 8)

    return bracketed(fold(root, visit, constant, done), binding)
