"""Results that a few bitboard operations make certain."""

import numpy as np
from numpy.typing import NDArray

from gbdtbots.environments.connect_four.bitboards import (
    BOARD,
    COLUMNS,
    NOTHING,
    Bits,
    has_four,
    landing_cell,
    playable_cells,
    safe_cells,
    several,
    threats_of,
)
from gbdtbots.game import Floats, States, count_bits, kernel

UNKNOWN = np.nan


@kernel
def _has_unanswerable_move(mover: Bits, filled: Bits, safe: Bits) -> bool:
    found = False
    # An eighth column, in which nothing lands, makes the loop a whole number of vectors.
    for column in range(COLUMNS + 1):
        cell = landing_cell(filled, column) & safe
        threats = threats_of(mover | cell, BOARD ^ filled ^ cell)
        found |= (cell != NOTHING) & (safe_cells(playable_cells(filled | cell), threats) == NOTHING)
    return found


@kernel
def _settle(mover: Bits, opponent: Bits) -> tuple[float, int]:
    """The value for the mover and the plies left, following the game for as long as only one move is safe."""
    if has_four(opponent):
        return -1.0, 0
    filled = mover | opponent
    if threats_of(mover, playable_cells(filled)):
        return 1.0, 1
    sign, plies = 1.0, 0
    # Only safe moves are followed, so no later mover can win at once.
    while filled != BOARD:
        safe = safe_cells(playable_cells(filled), threats_of(opponent, BOARD ^ filled))
        if not safe:
            return -sign, plies + 2
        if several(safe):
            return (sign, plies + 3) if _has_unanswerable_move(mover, filled, safe) else (UNKNOWN, 0)
        mover, opponent, filled = opponent, mover | safe, filled | safe
        sign, plies = -sign, plies + 1
    return 0.0, plies


@kernel
def settle(states: States) -> tuple[Floats, NDArray[np.int16]]:
    values = np.empty(len(states), np.float32)
    plies = np.empty(len(states), np.int16)
    for index in range(len(states)):
        mover, opponent = states[index]["mover"], states[index]["opponent"]
        value, plies[index] = _settle(mover, opponent)
        # Subtracting keeps a draw from becoming minus zero.
        values[index] = 0.0 - value if count_bits(mover | opponent) & 1 else value
    return values, plies
