"""Transitions and boxes from text or SymPy. Text is parsed, and never evaluated."""

import ast
import re
import warnings
from fractions import Fraction
from functools import reduce
from typing import Any

from prover.model.errors import MAX_NESTING, InputError, require, within_limit
from prover.model.expressions import ELEMENTARY, Apply, Ends, Expression
from prover.model.numbers import Number, exact, lowest, parse, scalars

VARIABLE = re.compile(r"t|[xy](0|[1-9]\d{0,2})?", re.ASCII)
SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
FUNCTIONS = ("abs", "min", "max", "sigmoid", *(name for name, arity in ELEMENTARY.items() if arity))
CONSTANTS = {"pi": Apply("pi"), "e": Apply("exp", (1,)), "E": Apply("exp", (1,))}
MAX_CHARACTERS = 20_000


def transitions(f: Any) -> tuple[tuple[Expression, ...], ...]:
    """A list or `;` parts the transitions that repeat in turn, and a tuple or `,` the outputs of one.

    >>> transitions("x, 0.5; y1, t")
    (('x0', Fraction(1, 2)), ('y1', 't'))
    """
    turns = f.split(";") if isinstance(f, str) else f if isinstance(f, list) else [f]
    return tuple(expressions(_written(turn)) for turn in turns)


def _written(f: Any) -> str:
    """SymPy prints Python's syntax, so one parser serves both."""
    if isinstance(f, str):
        return f
    if isinstance(f, tuple | list) or getattr(f, "is_Matrix", False):
        return ", ".join(map(_written, f))
    if not hasattr(f, "free_symbols"):
        require(not callable(f), "give f as text or as a SymPy expression, not as a Python function")
        return f"({exact(f)})"
    for symbol in map(str, f.free_symbols):
        _variable(symbol)
    for atom in f.atoms():
        if atom.is_Float:
            exact(float(atom))  # refuses a float that printing would shorten
    return str(f)


def expressions(text: str) -> tuple[Expression, ...]:
    """The expressions in `text`, parted by commas."""
    within_limit(len(text), MAX_CHARACTERS, "characters in a transition")
    source = " ".join(text.replace("^", "**").split())
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InputError(f"cannot read {text[:60]!r} as an expression such as x*y/2 + x") from None
    return tuple(_read(node, source, 1) for node in (tree.elts if isinstance(tree, ast.Tuple) else [tree]))


def _read(node: ast.expr, source: str, depth: int) -> Expression:
    within_limit(depth, MAX_NESTING, "levels of nesting")

    def inner(child: ast.expr) -> Expression:
        return _read(child, source, depth + 1)

    match node:
        case ast.Constant(value=int() | float()):
            return parse(ast.get_source_segment(source, node) or "")
        case ast.Name(id=name):
            return CONSTANTS.get(name) or _variable(name)
        case ast.UnaryOp(op=ast.UAdd()):
            return inner(node.operand)
        case ast.UnaryOp(op=ast.USub()):
            e = inner(node.operand)
            return Apply("neg", (e,)) if isinstance(e, str | Apply) else -e
        case ast.BinOp() if type(node.op) in SIGNS:
            return _binary(SIGNS[type(node.op)], inner(node.left), inner(node.right))
        case ast.Call(func=ast.Name(id=name), keywords=[]) if name.lower() in FUNCTIONS:
            within_limit(depth + len(node.args), MAX_NESTING, "levels of nesting")
            return _call(name.lower(), tuple(map(inner, node.args)))
    found = (ast.get_source_segment(source, node) or "")[:40]
    raise InputError(f"{found!r} is not supported; f may use + - * / ** and {', '.join(FUNCTIONS)}")


def _variable(name: str) -> str:
    known = "x0, x1, ... (the input), y0, y1, ... (the previous output) and t; x is x0 and y is y0"
    require(bool(VARIABLE.fullmatch(name)), f"unknown variable {name[:20]!r}; f may read {known}")
    return name + "0" * (name in ("x", "y"))


def _binary(op: str, a: Expression, b: Expression) -> Expression:
    if isinstance(b, str | Apply):
        return _exponential(a, b) if op == "**" else Apply(op, (a, b))
    if op == "/":
        require(b != 0, "f divides by zero")
        return Apply(op, (a, b)) if isinstance(a, str | Apply) else lowest(Fraction(a, b))
    if op != "**":
        return Apply(op, (a, b))
    if b < 0:
        return _binary("/", 1, _binary(op, a, -b))
    if b.denominator > 2:
        return _exponential(a, b)
    return Apply(op, (a if b.denominator == 1 else Apply("sqrt", (a,)), b.numerator))


def _exponential(base: Expression, exponent: Expression) -> Apply:
    return Apply("exp", (Apply("*", (exponent, Apply("log", (base,)))),))


def _call(name: str, args: tuple[Expression, ...]) -> Expression:
    if name in ("min", "max") and len(args) > 2:
        return reduce(lambda a, b: Apply(name, (a, b)), args)
    if name == "sigmoid":
        require(len(args) == 1, f"sigmoid cannot take {len(args)} arguments")
        return Apply("/", (Apply("+", (1, Apply("tanh", (Apply("/", (args[0], 2)),)))), 2))
    return Apply(name, args)


def box(K: Any) -> tuple[Ends, ...]:
    """The sides of a box: one pair or a list of them, or text.

    >>> box("[0, 1] x [-2, 2]") == box("0,1; -2,2") == box([(0, 1), (-2, 2)])
    True
    """
    if isinstance(K, str):
        K = [side.strip("[]() ").split(",") for side in re.split(r";|[])]\s*[x,]\s*[(\[]", K)]
    if getattr(K, "ndim", 0):
        K = scalars(K) if K.ndim == 1 else list(map(scalars, K))
    listed = isinstance(K, list | tuple) and all(isinstance(side, list | tuple) for side in K)
    sides: list[tuple[Number, Number]] = []
    for side in K if listed else [K]:
        paired = isinstance(side, list | tuple) and len(side) == 2
        require(paired, "K is a lower and an upper end, such as -1,1, or such a pair for each input: 0,1;-2,2")
        try:
            sides.append((exact(side[0]), exact(side[1])))
        except InputError as error:
            raise InputError(f"K: {error}") from None
    return tuple(sides)
