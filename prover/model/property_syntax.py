"""The property language: Python's expression syntax, parsed into a small tree and never evaluated."""

import ast
import re
from typing import Any, TypeAlias

from prover.model.errors import MAX_NESTING, InputError, require

# ("number", 3), ("x", 0), ("y", 0), ("t",), ("sum", (factor, e), ...), (comparison, e, e),
# ("and", e, ...), ("or", e, ...), ("not", e), ("prev", e) or ("count", e).
Expression: TypeAlias = tuple[Any, ...]

MAX_LENGTH = 100_000
LANGUAGE = "x0, ..., y0, ..., t, integers, and or not + - * == != < <= > >=, prev(e) and count(e)"
COMPARISONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
STRAY = re.compile(r"(?<!\d)\d*\.\d+|[^\w\s()+*<>=!,-]|!(?!=)|->|=>", re.ASCII)
CHANNEL = re.compile(r"([xy])(0|[1-9]\d{0,8})", re.ASCII)
HINTS = {"&": "and", "|": "or", "!": "not", "~": "not", "^": "!=", "->": "not a or b", "=>": "not a or b"}


def parse(text: str) -> Expression:
    """The tree of a property.

    >>> parse("not prev(y0)")
    ('not', ('prev', ('y', 0)))
    """
    require(bool(text.strip()), "it is empty")
    require(len(text) <= MAX_LENGTH, f"it is past the limit of {MAX_LENGTH:,} characters")
    if stray := STRAY.search(text):
        hint = f"write `{HINTS[stray[0]]}`" if stray[0] in HINTS else f"it has {LANGUAGE}"
        raise InputError(f"{stray[0][:20]!r} is not in the language; {hint}")
    try:
        return _tree(ast.parse(" ".join(text.split()), mode="eval").body, 0)
    except SyntaxError as error:
        if "nested" not in error.msg:
            column = f" at column {error.offset}" if error.offset else ""
            raise InputError(f"{error.msg.split('.')[0].split(';')[0]}{column}") from None
    except (RecursionError, MemoryError):
        pass
    raise InputError(f"the nesting is past the limit of {MAX_NESTING} levels")


def _tree(node: ast.expr, depth: int) -> Expression:
    if depth > MAX_NESTING:
        raise RecursionError

    def inner(child: ast.expr) -> Expression:
        return _tree(child, depth + 1)

    match node:
        case ast.Constant(value=int(value)):
            return "number", int(value)
        case ast.Name(id="t"):
            return ("t",)
        case ast.Name(id=name):
            if channel := CHANNEL.fullmatch(name):
                return channel[1], int(channel[2])
            raise InputError(f"unknown variable {name[:40]!r}; the variables are x0, ..., y0, ... and t")
        case ast.Call(func=ast.Name(id="prev" | "count" as name), args=args, keywords=keywords):
            require(len(args) == 1 and not keywords, f"{name} takes one argument")
            return name, inner(args[0])
        case ast.Call(func=ast.Name(id=name)):
            raise InputError(f"unknown function {name[:40]!r}; the functions are prev and count")
        case ast.BoolOp(op=op, values=values):
            return "and" if isinstance(op, ast.And) else "or", *map(inner, values)
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return "not", inner(operand)
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as op, operand=operand):
            return "sum", (-1 if isinstance(op, ast.USub) else 1, inner(operand))
        case ast.BinOp(op=ast.Add() | ast.Sub()):
            terms = []  # a long sum leans left, and is no nesting to its writer
            while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
                terms.append((-1 if isinstance(node.op, ast.Sub) else 1, inner(node.right)))
                node = node.left
            return "sum", (1, inner(node)), *terms[::-1]
        case ast.BinOp(op=ast.Mult(), left=left, right=right):
            match inner(left), inner(right):
                case (("number", k), other) | (other, ("number", k)):
                    return "sum", (k, other)
                case (("sum", (sign, ("number", k))), other) | (other, ("sum", (sign, ("number", k)))):
                    return "sum", (sign * k, other)
            raise InputError("one side of * must be an integer")
        case ast.Compare(left=left, ops=ops, comparators=rest) if all(type(op) in COMPARISONS for op in ops):
            sides = [inner(side) for side in (left, *rest)]
            links = [(COMPARISONS[type(op)], sides[i], sides[i + 1]) for i, op in enumerate(ops)]
            return links[0] if len(links) == 1 else ("and", *links)
    raise InputError(f"what starts at column {node.col_offset + 1} is not in the language, which has {LANGUAGE}")
