"""The rules. Kernels see a state as a row of words, so one compilation serves every board size."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbdtbots.environments.mnk.geometry import Geometry, Table
from gbdtbots.game import OVER, Moves, States, kernel
from gbdtbots.kernels.compiling import lean_kernel

Words = NDArray[np.int64]
"""[n, HEADER + 2 * words per seat]"""

MOVER, WINNER, PLY, HEADER = range(4)
NOBODY = -1


def state_dtype(cells: int) -> np.dtype[Any]:
    bitboards = ("stones", np.uint64, ((cells + 63) // 64, 2))  # [word, seat]
    return np.dtype([("mover", np.int64), ("winner", np.int64), ("ply", np.int64), bitboards], align=True)


def as_words(states: States) -> Words:
    return np.ascontiguousarray(states).view(np.int64).reshape(len(states), states.itemsize // 8)


@kernel
def word_of(seat: int, cell: int) -> int:
    return HEADER + 2 * (cell >> 6) + seat


@kernel
def holds(states: Words, index: int, seat: int, cell: int) -> int:
    """1 where `seat` has a stone on `cell`, else 0."""
    stone: int = (states[index, word_of(seat, cell)] >> (cell & 63)) & 1
    return stone


@kernel
def empty_cells(states: Words, cells: int) -> tuple[Table, Moves]:
    offsets = np.empty(len(states) + 1, np.int32)
    moves = np.empty(len(states) * cells, np.int32)
    total = offsets[0] = 0
    for index in range(len(states)):
        for cell in range(cells):
            moves[total] = cell
            total += 1 - holds(states, index, 0, cell) - holds(states, index, 1, cell)
        offsets[index + 1] = total
    return offsets, moves[:total]


@kernel
def place_stones(states: Words, moves: Moves, board: Geometry) -> None:
    """Changes `states` in place."""
    for index in range(len(states)):
        _place_stone(states, index, int(moves[index]), board)


@lean_kernel
def _place_stone(states: Words, index: int, cell: int, board: Geometry) -> None:
    seat, length = states[index, MOVER], board.windows.shape[1]
    states[index, word_of(seat, cell)] |= 1 << (cell & 63)
    states[index, PLY] += 1
    states[index, MOVER] = OVER if states[index, PLY] == board.columns * board.rows else 1 - seat
    for entry in range(board.crossing_offsets[cell], board.crossing_offsets[cell + 1]):
        stones = 0
        for step in range(length):
            stones += holds(states, index, seat, int(board.windows[board.crossing[entry], step]))
        if stones == length:
            states[index, MOVER] = OVER
            states[index, WINNER] = seat


@kernel
def play_out(states: Words, board: Geometry, seed: int) -> None:
    """Plays a random game from each state, in place."""
    np.random.seed(seed)  # a kernel has a generator of its own
    offsets, empty = empty_cells(states, board.columns * board.rows)
    for index in range(len(states)):
        first, end = offsets[index], offsets[index + 1]
        while states[index, MOVER] != OVER:
            row = first + int(np.random.random() * (end - first))
            _place_stone(states, index, int(empty[row]), board)
            end -= 1
            empty[row] = empty[end]


@kernel
def move_stones(states: Words, destinations: Table, moved: Words) -> None:
    """Adds the stones of `states` to `moved`, each at its destination."""
    for index in range(len(states)):
        for cell in range(len(destinations)):
            target = int(destinations[cell])
            for seat in range(2):
                moved[index, word_of(seat, target)] |= holds(states, index, seat, cell) << (target & 63)


def grid_of(state: States, board: Geometry) -> list[int]:
    """[cells]: the seat on each cell, or NOBODY."""
    first, second = (
        sum(int(word) << 64 * i for i, word in enumerate(words)) for words in state["stones"][0].T
    )
    cells = range(board.columns * board.rows)
    return [0 if first >> cell & 1 else 1 if second >> cell & 1 else NOBODY for cell in cells]
