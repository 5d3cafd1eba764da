"""What translated rules call in place of the parts of Python that Numba lacks."""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from gbdtbots.loading.adapters.rules import emitting
from gbdtbots.loading.adapters.rules.lists import equal

NO_SUCH_ROW = "An index is past the end of a table."


class Ragged(NamedTuple):
    """A constant table whose rows differ in length, end to end."""

    starts: NDArray[np.int64]
    items: Any
    """An array, or another such table."""


def _from_start(index: int, count: int) -> int:
    if not -count <= index < count:
        raise IndexError
    return index + count if index < 0 else index


def _row_of(typing: Any, table: Any, index: Any) -> emitting.Choice:
    """A slice would test both of its ends, which are known to be right."""

    def emit(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        parts, place = cgutils.unpack_tuple(builder, operands[0]), operands[1]
        starts, row = (context.make_array(table[n])(context, builder, parts[n]) for n in range(2))
        count = builder.sub(starts.nitems, place.type(1))
        place = builder.select(cgutils.is_neg_int(builder, place), builder.add(place, count), place)
        emitting.give_up_if(context, builder, builder.icmp_unsigned(">=", place, count), NO_SUCH_ROW)
        first = builder.gep(starts.data, [place])
        start, stop = builder.load(first), builder.load(builder.gep(first, [place.type(1)]))
        context.populate_array(
            row,
            data=cgutils.pointer_add(
                builder, row.data, builder.mul(start, builder.extract_value(row.strides, 0))
            ),
            shape=builder.insert_value(row.shape, builder.sub(stop, start), 0),
            strides=row.strides,
            itemsize=row.itemsize,
            meminfo=None,
        )
        return row._getvalue()

    return (table[1](table, types.intp), emit) if emitting.is_whole(index) else None


row_of = emitting.binary("row_of", _row_of)


def rows_of(table: Ragged) -> Any:
    return [row_of(table, index) for index in range(len(table.starts) - 1)]


def rows_in(table: Ragged, index: int) -> Any:
    """Of a table of tables."""
    index = _from_start(index, len(table.starts) - 1)
    return [row_of(table.items, row) for row in range(table.starts[index], table.starts[index + 1])]


def count_in(items: Any, wanted: Any) -> int:
    count = 0
    for item in items:
        count += equal(item, wanted)
    return count


def index_in(items: Any, wanted: Any) -> int:
    for index, item in enumerate(items):
        if equal(item, wanted):
            return index
    raise ValueError("not in list")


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
def always(typing_context: Any) -> Any:
    """True, unknown to Numba, which needs the code after a `raise` to work out a function's types."""
    return types.boolean(), lambda *_: cgutils.true_bit
