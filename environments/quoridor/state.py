"""How positions, squares, walls and moves are numbered.

A square is `9 * row + column`, from a1. A slot, the point at the middle of a wall, is `8 * row + column` of
the nearest to a1 of its four squares. A wall is its slot, plus 64 if it is vertical. A pawn move is its
destination, and a wall move is `FIRST_WALL` plus its wall.

A smaller board lies in the middle of the full board's north edge, in a frame of walls. Its margin is the
number of rows to its south. The kernels then serve every size, and the game numbers the moves without gaps.
"""

from typing import Any, TypeAlias

import numpy as np

SIZE = 9
LAST = SIZE - 1
SLOTS = 64
WALLS = 2 * SLOTS
FIRST_WALL = SIZE * SIZE
MOVE_COUNT = FIRST_WALL + WALLS
STOCK = 10
MAX_PLIES = 200
SIZES = (5, 7, SIZE)
MOST_WALLS = 20
MIRROR_WALL = 7

STATE = np.dtype(
    [
        ("horizontal", np.uint64),  # a bit per slot
        ("vertical", np.uint64),
        ("pawns", np.uint8, 2),
        ("stocks", np.uint8, 2),
        ("paths", np.uint8, 2),  # steps to the goal, ignoring the other pawn
        ("ply", np.uint8),
        ("mover", np.int8),
    ],
    align=True,
)

State: TypeAlias = Any
"""One record of `STATE`."""
Bits: TypeAlias = Any
"""A `uint64` bitboard, or elements of them."""
