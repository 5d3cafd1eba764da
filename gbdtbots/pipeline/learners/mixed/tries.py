"""Several moves of a position, each played out on the same deal, so that the deal's luck cancels.

The seats in a try see no more than they do in a game. So over many deals, a move's tries average what it is
worth to a seat that knows only its own view.
"""

import numpy as np

from gbdtbots.game import OVER, MoveLists, Seats, States
from gbdtbots.game.played import Rows, by_move_text
from gbdtbots.models.forest import Scores
from gbdtbots.models.strategy import Strategy, rows_at
from gbdtbots.play.arena.games import past_max_plies

SURE_SHARE = 0.01
"""A move that the wider strategy plays this often is always tried, and a rarer one in proportion."""
LONG_SHOT = 0.05
"""Even a hopeless move is tried this often, or a fresh model would not know that it is."""
MOST_TRIES = 8
"""About so many moves of a position, at most."""
HORIZON = 48
"""After so many plies, the value of the seat's next decision stands in for the result."""
DECIMALS = 3

Tries = dict[str, float] | None


def try_moves(
    strategy: Strategy, wider: Strategy, states: States, legal: MoveLists, rng: np.random.Generator
) -> list[Tries]:
    """For each state, what its mover gets from the moves that `wider` finds plausible, if there are two."""
    game, owners = strategy.bot.game, legal.owners()
    chances = np.minimum(wider.probabilities(states, legal) / SURE_SHARE + LONG_SHOT, 1)
    tried = (
        rng.random(len(owners)) * np.maximum(np.bincount(owners, chances) / MOST_TRIES, 1)[owners] < chances
    )
    tried &= (np.bincount(owners, tried) > 1)[owners]
    if not len(owners := owners[tried]):
        return [None] * len(states)
    parents, moves = states.take(owners), legal.moves[tried]
    results = _played_out(strategy, game.apply(parents, moves), game.movers(parents), owners, rng)
    return by_move_text(game, states, owners, moves, results.round(DECIMALS))


def _played_out(
    strategy: Strategy, states: States, seats: Seats, families: Rows, rng: np.random.Generator
) -> Scores:
    """[n]: what these seats get, from -1 to 1. The states of a family draw the same lots."""
    game, results, live = strategy.bot.game, np.empty(len(states)), np.arange(len(states))
    for ply in range(game.max_plies + 1):
        movers = game.movers(states)
        if (over := movers == OVER).any():
            returns = game.scaled(game.returns(states.compress(over)))
            results[live[over]] = returns[np.arange(len(returns)), seats[live[over]]]
        if (cut := (movers == seats[live]) & (ply >= HORIZON)).any():
            results[live[cut]] = strategy.bot.values(states.compress(cut))
        if not (going := ~(over | cut)).all():
            states, live = states.compress(going), live[going]
        if not len(live):
            return results
        legal, lots = game.legal_moves(states), rng.random(families[-1] + 1)[families[live]]
        rows = rows_at(legal.offsets, strategy.probabilities(states, legal), lots)
        states = game.apply(states, legal.moves[rows])
    raise past_max_plies(game)
