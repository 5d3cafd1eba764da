"""Everything that a game may import. The names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING

from gbdtbots.errors import IllegalMoveError, UsageError
from gbdtbots.game.board import Board, Shape, Target
from gbdtbots.game.features import Feature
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
    "Codes",
    "Feature",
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
    "load_game",
    "lowest_bit",
]

if TYPE_CHECKING:
    from gbdtbots.loading.discovery import load_game
else:

    def __getattr__(name: str) -> object:
        """`load_game` is offered here, but lives above this package, since it builds on it."""
        if name != "load_game":
            raise AttributeError(f"module 'gbdtbots.game' has no attribute {name!r}")
        return import_module("gbdtbots.loading.discovery").load_game

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
