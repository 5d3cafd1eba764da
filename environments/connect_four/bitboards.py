"""Sets of cells as 64 bits. Bit = 7 * column + row, and the spare seventh row keeps columns apart.

Rows count from 1 at the bottom when they are called odd or even. No function here has a branch, so loops
that call them vectorise.
"""

import numpy as np

from gbdtbots.game import kernel

Bits = np.uint64

COLUMNS, ROWS = 7, 6
STRIDE = ROWS + 1
CELLS = COLUMNS * ROWS


def cells_in(columns: range | list[int], rows: range | list[int]) -> Bits:
    return Bits(sum(1 << STRIDE * column + row for column in columns for row in rows))


NOTHING, EVERYTHING = Bits(0), ~Bits(0)
BOARD = cells_in(range(COLUMNS), range(ROWS))
BOTTOM = cells_in(range(COLUMNS), [0])
SPARE_ROW = cells_in(range(COLUMNS), [ROWS])
ODD_ROWS = cells_in(range(COLUMNS), range(0, ROWS, 2))
EVEN_ROWS = BOARD ^ ODD_ROWS
FIRST_COLUMN = cells_in([0], range(ROWS))

# The shift from a cell to its neighbour.
UP, RIGHT, RISING, FALLING = Bits(1), Bits(STRIDE), Bits(STRIDE + 1), Bits(STRIDE - 1)


@kernel
def playable_cells(filled: Bits) -> Bits:
    return (filled + BOTTOM) & BOARD


@kernel
def landing_cell(filled: Bits, column: int) -> Bits:
    return (filled + BOTTOM) & (FIRST_COLUMN << Bits(STRIDE * column))


@kernel
def under_lowest(cells: Bits) -> Bits:
    """In each column, the cells under the lowest of `cells`, or all six."""
    capped = cells | SPARE_ROW
    return (capped - BOTTOM) & ~capped


@kernel
def above_lowest(cells: Bits) -> Bits:
    """In each column, the cells above the lowest of `cells`."""
    capped = cells | SPARE_ROW
    return BOARD & ~((capped - BOTTOM) ^ capped)


@kernel
def several(cells: Bits) -> bool:
    return bool(cells & (cells - Bits(1)))


@kernel
def _fours_along(stones: Bits, step: Bits) -> Bits:
    pairs = stones & (stones >> step)
    return pairs & (pairs >> (step + step))


@kernel
def has_four(stones: Bits) -> bool:
    straight = _fours_along(stones, UP) | _fours_along(stones, RIGHT)
    return bool(straight | _fours_along(stones, RISING) | _fours_along(stones, FALLING))


@kernel
def _fourth_cells_along(stones: Bits, step: Bits) -> Bits:
    before, after = stones << step, stones >> step
    two_before, two_after = before & (before << step), after & (after >> step)
    return (two_before & (after | (two_before << step))) | (two_after & (before | (two_after >> step)))


@kernel
def threats_of(stones: Bits, empty: Bits) -> Bits:
    """The empty cells that would give `stones` four in a line."""
    pairs = stones & (stones << UP)
    straight = ((pairs & (pairs << UP)) << UP) | _fourth_cells_along(stones, RIGHT)
    return empty & (straight | _fourth_cells_along(stones, RISING) | _fourth_cells_along(stones, FALLING))


@kernel
def safe_cells(playable: Bits, hostile_threats: Bits) -> Bits:
    """The moves after which the other side cannot win at once."""
    blocks = playable & hostile_threats
    choices = NOTHING if several(blocks) else blocks if blocks else playable
    return choices & ~(hostile_threats >> UP)
