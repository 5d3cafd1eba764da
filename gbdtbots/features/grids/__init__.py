"""Everything that follows from a game's `Grid`. No module here knows which game it serves."""

from gbdtbots.features.grids.board import GridBoard
from gbdtbots.features.grids.game import GridGame
from gbdtbots.game import Game


def board_of(game: Game) -> GridBoard | None:
    return game.board if isinstance(game, GridGame) else None
