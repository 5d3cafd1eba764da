"""One of a run's generations as a player."""

from typing import NamedTuple

from gbdtbots.game import Game
from gbdtbots.models.bot import Models
from gbdtbots.pipeline.learners import learner_for
from gbdtbots.play.players.agent import Limit, Player
from gbdtbots.settings.schema import Settings
from gbdtbots.store.generations import GenerationFolder
from gbdtbots.store.run import UNTRAINED, Run


class Generation(NamedTuple):
    """A player that is one of this product's bots."""

    name: str
    folder: GenerationFolder | None
    """None for the untrained generation."""
    settings: Settings

    def player(self, game: Game, limit: Limit) -> Player:
        bot = Models.load(game, self.folder) if self.folder else Models(game)
        return learner_for(self.settings, bot).player(self.name, bot, limit)


def require_playable(run: Run) -> None:
    """Refuse a game that the run's species cannot play."""
    learner_for(run.settings).require_playable(run.game, run.species)


def generation_of(run: Run, generation: int) -> Generation:
    folder = None if generation == UNTRAINED else run.generation(generation)
    return Generation(run.player_name(generation), folder, run.settings)
