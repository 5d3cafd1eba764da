"""From any numbers to `uint8` codes, with bins chosen from a sample."""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbdtbots.features.steps import TOP_CODE
from gbdtbots.game import Feature

Numbers = NDArray[np.floating[Any]]

WIDEST_WHOLE_RANGE = 200  # the other codes are head-room
SAMPLE_CUTS = 160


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
