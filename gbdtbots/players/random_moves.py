"""Moves by lot: for the player `random`, for playouts and for chance."""

import numpy as np

from gbdtbots.game import CHANCE, Game, MoveLists, Moves, States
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
