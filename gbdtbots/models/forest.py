"""LightGBM's trees as flat arrays, scored over blocks of `uint8` rows with no compile step per model."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import Codes
from gbdtbots.models.growth import SPLIT, TEST, TREES_AT_ONCE, WORDS, Records, Scores, score_rows

__all__ = ["Forest", "Scores"]

MAX_LEAVES = 255
CATEGORICAL, ZERO_IS_MISSING = 0b0001, 0b0100  # bits of LightGBM's decision_type
LINES_READ = ("split_feature", "threshold", "decision_type", "left_child", "leaf_value")
EMPTY_TREE = {"leaf_value": "0"}


class Forest(NamedTuple):
    tests: Records  # [distinct tests] of TEST
    splits: Records  # [splits] of SPLIT, tree after tree
    first_splits: NDArray[np.int64]  # [trees + 1]
    leaf_values: Scores  # [splits + trees]: a tree has one leaf more than it has splits

    @classmethod
    def parse(cls, model_text: str, columns: Sequence[int] | None = None) -> Self:
        """From LightGBM's text format. The model's feature i is row `columns[i]` of what will be scored."""
        texts = model_text.partition("end of trees")[0].split("\nTree=")[1:]
        trees = [{name: _line(text, name) for name in LINES_READ} for text in texts]
        trees += [EMPTY_TREE] * (-len(trees) % TREES_AT_ONCE)
        divided = [_divided_leaves(tree) for tree in trees]

        def numbers(name: str, kind: type = float) -> Scores:
            return np.fromstring(
                " ".join(filter(None, (tree.get(name) for tree in trees))), kind, sep=" "
            ).astype(float)

        features, thresholds = numbers("split_feature", int).astype(int), np.floor(numbers("threshold"))
        special = numbers("decision_type", int).astype(int) & (CATEGORICAL | ZERO_IS_MISSING)
        if any(len(leaves) >= MAX_LEAVES for leaves in divided) or special.any() or (thresholds < 0).any():
            raise ValueError(
                "the forest takes numeric splits on uint8 features, and at most 255 leaves a tree"
            )
        wanted = np.empty(len(features), TEST)
        wanted["column"] = features if columns is None else np.asarray(columns)[features]
        wanted["threshold"] = np.minimum(thresholds, 255)
        keys = 256 * wanted["column"].astype(int) + wanted["threshold"]  # records sort ten times as slowly
        _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        tests = wanted[firsts]
        splits = np.empty(len(features), SPLIT)
        splits["test"] = WORDS * places
        splits["leaf"] = [WORDS * leaf for leaves in divided for leaf in leaves]
        return cls(tests, splits, np.cumsum([0, *map(len, divided)], dtype=np.int64), numbers("leaf_value"))

    def predict(self, features: Codes) -> Scores:
        """[rows]: what `Booster.predict(raw_score=True)` gives, for features [columns, rows]."""
        return score_rows(self.tests, self.splits, self.first_splits, self.leaf_values, features)


def _line(tree_text: str, name: str) -> str:
    return tree_text.partition(f"\n{name}=")[2].partition("\n")[0].strip()


def _divided_leaves(tree: dict[str, str]) -> list[int]:
    """The leaf that a split divided is the leftmost one below it. Children come after their parents."""
    leftmost = [int(child) for child in tree.get("left_child", "").split()]
    for split in reversed(range(len(leftmost))):
        child = leftmost[split]
        leftmost[split] = ~child if child < 0 else leftmost[child]
    return leftmost
