"""For `models.growth`: the same replay of each tree's splits, with NumPy working on all trees at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbdtbots.models.growth import WORDS, Records, Scores

_steps: dict[int, tuple[Any, ...]] = {}


def score_rows(
    tests: Records, splits: Records, first_splits: NDArray[np.int64], leaf_values: Scores, features: Any
) -> Scores:
    if id(splits) not in _steps:
        places = first_splits[:-1] + np.arange(np.diff(first_splits).max())[:, None]  # [step, tree]
        real, padded = places < first_splits[1:], splits.take(places, mode="clip")
        divided = np.where(real, padded["leaf"].astype(np.int64) // WORDS, -1).astype(np.int16)
        _steps[id(splits)] = splits, padded["test"] // WORDS, divided[:, :, None]
    _, test_of, divided = _steps[id(splits)]
    passing = features[tests["column"]] > tests["threshold"][:, None]
    leaves = np.zeros((len(first_splits) - 1, features.shape[1]), np.int16)
    for new_leaf, leaving in enumerate(np.where(passing[test_of], divided, -1), 1):
        leaves[leaves == leaving] = new_leaf
    first_leaves = first_splits[:-1] + np.arange(len(leaves))
    scores: Scores = leaf_values[first_leaves[:, None] + leaves].sum(axis=0)
    return scores
