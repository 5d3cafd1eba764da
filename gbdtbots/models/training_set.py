"""Chosen rows of many shards, streamed into LightGBM without ever being copied whole."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import Floats

VALUES_PER_PUSH = 1 << 20

# Bins come from a stand-in (see `binning`), so nothing else may be inferred from it.
DATASET_PARAMETERS = {
    "max_bin": 255,
    "min_data_in_bin": 1,
    "feature_pre_filter": False,
    "enable_bundle": False,
    "is_enable_sparse": False,
    "use_missing": False,
    "verbosity": -1,
}


class ShardRows(lightgbm.Sequence):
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

    def dataset(self, reference: lightgbm.Dataset, parameters: dict[str, Any]) -> lightgbm.Dataset:
        parts: list[lightgbm.Sequence] = [part for part in self.parts if len(part)]
        return lightgbm.Dataset(
            parts,
            self.labels,
            reference,
            weight=self.weights,
            feature_name=reference.get_feature_name(),
            params=parameters,
        )


def binning(training: TrainingSet, names: list[str], parameters: dict[str, Any]) -> lightgbm.Dataset:
    """A stand-in that holds every code within each column's range.

    Binning by it gives each code its own bin, where LightGBM's own sample would miss rare ones and
    would read the shards one row at a time.
    """
    lowest, highest = np.full(len(names), 255, np.uint8), np.zeros(len(names), np.uint8)
    for part in training.parts:
        for start in range(0, len(part), part.batch_size):
            codes = part.codes(slice(start, start + part.batch_size))
            lowest, highest = np.minimum(lowest, codes.min(axis=0)), np.maximum(highest, codes.max(axis=0))
    stand_in = lowest + np.arange(256)[:, None] % (highest.astype(int) - lowest + 1)
    return lightgbm.Dataset(stand_in.astype(np.float32), feature_name=names, params=parameters).construct()
