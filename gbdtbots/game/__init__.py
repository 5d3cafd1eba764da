"""Everything that a game may import. The names in `__all__` are public."""

from gbdtbots.errors import IllegalMoveError, UsageError
from gbdtbots.game.board import Board, Shape, Target
from gbdtbots.game.compiled import count_bits, kernel, lowest_bit
from gbdtbots.game.discovery import load_game
from gbdtbots.game.features import Feature
from gbdtbots.game.position import Position
from gbdtbots.game.protocol import (
    CHANCE,
    OVER,
    Codes,
    Floats,
    Game,
    MoveLists,
    Moves,
    Seats,
    Solution,
    States,
)

__all__ = [
    "CHANCE",
    "OVER",
    "Board",
    "Codes",
    "Feature",
    "Floats",
    "Game",
    "IllegalMoveError",
    "MoveLists",
    "Moves",
    "Position",
    "Seats",
    "Shape",
    "Solution",
    "States",
    "Target",
    "UsageError",
    "count_bits",
    "kernel",
    "load_game",
    "lowest_bit",
]
