"""What the step is written in: vectors of float64 as a Numba type, a few bit operations, and three decorators.

Each operation is one LLVM instruction with its strict IEEE 754 meaning. No fast-math flag is ever set.
"""

import hashlib
import operator
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from prover.model.rule import RESETS

# Numba would notice a change only in the file of the function that it cached: not in what that calls, nor in the
# order of the resets, which it compiles in as constants.
SOURCE = b"".join(p.read_bytes() for p in sorted(Path(__file__).parent.glob("*.py")))
DIGEST = hashlib.sha256(SOURCE + " ".join(RESETS).encode()).hexdigest()
# Compiled code allocates nothing, so it need not count references.
OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
I1, I32, I64, DOUBLE = ir.IntType(1), ir.IntType(32), ir.IntType(64), ir.DoubleType()
EIGHT, TRUTHS, BYTE = ir.VectorType(DOUBLE, 8), ir.VectorType(I1, 8), ir.IntType(8)


def inline(function: Callable[..., Any]) -> Any:
    """A piece of a compiled loop."""
    return njit(function, forceinline=True, no_cpython_wrapper=True, **OPTIONS)


def aside(function: Callable[..., Any]) -> Any:
    """A piece that is too long or too rare to be copied to each place that calls it."""
    return njit(function, no_cpython_wrapper=True, **OPTIONS)


def entry(function: Callable[..., Any]) -> Any:
    """A compiled loop that Python calls. It is cached beside the source, or else in the user's cache folder."""
    function.__qualname__ += f"_{DIGEST[:12]}"
    try:
        return njit(function, cache=True, **OPTIONS)
    except RuntimeError:  # neither folder can be written
        return njit(function, **OPTIONS)


class Vector(types.Type):  # type: ignore[misc]
    """So many float64 values, or truth values, in parts of eight. LLVM fits a part to the processor's registers."""

    def __init__(self, count: int, truth: bool = False) -> None:
        super().__init__(f"Vector({count}, {truth})")
        self.count, self.truth = count, truth


@register_model(Vector)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Vector) -> None:
        super().__init__(manager, kind, ir.ArrayType(TRUTHS if kind.truth else EIGHT, kind.count // 8))


def _by_parts(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Code that does `emit` to each part of its vectors. A number stands in every lane."""

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def parts(value: Any) -> list[Any]:
            if value.type != DOUBLE:
                return list(cgutils.unpack_tuple(builder, value))
            first = builder.insert_element(EIGHT(ir.Undefined), value, I32(0))
            return [builder.shuffle_vector(first, first, ir.VectorType(I32, 8)(None))] * (count // 8)

        count = signature.return_type.count
        return cgutils.pack_array(builder, [emit(builder, *row) for row in zip(*map(parts, args), strict=True)])

    return code


def _llvm(builder: Any, name: str, *values: Any) -> Any:
    kind = values[0].type
    name = f"llvm.{name}.{'v8f64' if kind == EIGHT else kind}"
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind, [kind] * len(values)), name)
    return builder.call(function, values)


def _operator(function: Any, emit: Callable[..., Any], truth: bool = False) -> None:
    """Define `vector OP vector` and `vector OP number`."""

    def typer(a: Any, b: Any) -> Vector | None:
        return Vector(a.count, truth) if isinstance(a, Vector) and b in (a, types.float64) else None

    type_callable(function)(lambda context: typer)
    for second in (Vector, types.float64):
        lower_builtin(function, Vector, second)(_by_parts(emit))


_operator(operator.add, ir.IRBuilder.fadd)
_operator(operator.sub, ir.IRBuilder.fsub)
_operator(operator.mul, ir.IRBuilder.fmul)
_operator(operator.and_, ir.IRBuilder.and_, truth=True)
_operator(operator.gt, lambda builder, a, b: builder.fcmp_ordered(">", a, b), truth=True)
_operator(operator.ge, lambda builder, a, b: builder.fcmp_ordered(">=", a, b), truth=True)
# These two are true of a NaN, so that "within the bound" catches whatever is not surely outside it.
_operator(operator.le, lambda builder, a, b: builder.fcmp_unordered("<=", a, b), truth=True)
_operator(operator.ne, lambda builder, a, b: builder.fcmp_unordered("!=", a, b), truth=True)


def _primitive(typed: Callable[..., Any]) -> Any:
    """`typed` takes a context and the arguments' types, and gives a signature and the code to emit."""
    return intrinsic(prefer_literal=typed.__name__ == "zeros")(typed)


def _code(emit: Callable[..., Any]) -> Callable[..., Any]:
    return lambda context, builder, signature, args: emit(builder, *args)


def _data(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    """The address of an array's first number. The others must follow it without gaps."""
    if kind.layout != "C":
        raise TypeError(f"{kind} is not contiguous")
    return context.make_array(kind)(context, builder, array).data


@_primitive
def bare(typing: Any, arrays: Any) -> Any:
    """A named tuple with plain pointers for its flat arrays of numbers, which are quicker to index."""
    flat = [isinstance(k, types.Array) and k.ndim == 1 and isinstance(k.dtype, types.Number) for k in arrays]
    kinds = [types.CPointer(kind.dtype) if is_flat else kind for kind, is_flat in zip(arrays, flat, strict=True)]

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = zip(arrays, flat, cgutils.unpack_tuple(builder, args[0]), strict=True)
        parts = [_data(context, builder, kind, v) if is_flat else v for kind, is_flat, v in values]
        return context.make_tuple(builder, signature.return_type, parts)

    return types.BaseTuple.from_types(kinds, arrays.instance_class)(arrays), emit


@_primitive
def zeros(typing: Any, count: Any) -> Any:
    """A vector of a constant width. Other vectors take their width from one given as `like`."""
    return Vector(count.literal_value)(count), _code(lambda *_: ir.ArrayType(EIGHT, count.literal_value // 8)(None))


def _addresses(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    memory, kind = args[0], signature.args[0]
    data = _data(context, builder, kind, memory) if isinstance(kind, types.Array) else memory
    part = ir.VectorType(context.get_data_type(kind.dtype), 8)
    first = builder.bitcast(builder.gep(data, [args[1]]), part.as_pointer())
    return [builder.gep(first, [I64(k)]) for k in range(signature.args[2].count // 8)]


@_primitive
def load(typing: Any, memory: Any, at: Any, like: Any) -> Any:
    """The numbers from memory[at] on, as float64. Nothing checks the bounds."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        widen = builder.uitofp if isinstance(memory.dtype, types.Integer) else builder.fpext
        parts = [builder.load(address, align=1) for address in _addresses(context, builder, signature, args)]
        return cgutils.pack_array(builder, [part if part.type == EIGHT else widen(part, EIGHT) for part in parts])

    return like(memory, types.int64, like), emit


@_primitive
def store(typing: Any, memory: Any, at: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        for k, address in enumerate(_addresses(context, builder, signature, args)):
            builder.store(builder.extract_value(args[2], k), address, align=8)

    return (types.void(memory, types.int64, vector), emit) if memory.dtype == types.float64 else None


@_primitive
def spread(typing: Any, number: Any, like: Any) -> Any:
    return like(types.float64, like), _by_parts(lambda builder, x, _: x)


@_primitive
def where(typing: Any, mask: Any, a: Any, b: Any) -> Any:
    return a(mask, a, a), _by_parts(ir.IRBuilder.select)


@_primitive
def least(typing: Any, a: Any, b: Any) -> Any:
    return a(a, a), _by_parts(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))


@_primitive
def most(typing: Any, a: Any, b: Any) -> Any:
    return a(a, a), _by_parts(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


@_primitive
def size(typing: Any, vector: Any) -> Any:
    """The absolute value."""
    return vector(vector), _by_parts(lambda builder, x: _llvm(builder, "fabs", x))


@_primitive
def fused(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a*b + c, rounded once or twice."""
    return a(a, b, a), _by_parts(lambda builder, *parts: _llvm(builder, "fmuladd", *parts))


@_primitive
def bits_of(typing: Any, mask: Any) -> Any:
    """Truth values as the bits of an integer."""

    def emit(builder: Any, x: Any) -> Any:
        parts = [builder.zext(builder.bitcast(part, BYTE), I64) for part in cgutils.unpack_tuple(builder, x)]
        return reduce(builder.or_, [builder.shl(part, I64(8 * k)) for k, part in enumerate(parts)])

    return types.int64(mask), _code(emit)


@_primitive
def some(typing: Any, mask: Any) -> Any:
    """Whether any lane is true."""

    def emit(builder: Any, x: Any) -> Any:
        joined = builder.bitcast(reduce(builder.or_, cgutils.unpack_tuple(builder, x)), BYTE)
        return builder.icmp_unsigned("!=", joined, BYTE(0))

    return types.boolean(mask), _code(emit)


@_primitive
def mask_of(typing: Any, bits: Any, like: Any) -> Any:
    """The lowest bits as truth values."""

    def emit(builder: Any, x: Any, _: Any) -> Any:
        parts = [builder.trunc(builder.lshr(x, I64(first)), BYTE) for first in range(0, like.count, 8)]
        return cgutils.pack_array(builder, [builder.bitcast(part, TRUTHS) for part in parts])

    return Vector(like.count, truth=True)(types.int64, like), _code(emit)


@_primitive
def lowest_bit(typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), _code(lambda builder, x: builder.cttz(x, I1(0)))


@_primitive
def less_one(typing: Any, bits: Any) -> Any:
    """bits - 1, wrapping round. Numba's own subtraction is undefined if it overflows, as it does for bit 63 alone."""
    return types.int64(types.int64), _code(lambda builder, x: builder.sub(x, I64(1)))


@_primitive
def ones(typing: Any, bits: Any) -> Any:
    """How many bits are set."""
    return types.int64(types.int64), _code(lambda builder, x: builder.ctpop(x))


@_primitive
def rarely(typing: Any, condition: Any) -> Any:
    """The condition, with a hint to keep what it guards out of the way."""
    return types.boolean(types.boolean), _code(lambda builder, x: _llvm(builder, "expect", x, I1(0)))


@_primitive
def call(typing: Any, address: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """Call a C function of four integers."""
    kind = ir.FunctionType(I64, [I64] * 4).as_pointer()
    code = _code(lambda builder, to, *args: builder.call(builder.inttoptr(to, kind), args))
    return types.int64(*[types.int64] * 5), code


@type_callable(len)  # type: ignore[untyped-decorator]
def _length(context: Any) -> Any:
    return lambda vector: types.int64 if isinstance(vector, Vector) else None


lower_builtin(len, Vector)(lambda context, builder, signature, args: I64(signature.args[0].count))
