"""Eight 32-bit floats as one value inside a kernel, so that eight moves are compared with no branch.

The operators `+ - * /` work lane by lane, and a plain number stands for itself in every lane.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 8
_FLOATS, _INTEGERS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(32), LANES)


class OctetType(types.Type):  # type: ignore[misc]
    pass


_OCTET = OctetType("octet")
register_model(OctetType)(lambda manager, octet_type: models.PrimitiveModel(manager, octet_type, _FLOATS))


def _as_octet(context: Any, builder: Any, value: Any, value_type: Any) -> Any:
    if value_type == _OCTET:
        return value
    number = context.cast(builder, value, value_type, types.float32)
    first_lane = builder.insert_element(_FLOATS(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first_lane, first_lane, _INTEGERS(None))


def _define_operator(function: Callable[..., Any], instruction: str) -> None:
    def result_type(left: Any, right: Any) -> Any:
        return _OCTET if _OCTET in (left, right) else None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = zip(arguments, signature.args, strict=True)
        return getattr(builder, instruction)(*(_as_octet(context, builder, *pair) for pair in pairs))

    type_callable(function)(lambda context: result_type)
    for operand_types in (OctetType, OctetType), (OctetType, types.Number), (types.Number, OctetType):
        lower_builtin(function, *operand_types)(emit)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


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
        return builder.select(is_zero, _as_octet(context, builder, arguments[1], number), _FLOATS(None))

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
