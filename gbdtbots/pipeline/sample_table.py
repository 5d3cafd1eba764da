"""A run's samples as one DataFrame."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import psutil
from numpy.typing import NDArray

from gbdtbots.errors import UsageError
from gbdtbots.game import Codes, Feature
from gbdtbots.models.fitted import columns_of
from gbdtbots.models.units import typical_value
from gbdtbots.pipeline.learners import learner_for
from gbdtbots.pipeline.samples.building import count_games, shard_recipe
from gbdtbots.pipeline.sampling import build_samples
from gbdtbots.progress import SILENT
from gbdtbots.store.run import UNTRAINED, Run
from gbdtbots.store.shards import ModelKind, Shard, shards_of
from gbdtbots.workers import Workers

BYTES_A_CELL = 4
"""A shard's byte and its copy in the table, most often as 16 bits, with room to spare."""


def sample_table(run: Run, kind: ModelKind, batches: Sequence[int], codes: bool) -> pd.DataFrame:
    """Where each row came from, then the features, then the label. `batches` is not empty."""
    _bring_up_to_date(run, batches)
    features = columns_of(run.game, kind)
    parts: list[tuple[int, int, Shard]] = []
    for batch in batches:
        first_game = 0
        for shard in shards_of(run.batch_folder(batch)):
            parts.append((batch, first_game, shard))
            first_game += count_games(shard)
    sizes = [len(shard.read(kind).labels) for _, _, shard in parts]
    if (needed := sum(sizes) * (len(features) + 8) * BYTES_A_CELL) > psutil.virtual_memory().available:
        raise UsageError(
            f"{sum(sizes):,} {kind} samples need about {needed / 1e9:.1f} GB, which is more than is free. "
            f"Ask for fewer batches, as in batches=[{batches[-1]}]."
        )
    # Copied shard by shard, because each memory map holds a file open.
    copies = (tuple(map(np.array, shard.read(kind))) for _, _, shard in parts)
    meta, rows, labels = (np.concatenate(arrays) for arrays in zip(*copies, strict=True))
    origin: dict[str, Any] = {"batch": np.array([part[0] for part in parts], np.int32).repeat(sizes)}
    origin |= {name: meta[name].astype(np.int32) for name in meta.dtype.names or ()}
    origin["game"] += np.array([part[1] for part in parts], np.int32).repeat(sizes)
    if "move" in origin and run.game.move_names:
        origin["move"] = pd.Categorical.from_codes(origin["move"], pd.Index(run.game.move_names))

    named = {
        feature.name: column.copy() if codes else _in_units(feature, column)
        for feature, column in zip(features, rows.T, strict=True)
    }

    def unused(name: str) -> str:
        return unused(f"{name}_") if name in named else name

    before = {unused(f"meta_{name}"): column for name, column in origin.items()}
    return pd.DataFrame(before | named | {unused("label"): labels}, copy=False)


def _in_units(feature: Feature, codes: Codes) -> NDArray[Any]:
    numbers = np.array([typical_value(feature, code) for code in range(256)])
    # 16 bits, so that a difference of two columns does not wrap around.
    small = np.float32 if feature.bins else np.int16 if abs(feature.offset) < 2**14 else np.int64
    return numbers.astype(small).take(codes)


def _bring_up_to_date(run: Run, batches: Sequence[int]) -> None:
    """Takes the lock only if it must, so that current shards can be read beside a live run."""
    labellers = learner_for(run.settings).labellers(run, batches, UNTRAINED)

    def is_current(batch: int) -> bool:
        recipe = shard_recipe(run.game, labellers[batch])
        return all(shard.fault(recipe) is None for shard in shards_of(run.batch_folder(batch)))

    if not all(map(is_current, batches)):
        with run.writing():
            build_samples(run, batches, Workers(1), SILENT)
