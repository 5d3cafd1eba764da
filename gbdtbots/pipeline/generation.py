"""One of a run's generations as a player."""

from pathlib import Path
from typing import NamedTuple

from gbdtbots.game import Game
from gbdtbots.models.bot import Models
from gbdtbots.pipeline.learners import learner_for
from gbdtbots.play.players.agent import Limit, Player
from gbdtbots.search.evaluator import is_plain_duel
from gbdtbots.settings.schema import Settings
from gbdtbots.store.generations import GenerationFolder
from gbdtbots.store.run import UNTRAINED, Run, data_folder, game_slug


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


def default_species(game: Game, data_dir: Path | str | None = None) -> str:
    """The one that searches. A run of gbdt_q keeps its place, where the first release had no other for it."""
    if game.has_hidden_information:
        return "gbdt_q"
    has_run = (data_folder(data_dir) / f"{game_slug(game)}_gbdt_q").is_dir()
    return "gbdt_q" if has_run and not is_plain_duel(game) else "gbdt"


def generation_of(run: Run, generation: int) -> Generation:
    folder = None if generation == UNTRAINED else run.generation(generation)
    return Generation(run.player_name(generation), folder, run.settings)
