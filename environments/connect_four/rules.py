"""The rules. A move is a column, from 0."""

import numpy as np
from numpy.typing import NDArray

from gbdtbots.environments.connect_four.bitboards import (
    BOARD,
    COLUMNS,
    FIRST_COLUMN,
    NOTHING,
    ROWS,
    STRIDE,
    Bits,
    has_four,
    landing_cell,
)
from gbdtbots.game import OVER, Floats, Moves, Seats, States, count_bits, kernel

STATE = np.dtype([("mover", np.uint64), ("opponent", np.uint64)], align=True)
"""The stones of the side whose turn it is, and of the side that moved last."""


@kernel
def find_movers(states: States) -> Seats:
    movers = np.empty(len(states), np.int8)
    for index in range(len(states)):
        opponent = states[index]["opponent"]
        filled = states[index]["mover"] | opponent
        movers[index] = OVER if has_four(opponent) | (filled == BOARD) else count_bits(filled) & 1
    return movers


@kernel
def open_columns(states: States) -> tuple[NDArray[np.int32], Moves]:
    offsets = np.empty(len(states) + 1, np.int32)
    moves = np.empty(len(states) * COLUMNS, np.int32)
    total = offsets[0] = 0
    for index in range(len(states)):
        filled = states[index]["mover"] | states[index]["opponent"]
        for column in range(COLUMNS):
            moves[total] = column
            total += landing_cell(filled, column) != NOTHING
        offsets[index + 1] = total
    return offsets, moves[:total]


@kernel
def drop_stones(states: States, moves: Moves) -> States:
    after = np.empty(len(states), STATE)
    for index in range(len(states)):
        mover, opponent = states[index]["mover"], states[index]["opponent"]
        after[index]["mover"] = opponent
        after[index]["opponent"] = mover | landing_cell(mover | opponent, int(moves[index]))
    return after


@kernel
def find_returns(states: States) -> Floats:
    returns = np.zeros((len(states), 2), np.float32)
    for index in range(len(states)):
        if has_four(states[index]["opponent"]):
            loser = count_bits(states[index]["mover"] | states[index]["opponent"]) & 1
            returns[index, loser] = -1
            returns[index, 1 - loser] = 1
    return returns


@kernel
def play_out(states: States, seed: int) -> States:
    """The end of a random game from each state."""
    np.random.seed(seed)  # a kernel has a generator of its own
    ends = np.empty(len(states), STATE)
    for index in range(len(states)):
        mover, opponent = states[index]["mover"], states[index]["opponent"]
        while not has_four(opponent) and mover | opponent != BOARD:
            column = int(np.random.random() * COLUMNS)
            cell = landing_cell(mover | opponent, column)
            if cell != NOTHING:
                mover, opponent = opponent, mover | cell
        ends[index]["mover"], ends[index]["opponent"] = mover, opponent
    return ends


def mirror(states: States) -> States:
    stones = np.ascontiguousarray(states).view(np.uint64)
    mirrored = np.zeros_like(stones)
    for column in range(COLUMNS):
        mirrored |= ((stones >> Bits(STRIDE * column)) & FIRST_COLUMN) << Bits(
            STRIDE * (COLUMNS - 1 - column)
        )
    return mirrored.view(STATE)


def stacks_of(state: States) -> list[list[int]]:
    """For each column, the seats of its stones from the bottom up."""
    mover = int(state["mover"][0])
    filled = mover | int(state["opponent"][0])
    seat = filled.bit_count() % 2
    columns = (range(STRIDE * column, STRIDE * column + ROWS) for column in range(COLUMNS))
    return [[seat if mover >> bit & 1 else 1 - seat for bit in bits if filled >> bit & 1] for bits in columns]
