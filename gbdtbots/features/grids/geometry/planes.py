"""Boards side by side. A plane holds blocks of 64 boards, and in a block each cell's 64 bytes lie together.

A margin surrounds the board, so that a step in any direction is the same distance in memory from every cell,
and needs no test for the edge. A *place* is where a cell starts within a block.
"""

from math import prod

import numpy as np
from numpy.typing import NDArray

from gbdtbots.features.grids.geometry.byte_vectors import WIDTH, load, store
from gbdtbots.game import Codes, Grid, Seats
from gbdtbots.kernels.compiling import kernel, lean_kernel

Places = NDArray[np.int64]
Plane = NDArray[np.uint8]
"""[blocks, size]"""

MARGIN = 4
FREE, OWN, OTHER, NOBODYS = range(4)
"""A cell in the plane of sides. The margin is nobody's."""
ALL = 255


class Frame:
    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.size = self.place(grid.rows + MARGIN, MARGIN)
        self.places: Places = np.array([self.place(*divmod(cell, grid.columns)) for cell in range(grid.size)])

    def step(self, down: int, right: int) -> int:
        return WIDTH * (down * (self.grid.columns + MARGIN) + right)

    def place(self, row: int, column: int) -> int:
        return self.step(row + MARGIN, column + MARGIN)

    def new_planes(self, *shape: int, fill: int = 0) -> Plane:
        """[*shape, size]"""
        return _aligned(prod(shape) * self.size, fill).reshape(*shape, self.size)


@kernel
def _aligned(count: int, fill: int) -> Codes:
    """A vector that straddles two cache lines is slow."""
    memory = np.full(count + WIDTH, fill, np.uint8)
    start = -np.int64(memory.ctypes.data) % WIDTH
    return memory[start : start + count]


@lean_kernel
def lay_out(cells: Codes, seats: Seats, places: Places, codes: Codes, plane: Plane) -> None:
    """`cells` [n, cells] as each one's seat sees it, through that seat's row of `places` and of `codes`."""
    for board in range(len(cells)):
        block, seat = np.uint64(board // WIDTH), np.uint64(seats[board])
        for cell in range(places.shape[1]):
            plane[block, np.uint64(places[seat, cell] + board % WIDTH)] = codes[seat, cells[board, cell]]


@lean_kernel
def read_cells(plane: Plane, places: Places, out: Codes) -> None:
    """Into [cells, boards]."""
    whole = out.shape[1] // WIDTH
    for cell, place in enumerate(places):
        for block in range(whole):
            store(out[cell], WIDTH * block, load(plane[block], place))
        for board in range(WIDTH * whole, out.shape[1]):
            out[cell, board] = plane[whole, place + board % WIDTH]


@lean_kernel
def gather(flat: Codes, starts: Places, steps: Places, out: Codes) -> None:
    """Into [steps, rows]: the byte so far from each row's start."""
    for first in range(0, len(starts), 4 * WIDTH):
        rows = range(np.uint64(first), np.uint64(min(first + 4 * WIDTH, len(starts))))
        # Four columns at once read each row's start a quarter as often.
        for column in range(0, len(steps) - 3, 4):
            one, two, three, four = steps[column], steps[column + 1], steps[column + 2], steps[column + 3]
            for row in rows:
                start = starts[row]
                near = flat[np.uint64(start + one)], flat[np.uint64(start + two)]
                far = flat[np.uint64(start + three)], flat[np.uint64(start + four)]
                out[column, row], out[column + 1, row] = near
                out[column + 2, row], out[column + 3, row] = far
        for column in range(len(steps) // 4 * 4, len(steps)):
            step = steps[column]
            for row in rows:
                out[column, row] = flat[np.uint64(starts[row] + step)]
