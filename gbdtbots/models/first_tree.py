"""A tree that does nothing but turn the first column's code into the score that the other trees start from.

With it, the booster alone gives a bot's score, and `pred_contrib` accounts for the tables as for any feature.
"""

import re
from itertools import count

import lightgbm
import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import Codes

CURVATURE = 0.2
"""About that of the log-loss. It puts this tree's gains on the scale of the others'."""


def with_first_tree(text: str, codes: Codes, scores: NDArray[np.float64], trees: int) -> str:
    """A model with that tree and the first `trees` of its own. `codes` are the rows' first column."""
    column = np.concatenate([codes, np.arange(len(scores))])
    parameters = {
        "num_leaves": len(scores),
        "max_bin": len(scores),
        "learning_rate": 1,
        "boost_from_average": False,
        "min_data_in_leaf": 0,
        "min_data_in_bin": 1,
        "min_sum_hessian_in_leaf": 0,
        "use_missing": False,
        "num_threads": 1,
        "deterministic": True,
        "force_col_wise": True,
        "verbosity": -1,
    }
    bins = lightgbm.Dataset(np.arange(len(scores), dtype=float)[:, None], params=parameters)
    rows = lightgbm.Dataset(
        column[:, None].astype(np.float32),
        scores[column],
        bins,
        np.full(len(column), CURVATURE),
        params=parameters,
    )
    first = _trees(lightgbm.train(parameters, rows, 1).model_to_string())[1]
    head, *own, tail = _trees(text)
    numbers = count()
    body = "".join(f"Tree={next(numbers)}\n{tree}" for tree in (first, *own[:trees]))
    # LightGBM reads a model without the sizes of its trees, and writes them again.
    joined = re.sub(r"tree_sizes=.*\n", "", head) + body + "end of trees\n" + tail
    return lightgbm.Booster(model_str=joined).model_to_string()


def _trees(text: str) -> list[str]:
    return re.split(r"(?m)^(?:Tree=\d+|end of trees)\n", text)
