"""Everything that follows from a game's `Grid`. No module here knows which game it serves."""

from gbdtbots.game import Game
from gbdtbots.grids.board import GridBoard
from gbdtbots.grids.game import GridGame


def board_of(game: Game) -> GridBoard | None:
    return game.board if isinstance(game, GridGame) else None
