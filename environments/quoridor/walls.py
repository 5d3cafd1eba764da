"""Sets of walls, as one bitboard of slots for each orientation."""

from typing import NamedTuple

import numpy as np

from gbdtbots.environments.quoridor.state import LAST, SLOTS, Bits
from gbdtbots.game import kernel, lowest_bit

NONE = np.uint64(0)
ONE = np.uint64(1)
WEST_SLOTS = np.uint64(0x0101010101010101)
EAST_SLOTS = np.uint64(0x8080808080808080)
SOUTH_SLOTS = np.uint64(0x00000000000000FF)
NORTH_SLOTS = np.uint64(0xFF00000000000000)
EVEN_SLOT_ROWS = np.uint64(0x00FF00FF00FF00FF)
EVEN_ROW_PAIRS = np.uint64(0x0000FFFF0000FFFF)
ROW_OF_WALL = 0b111000
SIDE_FRAMES = WEST_SLOTS * np.array([0b00000000, 0b10000001, 0b11000011], np.uint64)
"""By half the margin: the vertical walls of a frame."""


class Walls(NamedTuple):
    horizontal: Bits
    vertical: Bits


@kernel
def flip_slots(slots: Bits) -> Bits:
    """North for south."""
    slots = (slots & EVEN_SLOT_ROWS) << 8 | slots >> 8 & EVEN_SLOT_ROWS
    slots = (slots & EVEN_ROW_PAIRS) << 16 | slots >> 16 & EVEN_ROW_PAIRS
    return slots << 32 | slots >> 32


@kernel
def flip_walls(walls: Walls, margin: int) -> Walls:
    """As the other seat sees them."""
    return Walls(flip_slots(walls.horizontal) << LAST * margin, flip_slots(walls.vertical) << LAST * margin)


@kernel
def wall_seen_by(wall: int, seat: int, margin: int) -> int:
    """A wall of the frame gives another wall of the frame."""
    return wall & ~ROW_OF_WALL | (wall ^ seat * ROW_OF_WALL) + seat * LAST * margin & ROW_OF_WALL


@kernel
def frame(margin: int) -> Walls:
    return Walls((ONE << LAST * margin) - ONE, SIDE_FRAMES[np.uint64(margin >> 1)])


@kernel
def margin_of(walls: Walls) -> int:
    """Only a frame fills a row of slots, since the players' walls cannot overlap."""
    return lowest_bit(~walls.horizontal) >> 3


@kernel
def has_wall(walls: Walls, wall: int) -> bool:
    slots = walls.vertical if wall >= SLOTS else walls.horizontal
    return bool(slots >> (wall & SLOTS - 1) & ONE)


@kernel
def with_wall(walls: Walls, wall: int) -> Walls:
    vertical, slot = np.uint64(wall >= SLOTS), wall & SLOTS - 1
    return Walls(walls.horizontal | (vertical ^ ONE) << slot, walls.vertical | vertical << slot)


@kernel
def common(first: Walls, second: Walls) -> Walls:
    return Walls(first.horizontal & second.horizontal, first.vertical & second.vertical)


@kernel
def without(walls: Walls, removed: Walls) -> Walls:
    return Walls(walls.horizontal & ~removed.horizontal, walls.vertical & ~removed.vertical)


@kernel
def any_wall(walls: Walls) -> bool:
    return bool(walls.horizontal | walls.vertical)


@kernel
def take_wall(walls: Walls) -> tuple[int, Walls]:
    """The lowest wall, and the others."""
    horizontal, vertical = walls
    if horizontal:
        return lowest_bit(horizontal), Walls(horizontal & horizontal - ONE, vertical)
    return SLOTS + lowest_bit(vertical), Walls(horizontal, vertical & vertical - ONE)


@kernel
def widen(slots: Bits) -> Bits:
    """With the slots to their east and west."""
    return slots | (slots & ~EAST_SLOTS) << 1 | (slots & ~WEST_SLOTS) >> 1


@kernel
def heighten(slots: Bits) -> Bits:
    """With the slots to their north and south."""
    return slots | slots << 8 | slots >> 8


@kernel
def clashing(walls: Walls) -> Walls:
    """The walls that overlap or cross any of these."""
    return Walls(widen(walls.horizontal) | walls.vertical, heighten(walls.vertical) | walls.horizontal)


@kernel
def fitting(walls: Walls) -> Walls:
    return without(Walls(~NONE, ~NONE), clashing(walls))


@kernel
def contacts(walls: Walls) -> tuple[Walls, Walls, Walls]:
    """The walls that would touch one of these, or the rim, with one end, their middle, their other end."""
    points = widen(walls.horizontal) | heighten(walls.vertical)
    return (
        Walls(points << 1 | WEST_SLOTS, points << 8 | SOUTH_SLOTS),
        Walls(points, points),
        Walls(points >> 1 | EAST_SLOTS, points >> 8 | NORTH_SLOTS),
    )


@kernel
def closing(walls: Walls) -> Walls:
    """The walls that would touch barriers at two points. No other can fence a part of the board off."""
    low, middle, high = contacts(walls)
    return Walls(
        low.horizontal & high.horizontal | middle.horizontal & (low.horizontal | high.horizontal),
        low.vertical & high.vertical | middle.vertical & (low.vertical | high.vertical),
    )
