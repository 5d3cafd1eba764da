"""Numba compilation with a disk cache that cannot go stale."""

import hashlib
import inspect
import os
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])
CACHE_LINE = 64


def source_digest(folder: Path) -> str:
    """Changes whenever a Python file in `folder` does."""
    digest = hashlib.sha256()
    inlined = map(Path(__file__).with_name, ("compiled.py", "lanes.py", "vectors.py"))
    for path in [*sorted(folder.glob("*.py")), *inlined]:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


@cache
def _cache_folder(source_folder: Path) -> Path | None:
    # Numba watches only a function's own file. Keying on the folder covers the files that it calls into.
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("gbdtbots"))
    folder = root / source_digest(source_folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


def kernel(function: Function) -> Function:
    """Compile `function` with Numba. It may call kernels from any file of its own folder.

    The machine code is cached where a folder is writable, and compiled anew in each process elsewhere.
    """
    return _compile(function)


def lean_kernel(function: Function) -> Function:
    """A kernel that makes and returns no array, and so is spared the atomic counting of references.

    Other kernels inline it, since a call would pass each array as seven words or more.
    """
    return _compile(function, _nrt=False, forceinline=True)


def _compile(function: Function, **options: bool) -> Function:
    folder = _cache_folder(Path(inspect.getfile(function)).parent)
    usual_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder)
    try:
        compile_function = numba.njit(cache=folder is not None, nogil=True, error_model="numpy", **options)
        return cast(Function, compile_function(function))
    finally:
        numba.config.CACHE_DIR = usual_folder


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
