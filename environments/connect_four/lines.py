"""Sets of lines as 64 bits: the 48 horizontal and diagonal lines of four, one bit each.

A line is known by its leftmost cell, which lies in the first four columns: 28 bits. Horizontal lines take the
low 28. Rising lines start in the lower three rows and falling ones in the upper three, so they share the
next 28.
"""

from gbdtbots.environments.connect_four.bitboards import FALLING, RIGHT, RISING, ROWS, Bits, cells_in
from gbdtbots.game import kernel

HORIZONTAL = cells_in(range(4), range(ROWS))
RISING_STARTS = cells_in(range(4), range(3))
FALLING_STARTS = cells_in(range(4), range(3, ROWS))
DIAGONAL_SHIFT = Bits(28)
DIAGONAL = HORIZONTAL << DIAGONAL_SHIFT
LINES = HORIZONTAL | DIAGONAL


@kernel
def _pack(horizontal: Bits, rising: Bits, falling: Bits) -> Bits:
    diagonal = (rising & RISING_STARTS) | (falling & FALLING_STARTS)
    return (horizontal & HORIZONTAL) | (diagonal << DIAGONAL_SHIFT)


@kernel
def _any_along(cells: Bits, step: Bits) -> Bits:
    either = cells | (cells >> step)
    return either | (either >> (step + step))


@kernel
def _two_along(cells: Bits, step: Bits) -> Bits:
    either, both = cells | (cells >> step), cells & (cells >> step)
    return both | (both >> (step + step)) | (either & (either >> (step + step)))


@kernel
def _three_along(cells: Bits, step: Bits) -> Bits:
    either, both = cells | (cells >> step), cells & (cells >> step)
    return (both & (either >> (step + step))) | (either & (both >> (step + step)))


@kernel
def with_any(cells: Bits) -> Bits:
    """The lines that hold at least one of `cells`."""
    return _pack(_any_along(cells, RIGHT), _any_along(cells, RISING), _any_along(cells, FALLING))


@kernel
def with_two(cells: Bits) -> Bits:
    """The lines that hold at least two of `cells`."""
    return _pack(_two_along(cells, RIGHT), _two_along(cells, RISING), _two_along(cells, FALLING))


@kernel
def with_three(cells: Bits) -> Bits:
    """The lines that hold at least three of `cells`."""
    return _pack(_three_along(cells, RIGHT), _three_along(cells, RISING), _three_along(cells, FALLING))


@kernel
def _spread(starts: Bits, step: Bits) -> Bits:
    halves = starts | (starts << step)
    return halves | (halves << (step + step))


@kernel
def cells_of(lines: Bits) -> Bits:
    diagonal = lines >> DIAGONAL_SHIFT
    slanted = _spread(diagonal & RISING_STARTS, RISING) | _spread(diagonal & FALLING_STARTS, FALLING)
    return _spread(lines & HORIZONTAL, RIGHT) | slanted
