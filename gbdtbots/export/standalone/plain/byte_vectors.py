"""For `grids.geometry.byte_vectors`: only the first of the 64 boards, as plain integers.

The plain search asks about one position at a time, and integers take a fifth of the time that NumPy's
calls would. The operators do not wrap around by themselves, so each function here does it for them.
"""

from typing import Any

import numpy as np

load = np.ndarray.item


def store(array: Any, index: int, byte: int) -> None:
    array[index] = byte & 255


def any_set(byte: int) -> bool:
    return byte & 255 != 0


def minimum(left: int, right: int) -> int:
    left, right = left & 255, right & 255
    return left if left < right else right


def maximum(left: int, right: int) -> int:
    left, right = left & 255, right & 255
    return left if left > right else right


def plus(left: int, right: int) -> int:
    total = (left & 255) + (right & 255)
    return total if total < 255 else 255


def minus(left: int, right: int) -> int:
    rest = (left & 255) - (right & 255)
    return rest if rest > 0 else 0


def equal(left: int, right: int) -> int:
    return 0 if (left - right) & 255 else 255


def unequal(left: int, right: int) -> int:
    return 255 if (left - right) & 255 else 0


def at_most(left: int, right: int) -> int:
    return 255 if left & 255 <= right & 255 else 0
