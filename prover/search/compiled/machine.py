"""What the step is written in: vectors of float64 as a Numba type, a few bit operations, and the two decorators.

Each operation is one LLVM instruction with strict IEEE 754 meaning. No fast-math flag is ever set.
"""

import hashlib
import operator
from collections.abc import Callable
from pathlib import Path
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

# Numba would notice a change only in the file of the function that it cached, and not in what that calls.
DIGEST = hashlib.sha256(b"".join(p.read_bytes() for p in sorted(Path(__file__).parent.glob("*.py")))).hexdigest()
# Compiled code allocates nothing, so it need not count references.
OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
I32, I64, DOUBLE = ir.IntType(32), ir.IntType(64), ir.DoubleType()


def inline(function: Callable[..., Any]) -> Any:
    """A piece of a compiled loop."""
    return njit(function, forceinline=True, no_cpython_wrapper=True, **OPTIONS)


def entry(function: Callable[..., Any]) -> Any:
    """A compiled loop that Python calls. It is cached beside the source, or else in the user's cache folder."""
    function.__qualname__ += f"_{DIGEST[:12]}"
    try:
        return njit(function, cache=True, **OPTIONS)
    except RuntimeError:  # neither folder can be written
        return njit(function, **OPTIONS)


class Vector(types.Type):  # type: ignore[misc]
    """So many float64 values, or truth values, side by side."""

    def __init__(self, count: int, truth: bool = False) -> None:
        super().__init__(f"Vector({count}, {truth})")
        self.count, self.truth = count, truth


@register_model(Vector)  # type: ignore[untyped-decorator]
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Vector) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.IntType(1) if kind.truth else DOUBLE, kind.count))


LANES, MASK = Vector(8), Vector(8, truth=True)


def _spread(builder: Any, value: Any, like: Any) -> Any:
    """A vector as it is, and a number in every lane."""
    if isinstance(value.type, ir.VectorType):
        return value
    first = builder.insert_element(like(ir.Undefined), value, I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(I32, like.count)(None))


def _llvm(builder: Any, name: str, *values: Any) -> Any:
    kind = values[0].type
    signature = ir.FunctionType(kind, [kind] * len(values))
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{kind.count}f64")
    return builder.call(function, values)


def _operator(function: Any, emit: Callable[..., Any], truth: bool = False) -> None:
    """Define `vector OP vector` and `vector OP number`."""

    def typer(a: Any, b: Any) -> Vector | None:
        return Vector(a.count, truth) if isinstance(a, Vector) and b in (a, types.float64) else None

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit(builder, args[0], _spread(builder, args[1], args[0].type))

    type_callable(function)(lambda context: typer)
    for second in (Vector, types.float64):
        lower_builtin(function, Vector, second)(lower)


_operator(operator.add, ir.IRBuilder.fadd)
_operator(operator.sub, ir.IRBuilder.fsub)
_operator(operator.mul, ir.IRBuilder.fmul)
_operator(operator.and_, ir.IRBuilder.and_, truth=True)
_operator(operator.or_, ir.IRBuilder.or_, truth=True)
_operator(operator.gt, lambda builder, a, b: builder.fcmp_ordered(">", a, b), truth=True)
_operator(operator.ge, lambda builder, a, b: builder.fcmp_ordered(">=", a, b), truth=True)
_operator(operator.eq, lambda builder, a, b: builder.fcmp_ordered("==", a, b), truth=True)
# These two are true of a NaN, so that "within the bound" catches whatever is not surely outside it.
_operator(operator.le, lambda builder, a, b: builder.fcmp_unordered("<=", a, b), truth=True)
_operator(operator.ne, lambda builder, a, b: builder.fcmp_unordered("!=", a, b), truth=True)


def _primitive(typed: Callable[..., Any]) -> Any:
    """`typed` takes a context and the arguments' types, and gives a signature and the code to emit."""
    return intrinsic(typed)


def _code(emit: Callable[..., Any]) -> Callable[..., Any]:
    return lambda context, builder, signature, args: emit(builder, *args)


def _address(context: Any, builder: Any, signature: Any, args: Any, count: int) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    element = context.get_data_type(signature.args[0].dtype)
    return builder.gep(data, [args[1]]), ir.VectorType(element, count)


def _loader(count: int) -> Any:
    def load(typing: Any, array: Any, at: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            address, kind = _address(context, builder, signature, args, count)
            value = builder.load(builder.bitcast(address, kind.as_pointer()), align=1)
            widen = builder.uitofp if isinstance(array.dtype, types.Integer) else builder.fpext
            return value if array.dtype == types.float64 else widen(value, ir.VectorType(DOUBLE, count))

        return Vector(count)(array, types.int64), emit

    return _primitive(load)


# load(array, at) gives array[at : at + 8] as float64, with no check of bounds.
load, load32, load64 = _loader(8), _loader(32), _loader(64)


@_primitive
def store(typing: Any, array: Any, at: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address, kind = _address(context, builder, signature, args, vector.count)
        builder.store(args[2], builder.bitcast(address, kind.as_pointer()), align=8)

    return (types.void(array, types.int64, vector), emit) if array.dtype == types.float64 else None


@_primitive
def spread(typing: Any, number: Any) -> Any:
    return LANES(types.float64), _code(lambda builder, x: _spread(builder, x, ir.VectorType(DOUBLE, 8)))


@_primitive
def lane(typing: Any, vector: Any, index: Any) -> Any:
    return types.float64(vector, types.int64), _code(ir.IRBuilder.extract_element)


@_primitive
def where(typing: Any, mask: Any, a: Any, b: Any) -> Any:
    return LANES(MASK, LANES, LANES), _code(ir.IRBuilder.select)


@_primitive
def size(typing: Any, vector: Any) -> Any:
    """The absolute value."""
    return vector(vector), _code(lambda builder, x: _llvm(builder, "fabs", x))


@_primitive
def fused(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a*b + c, rounded once or twice."""
    return a(a, b, a), _code(lambda builder, a, b, c: _llvm(builder, "fmuladd", a, _spread(builder, b, a.type), c))


@_primitive
def bits_of(typing: Any, mask: Any) -> Any:
    """Truth values as the bits of an integer."""
    return types.int64(MASK), _code(lambda builder, x: builder.zext(builder.bitcast(x, ir.IntType(8)), I64))


@_primitive
def mask_of(typing: Any, bits: Any) -> Any:
    """The lowest eight bits as truth values."""
    kind = ir.VectorType(ir.IntType(1), 8)
    return MASK(types.int64), _code(lambda builder, x: builder.bitcast(builder.trunc(x, ir.IntType(8)), kind))


@_primitive
def lowest_bit(typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), _code(lambda builder, x: builder.cttz(x, ir.IntType(1)(0)))


@_primitive
def rarely(typing: Any, condition: Any) -> Any:
    """The condition, with a hint to keep what it guards out of the way."""

    def emit(builder: Any, x: Any) -> Any:
        kind = ir.FunctionType(x.type, [x.type] * 2)
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.expect.i1"), [x, x.type(0)])

    return types.boolean(types.boolean), _code(emit)


@_primitive
def call(typing: Any, address: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """Call a C function of four integers."""
    kind = ir.FunctionType(I64, [I64] * 4).as_pointer()
    code = _code(lambda builder, to, *args: builder.call(builder.inttoptr(to, kind), args))
    return types.int64(*[types.int64] * 5), code


@inline
def least(a: Any, b: Any) -> Any:
    return where(b > a, a, b)


@inline
def most(a: Any, b: Any) -> Any:
    return where(a > b, a, b)
