"""Computes the columns, a block of positions at a time."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gbdtbots.environments.connect_four.bitboards import BOARD, COLUMNS, Bits, landing_cell, threats_of
from gbdtbots.environments.connect_four.columns import Column
from gbdtbots.environments.connect_four.lines import with_any
from gbdtbots.environments.connect_four.planes import (
    BLOCK,
    PLANES,
    SIDE,
    fill_planes,
    good_rows_of_mover,
    weigh_move,
)
from gbdtbots.game import Codes, Floats, Moves, States, count_bits, kernel

TERM = np.dtype(
    [
        ("mask", np.uint64),
        ("plane", np.uint16),
        ("column", np.uint16),
        ("weight", np.int8),
        ("offset", np.int16),
    ],
    align=True,
)
"""Adds weight * count_bits(plane & mask) to a column. The column's first term starts from `offset`."""
LATER_TERM = -1
Terms = NDArray[np.void]


def terms_of(columns: Sequence[Column]) -> Terms:
    rows = [
        (
            mask,
            side * len(PLANES) + PLANES.index(plane),
            column,
            weight,
            LATER_TERM if place else feature.offset,
        )
        for column, (feature, terms) in enumerate(columns)
        for place, (side, plane, mask, weight) in enumerate(terms)
    ]
    return np.array(rows, TERM)


@kernel
def _add_up(planes: NDArray[np.uint64], terms: Terms, codes: Codes, start: int, count: int) -> None:
    # Unsigned indices spare the check for negative ones, which would stop the loops from vectorising.
    first = np.uint64(start)
    for term in terms:
        mask, plane, column = term["mask"], term["plane"], term["column"]
        weight, offset = term["weight"], term["offset"]
        if offset == LATER_TERM:
            for i in range(count):
                codes[column, first + np.uint64(i)] += weight * count_bits(planes[plane, i] & mask)
        else:
            for i in range(count):
                codes[column, first + np.uint64(i)] = offset + weight * count_bits(planes[plane, i] & mask)


@kernel
def describe_positions(states: States, terms: Terms, codes: Codes) -> None:
    sides = np.empty(2, SIDE)
    planes = sides.view(np.uint64).reshape(-1, BLOCK)
    own, opponent = sides[0], sides[1]
    for start in range(0, len(states), BLOCK):
        count = min(BLOCK, len(states) - start)
        for i in range(count):
            state = states[start + i]
            own.stones[i], opponent.stones[i] = state["mover"], state["opponent"]
            own.good_rows[i] = good_rows_of_mover(state["mover"] | state["opponent"])
            opponent.good_rows[i] = BOARD ^ own.good_rows[i]
        fill_planes(own, opponent, count)
        _add_up(planes, terms, codes, start, count)


@kernel
def _owners(offsets: NDArray[np.int32]) -> NDArray[np.uint32]:
    """The state of each move. Writing seven for every state avoids a branch that cannot be predicted."""
    owners = np.empty(offsets[-1] + COLUMNS, np.uint32)
    for index in range(len(offsets) - 1):
        for move in range(max(COLUMNS, offsets[index + 1] - offsets[index])):
            owners[np.uint64(offsets[index] + move)] = index
    return owners


@kernel
def describe_moves(
    states: States, offsets: NDArray[np.int32], moves: Moves, terms: Terms, codes: Codes
) -> None:
    sides = np.empty(2, SIDE)
    planes = sides.view(np.uint64).reshape(-1, BLOCK)
    own, opponent = sides[0], sides[1]
    owners = _owners(offsets)
    for start in range(0, len(moves), BLOCK):
        count = min(BLOCK, len(moves) - start)
        for i in range(count):
            state = states[owners[start + i]]
            filled = state["mover"] | state["opponent"]
            cell = landing_cell(filled, int(moves[start + i]))
            own.move[i] = opponent.move[i] = cell
            own.stones[i], opponent.stones[i] = state["mover"] | cell, state["opponent"]
            own.good_rows[i] = good_rows_of_mover(filled)
            opponent.good_rows[i] = BOARD ^ own.good_rows[i]
        fill_planes(own, opponent, count)
        weigh_move(own, opponent, count)
        weigh_move(opponent, own, count)
        _add_up(planes, terms, codes, start, count)


@kernel
def _promise(stones: Bits, hostile: Bits, good_rows: Bits) -> int:
    threats = threats_of(stones, BOARD ^ stones ^ hostile)
    started_lines = with_any(stones) & ~with_any(hostile)
    return count_bits(started_lines) + 4 * count_bits(threats) + 4 * count_bits(threats & good_rows)


@kernel
def guess_values(states: States) -> Floats:
    """Who leads in started lines and in threats, those on good rows counting double."""
    values = np.empty(len(states), np.float32)
    for index in range(len(states)):
        mover, opponent = states[index]["mover"], states[index]["opponent"]
        good_rows = good_rows_of_mover(mover | opponent)
        lead = _promise(mover, opponent, good_rows) - _promise(opponent, mover, ~good_rows)
        values[index] = lead / (abs(lead) + 16)
    return values
