"""Moves by lot: for the player `random`, for playouts and for chance."""

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import CHANCE, Game, MoveLists, Moves, States
from gbdtbots.models.strategy import rows_at
from gbdtbots.search.roots import best_in_each


def random_moves(game: Game, states: States, rng: np.random.Generator) -> Moves:
    """A uniform choice for each seat, and a fair draw for chance."""
    legal = game.legal_moves(states)
    moves: Moves = legal.moves[legal.offsets[:-1] + rng.integers(np.diff(legal.offsets))]
    if game.has_chance and (by_chance := game.movers(states) == CHANCE).any():
        outcomes: MoveLists = game.legal_moves(states[by_chance])
        weights = game.chance_weights(states[by_chance], outcomes)
        race = weights / rng.standard_exponential(len(weights))
        moves[by_chance] = outcomes.moves[best_in_each(outcomes.offsets, race)]
    return moves


def outcomes_at(game: Game, states: States, places: NDArray[np.float64]) -> Moves:
    """Chance's moves that lie at `places`, from 0 to 1, when each state's outcomes are laid end to end."""
    outcomes = game.legal_moves(states)
    weights = game.chance_weights(states, outcomes).astype(np.float64)
    moves: Moves = outcomes.moves[rows_at(outcomes.offsets, weights, places)]
    return moves
