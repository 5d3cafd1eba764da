"""Engine protocols, both as an engine and as the referee of an outside one."""

from gbdtbots.arena.agent import Limit, Player
from gbdtbots.game import Game


def names_engine(name: str) -> bool:
    return name.lower().startswith(("uci:", "qtp:", "qtp+"))


def engine_player(game: Game, name: str, limit: Limit) -> Player:
    raise NotImplementedError
