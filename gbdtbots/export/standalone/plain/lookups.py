"""For `models.tables.lookups`: all look-ups at once, with NumPy."""

from typing import Any

import numpy as np

from gbdtbots.models.tables.lookups import Indices, Lookups

_place_values: dict[int, tuple[Any, ...]] = {}


def add_up(
    lookups: Lookups, families: Indices, weights: Any, columns: Indices, lows: Any, codes: Any, sums: Indices
) -> None:
    if id(lookups) not in _place_values:
        levels = np.split(lookups.levels[lookups.inputs], lookups.starts[1:-1])
        places = np.concatenate([each[::-1].cumprod()[::-1] // each for each in levels])
        _place_values[id(lookups)] = lookups, places[:, None]
    digits = (codes[columns].astype(np.int64) - lows[:, None]).clip(0, lookups.levels[:, None] - 1)
    numbers = np.add.reduceat(digits[lookups.inputs] * _place_values[id(lookups)][1], lookups.starts[:-1])
    np.add.at(sums, families, weights[lookups.tables[:, None] + numbers].astype(sums.dtype))


def encode_sums(*arguments: Any) -> None:
    *tables_and_codes, room, levels, out = arguments
    sums = np.zeros((len(room), out.shape[1]), np.int32)
    add_up(*tables_and_codes, sums)  # type: ignore[call-arg]
    sums[0] = sums.sum(axis=0)
    levels.take(sums + len(levels) // 2, out=out, mode="clip")
