"""From any numbers to `uint8` codes, with bins chosen from a sample."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbdtbots.features.groups import Batch, Group, Source
from gbdtbots.game.features import Feature
from gbdtbots.game.protocol import Codes
from gbdtbots.kernels.compiling import kernel

Numbers = NDArray[np.floating[Any]]

TOP_CODE = 254  # LightGBM's default of 255 bins then keeps every code apart
WIDEST_WHOLE_RANGE = 200  # the other codes are head-room
SAMPLE_CUTS = 160
BLOCK = 64


def fit_feature(name: str, sample: Numbers) -> Feature:
    """A column for numbers like `sample`. Its meaning depends on nothing but that sample."""
    # Single precision hides the last bits in which two machines' maths libraries may differ.
    with np.errstate(over="ignore"):
        version = hashlib.sha256((sample.astype("<f4") + 0).tobytes()).hexdigest()[:8]
    finite = sample[np.isfinite(sample)].astype(np.float64)
    seen = np.unique(finite) if len(finite) else np.zeros(1)
    low, high = seen[0], seen[-1]
    if high - low <= WIDEST_WHOLE_RANGE and max(-low, high) < 2**53 and (seen == np.round(seen)).all():
        return Feature(name, version=version, offset=TOP_CODE // 2 - int(low + high) // 2)

    if len(seen) > SAMPLE_CUTS:
        seen = np.unique(np.quantile(finite, np.linspace(0, 1, SAMPLE_CUTS), method="nearest"))
    between = (seen[1:] + seen[:-1]) / 2
    # Good players reach values that random ones never do, so an even grid reaches past the sample.
    reach = high - low or abs(high)
    grid = np.linspace(low - reach, high + reach, TOP_CODE - SAMPLE_CUTS)
    cuts = {float(f"{cut:.10g}") for cut in (*between, *grid)}
    return Feature(name, version=version, bins=tuple(sorted(cuts)))


def binned_group(
    descriptions: Mapping[str, str],
    numbers: Callable[[Batch], Numbers],
    sample: Batch,
    price: float = 0,
    source: Source = "own",
) -> Group:
    """The columns for named `numbers` [rows, names], none of them NaN, with bins fitted to a sample."""
    fitted = map(fit_feature, descriptions, numbers(sample).T)
    columns = tuple(replace(column, description=descriptions[column.name]) for column in fitted)
    offsets = np.array([column.offset for column in columns], np.float64)
    starts = np.cumsum([0, *(len(column.bins) for column in columns)])
    cuts = np.array([cut for column in columns for cut in column.bins], np.float64)
    return Group(
        columns, lambda batch, out: _encode(numbers(batch), offsets, starts, cuts, out), source, price
    )


@kernel
def _encode(
    numbers: Numbers, offsets: Numbers, starts: NDArray[np.int64], cuts: Numbers, codes: Codes
) -> None:
    # Blocks of rows keep the transposition within the cache.
    for first in range(0, len(numbers), BLOCK):
        last = min(first + BLOCK, len(numbers))
        for column in range(len(offsets)):
            if starts[column] == starts[column + 1]:
                for row in range(first, last):
                    code = np.ceil(numbers[row, column]) + offsets[column]
                    codes[column, row] = min(max(code, 0.0), TOP_CODE)
            else:
                own_cuts = cuts[starts[column] : starts[column + 1]]
                for row in range(first, last):
                    codes[column, row] = np.searchsorted(own_cuts, numbers[row, column])
