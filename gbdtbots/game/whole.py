"""Every line of play of a small game."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gbdtbots.game.played import Rows
from gbdtbots.game.protocol import OVER, Game, MoveLists, Moves, Seats, States

MOST_POSITIONS = 100_000


class Ply(NamedTuple):
    states: States
    movers: Seats
    owners: Rows  # [moves]: the state that each move is made in
    moves: Moves  # [moves]: each leads to a state of the next ply


@lru_cache(maxsize=2)
def all_plies(game: Game) -> list[Ply] | None:
    """None if the game is too large."""
    plies, states, count = list[Ply](), game.start(1), 1
    while len(states):
        going = np.flatnonzero((movers := game.movers(states)) != OVER)
        legal = game.legal_moves(states[going]) if len(going) else MoveLists.of([])
        if (count := count + len(legal.moves)) > MOST_POSITIONS:
            return None
        plies.append(ply := Ply(states, movers, going[legal.owners()], legal.moves))
        states = game.apply(states[ply.owners], ply.moves) if len(going) else states[:0]
    return plies
