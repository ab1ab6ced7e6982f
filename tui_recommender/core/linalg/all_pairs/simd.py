"""Explicit SIMD vectors of `SIMD_WIDTH` lanes for Numba kernels.

Numba auto-vectorises only simple loops over memory. Here `load` reads array elements into one register-resident value,
on which arithmetic and comparisons are elementwise. The intrinsics can be called only from compiled code.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types

from ..arrays import Array

SIMD_WIDTH = 32
_CACHE_LINE_BYTES = 64
_INT32 = ir.IntType(32)

# An intrinsic receives the argument types of a call, and returns its signature and its code generator.
_intrinsic: Callable[[Any], Any] = extending.intrinsic


def allocate_aligned(size: int, dtype: type) -> Array:
    """Return zeros aligned to a cache line. A vector that straddles two lines takes twice as long to load."""
    byte_count = size * np.dtype(dtype).itemsize
    buffer = np.zeros(byte_count + _CACHE_LINE_BYTES, np.uint8)
    start = -buffer.ctypes.data % _CACHE_LINE_BYTES
    return buffer[start : start + byte_count].view(dtype)


class Vector(types.Type):
    """The Numba type of SIMD_WIDTH numbers or booleans."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@extending.register_model(Vector)
class _VectorModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, SIMD_WIDTH))  # type: ignore[no-untyped-call]


@_intrinsic
def make_zeros(_: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.get_constant_null(signature.return_type)

    return Vector(array.dtype)(array), generate


@_intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """Return `array[start : start + SIMD_WIDTH]`, without a bounds check."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _get_pointer(context, builder, signature, arguments, SIMD_WIDTH)
        return builder.load(address, align=array.dtype.bitwidth // 8)

    return Vector(array.dtype)(array, types.intp), generate


@_intrinsic
def load_pairs(_: Any, array: Any, start: Any) -> Any:
    """Deinterleave 2 × SIMD_WIDTH elements from `start` on into the even and the odd elements."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _get_pointer(context, builder, signature, arguments, 2 * SIMD_WIDTH)
        interleaved = builder.load(address, align=array.dtype.bitwidth // 8)
        lane_indices = ir.VectorType(_INT32, SIMD_WIDTH)
        evens = builder.shuffle_vector(interleaved, interleaved, lane_indices(list(range(0, 2 * SIMD_WIDTH, 2))))
        odds = builder.shuffle_vector(interleaved, interleaved, lane_indices(list(range(1, 2 * SIMD_WIDTH, 2))))
        return context.make_tuple(builder, signature.return_type, [evens, odds])

    two_vectors = types.UniTuple(Vector(array.dtype), 2)  # type: ignore[no-untyped-call]
    return two_vectors(array, types.intp), generate


@_intrinsic
def store(_: Any, array: Any, start: Any, value: Any) -> Any:
    """Assign a vector or a scalar to `array[start : start + SIMD_WIDTH]`, without a bounds check."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = _to_vector(context, builder, arguments[2], value, array.dtype)
        address = _get_pointer(context, builder, signature, arguments, SIMD_WIDTH)
        builder.store(vector, address, align=array.dtype.bitwidth // 8)

    return types.void(array, types.intp, value), generate


@_intrinsic
def to_float64(_: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _to_vector(context, builder, arguments[0], vector, types.float64)

    return Vector(types.float64)(vector), generate


@_intrinsic
def cast_like(_: Any, vector: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _to_vector(context, builder, arguments[0], vector, array.dtype)

    return Vector(array.dtype)(vector, array), generate


@_intrinsic
def to_bitmask(_: Any, mask: Any) -> Any:
    """Return a boolean vector as an integer in which bit i is lane i."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(arguments[0], ir.IntType(SIMD_WIDTH))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(mask), generate


@_intrinsic
def where(_: Any, mask: Any, if_true: Any, if_false: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        alternative = _to_vector(context, builder, arguments[2], if_false, if_true.dtype)
        return builder.select(arguments[0], arguments[1], alternative)

    return if_true(mask, if_true, if_false), generate


@_intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]` into the CPU cache. An out-of-bounds `index` is safe."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(_get_pointer(context, builder, signature, arguments, 1), ir.IntType(8).as_pointer())
        function_type = ir.FunctionType(ir.VoidType(), [address.type, _INT32, _INT32, _INT32])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=function_type)
        read_access, high_locality, data_cache = _INT32(0), _INT32(3), _INT32(1)
        builder.call(function, [address, read_access, high_locality, data_cache])

    return types.void(array, types.intp), generate


@_intrinsic
def count_bits(_: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return bits(bits), generate


@_intrinsic
def count_trailing_zeros(_: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return bits(bits), generate


def _get_pointer(context: Any, builder: Any, signature: Any, arguments: Any, length: int) -> Any:
    """Return a pointer to `length` elements, for an intrinsic whose first arguments are an array and an index."""
    array_type = signature.args[0]
    array = context.make_array(array_type)(context, builder, arguments[0])
    vector_type = ir.VectorType(context.get_value_type(array_type.dtype), length)
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), vector_type.as_pointer())


def _to_vector(context: Any, builder: Any, value: Any, value_type: Any, dtype: Any) -> Any:
    """Return a vector of `dtype`, by broadcasting a scalar or by widening a vector."""
    vector_type = context.get_value_type(Vector(dtype))
    if value_type == Vector(dtype):
        return value
    if isinstance(value_type, Vector) and isinstance(value_type.dtype, types.Integer):
        return builder.sitofp(value, vector_type)
    if isinstance(value_type, Vector):
        return builder.fpext(value, vector_type)
    scalar = context.cast(builder, value, value_type, dtype)
    first_lane = builder.insert_element(vector_type(ir.Undefined), scalar, _INT32(0))
    return builder.shuffle_vector(first_lane, first_lane, ir.VectorType(_INT32, SIMD_WIDTH)(None))


def _define_operator(function: Any, instruction: str, comparison: str | None = None) -> None:
    """Overload `function` for a left vector operand and a right operand that `_to_vector` accepts."""

    @_intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            operands = arguments[0], _to_vector(context, builder, arguments[1], right, left.dtype)
            if comparison is None:
                return getattr(builder, instruction)(*operands)
            return getattr(builder, instruction)(comparison, *operands)

        result = left if comparison is None else Vector(types.boolean)
        return result(left, right), generate

    @extending.overload(function)
    def select_implementation(left, right):  # type: ignore[no-untyped-def]  # Numba matches the signatures
        if isinstance(left, Vector):
            return lambda left, right: apply(left, right)
        return None


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
_define_operator(operator.and_, "and_")
_define_operator(operator.or_, "or_")
_define_operator(operator.gt, "fcmp_ordered", ">")
_define_operator(operator.ge, "fcmp_ordered", ">=")
