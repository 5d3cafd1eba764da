"""Eight 32-bit floats as one value inside a kernel, so that eight moves are compared with no branch.

The operators `+ - * /` work element by element, and a plain number stands for itself in every element.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from gbdtbots.kernels.vectors import broadcast, define_vector

VECTOR_SIZE = 8
_FLOATS, _INTEGERS = ir.VectorType(ir.FloatType(), VECTOR_SIZE), ir.VectorType(ir.IntType(32), VECTOR_SIZE)


class FloatVectorType(types.Type):  # type: ignore[misc]
    element = types.float32


_FLOAT_VECTOR = FloatVectorType("float_vector")
define_vector(
    _FLOAT_VECTOR,
    _FLOATS,
    {operator.add: "fadd", operator.sub: "fsub", operator.mul: "fmul", operator.truediv: "fdiv"},
)


def _vector(typing_context: Any, numbers: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(numbers)(context, builder, arguments[0]).data
        stored = ir.VectorType(context.get_data_type(numbers.dtype), VECTOR_SIZE)
        elements = builder.load(builder.bitcast(data, stored.as_pointer()), align=1)
        return elements if numbers.dtype == types.float32 else builder.sitofp(elements, _FLOATS)

    return _FLOAT_VECTOR(numbers), emit


def _where_zero(typing_context: Any, tested: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        is_zero = builder.fcmp_ordered("==", arguments[0], _FLOATS(None))
        return builder.select(
            is_zero, broadcast(context, builder, arguments[1], number, _FLOAT_VECTOR), _FLOATS(None)
        )

    return _FLOAT_VECTOR(_FLOAT_VECTOR, number), emit


def _highest(typing_context: Any, scores: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        # Positive floats order as their bits do, and the lowest three are given up to name the element.
        bits = builder.or_(
            builder.bitcast(arguments[0], _INTEGERS), _INTEGERS([VECTOR_SIZE - 1] * VECTOR_SIZE)
        )
        call_type = ir.FunctionType(ir.IntType(32), [_INTEGERS])
        maximum = cgutils.get_or_insert_function(builder.module, call_type, "llvm.vector.reduce.smax.v8i32")
        return builder.call(maximum, [builder.xor(bits, _INTEGERS(list(range(VECTOR_SIZE))))])

    return types.int32(_FLOAT_VECTOR), emit


vector: Callable[[Any], Any] = intrinsic(_vector)
"""Of a contiguous array of eight 32-bit floats or signed integers."""
where_zero: Callable[[Any, Any], Any] = intrinsic(_where_zero)
"""A number in the elements that are zero, and zero in the others."""
highest: Callable[[Any], int] = intrinsic(_highest)
"""A rank that grows with the highest positive score. `~rank & 7` is the first element that has it."""
