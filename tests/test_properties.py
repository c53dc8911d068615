"""The property language, against an evaluator that shares nothing with the monitor."""

import ast
import operator
import random

import pytest

from prover import InputError, Layer, Network, exact_outputs, readout
from prover.model.properties import Property

OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


def meaning(text, xs, ys, t):
    """The value of `text` at step t, straight from the definitions."""

    def at(e, t):
        if isinstance(e, ast.Constant):
            return e.value
        if isinstance(e, ast.Name):
            return t if e.id == "t" else {"x": xs, "y": ys}[e.id[0]][t - 1][int(e.id[1:])]
        if isinstance(e, ast.Call) and e.func.id == "prev":
            return at(e.args[0], t - 1) if t > 1 else 0
        if isinstance(e, ast.Call):
            return sum(bool(at(e.args[0], k)) for k in range(1, t + 1))
        if isinstance(e, ast.BoolOp):
            return (all if isinstance(e.op, ast.And) else any)(at(v, t) for v in e.values)
        if isinstance(e, ast.UnaryOp):
            return not at(e.operand, t) if isinstance(e.op, ast.Not) else -at(e.operand, t)
        if isinstance(e, ast.BinOp):
            return OPERATORS[type(e.op)](at(e.left, t), at(e.right, t))
        sides = [at(side, t) for side in (e.left, *e.comparators)]
        return all(OPERATORS[type(op)](a, b) for op, a, b in zip(e.ops, sides, sides[1:], strict=False))

    return at(ast.parse(text, mode="eval").body, t)


def random_text(rng, names, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice([*names, *names, "t", str(rng.randint(0, 3))])
    a, b, c = (random_text(rng, names, depth - 1) for _ in range(3))
    test, second = rng.choices(["==", "!=", "<", "<=", ">", ">="], k=2)
    k = rng.randint(-2, 4)
    return rng.choice(
        [
            *(f"({a} {op} {b})" for op in ("and", "or", "+", "-", test, test)),
            *(f"({op} {a})" for op in ("not", "-", f"{k} *")),
            *(f"{function}({a})" for function in ("prev", "count")),
            f"(count({a}) {test} {k})",
            f"({a} {test} {b} {second} {c})",
            f"({a} and {b} and {c})",
        ]
    )


@pytest.mark.parametrize("last", [Layer([[1, 1], [1, -1]]), readout([["1/2", -1], [1, 1]], beta="1/2")])
def test_monitor_agrees_with_the_definitions(last):
    rng = random.Random(1)
    network = Network(2, [Layer([[1, 0], ["1/2", "1/2"]], beta=1), last])
    for _ in range(600):
        text, assume = random_text(rng, ["x0", "x1", "y0", "y1"], 3), random_text(rng, ["x0", "x1"], 2)
        xs = [[rng.randint(0, 1), rng.randint(0, 1)] for _ in range(6)]
        ys = exact_outputs(network, xs)
        wanted = tuple(
            (not meaning(text, xs, ys, t), all(meaning(assume, xs, ys, k) for k in range(1, t + 1)))
            for t in range(1, 7)
        )
        assert exact_outputs(Property(text, assume).watch(network), xs) == wanted, (text, assume, xs)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("z0", "unknown variable 'z0'"),
        ("y01", "unknown variable 'y01'"),
        ("y1", "unknown variable 'y1': the network has only y0"),
        ("x2", "x0 to x1"),
        ("y0 && x0", "write `and`"),
        ("!y0", "write `not`"),
        ("x0 -> y0", "not a or b"),
        ("y0 # or x0", "'#' is not in the language"),
        ("y0 < 0.5", "'0.5' is not in the language"),
        ("y0 < 1e3", "column 6"),
        ("y0 = 1", "invalid syntax"),
        ("(y0", "never closed"),
        ("y0 * x0", "must be an integer"),
        ("y0 ** 2", "not in the language"),
        ("y0 is x0", "not in the language"),
        ("prev(y0, 2)", "one argument"),
        ("exit(0)", "unknown function 'exit'"),
        ("__import__('os')", "not in the language"),
        ("not " * 101 + "y0", "limit of 100 levels"),
        ("not " * 20_000 + "y0", "limit of 100 levels"),
        ("(" * 300 + "y0" + ")" * 300, "limit of 100 levels"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_text_gets_one_clear_line(text, message):
    with pytest.raises(InputError) as error:
        Property(text).watch(Network(2, [Layer([[1, 1]])]))
    assert message in str(error.value)
    assert "\n" not in str(error.value)


def test_a_long_sum_is_not_nesting():
    network = Network(700, [Layer([{0: 1}])])
    watched = Property(" + ".join(f"x{k}" for k in range(700)) + " <= 1").watch(network)
    assert exact_outputs(watched, [[1] + [0] * 699, [1] * 700]) == ((0, 1), (1, 1))


def test_an_assumption_cannot_speak_of_outputs():
    with pytest.raises(InputError, match="inputs and t only"):
        Property("y0", "x0 or 2 * prev(y0)")
