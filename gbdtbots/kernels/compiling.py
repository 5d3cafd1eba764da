"""Numba compilation with a disk cache that cannot go stale."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from gbdtbots.kernels.cache import WITHOUT_REFERENCE_COUNTS, keep_on_disk
from gbdtbots.kernels.dispatcher import Kernel

Function = TypeVar("Function", bound=Callable[..., Any])
CACHE_LINE = 64


def kernel(function: Function) -> Function:
    """Compile `function` with Numba. It may call kernels from any file of its own folder.

    The machine code is cached where a folder is writable, and compiled anew in each process elsewhere.
    """
    return _compile(function, forceinline=False)  # or it would inherit that from a lean caller


def lean_kernel(function: Function) -> Function:
    """A kernel that makes and returns no array, and so is spared the atomic counting of references.

    Other kernels inline it, since a call would pass each array as seven words or more.
    """
    return _compile(function, forceinline=True, **WITHOUT_REFERENCE_COUNTS)


def _compile(function: Function, **options: bool) -> Function:
    compiled = jit(function, error_model="numpy", **options)
    if not numba.config.DISABLE_JIT:
        keep_on_disk(compiled)
    return compiled


def jit(function: Function, **options: bool | str) -> Function:
    """Like `numba.njit(nogil=True, **options)`, and quicker to compile. It has no cache."""
    if numba.config.DISABLE_JIT:
        return function
    return cast(Function, Kernel(function, targetoptions={"nopython": True, "nogil": True, **options}))


def _count_bits(typing_context: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return numba.int64(numba.uint64), emit


def _lowest_bit(typing_context: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(numba.boolean, False))

    return numba.int64(numba.uint64), emit


def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        flag = ir.IntType(32)
        call_type = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        function = cgutils.get_or_insert_function(builder.module, call_type, "llvm.prefetch.p0")
        for offset in range(0, context.get_abi_sizeof(context.get_data_type(array.dtype)), CACHE_LINE):
            line = builder.gep(address, [flag(offset)])
            builder.call(function, [line, flag(0), flag(3), flag(1)])  # to read, into every level, as data
        return context.get_dummy_value()

    return numba.void(array, numba.int64), emit


prefetch: Callable[[Any, Any], None] = intrinsic(_prefetch)
"""Inside a kernel: start to fetch an item of a flat array into the cache. Any index is safe."""
count_bits: Callable[[Any], int] = intrinsic(_count_bits)
"""Inside a kernel: how many of 64 bits are set."""
lowest_bit: Callable[[Any], int] = intrinsic(_lowest_bit)
"""Inside a kernel: the index of the lowest set bit, or 64."""
