"""Whom a person can play or consult, without knowing any names."""

from gbdtbots.errors import UsageError
from gbdtbots.game import Game
from gbdtbots.play.engines import names_engine
from gbdtbots.play.players.agent import Limit
from gbdtbots.play.players.baselines import BASELINES
from gbdtbots.roster.names import PRETRAINED, load_player, player_names
from gbdtbots.store.data_folder import USUAL_DATA, DataFolder
from gbdtbots.store.run import UNTRAINED

CHAMPION = "-best"


def opponents(game: Game, data: DataFolder = USUAL_DATA) -> list[str]:
    """The built-in players that can play this game: the pretrained bot, champions, generations, baselines."""

    def can_play(name: str) -> bool:
        if names_engine(name):
            return False  # a run's own record gives its players their names, and runs are shared
        if name not in BASELINES and not name.endswith(f"-{UNTRAINED}"):
            return True  # it was trained on this game
        try:
            load_player(game, name, Limit(), data)
        except UsageError:
            return False
        return True

    def order(name: str) -> tuple[bool, bool, bool, str, int]:
        species, _, number = name.rpartition("-")
        newest_first = -int(number) if number.isdecimal() else 0
        return name != PRETRAINED, name in BASELINES, not name.endswith(CHAMPION), species, newest_first

    return sorted(filter(can_play, player_names(game, data)), key=order)


def analysts(names: list[str]) -> list[str]:
    """Those of `opponents` that have an opinion on every move."""
    return [name for name in names if name not in BASELINES]
