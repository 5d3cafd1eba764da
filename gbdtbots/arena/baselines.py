"""Opponents that never learn, to measure progress against."""

from collections.abc import Callable

import numpy as np

from gbdtbots.arena.agent import Agent, Choices, Limit, Player, Turn
from gbdtbots.arena.games import random_moves
from gbdtbots.game import Game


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

    def choose(self, turn: Turn) -> Choices:
        return Choices(random_moves(self.game, turn.states, self.rng))


BASELINES: dict[str, Callable[[Game, Limit], Player]] = {
    "random": lambda game, limit: RandomPlayer(),
}
