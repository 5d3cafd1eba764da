"""Eight 32-bit floats as one value inside a kernel, so that eight moves are compared with no branch.

The operators `+ - * /` work lane by lane, and a plain number stands for itself in every lane.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from gbdtbots.game.vectors import broadcast, define_vector

LANES = 8
_FLOATS, _INTEGERS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(32), LANES)


class OctetType(types.Type):  # type: ignore[misc]
    lane = types.float32


_OCTET = OctetType("octet")
define_vector(
    _OCTET,
    _FLOATS,
    {operator.add: "fadd", operator.sub: "fsub", operator.mul: "fmul", operator.truediv: "fdiv"},
)


def _octet(typing_context: Any, numbers: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(numbers)(context, builder, arguments[0]).data
        stored = ir.VectorType(context.get_data_type(numbers.dtype), LANES)
        lanes = builder.load(builder.bitcast(data, stored.as_pointer()), align=1)
        return lanes if numbers.dtype == types.float32 else builder.sitofp(lanes, _FLOATS)

    return _OCTET(numbers), emit


def _where_zero(typing_context: Any, tested: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        is_zero = builder.fcmp_ordered("==", arguments[0], _FLOATS(None))
        return builder.select(
            is_zero, broadcast(context, builder, arguments[1], number, _OCTET), _FLOATS(None)
        )

    return _OCTET(_OCTET, number), emit


def _highest(typing_context: Any, scores: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        # Positive floats order as their bits do, and the lowest three are given up to name the lane.
        bits = builder.or_(builder.bitcast(arguments[0], _INTEGERS), _INTEGERS([LANES - 1] * LANES))
        call_type = ir.FunctionType(ir.IntType(32), [_INTEGERS])
        maximum = cgutils.get_or_insert_function(builder.module, call_type, "llvm.vector.reduce.smax.v8i32")
        return builder.call(maximum, [builder.xor(bits, _INTEGERS(list(range(LANES))))])

    return types.int32(_OCTET), emit


octet: Callable[[Any], Any] = intrinsic(_octet)
"""Of a contiguous array of eight 32-bit floats or signed integers."""
where_zero: Callable[[Any, Any], Any] = intrinsic(_where_zero)
"""A number in the lanes that are zero, and zero in the others."""
highest: Callable[[Any], int] = intrinsic(_highest)
"""A rank that grows with the highest positive score. `~rank & 7` is the first lane that has it."""
