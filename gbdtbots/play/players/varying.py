"""A bot that varies its opening among moves that it finds about as good, so that its games differ."""

from dataclasses import dataclass

import numpy as np

from gbdtbots.game import Game
from gbdtbots.play.players.agent import Agent, Analysis, Player
from gbdtbots.play.players.choosing import ChoosingAgent

VARIED_PLIES = 12
TOLERANCE = 0.06
"""On the scale of values, so three points of expected score."""
LEAST_VISITS = 0.1
"""As a share of the best move's. A value from fewer visits is not to be trusted."""


@dataclass(frozen=True)
class VaryingPlayer(Player):
    name: str
    bot: Player

    def agent(self, game: Game, tables: int, rng: np.random.Generator) -> Agent:
        return _VaryingAgent(self.bot.agent(game, tables, rng), rng)

    @property
    def is_timed(self) -> bool:
        return self.bot.is_timed


class _VaryingAgent(ChoosingAgent):
    def choose(self, found: Analysis, plies: int) -> str:
        best = found.moves[0]
        if plies >= VARIED_PLIES or best.value is None or (found.proven and found.value > 0):
            return best.move
        worst = best.value - (0 if found.proven else TOLERANCE)
        good = [
            move
            for move in found.moves
            if move.value is not None and move.value >= worst and move.visits >= LEAST_VISITS * best.visits
        ]
        weights = np.array([move.visits or 1 for move in good])
        return good[self.rng.choice(len(good), p=weights / weights.sum())].move
