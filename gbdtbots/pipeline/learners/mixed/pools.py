"""Weighted samples of bounded size, in which equal examples are merged.

A small game has few distinct views, so its pool holds the exact means of any number of games. A large game's
pool is a sample of them.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import Codes, kernel
from gbdtbots.game.played import Rows
from gbdtbots.models.forest import Scores
from gbdtbots.models.training_set import HeldRows, Objective, TrainingSet
from gbdtbots.pipeline.samples.selection import Examples
from gbdtbots.settings.schema import ModelSettings

Keys = NDArray[np.uint64]

FEW_ROWS = 20_000
"""With no more rows than this, every tree may use every feature."""
JITTER = 1e-3


class Pool(NamedTuple):
    """An example is a run of rows: one row, or one for each legal move of a position."""

    keys: Keys  # [examples]: a hash of its rows
    sizes: Rows  # [examples]
    weights: Scores  # [examples]
    counts: Scores  # [examples]: how many were merged into it
    codes: Codes  # [rows, columns]
    labels: Scores  # [rows]: weighted means

    @classmethod
    def of(
        cls, codes: Codes, labels: NDArray[np.floating], weights: Scores, sizes: Rows | None = None
    ) -> "Pool":
        sizes = np.ones(len(codes), np.int64) if sizes is None else sizes
        keys = _hashed(np.ascontiguousarray(codes), sizes)
        return cls(keys, sizes, weights, np.ones(len(sizes)), codes, labels.astype(np.float64))._merged()

    @property
    def offsets(self) -> Rows:
        return np.append(0, self.sizes.cumsum())

    def times(self, factor: float) -> "Pool":
        return self._replace(weights=self.weights * factor)

    def joined(self, other: "Pool | None", most_rows: int, rng: np.random.Generator) -> "Pool":
        if other is None:
            return self._thinned(most_rows, rng)
        pairs: Any = zip(self, other, strict=True)
        return Pool(*map(np.concatenate, pairs))._merged()._thinned(most_rows, rng)

    def _merged(self) -> "Pool":
        _, firsts, places = np.unique(self.keys, return_index=True, return_inverse=True)
        if len(firsts) == len(self.keys):
            return self
        kept = self._only(firsts)
        targets = rows_of(kept.offsets[places], self.sizes)
        weights, counts = (
            np.bincount(places, each).astype(np.float64) for each in (self.weights, self.counts)
        )
        sums = np.bincount(targets, self.labels * self.weights.repeat(self.sizes))
        return kept._replace(weights=weights, counts=counts, labels=sums / weights.repeat(kept.sizes))

    def _thinned(self, most_rows: int, rng: np.random.Generator) -> "Pool":
        """Priority sampling: the light examples that stay are made heavier, to stand for those that go."""
        if len(self.labels) <= most_rows or len(self.keys) == 1:
            return self
        priorities = self.weights / (1 - rng.random(len(self.keys)))
        order = np.argsort(-priorities)
        count = max(int(np.searchsorted(self.sizes[order].cumsum(), most_rows, "right")), 1)
        kept = self._only(np.sort(order[:count]))
        return kept._replace(weights=np.maximum(kept.weights, priorities[order[count]]))

    def _only(self, examples: Rows) -> "Pool":
        rows = rows_of(self.offsets[examples], self.sizes[examples])
        keys, sizes, weights, counts = self.keys, self.sizes, self.weights, self.counts
        of_examples = keys[examples], sizes[examples], weights[examples], counts[examples]
        return Pool(*of_examples, self.codes.take(rows, 0), self.labels[rows])

    def examples(self, objective: Objective, validation: "Pool", settings: ModelSettings) -> Examples:
        """`settings` count rows as they were played, and a merged row stands for many of those."""
        merged = len(self.keys) / self.counts.sum()
        changes = {
            "min_leaf_rows": int(settings.min_leaf_rows * merged),
            # LightGBM never returns to a feature that had no gain at a node's parent. Under a softmax the
            # gradients of a position's moves cancel, so a penalty would bar the position's own features.
            "l2": 0 if objective == "softmax" else settings.l2 * merged,
            "feature_fraction": 1 if len(self.labels) <= FEW_ROWS else settings.feature_fraction,
        }
        # A label is already the weighted mean, so weights only share out the trees' attention. An opponent
        # steers towards the rare views, which therefore get more than their share.
        training = self._replace(weights=np.sqrt(self.weights))._rows(objective)
        return Examples(objective, training, validation._rows(objective), settings.model_copy(update=changes))

    def _rows(self, objective: Objective) -> TrainingSet:
        weights = (self.weights / self.weights.mean()).repeat(self.sizes)
        parts, labels = [HeldRows(self.codes)], self.labels.astype(np.float32)
        if objective != "softmax":
            return TrainingSet(parts, labels, weights=weights.astype(np.float32))
        weights *= 1 + JITTER * np.sin(np.arange(len(weights)))  # so that no gradients cancel exactly
        return TrainingSet(parts, labels, self.offsets, np.zeros_like(labels), weights.astype(np.float32))


def rows_of(starts: Rows, sizes: Rows) -> Rows:
    """The runs of `sizes` rows that begin at `starts`, end to end."""
    rows: Rows = (starts - (sizes.cumsum() - sizes)).repeat(sizes) + np.arange(sizes.sum())
    return rows


@kernel
def _hashed(codes: Codes, sizes: Rows) -> Keys:
    keys, row = np.empty(len(sizes), np.uint64), 0
    for example in range(len(sizes)):
        key = np.uint64(sizes[example])
        for _ in range(sizes[example]):
            for code in codes[row]:
                key = (key + np.uint64(code)) * np.uint64(0x9E3779B97F4A7C15)
                key ^= key >> np.uint64(32)
            row += 1
        keys[example] = key
    return keys
