"""Constant tables whose rows have named attributes, such as those that `Cards` takes.

Compiled, such a table is a read-only array whose items are the rows. A `NamedTuple` stays a tuple. A
dataclass or a dict is a `Row`, of which nothing but its attributes can be read.
"""

import dataclasses
from collections.abc import Mapping
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, lower_getattr_generic, models, register_model
from numba.np.numpy_support import from_dtype
from numpy.typing import NDArray

from gbdtbots.loading.adapters.rules import emitting
from gbdtbots.loading.adapters.rules.advice import RefusalError
from gbdtbots.loading.adapters.rules.arithmetic import HIGHEST, LOWEST

KEY = "key__"
"""`row["cost"]` is read as the attribute `key__cost`."""
SAME_ROW = "Two rows of a table are compared with `is`. Compare their numbers in the table."


class Row(types.Type):  # type: ignore[misc]
    mutable = True
    """So that Numba refuses `is`."""

    def __init__(self, attributes: dict[str, Any]) -> None:
        self.attributes = attributes
        super().__init__(f"TableRow({', '.join(f'{name}: {kind}' for name, kind in attributes.items())})")


TEXT = Row({})
"""It holds a text's place in a tuple. It takes no room, and no operation takes it."""


@register_model(Row)
class _RowModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Row) -> None:
        super().__init__(manager, kind, list(kind.attributes.items()))


@infer_getattr
class _RowAttributes(AttributeTemplate):  # type: ignore[misc]
    key = Row

    def generic_resolve(self, kind: Row, name: str) -> Any:
        return kind.attributes.get(name)


@lower_getattr_generic(Row)  # type: ignore[untyped-decorator]
def _read_attribute(context: Any, builder: Any, kind: Row, row: Any, name: str) -> Any:
    return builder.extract_value(row, list(kind.attributes).index(name))


class NamedRows(NamedTuple):
    words: NDArray[np.int64]
    """The rows' memory."""
    kind: Any
    """Numba's type for the table."""
    shape: tuple[int, ...]
    names: tuple[str, ...]

    def reader(self) -> Any:
        """An operation that makes the table from `words`."""

        def emit(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
            words = context.make_array(signature.args[0])(context, builder, operands[0])
            table = context.make_array(self.kind)(context, builder)
            size = context.get_abi_sizeof(context.get_data_type(self.kind.dtype))
            strides = [size * int(np.prod(self.shape[depth + 1 :])) for depth in range(len(self.shape))]
            context.populate_array(
                table,
                data=builder.bitcast(words.data, table.data.type),
                shape=[context.get_constant(types.intp, each) for each in self.shape],
                strides=[context.get_constant(types.intp, each) for each in strides],
                itemsize=size,
                meminfo=None,
            )
            return table._getvalue()

        name = f"{self.kind} {self.shape} {self.names}"
        return emitting.unary(name, lambda typing, words: (self.kind(words), emit))


def first_row(table: Any) -> Any:
    """None unless this is a list or a tuple, maybe of such, that begins with a row with named attributes."""
    if not isinstance(table, list | tuple) or not table or _attributes(table) is not None:
        return None
    return table[0] if _attributes(table[0]) is not None else first_row(table[0])


def named_rows(table: Any) -> NamedRows:
    first, rows, shape = first_row(table), [table], list[int]()
    while rows[0] is not first:
        shape.append(len(rows[0]))
        if not all(isinstance(part, list | tuple) and len(part) == shape[-1] for part in rows):
            raise RefusalError("Put all rows of this table in one list, and keep lists of their numbers.")
        rows = [row for part in rows for row in part]
    found, names = [_attributes(row) or {} for row in rows], (_attributes(first) or {}).keys()
    if any(type(row) is not type(first) for row in rows) or any(row.keys() != names for row in found):
        raise RefusalError("Give all rows of this table one class and the same attributes.")

    values = {name: [row[name] for row in found] for name in names}
    columns = {name: column for name in names if (column := _column(values[name])) is not None}
    kinds = {name: _kind(column) for name, column in columns.items()}
    others = [value for name in names - columns.keys() for value in values[name]]
    if isinstance(first, tuple) and all(isinstance(value, str) for value in others):
        kind = types.BaseTuple.from_types([kinds.get(name, TEXT) for name in names], type(first))
    else:
        kind = Row(kinds)

    # NumPy aligns a record's fields as C does, and so does LLVM.
    fields = [(name, column.dtype, column.shape[1:]) for name, column in columns.items()]
    records = np.zeros(len(rows), np.dtype(fields, align=True))
    for name, column in columns.items():
        records[name] = column
    words = np.frombuffer(records.tobytes().ljust(records.nbytes // 8 * 8 + 8), np.int64)
    return NamedRows(words, types.Array(kind, len(shape), "C", readonly=True), tuple(shape), tuple(names))


def _attributes(row: Any) -> dict[str, Any] | None:
    if isinstance(row, Mapping):
        return {KEY + key: value for key, value in row.items() if isinstance(key, str)} or None
    if dataclasses.is_dataclass(row) and not isinstance(row, type):
        return {field.name: getattr(row, field.name) for field in dataclasses.fields(row)}
    return dict(row._asdict()) if isinstance(row, tuple) and hasattr(row, "_asdict") else None


def _column(values: list[Any]) -> NDArray[Any] | None:
    """None unless each row has a number here, or equally many."""
    if any(isinstance(value, np.ndarray) for value in values):
        return None
    items = np.array(values, object)
    if not items.size:
        return None
    if all(isinstance(item, bool | np.bool_) for item in items.flat):
        return items.astype(np.bool_)
    if all(isinstance(item, Integral) for item in items.flat):
        return items.astype(np.int64) if items.min() >= LOWEST and items.max() <= HIGHEST else None
    return items.astype(np.float64) if all(isinstance(item, int | float) for item in items.flat) else None


def _kind(column: NDArray[Any]) -> Any:
    kind = from_dtype(column.dtype)
    for length in reversed(column.shape[1:]):
        kind = types.UniTuple(kind, length)
    return kind


def _no_row(typing: Any, kind: Any) -> emitting.Choice:
    is_row = isinstance(emitting.plain(kind), types.BaseNamedTuple)
    return kind(kind), emitting.giving_up(SAME_ROW) if is_row else emitting.last_operand


no_row = emitting.unary("no_row", _no_row)
"""For an operand of `is`, by which Numba would find equal tuples the same."""
