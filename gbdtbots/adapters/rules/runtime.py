"""What translated rules call in place of the parts of Python that Numba lacks, or does otherwise."""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import overload
from numpy.typing import NDArray


class Ragged(NamedTuple):
    """A constant table whose rows differ in length, end to end."""

    starts: NDArray[np.int64]
    items: NDArray[Any]


def row_of(table: Ragged, index: int) -> Any:
    index += (len(table.starts) - 1) * (index < 0)
    return table.items[table.starts[index] : table.starts[index + 1]]


def all_of(items: Any) -> bool:
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


def any_of(items: Any) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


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


BUILT_INS = {all: all_of, any: any_of}
LIST_METHODS = {"count": count_in, "index": index_in}
