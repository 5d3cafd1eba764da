"""A model's scores of moves as the probabilities with which they are played."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import CHANCE, Game, MoveLists, States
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
        """[total]. Where chance moves, they are its own."""
        game, sizes = self.bot.game, np.diff(legal.offsets)
        shares, rolling = np.ones(len(legal.moves)), game.movers(states) == CHANCE
        for wanted, weigh in (rolling, partial(chances_of, game)), (~rolling & (sizes > 1), self._choices):
            if wanted.any():
                some = (states, legal) if wanted.all() else (states.compress(wanted), legal.only(wanted))
                shares[wanted.repeat(sizes)] = weigh(*some)
        return shares

    def _choices(self, states: States, legal: MoveLists) -> Scores:
        scores = self.bot.move_scores(states, legal)
        if self.bot.move_objective == ADVANTAGE_OBJECTIVE:  # such a bot always plays its best move
            best = np.lexsort((-scores, legal.owners()))[legal.offsets[:-1]]
            return np.bincount(best, minlength=len(scores)).astype(np.float64)
        return softmax(legal.offsets, self.sharpness * scores)


def chances_of(game: Game, states: States, outcomes: MoveLists) -> Scores:
    """[total]: the probability of each of chance's moves."""
    weights, owners = game.chance_weights(states, outcomes), outcomes.owners()
    return weights / np.bincount(owners, weights)[owners]


def softmax(offsets: Offsets, scores: Scores) -> Scores:
    starts, sizes = offsets[:-1], np.diff(offsets)
    powers = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes))
    shares: Scores = powers / np.add.reduceat(powers, starts).repeat(sizes)
    return shares


def with_exploration(shares: Scores, list_sizes: NDArray[np.integer], exploration: float | Scores) -> Scores:
    """The probabilities once `exploration` of the moves are random. `list_sizes` has an entry for each."""
    return (1 - exploration) * shares + exploration / list_sizes


def drawn_rows(offsets: Offsets, weights: Scores, rng: np.random.Generator) -> Rows:
    """[lists]: a row of each list, drawn in proportion to `weights`."""
    return rows_at(offsets, weights, rng.random(len(offsets) - 1))


def rows_at(offsets: Offsets, weights: Scores, lots: Scores, lists: Rows | slice = slice(None)) -> Rows:
    """For each lot, from 0 to 1, the row at that place when its list's weights are laid end to end."""
    passed, firsts, ends = (
        np.append(0, weights.cumsum(dtype=np.float64)),
        offsets[:-1][lists],
        offsets[1:][lists],
    )
    rows = np.searchsorted(passed, passed[firsts] + lots * (passed[ends] - passed[firsts]), "right") - 1
    drawn: Rows = np.minimum(rows, ends - 1)
    return drawn
