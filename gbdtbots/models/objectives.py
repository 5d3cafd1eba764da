"""The policy's objectives, which compare each position's rows with each other."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import Floats, kernel
from gbdtbots.models.forest import Scores
from gbdtbots.models.training_set import Objective, TrainingSet

MIN_HESSIAN = 1e-6
MAX_STEP = 3.0
"""A good move with a tiny prior has almost no curvature, and a whole Newton step would wreck the fit.

No row's gradient exceeds this many times its hessian, so no leaf's step exceeds it. LightGBM's own bound,
`max_delta_step`, is ignored on CUDA.
"""


class ByPosition:
    """LightGBM's `objective` for one training set, and its loss. `objective` is a key of `LOSSES`."""

    def __init__(self, objective: Objective, rows: TrainingSet) -> None:
        assert rows.groups is not None and rows.log_weights is not None
        self._loss, self._rows = LOSSES[objective], (rows.groups, rows.labels, rows.log_weights, rows.weights)
        self._gradient = np.empty(len(rows.labels), np.float32)
        self._hessian = np.empty(len(rows.labels), np.float32)
        self._up_to_date = False

    def metric(self, scores: Scores, dataset: Any = None) -> tuple[str, float, bool]:
        loss = self._loss(scores, *self._rows, self._gradient, self._hessian)
        self._up_to_date = True  # the next tree starts from these same scores
        return "loss", loss, False

    def derivatives(self, scores: Scores, dataset: Any = None) -> tuple[Floats, Floats]:
        if not self._up_to_date:
            self.metric(scores)
        self._up_to_date = False
        return self._gradient, self._hessian


@kernel
def _softmax(
    scores: Scores,
    groups: NDArray[np.int64],
    labels: Floats,
    log_weights: Floats,
    weights: Floats | None,
    gradient: Floats,
    hessian: Floats,
) -> float:
    """Cross-entropy against the labels, which are shares. A position weighs as much as its rows do."""
    loss = total_weight = 0.0
    for group in range(len(groups) - 1):
        first, last = groups[group], groups[group + 1]
        highest, weight = -math.inf, 1.0 if weights is None else weights[first]
        for row in range(first, last):
            highest = max(highest, scores[row] + log_weights[row])
        total = 0.0
        for row in range(first, last):
            logit = scores[row] + log_weights[row] - highest
            gradient[row] = np.exp(np.float32(logit))
            total += gradient[row]
            loss -= weight * labels[row] * logit
        loss, total_weight = loss + weight * math.log(total), total_weight + weight
        for row in range(first, last):
            share = gradient[row] / total
            gradient[row] = share - labels[row]
            hessian[row] = max(share * (1 - share), abs(gradient[row]) / MAX_STEP, MIN_HESSIAN)
            if weights is not None:
                gradient[row] *= weights[row]
                hessian[row] *= weights[row]
    return loss / total_weight


@kernel
def _gaps(
    scores: Scores,
    groups: NDArray[np.int64],
    labels: Floats,
    log_weights: Floats,
    weights: Floats | None,
    gradient: Floats,
    hessian: Floats,
) -> float:
    """Squared error, but for what a position's rows share. That changes no choice, so no tree learns it."""
    loss = 0.0
    for group in range(len(groups) - 1):
        first, last, shared = groups[group], groups[group + 1], 0.0
        for row in range(first, last):
            shared += (scores[row] - labels[row]) / (last - first)
        for row in range(first, last):
            gradient[row] = error = scores[row] - labels[row] - shared
            hessian[row] = max(1 - 1 / (last - first), MIN_HESSIAN)
            loss += error * error
    return loss / len(labels)


LOSSES = {"softmax": _softmax, "sharpened": _gaps}
