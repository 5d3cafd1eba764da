"""Engine protocols, both as an engine and as the referee of an outside one.

Importing this package loads nothing heavy, so that an engine can give its name at once.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gbdtbots.game import Game
    from gbdtbots.play.players.agent import Limit, Player


def names_engine(name: str) -> bool:
    return name.lower().startswith(("uci:", "gtp:", "qtp:", "qtp+"))


def engine_player(game: "Game", name: str, limit: "Limit") -> "Player":
    from gbdtbots.play.engines.outside import EnginePlayer

    return EnginePlayer.named(game, name, limit)
