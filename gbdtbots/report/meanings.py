"""What a model's features mean, and which way they push."""

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import Game
from gbdtbots.models.fitted import columns_of
from gbdtbots.models.wording import from_name
from gbdtbots.store.generations import TrainingInfo

LARGEST_SETBACK = 0.4
"""An effect goes one way if it never turns back by more than this share of its range."""


def descriptions(game: Game, info: TrainingInfo) -> dict[str, str]:
    """By name. A stored model holds those of the day that it was fitted, so the game's present ones win."""
    features = (*info.features, *columns_of(game, info.model))
    return {feature.name: feature.description.rstrip(".") or from_name(feature.name) for feature in features}


def push_of(values: NDArray[np.float64], log_odds: NDArray[np.float64]) -> str:
    """Which way a feature pushes the value, given what it adds at each of its values, in ascending order."""
    chances = (1 + np.tanh(log_odds / 2)) / 2
    worst, best = (f"{chances[at]:.0%} at {values[at]:z.3g}" for at in (chances.argmin(), chances.argmax()))
    if np.ptp(chances) < 0.01:
        return "In these games it hardly moves the value by itself."
    rises = chances.argmax() > chances.argmin()
    upward = chances if rises else -chances
    if (np.maximum.accumulate(upward) - upward).max() > LARGEST_SETBACK * np.ptp(chances):
        way = "It pushes both ways"
    else:
        way = f"Higher is {'better' if rises else 'worse'} for the mover"
    return f"{way}. In an otherwise even position, the mover's chances run from {worst} to {best}."
