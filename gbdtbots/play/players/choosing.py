"""A bot that thinks as ever, and then may play another of its moves than the best."""

from abc import abstractmethod
from collections import deque
from dataclasses import replace

import numpy as np

from gbdtbots.game import OVER
from gbdtbots.play.players.agent import OWN_LIMIT, Agent, Analysis, Choices, Go, Tables, Turn


class ChoosingAgent(Agent):
    def __init__(self, bot: Agent, rng: np.random.Generator) -> None:
        self.game, self.bot, self.rng = bot.game, bot, rng

    @abstractmethod
    def choose(self, found: Analysis, plies: int) -> str:
        """One of `found.moves`, in a game that has lasted so many plies."""

    def think(self, turn: Turn, go: Go = OWN_LIMIT) -> Choices:
        latest = deque[list[Analysis]](maxlen=1)

        def report(analyses: list[Analysis], seconds: float) -> None:
            latest.append(analyses)
            if go.report:
                go.report(analyses, seconds)

        choices = self.bot.think(turn, replace(go, report=report))
        found = map(_with_first, latest[0], self.game.move_texts(turn.states, choices.moves))
        texts = list(map(self.choose, found, map(len, turn.histories)))
        # Nobody passes over a best move that ends the game.
        ends = self.game.movers(self.game.apply(turn.states, choices.moves)) == OVER
        return choices._replace(moves=np.where(ends, choices.moves, self.game.find_moves(turn.states, texts)))

    def warm_up(self) -> None:
        self.bot.warm_up()

    def leave(self, tables: Tables) -> None:
        self.bot.leave(tables)

    def close(self) -> None:
        self.bot.close()


def _with_first(found: Analysis, chosen: str) -> Analysis:
    """A bot that draws its move may have drawn another than its likeliest."""
    return replace(found, moves=sorted(found.moves, key=lambda move: move.move != chosen))
