"""Real expressions as small trees, and closed rational intervals that hold their values."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor
from typing import TypeAlias, TypeVar

from prover.model.errors import InputError, require
from prover.model.numbers import Number, written

Ends: TypeAlias = tuple[Number, Number]
# Encloses one of ELEMENTARY on intervals, or raises Undefined. The model has no such arithmetic of its own.
Elementary: TypeAlias = Callable[..., Ends]
V = TypeVar("V")

RATIONAL = {"+": 2, "-": 2, "*": 2, "/": 2, "**": 2, "neg": 1, "abs": 1, "min": 2, "max": 2}
ELEMENTARY = {"exp": 1, "log": 1, "sqrt": 1, "sin": 1, "cos": 1, "tanh": 1, "atan": 1, "pi": 0}
BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "neg": 3, "**": 4}
MAX_POWER = 100
BITS = 128


class Undefined(InputError):
    """An expression has no finite enclosure on these intervals."""


@dataclass(frozen=True)
class Apply:
    """An operation on expressions. The exponent of `**` is a whole number."""

    op: str
    args: tuple["Expression", ...] = ()

    def __post_init__(self) -> None:
        arity = RATIONAL.get(self.op, ELEMENTARY.get(self.op))
        require(arity == len(self.args), f"{self.op} cannot take {len(self.args)} arguments")
        if self.op == "**":
            p = self.args[1]
            require(type(p) is int and 0 <= p <= MAX_POWER, f"a power is past the limit of {MAX_POWER}")


Expression: TypeAlias = Number | str | Apply  # a string is a variable


def evaluate(e: Expression, leaf: Callable[[Number | str], V], apply: Callable[..., V]) -> V:
    """The value of `e`, given that of each number or variable and `apply(op, *values)`."""
    return apply(e.op, *[evaluate(a, leaf, apply) for a in e.args]) if isinstance(e, Apply) else leaf(e)


def names(e: Expression) -> set[str]:
    """The variables and operations in `e`."""
    return evaluate(e, lambda a: {a} if isinstance(a, str) else set(), lambda op, *args: {op}.union(*args))


def substituted(e: Expression, values: Mapping[str, Expression]) -> Expression:
    def leaf(a: Number | str) -> Expression:
        return values.get(a, a) if isinstance(a, str) else a

    return evaluate(e, leaf, lambda op, *args: Apply(op, args))


def text(e: Expression, within: int = 0) -> str:
    """`e` in Python's syntax, bracketed if it binds less tightly than `within`.

    >>> text(Apply("*", ("x0", Apply("-", (1, "x0")))))
    'x0*(1 - x0)'
    """
    if isinstance(e, str):
        return e
    if not isinstance(e, Apply):
        words, level = written(e), 2 if e.denominator > 1 else 3 if e < 0 else 5
    elif e.op not in BINDING:
        words, level = e.op + f"({', '.join(map(text, e.args))})" * bool(e.args), 5
    elif (level := BINDING[e.op]) == 3:
        words = "-" + text(e.args[0], 4)
    else:
        sign = f" {e.op} " if level == 1 else e.op
        words = text(e.args[0], level + (e.op == "**")) + sign + text(e.args[1], level + 1)
    return f"({words})" if level < within else words


def enclose(e: Expression, box: Mapping[str, Ends], elementary: Elementary) -> Ends:
    """An interval that holds every value of `e` on `box`. Its existence shows that `e` is continuous there.

    >>> enclose(Apply("**", ("x0", 2)), {"x0": (-1, 2)}, elementary=None)
    (0, 4)
    """
    return evaluate(
        e,
        lambda a: box[a] if isinstance(a, str) else (a, a),
        lambda op, *args: outward(*(elementary if op in ELEMENTARY else rational)(op, *args)),
    )


def rational(op: str, first: Ends, second: Ends = (0, 0)) -> Ends:
    """The range of one of RATIONAL on [a, b] and [c, d]."""
    (a, b), (c, d) = first, second
    match op:
        case "+":
            return a + c, b + d
        case "-":
            return a - d, b - c
        case "*":
            corners = [p * q for p in ((a,) if a is b else first) for q in ((c,) if c is d else second)]
            return min(corners), max(corners)
        case "/":
            if c <= 0 <= d:
                raise Undefined("a divisor may be 0")
            return rational("*", first, (Fraction(1, d), Fraction(1, c)))
        case "**":
            a, b = first if c % 2 else rational("abs", first)
            return a ** int(c), b ** int(c)
        case "neg":
            return -b, -a
        case "abs":
            return max(0, a, -b), max(-a, b)
        case "min":
            return min(a, c), min(b, d)
        case "max":
            return max(a, c), max(b, d)
    raise InputError(f"{op} is no rational operation")


def outward(lo: Number, hi: Number) -> Ends:
    """Long ends are rounded outwards, since iterating a square would double their digits at each step."""
    if (abs(lo.numerator) | lo.denominator | abs(hi.numerator) | hi.denominator).bit_length() <= BITS:
        return lo, hi
    if max(-lo, hi) > 2**BITS:
        raise Undefined(f"a value may exceed 2^{BITS}")
    return Fraction(floor(lo * 2**BITS), 2**BITS), Fraction(ceil(hi * 2**BITS), 2**BITS)
