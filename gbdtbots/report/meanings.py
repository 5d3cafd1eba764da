"""Features in a player's words."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import Game
from gbdtbots.models.explain import Part
from gbdtbots.models.fitted import columns_of
from gbdtbots.store.generations import TrainingInfo

ANSWERS = {"0": "no", "1": "yes"}
ONE_WAY = 0.7
"""The share of an effect's ups and downs that must go one way for it to count as a slope."""


def descriptions(game: Game, info: TrainingInfo) -> dict[str, str]:
    """By name. A stored model holds those of the day that it was fitted, so the game's present ones win."""
    features = (*info.features, *columns_of(game, info.model))
    return {feature.name: feature.description.rstrip(".") for feature in features}


def in_words(part: Part, names: Sequence[str], mover: int) -> Part:
    """`The mover's walls` as `Blue's walls`, and a `Whether` answered by yes or no."""
    # Among more than two seats, "the opponent" names nobody.
    sides = {"mover": names[mover]} | ({"opponent": names[1 - mover]} if len(names) == 2 else {})
    text = re.sub(
        r"\b[Tt]he (mover|opponent)\b", lambda found: sides.get(found[1], found[0]), part.description
    )
    text = text.rstrip(".") or part.feature.replace("_", " ")
    value = re.sub(r"\b0\.\d{3,}", lambda found: f"{float(found[0]):.2g}", part.value)
    if text.startswith("Whether ") and value in ANSWERS:
        text, value = text.replace(" (1 is yes)", ""), ANSWERS[value]
    return replace(part, description=text[0].upper() + text[1:], value=value)


def push_of(values: NDArray[np.float64], log_odds: NDArray[np.float64]) -> str:
    """Which way a feature pushes the value, given what it adds at each of its values, in ascending order."""
    chances = (1 + np.tanh(log_odds / 2)) / 2
    worst, best = (f"{chances[at]:.0%} at {values[at]:z.3g}" for at in (chances.argmin(), chances.argmax()))
    if np.ptp(chances) < 0.01:
        return "In these games it hardly moves the value by itself."
    slope = (log_odds[-1] - log_odds[0]) / np.abs(np.diff(log_odds)).sum()
    if abs(slope) < ONE_WAY:
        way = "It pushes both ways"
    else:
        way = f"Higher is {'better' if slope > 0 else 'worse'} for the mover"
    return f"{way}. In an otherwise even position, the mover's chances run from {worst} to {best}."
