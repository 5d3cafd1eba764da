"""The attributes that a `Position` declares, as rows of whole numbers."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import zip_longest
from math import prod
from numbers import Integral
from typing import Any

import numpy as np

from gbdtbots.loading.adapters.faults import MisuseError

NONE = -1
"""Stands for None, and for the entries that a short list lacks."""


def shape_of(values: Iterable[Any]) -> tuple[int, ...] | None:
    """The least that holds each of the values, or None if they are not made of whole numbers."""
    with suppress(TypeError):
        return _shape([value for value in values if value is not None])
    return None


def _shape(values: list[Any]) -> tuple[int, ...]:
    if all(isinstance(value, Integral | np.bool_) for value in values):
        return ()
    if not all(isinstance(value, list | tuple | set | frozenset | np.ndarray) for value in values):
        raise TypeError
    return max(map(len, values)), *_shape([item for value in values for item in value if item is not None])


def flatten(name: str, value: Any, shape: tuple[int, ...]) -> list[int]:
    if value is None:
        return [NONE] * prod(shape)
    if not shape:
        if not isinstance(value, Integral | np.bool_):
            raise MisuseError(
                f"{name} is declared, so it must keep to whole numbers, and it holds {value!r:.40}."
            )
        return [int(value)]
    items = (sorted(value) if isinstance(value, set | frozenset) else list(value))[: shape[0]]
    return [
        number for item, _ in zip_longest(items, range(shape[0])) for number in flatten(name, item, shape[1:])
    ]
