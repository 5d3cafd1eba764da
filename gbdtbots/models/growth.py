"""Which leaf each row falls in, as explicit vector code.

LightGBM numbers splits in the order in which it grew them: split k divides one leaf, whose left part keeps
its number while the right part becomes leaf k + 1. Replaying that growth takes two comparisons and a blend
per split, with no branch and no gather. Written as LLVM vectors, the leaf numbers of a whole block of rows
stay in registers, on whatever vector unit the processor has.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

COLUMN, THRESHOLD, LEAF, NEW_LEAF = range(4)
"""The fields of a split. The last three hold their byte four times, as 32 bits broadcast straight from memory."""
REPEAT_BYTE = np.uint32(0x01010101)


def _grow_tree(width: int) -> Callable[..., None]:
    """`grow(splits, first, last, block, leaves)` for rows 0 to `width` of `block` [columns, rows]."""
    byte_lanes = ir.VectorType(ir.IntType(8), width)
    word_lanes = ir.VectorType(ir.IntType(32), width // 4)

    def grow(typing_context: Any, splits: Any, first: Any, last: Any, block: Any, leaves: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            def array(index: int) -> Any:
                return context.make_array(signature.args[index])(context, builder, arguments[index])

            def lanes(pointer: Any) -> Any:
                return builder.bitcast(pointer, byte_lanes.as_pointer())

            def broadcast(word: Any) -> Any:
                single = builder.insert_element(word_lanes(ir.Undefined), word, ir.IntType(32)(0))
                return builder.bitcast(builder.shuffle_vector(single, single, word_lanes(None)), byte_lanes)

            fields, rows = array(0).data, array(3)
            stride = builder.extract_value(rows.strides, 0)
            leaf = cgutils.alloca_once_value(builder, byte_lanes(None))
            index_type = arguments[1].type
            with cgutils.for_range_slice(builder, arguments[1], arguments[2], index_type(1)) as (split, _):
                start = builder.gep(fields, [builder.mul(split, index_type(4))])
                field = [builder.load(builder.gep(start, [index_type(n)])) for n in range(4)]
                offset = builder.mul(builder.zext(field[COLUMN], stride.type), stride)
                column = builder.load(lanes(builder.gep(rows.data, [offset])), align=1)
                current = builder.load(leaf)
                goes_right = builder.and_(
                    builder.icmp_unsigned("==", current, broadcast(field[LEAF])),
                    builder.icmp_unsigned(">", column, broadcast(field[THRESHOLD])),
                )
                builder.store(builder.select(goes_right, broadcast(field[NEW_LEAF]), current), leaf)
            builder.store(builder.load(leaf), lanes(array(4).data), align=1)
            return context.get_dummy_value()

        return numba.void(splits, numba.int64, numba.int64, block, leaves), emit

    compiled: Callable[..., None] = intrinsic(grow)
    return compiled


grow_64 = _grow_tree(64)
grow_128 = _grow_tree(128)
grow_256 = _grow_tree(256)
