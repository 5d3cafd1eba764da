"""Chosen rows of many shards, streamed into LightGBM without ever being copied whole."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import Codes, Floats

Objective = Literal["cross_entropy", "softmax", "regression", "sharpened"]
"""The last fits the gaps between a position's moves, scaled for a softmax to be played."""

VALUES_PER_PUSH = 1 << 20


class Rows(ABC):
    """Rows of codes, in the form in which LightGBM reads a `Sequence`."""

    batch_size: int

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def codes(self, index: Any) -> Codes: ...

    def __getitem__(self, index: Any) -> NDArray[np.float64]:
        return self.codes(index).astype(np.float64)

    def batches(self) -> Iterator[Codes]:
        return (
            self.codes(slice(start, start + self.batch_size))
            for start in range(0, len(self), self.batch_size)
        )


class ShardRows(Rows):
    """Some rows of one feature file. It is mapped for one read at a time, so no page stays resident."""

    def __init__(self, path: Path, rows: NDArray[np.uint32], columns: int) -> None:
        self.path = path
        self.rows = rows
        self.batch_size = max(1, VALUES_PER_PUSH // columns)

    def __len__(self) -> int:
        return len(self.rows)

    def codes(self, index: Any) -> Codes:
        codes: Codes = np.load(self.path, mmap_mode="r").take(self.rows[index], axis=0)
        return codes


class HeldRows(Rows):
    def __init__(self, codes: Codes) -> None:
        self._codes, self.batch_size = codes, max(1, VALUES_PER_PUSH // codes.shape[1])

    def __len__(self) -> int:
        return len(self._codes)

    def codes(self, index: Any) -> Codes:
        codes: Codes = self._codes[index]
        return codes


@dataclass(frozen=True)
class TrainingSet:
    parts: Sequence[Rows]
    labels: Floats  # [rows]
    groups: NDArray[np.int64] | None = None  # [positions + 1]: where each position's rows start
    log_weights: Floats | None = None  # [rows]: the log of how many moves a row stands for
    weights: Floats | None = None  # [rows]: LightGBM's own, for its built-in objectives
    halves: NDArray[np.bool_] | None = None  # [rows]: in which half of the games each one lies
    offsets: NDArray[np.float64] | None = None  # [rows]: the scores that the trees start from

    def read(self, columns: Sequence[int]) -> Codes:
        """[rows, columns], in memory."""
        codes, start = np.empty((len(self.labels), len(columns)), np.uint8), 0
        for batch in (batch for part in self.parts for batch in part.batches()):
            batch.take(columns, axis=1, out=codes[start : (start := start + len(batch))], mode="clip")
        return codes

    def last(self, rows: int) -> "TrainingSet":
        """About so many of the newest rows, in memory."""
        start, groups = max(len(self.labels) - rows, 0), self.groups
        if groups is not None:
            groups = groups[np.searchsorted(groups, start, side="right") - 1 :]
            start, groups = int(groups[0]), groups - groups[0]

        def cut(array: Any) -> Any:
            return None if array is None else array[start:]

        skipped = start - np.cumsum([0, *map(len, self.parts)])
        tails = [
            part.codes(slice(max(first, 0), None))
            for part, first in zip(self.parts, skipped, strict=False)
            if first < len(part)
        ]
        held = HeldRows(tails[0] if len(tails) == 1 else np.concatenate(tails))
        return TrainingSet(
            [held],
            cut(self.labels),
            groups,
            cut(self.log_weights),
            cut(self.weights),
            cut(self.halves),
            cut(self.offsets),
        )
