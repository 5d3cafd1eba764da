"""A bot held back to a level, so that it errs as a person does: it sees less far, and overlooks moves."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gbdtbots.game import Game
from gbdtbots.play.players.agent import OWN_LIMIT, Agent, Analysis, Choices, Go, Player, Turn
from gbdtbots.play.players.choosing import ChoosingAgent


class Level(NamedTuple):
    title: str
    simulations: int
    oversight: float
    """The chance of overlooking the best move."""
    tolerance: float
    """How much worse than the best a move may look and still be played. With no bound, it need not look."""
    finishes: bool = True
    """Whether it stops slipping once it has proven the result."""


LEVELS = {
    1: Level("Beginner", 1, 0.85, math.inf, finishes=False),
    2: Level("Novice", 1, 0.6, math.inf),
    3: Level("Casual", 1, 0.36, math.inf),
    4: Level("Regular", 6, 0.3, 0.7),
    5: Level("Club player", 18, 0.25, 0.35),
    6: Level("Strong", 60, 0.2, 0.17),
    7: Level("Expert", 240, 0.18, 0.08),
    8: Level("Master", 10_000, 0.0, 0.0),
}
NEXT_BEST = 0.5
"""How often a slip is the second-best move. The third-best takes this share of the rest, and so on."""


def pick(found: Analysis, level: Level, rng: np.random.Generator) -> str:
    """The best move that is not overlooked."""
    best, *others = found.moves
    if (found.proven and level.finishes) or rng.random() >= level.oversight:
        return best.move
    worst = found.value - level.tolerance
    plausible = [
        other.move for other in others if (-math.inf if other.value is None else other.value) >= worst
    ]
    return plausible[(rng.geometric(NEXT_BEST) - 1) % len(plausible)] if plausible else best.move


@dataclass(frozen=True)
class LevelPlayer(Player):
    name: str
    bot: Player
    """Limited to the level's simulations."""
    level: Level

    def agent(self, game: Game, tables: int, rng: np.random.Generator) -> "LevelAgent":
        return LevelAgent(self.bot.agent(game, tables, rng), self.level, rng)

    def analyst(self, game: Game, rng: np.random.Generator) -> tuple[Agent, int]:
        return self.bot.analyst(game, rng)

    @property
    def identity(self) -> str | None:
        return self.bot.identity and f"{self.bot.identity} {self.level[1:]}"


class LevelAgent(ChoosingAgent):
    """More time or simulations do not make it stronger. Less still stops it sooner."""

    def __init__(self, bot: Agent, level: Level, rng: np.random.Generator) -> None:
        super().__init__(bot, rng)
        self.level = level

    def choose(self, found: Analysis, plies: int) -> str:
        return pick(found, self.level, self.rng)

    def think(self, turn: Turn, go: Go = OWN_LIMIT) -> Choices:
        most = self.level.simulations
        return super().think(turn, replace(go, simulations=min(go.simulations or most, most), infinite=False))
