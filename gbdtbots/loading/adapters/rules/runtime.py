"""What translated rules call in place of the parts of Python that Numba lacks, or does otherwise."""

from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload
from numpy.typing import NDArray


class Ragged(NamedTuple):
    """A constant table whose rows differ in length, end to end."""

    starts: NDArray[np.int64]
    items: Any
    """An array, or another such table."""


def row_of(table: Ragged, index: int) -> Any:
    index += (len(table.starts) - 1) * (index < 0)
    return table.items[table.starts[index] : table.starts[index + 1]]


def rows_of(table: Ragged) -> Any:
    return [row_of(table, index) for index in range(len(table.starts) - 1)]


def rows_in(table: Ragged, index: int) -> Any:
    """Of a table of tables."""
    index += (len(table.starts) - 1) * (index < 0)
    return [row_of(table.items, row) for row in range(table.starts[index], table.starts[index + 1])]


def count_in(items: Any, wanted: Any) -> int:
    count = 0
    for item in items:
        count += item == wanted
    return count


def index_in(items: Any, wanted: Any) -> int:
    for index, item in enumerate(items):
        if item == wanted:
            return index
    raise ValueError("not in list")


def assign(field: Any, items: Any) -> None:
    if len(items) != len(field):
        raise ValueError("a list of the position must keep its length")
    for index, item in enumerate(items):
        field[index] = item


def as_list(items: Any) -> Any:
    """The position's lists are arrays once compiled, whose slices would be views and whose `+` would add."""
    return items


@overload(as_list, strict=False)  # type: ignore[untyped-decorator]
def _as_list(items: Any) -> Any:
    if isinstance(items, types.Array):
        return (lambda items: list(items)) if items.ndim == 1 else (lambda items: items.copy())
    return lambda items: items


def copy_of(items: Any) -> Any:
    """Of a list, of the lists in it, or of a set."""
    return deepcopy(items)


@overload(copy_of, strict=False)  # type: ignore[untyped-decorator]
def _copy_of(items: Any) -> Any:
    if isinstance(items, types.List) and isinstance(items.dtype, types.List):
        return lambda items: [copy_of(row) for row in items]
    if isinstance(items, types.UniTuple):
        return lambda items: list(items)
    return _as_list(items) if isinstance(items, types.Array) else lambda items: items.copy()


@intrinsic  # type: ignore[untyped-decorator]
def copy_of_position(typing_context: Any, record: Any) -> Any:
    """On the stack of the function that asks for it, since nothing counts the references to a record."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        room = cgutils.alloca_once(builder, context.get_data_type(record))
        room.align = 8
        cgutils.raw_memcpy(builder, room, arguments[0], context.get_constant(types.intp, record.size), 1)
        return room

    return record(record), emit


@intrinsic  # type: ignore[untyped-decorator]
def present(typing_context: Any, kind: Any) -> Any:
    """A value that might have been None, and was found not to be. Only then can it be an index."""
    plain = kind.type if isinstance(kind, types.Optional) else kind

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = context.cast(builder, arguments[0], kind, plain)
        context.nrt.incref(builder, plain, value)
        return value

    return plain(kind), emit


OVERLOADED = as_list, copy_of
"""Numba has its own versions of these, so they are not translated."""
