"""Flood fills, for a pawn that heads north.

A set of squares is two words, for the even rows and the odd, at 16 bits a row. Walls then line up with
squares after one mask, and a step needs no carry between words. The goal row is left out: paths end there.
"""

from typing import NamedTuple

import numpy as np

from gbdtbots.environments.quoridor.state import LAST, SIZE, SLOTS, Bits, State
from gbdtbots.environments.quoridor.walls import (
    EVEN_SLOT_ROWS,
    NONE,
    ONE,
    Walls,
    any_wall,
    flip_walls,
    frame,
    margin_of,
    take_wall,
)
from gbdtbots.game import count_bits, kernel, lowest_bit
from gbdtbots.kernels.bit_vectors import VECTOR_WORDS, any_set, pack, unpack, where_zero

ROW_BITS = 16
ALL_SQUARES = np.uint64(0x01FF01FF01FF01FF)
TOP_ROW_SHIFT = 3 * ROW_BITS
TOP_ROW = np.uint64(0x01FF << TOP_ROW_SHIFT)
"""In the odd word, the row before the goal."""
BYTE = np.uint64(0xFF)
SEALED = 255
"""The length of a path that does not exist."""


class Squares(NamedTuple):
    even: Bits
    odd: Bits


class Gaps(NamedTuple):
    """The squares with no wall to their north, and with no wall or rim to their east."""

    north: Squares
    east: Squares


@kernel
def flip_square(square: int, margin: int) -> int:
    return (LAST + margin - square // SIZE) * SIZE + square % SIZE


@kernel
def seen_by(state: State, seat: int) -> tuple[Walls, int]:
    """The walls and this seat's pawn, on a board turned so that it heads north."""
    walls, pawn = Walls(state.horizontal, state.vertical), int(np.int64(state.pawns[seat]))
    if not seat:
        return walls, pawn
    margin = margin_of(walls)
    flipped, around = flip_walls(walls, margin), frame(margin)
    framed = Walls(flipped.horizontal | around.horizontal, flipped.vertical | around.vertical)
    return framed, flip_square(pawn, margin)


@kernel
def only(square: int) -> Squares:
    """Empty for the goal row."""
    row, column = square // SIZE, square % SIZE
    bit = ONE << (row // 2 * ROW_BITS + column) if row < LAST else NONE
    return Squares(NONE, bit) if row & 1 else Squares(bit, NONE)


@kernel
def first_square(squares: Squares) -> int:
    """One of these squares."""
    bit = lowest_bit(squares.even if squares.even else squares.odd)
    return (bit // ROW_BITS * 2 + (0 if squares.even else 1)) * SIZE + bit % ROW_BITS


@kernel
def lowest_square(squares: Squares) -> Squares:
    """One of these squares, as a set."""
    even, odd = squares
    return Squares(even & ~(even - ONE), NONE if even else odd & ~(odd - ONE))


@kernel
def both(first: Squares, second: Squares) -> Squares:
    return Squares(first.even & second.even, first.odd & second.odd)


@kernel
def either(first: Squares, second: Squares) -> Squares:
    return Squares(first.even | second.even, first.odd | second.odd)


@kernel
def outside(squares: Squares, removed: Squares) -> Squares:
    return Squares(squares.even & ~removed.even, squares.odd & ~removed.odd)


@kernel
def meet(first: Squares, second: Squares) -> bool:
    return bool(first.even & second.even | first.odd & second.odd)


@kernel
def count_squares(squares: Squares) -> int:
    return count_bits(squares.even) + count_bits(squares.odd)


@kernel
def flip_squares(squares: Squares, margin: int) -> Squares:
    """As the other seat sees them. The home row, which is that seat's goal, drops out."""
    row = ALL_SQUARES >> TOP_ROW_SHIFT
    even = odd = NONE
    for shift in range(0, 64, ROW_BITS):
        even |= (squares.even >> shift & row) << (TOP_ROW_SHIFT - shift)
        odd |= (squares.odd >> shift & row) << (TOP_ROW_SHIFT - shift)
    lift = margin * ROW_BITS // 2
    return Squares(even << ROW_BITS + lift, odd << lift)


@kernel
def find_gaps(horizontal: Bits, vertical: Bits) -> Gaps:
    flat_even, flat_odd = horizontal & EVEN_SLOT_ROWS, horizontal >> 8 & EVEN_SLOT_ROWS
    upright_even, upright_odd = vertical & EVEN_SLOT_ROWS, vertical >> 8 & EVEN_SLOT_ROWS
    return Gaps(
        Squares((flat_even | flat_even << 1) ^ ALL_SQUARES, (flat_odd | flat_odd << 1) ^ ALL_SQUARES),
        Squares(
            (upright_even | upright_odd << ROW_BITS) ^ EVEN_SLOT_ROWS,
            (upright_even | upright_odd) ^ EVEN_SLOT_ROWS,
        ),
    )


@kernel
def beside(squares: Squares, gaps: Gaps) -> Squares:
    """The squares one step away from any of these."""
    even, odd = squares
    north, east = gaps
    along_even = (even & east.even) << 1 | even >> 1 & east.even
    along_odd = (odd & east.odd) << 1 | odd >> 1 & east.odd
    return Squares(
        along_even | odd & north.even | (odd & north.odd) << ROW_BITS,
        along_odd | even & north.even | even >> ROW_BITS & north.odd,
    )


@kernel
def spread(squares: Squares, gaps: Gaps) -> Squares:
    return either(squares, beside(squares, gaps))


@kernel
def exits(gaps: Gaps) -> Squares:
    """The squares one step from the goal."""
    return Squares(NONE, gaps.north.odd & TOP_ROW)


@kernel
def length_avoiding(gaps: Gaps, pawn: Squares, avoided: Squares) -> int:
    reached, length = pawn, 1
    while not meet(reached, exits(gaps)):
        wider = either(reached, outside(spread(reached, gaps), avoided))
        if wider.even == reached.even and wider.odd == reached.odd:
            return SEALED
        reached, length = wider, length + 1
    return length


@kernel
def path_length(walls: Walls, pawn: int) -> int:
    if pawn >= LAST * SIZE:
        return 0
    return length_avoiding(find_gaps(walls.horizontal, walls.vertical), only(pawn), Squares(NONE, NONE))


@kernel
def reachable(gaps: Gaps, pawn: int) -> Squares:
    reached = only(pawn)
    while True:
        wider = spread(spread(reached, gaps), gaps)
        if wider.even == reached.even and wider.odd == reached.odd:
            return reached
        reached = wider


@kernel
def take_trials(walls: Walls) -> tuple[Bits, int, Walls]:
    """Up to a wall per element, packed one to a byte; how many they are; and the other walls."""
    trials, count = NONE, 0
    while count < VECTOR_WORDS and any_wall(walls):
        wall, walls = take_wall(walls)
        trials |= np.uint64(wall) << 8 * count
        count += 1
    return trials, count, walls


@kernel
def byte_at(packed: Bits, element: int) -> int:
    return int(np.int64(packed >> 8 * element & BYTE))


@kernel
def trial_lengths(walls: Walls, start: Squares, trials: Bits) -> Bits:
    """The path's length with each of eight walls added in turn. Both are packed one to a byte.

    `start` is the pawn's square, or vectors with a square for each wall.
    """
    added = unpack(trials)
    vertical, slot, zeros = added >> 6, added & SLOTS - 1, added & 0
    gaps = find_gaps(walls.horizontal | (vertical ^ 1) << slot, walls.vertical | vertical << slot)
    last_steps = gaps.north.odd & TOP_ROW
    reached, lengths = Squares(zeros | start.even, zeros | start.odd), zeros | 1
    while True:
        walking = where_zero(reached.odd & last_steps)  # -1 in each element that has yet to arrive
        wider = spread(reached, gaps)
        if not any_set((wider.even ^ reached.even | wider.odd ^ reached.odd) & walking):
            return pack(lengths | walking)
        reached, lengths = wider, lengths - walking


@kernel
def _slots_beside(even: Bits, odd: Bits) -> Bits:
    return (even | even >> 1) & EVEN_SLOT_ROWS | ((odd | odd >> 1) & EVEN_SLOT_ROWS) << 8


@kernel
def slots_around(squares: Squares) -> Bits:
    """The slots at the corners of these squares."""
    return _slots_beside(squares.even | squares.odd, squares.odd | squares.even >> ROW_BITS)


@kernel
def walls_across(squares: Squares, gaps: Gaps) -> Walls:
    """The walls that would part two of these squares, or one of them from the goal."""
    even, odd = squares
    east_even, east_odd = even & even >> 1 & gaps.east.even, odd & odd >> 1 & gaps.east.odd
    return Walls(
        _slots_beside(even & odd & gaps.north.even, odd & (even >> ROW_BITS | TOP_ROW) & gaps.north.odd),
        east_even | east_odd | (east_odd | east_even >> ROW_BITS) << 8,
    )
