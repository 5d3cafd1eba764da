"""A player that a server keeps from one request to the next."""

import numpy as np

from gbdtbots.game import Game
from gbdtbots.play.players.agent import FIRST_TABLE, OWN_LIMIT, Agent, Choices, Go, Player, Turn


class Thinker:
    """Starts its agent at the first need, and starts another after a failure."""

    def __init__(self, game: Game, player: Player, seed: int | None = None) -> None:
        self.game, self.player, self._rng = game, player, np.random.default_rng(seed)
        self._agent: Agent | None = None

    def warm_up(self) -> Agent:
        if self._agent is None:
            agent = self.player.agent(self.game, 1, self._rng)
            agent.warm_up()
            self._agent = agent
        return self._agent

    def think(self, turn: Turn, go: Go = OWN_LIMIT) -> Choices:
        try:
            return self.warm_up().think(turn, go)
        except Exception:
            self.close()
            raise

    def forget(self) -> None:
        if self._agent:
            self._agent.leave(FIRST_TABLE)

    def close(self) -> None:
        agent, self._agent = self._agent, None
        if agent:
            agent.close()
