"""One of a run's generations as a player."""

from typing import NamedTuple

from gbdtbots.errors import UsageError
from gbdtbots.game import Game
from gbdtbots.models.bot import Models
from gbdtbots.players.agent import Limit, Player
from gbdtbots.players.greedy import GreedyPlayer
from gbdtbots.players.searching import BotPlayer
from gbdtbots.search.driver import require_searchable
from gbdtbots.settings import Settings
from gbdtbots.store.generations import GenerationFolder
from gbdtbots.store.run import UNTRAINED, Run


class Generation(NamedTuple):
    """A player that is one of this product's bots."""

    name: str
    folder: GenerationFolder | None
    """None for the untrained generation."""
    settings: Settings

    def player(self, game: Game, limit: Limit) -> Player:
        untrained = Models(game, plays_by_action_values=self.settings.q.enabled)
        bot = Models.load(game, self.folder) if self.folder else untrained
        if bot.plays_by_action_values:
            return GreedyPlayer(self.name, bot)
        require_searchable(game, self.name)
        return BotPlayer(
            self.name, bot, self.settings.search, limit.or_simulations(self.settings.search.simulations)
        )


def require_playable(run: Run) -> None:
    """Refuse a game that the run's species cannot play."""
    if not run.settings.q.enabled:
        require_searchable(run.game, run.species)


def default_species(game: Game) -> str:
    try:
        require_searchable(game, "gbdt")
    except UsageError:
        return "gbdt_q"
    return "gbdt"


def generation_of(run: Run, generation: int) -> Generation:
    folder = None if generation == UNTRAINED else run.generation(generation)
    return Generation(run.player_name(generation), folder, run.settings)
