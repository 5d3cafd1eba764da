"""Eight 64-bit words as one value inside a kernel: eight bitboards, or a bit for each of 512 rows.

The operators `& | ^ << >> + -` work element by element, and a plain integer stands for itself in each.
LLVM maps the vectors onto whatever SIMD the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from gbdtbots.kernels.vectors import broadcast, define_vector, item_pointer

VECTOR_WORDS = 8
PICK_WIDTH = 16
_WORDS = ir.VectorType(ir.IntType(64), VECTOR_WORDS)
_BYTES = ir.VectorType(ir.IntType(8), VECTOR_WORDS)
_ALL_BYTES = ir.VectorType(ir.IntType(8), 8 * VECTOR_WORDS)
_ZEROS = ir.Constant(_WORDS, None)


class BitVectorType(types.Type):  # type: ignore[misc]
    element = types.uint64


_BIT_VECTOR = BitVectorType("bit_vector")
define_vector(
    _BIT_VECTOR,
    _WORDS,
    {
        operator.and_: "and_",
        operator.or_: "or_",
        operator.xor: "xor",
        operator.lshift: "shl",
        operator.rshift: "lshr",
        operator.add: "add",
        operator.sub: "sub",
    },
)


def _unpack(typing_context: Any, packed: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.zext(builder.bitcast(arguments[0], _BYTES), _WORDS)

    return _BIT_VECTOR(types.uint64), emit


def _pack(typing_context: Any, elements: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(builder.trunc(arguments[0], _BYTES), ir.IntType(64))

    return types.uint64(_BIT_VECTOR), emit


def _where_zero(typing_context: Any, elements: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sext(builder.icmp_unsigned("==", arguments[0], _ZEROS), _WORDS)

    return _BIT_VECTOR(_BIT_VECTOR), emit


def _any_set(typing_context: Any, elements: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = builder.bitcast(builder.icmp_unsigned("!=", arguments[0], _ZEROS), ir.IntType(VECTOR_WORDS))
        return builder.icmp_unsigned("!=", flags, flags.type(0))

    return types.boolean(_BIT_VECTOR), emit


def _load(typing_context: Any, words: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(item_pointer(context, builder, signature, arguments, _WORDS), align=1)

    return _BIT_VECTOR(words, types.int64), emit


def _store(typing_context: Any, words: Any, index: Any, elements: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = broadcast(context, builder, arguments[2], elements, _BIT_VECTOR)
        builder.store(value, item_pointer(context, builder, signature, arguments, _WORDS), align=1)
        return context.get_dummy_value()

    return types.void(words, types.int64, elements), emit


def _bytes_above(typing_context: Any, elements: Any, threshold: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_ALL_BYTES(None), arguments[1], ir.IntType(32)(0))
        thresholds = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), 64)(None))
        flags = builder.icmp_unsigned(">", builder.bitcast(arguments[0], _ALL_BYTES), thresholds)
        return builder.bitcast(flags, ir.IntType(64))

    return types.uint64(_BIT_VECTOR, types.uint8), emit


def _shift_in(typing_context: Any, elements: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        old = builder.bitcast(broadcast(context, builder, arguments[0], elements, _BIT_VECTOR), _ALL_BYTES)
        minus_ones = builder.sext(builder.bitcast(arguments[1], ir.VectorType(ir.IntType(1), 64)), _ALL_BYTES)
        return builder.bitcast(builder.sub(builder.add(old, old), minus_ones), _WORDS)

    return _BIT_VECTOR(elements, types.uint64), emit


def _pick(typing_context: Any, source: Any, first: Any, places: Any, at: Any, target: Any, start: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def address(argument: int) -> Any:
            data = context.make_array(signature.args[argument])(context, builder, arguments[argument]).data
            return builder.bitcast(builder.gep(data, [arguments[argument + 1]]), picked.type.as_pointer())

        # LLVM turns this pattern into one byte shuffle.
        picked = ir.VectorType(ir.IntType(8), PICK_WIDTH)(None)
        choices = builder.load(address(0), align=1)
        indices = builder.and_(builder.load(address(2), align=1), picked.type([PICK_WIDTH - 1] * PICK_WIDTH))
        for element in map(ir.IntType(32), range(PICK_WIDTH)):
            choice = builder.extract_element(choices, builder.extract_element(indices, element))
            picked = builder.insert_element(picked, choice, element)
        builder.store(picked, address(4), align=1)
        return context.get_dummy_value()

    return types.void(source, types.int64, places, types.int64, target, types.int64), emit


load: Callable[[Any, Any], Any] = intrinsic(_load)
"""The 64 bytes from an index of a flat array. Bounds are not checked."""
store: Callable[[Any, Any, Any], None] = intrinsic(_store)
"""The inverse of `load`."""
bytes_above: Callable[[Any, Any], Any] = intrinsic(_bytes_above)
"""A word whose bit i says whether byte i exceeds the threshold."""
shift_in: Callable[[Any, Any], Any] = intrinsic(_shift_in)
"""Each byte i doubled, plus bit i of a word."""
pick: Callable[[Any, int, Any, int, Any, int], None] = intrinsic(_pick)
"""`target[start + i] = source[first + places[at + i] % 16]` for 16 bytes. Arrays count as flat, unchecked."""
unpack: Callable[[Any], Any] = intrinsic(_unpack)
"""An element for each byte of a word."""
pack: Callable[[Any], Any] = intrinsic(_pack)
"""A word of each element's lowest byte."""
where_zero: Callable[[Any], Any] = intrinsic(_where_zero)
"""All bits set in the elements that are zero, none in the others."""
any_set: Callable[[Any], bool] = intrinsic(_any_set)
"""Whether any element is not zero."""
