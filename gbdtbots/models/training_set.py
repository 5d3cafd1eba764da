"""Chosen rows of many shards, streamed into LightGBM without ever being copied whole."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import Floats

Objective = Literal["cross_entropy", "softmax", "regression"]

VALUES_PER_PUSH = 1 << 20


class ShardRows:
    """Some rows of one feature file. It is mapped for one read at a time, so no page stays resident."""

    def __init__(self, path: Path, rows: NDArray[np.uint32], columns: int) -> None:
        self.path = path
        self.rows = rows
        self.batch_size = max(1, VALUES_PER_PUSH // columns)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: Any) -> NDArray[np.float64]:
        return self.codes(index).astype(np.float64)

    def codes(self, index: Any) -> NDArray[np.uint8]:
        codes: NDArray[np.uint8] = np.load(self.path, mmap_mode="r").take(self.rows[index], axis=0)
        return codes


@dataclass(frozen=True)
class TrainingSet:
    parts: list[ShardRows]
    labels: Floats  # [rows]
    groups: NDArray[np.int64] | None = None  # [positions + 1]: where each position's rows start
    log_weights: Floats | None = None  # [rows]: the log of how many moves a row stands for
    weights: Floats | None = None  # [rows]: LightGBM's own, for its built-in objectives
