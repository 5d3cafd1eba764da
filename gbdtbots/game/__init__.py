"""Everything that a game may import. The names in `__all__` are public."""

from gbdtbots.errors import IllegalMoveError, UsageError
from gbdtbots.game.board import Board, Shape, Target
from gbdtbots.game.features import Feature
from gbdtbots.game.fields import Cards, Field
from gbdtbots.game.grid import EMPTY, OFF_BOARD, PASS, Grid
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
from gbdtbots.game.rules import Rules
from gbdtbots.kernels.compiling import count_bits, kernel, lowest_bit

__all__ = [
    "CHANCE",
    "EMPTY",
    "OFF_BOARD",
    "OVER",
    "PASS",
    "Board",
    "Cards",
    "Codes",
    "Feature",
    "Field",
    "Floats",
    "Game",
    "Grid",
    "IllegalMoveError",
    "MoveLists",
    "Moves",
    "Position",
    "Rules",
    "Seats",
    "Shape",
    "Solution",
    "States",
    "Target",
    "UsageError",
    "count_bits",
    "kernel",
    "lowest_bit",
]
