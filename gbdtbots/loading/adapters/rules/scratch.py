"""The memory of the lists and sets that compiled rules make.

Numba takes each from the heap and counts its references atomically, which costs more than most rules do. But
none outlives a move. So they are laid end to end in one block, nothing is counted or freed, and each move
begins at the front again. Rules that overrun the block are compiled once more, with Numba's own memory.
"""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from gbdtbots.kernels.dispatcher import _Whole

BLOCK_BYTES = 3 << 20
"""Only the pages that a move reaches take up memory."""
LEAST_BYTES = 256
"""Of a list's items, so that few lists ever have to move."""
BLOCK, USED = "gbdtbots_scratch", "gbdtbots_scratch_used"
WORD, ADDRESS, NOTHING = cgutils.intp_t, cgutils.voidptr_t, ir.VoidType()
HEADER_WORDS, DATA, CAPACITY = 5, 3, 4
"""Numba's `MemInfo`, and the two of its words that are read."""
WORD_BYTES = WORD.width // 8

_block = np.empty(BLOCK_BYTES, np.uint8)
block_in_use = threading.Lock()
binding.add_symbol(BLOCK, _block.ctypes.data)


class InScratch(_Whole):
    """Machine code that is linked with the allocator below."""

    def _optimize_functions(self, module: Any) -> None:
        """Its own functions only pass arguments on."""

    def _optimize_final_module(self) -> None:
        module, ours = self._final_module, _allocator(self.create_ir_module("scratch"))
        names = [function.name for function in ours.functions if not function.is_declaration]
        wanted = {each.name for each in module.functions if each.is_declaration and each.name[:4] == "NRT_"}
        if wanted <= {*names, "NRT_MemInfo_call_dtor"}:  # what comes from the heap, such as text, would leak
            module.link_in(binding.parse_assembly(str(ours)))
            # Code that is compiled later would find even an internal symbol by Numba's name for it.
            for own in (*map(module.get_function, names), module.get_global_variable(USED)):
                own.name, own.linkage = f"{own.name}.scratch", "internal"
        super()._optimize_final_module()


@intrinsic  # type: ignore[untyped-decorator]
def forget_lists(typing_context: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(WORD(0), _used(builder.module))
        return context.get_dummy_value()

    return types.none(), emit


def _used(module: Any) -> Any:
    if USED not in module.globals:
        used = ir.GlobalVariable(module, WORD, USED)
        used.linkage, used.initializer = "weak_odr", WORD(0)
    return module.globals[USED]


def _allocator(module: Any) -> Any:
    """Fills the module with functions that take the place of Numba's. A null address says that it is full."""
    ir.GlobalVariable(module, ir.ArrayType(ir.IntType(8), BLOCK_BYTES), BLOCK)

    def define(name: str, result: Any, parameters: list[Any], write: Callable[..., Any]) -> None:
        function = ir.Function(module, ir.FunctionType(result, parameters), f"NRT_{name}")
        function.attributes.add("alwaysinline" if write is _do_nothing else "noinline")
        write(ir.IRBuilder(function.append_basic_block()), *function.args)

    define("incref", NOTHING, [ADDRESS], _do_nothing)
    define("decref", NOTHING, [ADDRESS], _do_nothing)
    define("MemInfo_varsize_free", NOTHING, [ADDRESS, ADDRESS], _do_nothing)
    define("MemInfo_new_varsize", ADDRESS, [WORD], _new)
    define("MemInfo_new_varsize_dtor", ADDRESS, [WORD, ADDRESS], _new)
    define("MemInfo_varsize_alloc", ADDRESS, [ADDRESS, WORD], _replace)
    define("MemInfo_varsize_realloc", ADDRESS, [ADDRESS, WORD], _resize)
    return module


def _take(builder: Any, size: Any) -> Any:
    used = _used(builder.module)
    start = builder.load(used)
    with builder.if_then(
        builder.icmp_unsigned(">", size, builder.sub(WORD(BLOCK_BYTES), start)), likely=False
    ):
        builder.ret(ADDRESS(None))
    whole_words = builder.and_(builder.add(size, WORD(WORD_BYTES - 1)), WORD(-WORD_BYTES))
    builder.store(builder.add(start, whole_words), used)
    return builder.gep(builder.module.globals[BLOCK], [WORD(0), start])


def _word(builder: Any, header: Any, place: int, kind: Any) -> Any:
    return builder.bitcast(builder.gep(header, [WORD(place * WORD_BYTES)]), kind.as_pointer())


def _point(builder: Any, header: Any, data: Any, capacity: Any) -> None:
    builder.store(data, _word(builder, header, DATA, ADDRESS))
    builder.store(capacity, _word(builder, header, CAPACITY, WORD))


def _do_nothing(builder: Any, *_: Any) -> None:
    builder.ret_void()


def _new(builder: Any, size: Any, *_: Any) -> None:
    least, header_bytes = WORD(LEAST_BYTES), WORD(HEADER_WORDS * WORD_BYTES)
    capacity = builder.select(builder.icmp_unsigned("<", size, least), least, size)
    header = _take(builder, builder.add(capacity, header_bytes))
    _point(builder, header, builder.gep(header, [header_bytes]), capacity)
    builder.ret(header)


def _replace(builder: Any, header: Any, size: Any) -> None:
    _point(builder, header, data := _take(builder, size), size)
    builder.ret(data)


def _resize(builder: Any, header: Any, size: Any) -> None:
    old = builder.load(_word(builder, header, DATA, ADDRESS))
    capacity = builder.load(_word(builder, header, CAPACITY, WORD))
    with builder.if_then(builder.icmp_unsigned("<=", size, capacity), likely=True):
        builder.ret(old)
    data = _take(builder, twice := builder.add(size, size))
    cgutils.raw_memcpy(builder, data, old, capacity, 1)
    _point(builder, header, data, twice)
    builder.ret(data)
