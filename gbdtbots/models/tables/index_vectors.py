"""64 numbers of 16 bits as one value inside a kernel, so that a pattern is read for 64 rows at once."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from gbdtbots.kernels.vectors import define_vector, item_pointer

WIDTH = 64
_BYTES, _NUMBERS = ir.VectorType(ir.IntType(8), WIDTH), ir.VectorType(ir.IntType(16), WIDTH)


class IndexVectorType(types.Type):  # type: ignore[misc]
    element = types.uint16


_VECTOR = IndexVectorType("index_vector")
define_vector(_VECTOR, _NUMBERS, {operator.add: "add", operator.mul: "mul"})


def _widened(typing_context: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.zext(
            builder.load(item_pointer(context, builder, signature, arguments, _BYTES), align=1), _NUMBERS
        )

    return _VECTOR(array, types.int64), emit


def _store(typing_context: Any, array: Any, index: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], item_pointer(context, builder, signature, arguments, _NUMBERS), align=1)
        return context.get_dummy_value()

    return types.void(array, types.int64, _VECTOR), emit


widened: Callable[[Any, Any], Any] = intrinsic(_widened)
"""The 64 bytes from an index of a contiguous array, which counts as flat. Bounds are not checked."""
store: Callable[[Any, Any, Any], None] = intrinsic(_store)
