"""Values that cannot change, in the forms that Numba takes."""

from enum import EnumMeta, IntEnum
from typing import Any

import numpy as np

from gbdtbots.loading.adapters.rules.advice import RefusalError
from gbdtbots.loading.adapters.rules.arithmetic import HIGHEST, LOWEST, TOO_LARGE
from gbdtbots.loading.adapters.rules.runtime import Ragged

LONGEST_TUPLE = 32
"""A longer constant becomes an array, which compiles faster."""


def is_table(value: Any) -> bool:
    numbered = isinstance(value, EnumMeta) and issubclass(value, IntEnum)
    return numbered or isinstance(value, list | tuple | set | frozenset | range)


def is_object(value: Any) -> bool:
    """Such as a grid: Numba cannot take it, but its attributes and methods are known."""
    if isinstance(value, list | tuple):
        return isinstance(frozen(value), Ragged)
    return hasattr(value, "__dict__") and not isinstance(value, int)


def is_list(value: Any) -> bool:
    """Whether it may stand where a list does. A flat tuple may as well be a move."""
    nested = isinstance(value, tuple) and all(isinstance(row, list | tuple) for row in value)
    return isinstance(value, list) or nested


def frozen(items: Any) -> Any:
    """A table of numbers as nested tuples, an array or a `Ragged`. None for any other."""
    items = sorted(items) if isinstance(items, set | frozenset | EnumMeta) else items
    table = np.array(items, object)
    if all(isinstance(item, int | float | np.number) for item in table.flat):
        if any(isinstance(item, int) and not LOWEST <= item <= HIGHEST for item in table.flat):
            raise RefusalError(TOO_LARGE)
        numbers = table.astype(
            np.float64 if any(isinstance(item, float) for item in table.flat) else np.int64
        )
        return _tuples(numbers.tolist()) if 0 < numbers.size <= LONGEST_TUPLE else numbers
    if all(map(is_table, items)):
        joined = frozen([item for row in items for item in row])
        if joined is not None and not isinstance(getattr(joined, "items", None), Ragged):
            starts = np.cumsum([0, *map(len, items)])
            return Ragged(starts, joined if isinstance(joined, Ragged) else np.array(joined))
    return None


def _tuples(items: Any) -> Any:
    return tuple(map(_tuples, items)) if isinstance(items, list) else items
