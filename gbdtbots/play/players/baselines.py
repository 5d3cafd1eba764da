"""Opponents that never learn, to measure progress against."""

from collections.abc import Callable

import numpy as np

from gbdtbots.errors import UsageError
from gbdtbots.game import Game
from gbdtbots.play.players.agent import OWN_LIMIT, Agent, Choices, Go, Limit, Player, Turn
from gbdtbots.play.players.alphabeta import AlphaBetaPlayer
from gbdtbots.play.players.random_moves import random_moves
from gbdtbots.play.players.rollout import RolloutPlayer
from gbdtbots.search.evaluator import is_plain_duel, require_searchable
from gbdtbots.settings.pace import pace_of


class RandomPlayer(Player):
    name = "random"

    def agent(self, game: Game, tables: int, rng: np.random.Generator) -> Agent:
        return _RandomAgent(game, rng)

    @property
    def identity(self) -> str:
        return self.name


class _RandomAgent(Agent):
    def __init__(self, game: Game, rng: np.random.Generator) -> None:
        self.game, self.rng = game, rng

    def think(self, turn: Turn, go: Go = OWN_LIMIT) -> Choices:
        return Choices(random_moves(self.game, turn.states, self.rng))


def _rollout(game: Game, limit: Limit) -> Player:
    require_searchable(game, "rollout")
    return RolloutPlayer(limit.or_simulations(pace_of(game).rollout_simulations))


def _alphabeta(game: Game, limit: Limit) -> Player:
    require_searchable(game, "alphabeta")
    if not is_plain_duel(game):
        fault = "has chance moves" if game.has_chance else "is not zero-sum"
        if game.seats != 2:
            fault = f"has {game.seats} seat{'s' * (game.seats != 1)}"
        raise UsageError(
            f"alphabeta needs a zero-sum game of two seats without chance; {game.name} {fault}. "
            "Use rollout, which plays it."
        )
    return AlphaBetaPlayer(limit)


BASELINES: dict[str, Callable[[Game, Limit], Player]] = {
    "random": lambda game, limit: RandomPlayer(),
    "rollout": _rollout,
    "alphabeta": _alphabeta,
}
"""Given `Limit()`, each plays at a strength that no setting changes."""
