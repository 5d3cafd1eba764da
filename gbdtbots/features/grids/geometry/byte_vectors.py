"""64 bytes as one value inside a kernel: one cell of 64 boards.

The operators `& | + -` work element by element and wrap around, and an integer stands for itself in each.
A comparison gives 255 where it holds and 0 elsewhere. LLVM maps the vectors onto the processor's SIMD.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from gbdtbots.kernels.vectors import broadcast, define_vector, item_pointer

WIDTH = 64
_BYTES = ir.VectorType(ir.IntType(8), WIDTH)


class ByteVectorType(types.Type):  # type: ignore[misc]
    element = types.uint8


_VECTOR = ByteVectorType("byte_vector")
define_vector(
    _VECTOR, _BYTES, {operator.and_: "and_", operator.or_: "or_", operator.add: "add", operator.sub: "sub"}
)


def _binary(combine: Callable[[Any, Any, Any], Any]) -> Any:
    def define(typing_context: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            pairs = zip(arguments, signature.args, strict=True)
            return combine(builder, *(broadcast(context, builder, *pair, _VECTOR) for pair in pairs))

        return _VECTOR(left, right), emit

    return intrinsic(define)


def _llvm(name: str) -> Any:
    def call(builder: Any, left: Any, right: Any) -> Any:
        call_type = ir.FunctionType(_BYTES, [_BYTES, _BYTES])
        function = cgutils.get_or_insert_function(builder.module, call_type, f"llvm.{name}.v{WIDTH}i8")
        return builder.call(function, [left, right])

    return _binary(call)


def _comparison(sign: str) -> Any:
    return _binary(
        lambda builder, left, right: builder.sext(builder.icmp_unsigned(sign, left, right), _BYTES)
    )


def _load(typing_context: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(item_pointer(context, builder, signature, arguments, _BYTES), align=1)

    return _VECTOR(array, types.int64), emit


def _store(typing_context: Any, array: Any, index: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = broadcast(context, builder, arguments[2], vector, _VECTOR)
        builder.store(value, item_pointer(context, builder, signature, arguments, _BYTES), align=1)
        return context.get_dummy_value()

    return types.void(array, types.int64, vector), emit


def _any_set(typing_context: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = builder.bitcast(builder.icmp_unsigned("!=", arguments[0], _BYTES(None)), ir.IntType(WIDTH))
        return builder.icmp_unsigned("!=", flags, flags.type(0))

    return types.boolean(_VECTOR), emit


Binary = Callable[[Any, Any], Any]
load: Binary = intrinsic(_load)
"""The 64 bytes from an index of a flat array. Bounds are not checked."""
store: Callable[[Any, Any, Any], None] = intrinsic(_store)
any_set: Callable[[Any], bool] = intrinsic(_any_set)
minimum: Binary = _llvm("umin")
maximum: Binary = _llvm("umax")
plus: Binary = _llvm("uadd.sat")
"""Stops at 255."""
minus: Binary = _llvm("usub.sat")
"""Stops at 0."""
equal: Binary = _comparison("==")
unequal: Binary = _comparison("!=")
at_most: Binary = _comparison("<=")
