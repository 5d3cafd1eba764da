"""A cell is its column's letter and its row's number. a1 is at the bottom left."""

from string import ascii_lowercase

from gbdtbots.environments.mnk.geometry import Geometry

COLOURS = ("black", "white")
"""By seat, as records of gomoku name them."""


def column_letters(board: Geometry) -> str:
    return ascii_lowercase[: board.columns]


def cell_names(board: Geometry) -> tuple[str, ...]:
    return tuple(f"{letter}{row + 1}" for row in range(board.rows) for letter in column_letters(board))
