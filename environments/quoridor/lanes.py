"""Eight 64-bit words as one value inside a kernel, so that one flood fill tries eight walls.

The operators `& | ^ << >> -` work lane by lane, and a plain integer stands for itself in every lane.
LLVM maps the vectors onto whatever SIMD the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANE_COUNT = 8
_WORDS = ir.VectorType(ir.IntType(64), LANE_COUNT)
_BYTES = ir.VectorType(ir.IntType(8), LANE_COUNT)
_ZEROS = ir.Constant(_WORDS, None)


class LanesType(types.Type):  # type: ignore[misc]
    pass


_LANES = LanesType("lanes")
register_model(LanesType)(lambda manager, lanes_type: models.PrimitiveModel(manager, lanes_type, _WORDS))


def _as_lanes(context: Any, builder: Any, value: Any, value_type: Any) -> Any:
    if value_type == _LANES:
        return value
    word = context.cast(builder, value, value_type, types.uint64)
    first_lane = builder.insert_element(_ZEROS, word, ir.IntType(32)(0))
    return builder.shuffle_vector(first_lane, _ZEROS, ir.VectorType(ir.IntType(32), LANE_COUNT)(None))


def _define_operator(function: Callable[..., Any], instruction: str) -> None:
    def result_type(left: Any, right: Any) -> Any:
        return _LANES if _LANES in (left, right) else None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        operands = [
            _as_lanes(context, builder, *pair) for pair in zip(arguments, signature.args, strict=True)
        ]
        return getattr(builder, instruction)(*operands)

    type_callable(function)(lambda context: result_type)
    for operand_types in (LanesType, LanesType), (LanesType, types.Integer), (types.Integer, LanesType):
        lower_builtin(function, *operand_types)(emit)


_define_operator(operator.and_, "and_")
_define_operator(operator.or_, "or_")
_define_operator(operator.xor, "xor")
_define_operator(operator.lshift, "shl")
_define_operator(operator.rshift, "lshr")
_define_operator(operator.sub, "sub")


def _unpack(typing_context: Any, packed: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.zext(builder.bitcast(arguments[0], _BYTES), _WORDS)

    return _LANES(types.uint64), emit


def _pack(typing_context: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(builder.trunc(arguments[0], _BYTES), ir.IntType(64))

    return types.uint64(_LANES), emit


def _where_zero(typing_context: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sext(builder.icmp_unsigned("==", arguments[0], _ZEROS), _WORDS)

    return _LANES(_LANES), emit


def _any_set(typing_context: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = builder.bitcast(builder.icmp_unsigned("!=", arguments[0], _ZEROS), ir.IntType(LANE_COUNT))
        return builder.icmp_unsigned("!=", flags, flags.type(0))

    return types.boolean(_LANES), emit


unpack: Callable[[Any], Any] = intrinsic(_unpack)
"""A lane for each byte of a word."""
pack: Callable[[Any], Any] = intrinsic(_pack)
"""A word of each lane's lowest byte."""
where_zero: Callable[[Any], Any] = intrinsic(_where_zero)
"""All bits set in the lanes that are zero, none in the others."""
any_set: Callable[[Any], bool] = intrinsic(_any_set)
"""Whether any lane is not zero."""
