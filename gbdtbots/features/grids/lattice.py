"""The turns and reflections that keep neighbours neighbours."""

from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import Codes, Grid
from gbdtbots.game.description import Turn
from gbdtbots.game.grid import Step

Cells = NDArray[np.int64]
IDENTITY: Turn = 1, 0, 0, 1
TURN_NAMES: dict[Turn, str] = {
    (1, 0, 0, -1): "left_right",
    (-1, 0, 0, 1): "top_bottom",
    (0, 1, 1, 0): "diagonal",
    (0, -1, -1, 0): "other_diagonal",
    (-1, 0, 0, -1): "half_turn",
    (0, 1, -1, 0): "quarter_turn",
    (0, -1, 1, 0): "three_quarter_turn",
}
"""As an author declares them. They are all that map a rectangle of squares or hexagons onto itself."""


def turned(step: Step, turn: Turn) -> Step:
    return turn[0] * step[0] + turn[1] * step[1], turn[2] * step[0] + turn[3] * step[1]


@cache
def turns_of(grid: Grid) -> list[Turn]:
    """Of the endless lattice: eight on squares, twelve on hexagons. The first changes nothing."""
    matrices: list[Turn] = list(product((1, 0, -1), repeat=4))  # type: ignore[arg-type]
    found = [turn for turn in matrices if {turned(side, turn) for side in grid.sides} == set(grid.sides)]
    return sorted(found, key=lambda turn: turn != IDENTITY)


@cache
def images_of(grid: Grid) -> dict[Turn, Cells]:
    """For each turn that maps the board onto itself, where each cell goes."""
    images: dict[Turn, Cells] = {}
    for turn in turns_of(grid):
        moved = np.array([turned(divmod(cell, grid.columns), turn) for cell in range(grid.size)])
        moved -= moved.min(axis=0)
        image = moved[:, 0] * grid.columns + moved[:, 1]
        if (moved.max(axis=0) < (grid.rows, grid.columns)).all() and not any(
            (image == known).all() for known in images.values()
        ):
            images[turn] = image
    return images


def mapped(cells: Codes, image: Cells) -> Codes:
    """[n, cells], with each cell sent to its `image`."""
    return np.ascontiguousarray(cells[:, np.argsort(image)])
