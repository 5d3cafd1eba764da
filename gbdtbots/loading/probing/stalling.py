"""Looks for games that never end among players with habits, who repeat themselves as a bot may."""

from typing import NamedTuple

import numpy as np

from gbdtbots.features.adapted import board_of
from gbdtbots.game import OVER, Game
from gbdtbots.loading.probing.random_play import Habits

GAMES = 300
MOST_PLIES = 5000
"""Under a higher limit, the search would take too long."""


class Stalls(NamedTuple):
    stopped: int
    games: int
    moves: list[str]
    """Of one that was stopped."""


def find_stalls(game: Game, seed: int) -> Stalls | None:
    """None if no game was stopped, or if the rules are too slow to look."""
    if not game.compiled or game.max_plies > MOST_PLIES:
        return None
    habits = Habits(game, board_of(game), GAMES, np.random.default_rng(seed))
    states, played = game.start(GAMES), np.empty((game.max_plies, GAMES), np.int32)
    for moves in played:
        if not len(live := np.flatnonzero(game.movers(states) != OVER)):
            break
        moves[live] = habits.choose(live, states[live], game.legal_moves(states[live]))
        states[live] = game.apply(states[live], moves[live])
    if not len(stopped := np.flatnonzero(game.stopped_at_limit(states))):
        return None
    state, texts = game.start(1), []
    for move in played[:, stopped[0], None].copy():
        texts += game.move_texts(state, move)
        state = game.apply(state, move)
    return Stalls(len(stopped), GAMES, texts)
