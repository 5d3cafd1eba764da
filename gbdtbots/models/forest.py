"""LightGBM's trees as flat arrays, scored over blocks of `uint8` rows with no compile step per model."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import Codes, kernel
from gbdtbots.models.growth import (
    COLUMN,
    LEAF,
    NEW_LEAF,
    REPEAT_BYTE,
    THRESHOLD,
    grow_64,
    grow_128,
    grow_256,
)

BLOCK = 256
CACHE_LINE = 64
MAX_LEAVES = 255
CATEGORICAL, ZERO_IS_MISSING = 0b0001, 0b0100  # bits of LightGBM's decision_type

Scores = NDArray[np.float64]


class Forest(NamedTuple):
    splits: NDArray[np.uint32]  # [splits, 4], tree after tree
    first_splits: NDArray[np.int64]  # [trees + 1]
    leaf_values: Scores  # [splits + trees]: a tree has one leaf more than it has splits
    columns: NDArray[np.int64]  # the feature rows that the splits' COLUMN stands for

    @classmethod
    def parse(cls, model_text: str, columns: Sequence[int] | None = None) -> Self:
        """From LightGBM's text format. The model's feature i is row `columns[i]` of what will be scored."""
        trees = model_text.partition("end of trees")[0].split("\nTree=")[1:]
        parsed = [_parse_tree(dict(re.findall(r"^(\w+)=(.*)$", tree, re.MULTILINE))) for tree in trees]
        splits = np.concatenate([np.empty((0, 4), np.uint32), *(tree[0] for tree in parsed)])
        used, splits[:, COLUMN] = np.unique(splits[:, COLUMN], return_inverse=True)
        return cls(
            splits,
            np.cumsum([0, *(len(tree[0]) for tree in parsed)], dtype=np.int64),
            np.concatenate([np.empty(0), *(tree[1] for tree in parsed)]),
            (used if columns is None else np.asarray(columns)[used]).astype(np.int64),
        )

    def predict(self, features: Codes) -> Scores:
        """[rows]: what `Booster.predict(raw_score=True)` gives, for features [columns, rows]."""
        return _predict(self.splits, self.first_splits, self.leaf_values, self.columns, features)


def _parse_tree(fields: dict[str, str]) -> tuple[NDArray[np.uint32], Scores]:
    def numbers(name: str) -> Scores:
        return np.array(fields.get(name, "").split(), np.float64)

    leaf_values, thresholds = numbers("leaf_value"), np.floor(numbers("threshold"))
    special = numbers("decision_type").astype(int) & (CATEGORICAL | ZERO_IS_MISSING)
    if len(leaf_values) > MAX_LEAVES or special.any() or (thresholds < 0).any():
        raise ValueError("the forest takes numeric splits on uint8 features, and at most 255 leaves a tree")
    # The leaf that a split divided is the leftmost one below it. Children come after their parents.
    leftmost = [int(child) for child in fields.get("left_child", "").split()]
    for split in reversed(range(len(leftmost))):
        child = leftmost[split]
        leftmost[split] = ~child if child < 0 else leftmost[child]
    splits = np.empty((len(leftmost), 4), np.uint32)
    splits[:, COLUMN] = numbers("split_feature")
    splits[:, THRESHOLD] = np.minimum(thresholds, 255)
    splits[:, LEAF] = leftmost
    splits[:, NEW_LEAF] = np.arange(1, len(splits) + 1)
    splits[:, THRESHOLD:] *= REPEAT_BYTE
    return splits, leaf_values


@kernel
def _predict(
    splits: NDArray[np.uint32],
    first_splits: NDArray[np.int64],
    leaf_values: Scores,
    columns: NDArray[np.int64],
    features: Codes,
) -> Scores:
    scores = np.zeros(features.shape[1])
    # Rows are copied into an aligned block, which also pads the last ones to the vector width.
    memory = np.empty((len(columns) + 1) * BLOCK + CACHE_LINE, np.uint8)
    skip = -np.int64(memory.ctypes.data) % CACHE_LINE
    block = memory[skip : skip + (len(columns) + 1) * BLOCK].reshape(len(columns) + 1, BLOCK)
    leaves = block[len(columns)]
    for start in range(0, len(scores), BLOCK):
        sums = scores[start : start + BLOCK]
        rows = np.uint64(len(sums))
        for column in range(len(columns)):
            source = features[columns[column], start : start + BLOCK]
            for row in range(rows):
                block[column, row] = source[row]
        for tree in range(len(first_splits) - 1):
            first, last = first_splits[tree], first_splits[tree + 1]
            if rows > 128:
                grow_256(splits, first, last, block, leaves)
            elif rows > 64:
                grow_128(splits, first, last, block, leaves)
            else:
                grow_64(splits, first, last, block, leaves)
            first_leaf = np.uint64(first + tree)
            for row in range(rows):
                sums[row] += leaf_values[first_leaf + leaves[row]]
    return scores
