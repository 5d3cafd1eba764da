"""Fitted tables: how they are stored, and the features that their sums make."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import Codes, Feature
from gbdtbots.models.tables.lookups import BLOCK, Indices, Lookups, add_up, encode_sums

VERSION = 1
UNIT = 512
"""A stored weight is a whole number of these parts of a log-odds."""
TOTAL = "patterns"
LARGEST_SUM = 10

LEVELS = np.sinh(np.linspace(-1, 1, 255) * np.arcsinh(LARGEST_SUM))
"""What each code of a sum stands for. They lie closest around zero, where a difference matters most."""
_CUTS = ((LEVELS[1:] + LEVELS[:-1]) / 2).round(4)
_CODES = np.searchsorted(_CUTS, np.arange(-LARGEST_SUM * UNIT, LARGEST_SUM * UNIT + 1) / UNIT).astype(
    np.uint8
)


def sum_feature(name: str, description: str) -> Feature:
    return Feature(name, description, bins=tuple(_CUTS.tolist()))


@dataclass(frozen=True)
class Tables:
    lookups: Lookups
    lows: Codes
    """[inputs]: the code that is each input's digit 0."""
    families: Indices
    """[lookups]: the sum that each adds to. Sum 0 is the total."""
    weights: NDArray[np.int16]

    @property
    def sum_count(self) -> int:
        return int(self.families[-1]) + 1

    def sums(self, codes: Codes, columns: Indices) -> Indices:
        """[sums, rows], in `UNIT`s, where input i is `codes[columns[i]]`."""
        sums = np.zeros((self.sum_count, codes.shape[1]), np.int32)
        add_up(self.lookups, self.families, self.weights, columns, self.lows, codes, sums)
        np.add.reduce(sums[1:], out=sums[0])
        return sums

    def fill(self, codes: Codes, columns: Indices, out: Codes) -> None:
        """The sums as codes."""
        sums = np.empty((self.sum_count, BLOCK), np.int32)
        encode_sums(self.lookups, self.families, self.weights, columns, self.lows, codes, sums, _CODES, out)

    def parts(self, row: Sequence[int]) -> list[tuple[int, list[int], float]]:
        """For one row of the inputs: each look-up's sum, its inputs and its weight in log-odds."""
        levels, starts, inputs, tables = self.lookups
        digits = (np.array(row, int) - self.lows).clip(0, levels - 1)
        read = np.split(inputs, starts[1:-1])
        entries = tables + [np.ravel_multi_index(tuple(digits[each]), tuple(levels[each])) for each in read]
        weights = (self.weights[entries] / UNIT).tolist()
        return list(zip(self.families.tolist(), (each.tolist() for each in read), weights, strict=True))

    def strongest(self) -> list[tuple[int, dict[int, int], float]]:
        """For each family, its entry with the most weight: its sum, its inputs' digits, and that weight."""
        levels, starts, inputs, tables = self.lookups
        found: dict[int, tuple[int, dict[int, int], float]] = {}
        for family, read, first in zip(
            self.families.tolist(), np.split(inputs, starts[1:-1]), tables, strict=True
        ):
            weights = self.weights[first : first + levels[read].prod()] / UNIT
            entry = int(np.abs(weights).argmax())
            if family not in found or abs(weights[entry]) > abs(found[family][2]):
                digits = np.array(np.unravel_index(entry, tuple(levels[read]))).tolist()
                found[family] = family, dict(zip(read.tolist(), digits, strict=True)), float(weights[entry])
        return list(found.values())

    def encode(self) -> bytes:
        file = io.BytesIO()
        arrays: dict[str, Any] = self.lookups._asdict() | {
            "lows": self.lows,
            "families": self.families,
            "weights": self.weights,
        }
        np.savez_compressed(file, version=VERSION, **arrays)
        return file.getvalue()

    @classmethod
    def decode(cls, content: bytes, inputs: int) -> Self:
        """Raises ValueError for tables that the kernels would read out of bounds."""
        with np.load(io.BytesIO(content)) as arrays:
            if arrays["version"] > VERSION:
                raise ValueError("they are of a newer format, so upgrade gbdtbots")
            lookups = Lookups(*(arrays[name].astype(np.int32) for name in Lookups._fields))
            tables = cls(
                lookups,
                arrays["lows"].astype(np.uint8),
                arrays["families"].astype(np.int32),
                arrays["weights"].astype(np.int16),
            )
        levels, starts, read, first = lookups
        fits = len(levels) == len(tables.lows) == inputs and len(starts) - 1 == len(first) == len(
            tables.families
        )
        fits = (
            fits
            and min(
                read.min(),
                first.min(),
                levels.min() - 1,
                np.diff(tables.families, prepend=1).min(),
                np.diff(starts).min() - 1,
            )
            >= 0
        )
        fits = fits and (starts[0], starts[-1]) == (0, len(read)) and read.max() < inputs
        if not (
            fits
            and (first + np.multiply.reduceat(levels[read].astype(float), starts[:-1])).max()
            <= len(tables.weights)
        ):
            raise ValueError("their parts do not fit together")
        return tables
