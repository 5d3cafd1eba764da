"""A model's scores of moves as the probabilities with which they are played."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import MoveLists, States
from gbdtbots.game.played import Rows
from gbdtbots.models.bot import ADVANTAGE_OBJECTIVE, Models
from gbdtbots.models.forest import Scores

Offsets = NDArray[np.integer]
"""[lists + 1]: where each list of moves begins, and where the last ends. No list is empty."""


class Strategy(NamedTuple):
    """A softmax over each position's moves. Without a model it is uniform."""

    bot: Models
    sharpness: float = 1.0
    """The factor on the scores."""

    def probabilities(self, states: States, legal: MoveLists) -> Scores:
        """[total]"""
        scores = self.bot.move_scores(states, legal)
        if self.bot.move_objective == ADVANTAGE_OBJECTIVE:  # such a bot always plays its best move
            best = np.lexsort((-scores, legal.owners()))[legal.offsets[:-1]]
            return np.bincount(best, minlength=len(scores)).astype(np.float64)
        return softmax(legal.offsets, self.sharpness * scores)


def softmax(offsets: Offsets, scores: Scores) -> Scores:
    starts, sizes = offsets[:-1], np.diff(offsets)
    powers = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes))
    shares: Scores = powers / np.add.reduceat(powers, starts).repeat(sizes)
    return shares


def with_exploration(shares: Scores, list_sizes: NDArray[np.integer], exploration: float) -> Scores:
    """The probabilities once `exploration` of the moves are random. `list_sizes` has an entry for each."""
    return (1 - exploration) * shares + exploration / list_sizes


def drawn_rows(offsets: Offsets, weights: Scores, rng: np.random.Generator) -> Rows:
    """[lists]: a row of each list, drawn in proportion to `weights`."""
    passed = np.append(0, weights.cumsum(dtype=np.float64))
    starts, ends = passed[offsets[:-1]], passed[offsets[1:]]
    rows = np.searchsorted(passed, starts + rng.random(len(starts)) * (ends - starts), "right") - 1
    drawn: Rows = np.minimum(rows, offsets[1:] - 1)
    return drawn
