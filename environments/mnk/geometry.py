"""Tables that depend only on the board's size. Cell = row * columns + column, and a1 is cell 0."""

from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.int32]

DIRECTIONS = ((1, 0), (0, 1), (1, 1), (1, -1))
DIAGONAL_BITS = 0b1100
"""The diagonals, in a set of directions with one bit each."""


class Geometry(NamedTuple):
    """A window is k cells in a line."""

    columns: int
    rows: int
    windows: Table  # [windows, k]: cells
    directions: Table  # [windows]: index into DIRECTIONS
    crossing_offsets: Table  # [cells + 1]: cell c lies in crossing[offsets[c]:offsets[c + 1]]
    crossing: Table  # windows
    centre_distance: Table  # [cells]: columns plus rows, in half cells
    edge_distance: Table  # [cells]


def measure(columns: int, rows: int, length: int) -> Geometry:
    windows, directions = [], []
    # A single cell is the same window in every direction.
    for direction, (right, up) in enumerate(DIRECTIONS if length > 1 else DIRECTIONS[:1]):
        for row, column in product(range(rows), range(columns)):
            if column + right * (length - 1) < columns and 0 <= row + up * (length - 1) < rows:
                windows.append(
                    [(row + up * step) * columns + column + right * step for step in range(length)]
                )
                directions.append(direction)
    members = np.ravel(windows)
    y, x = np.divmod(np.arange(rows * columns), columns)
    return Geometry(
        columns,
        rows,
        np.array(windows, np.int32),
        np.array(directions, np.int32),
        np.searchsorted(np.sort(members), np.arange(rows * columns + 1)).astype(np.int32),
        (np.argsort(members, kind="stable") // length).astype(np.int32),
        (abs(2 * x - columns + 1) + abs(2 * y - rows + 1)).astype(np.int32),
        np.min([x, y, columns - 1 - x, rows - 1 - y], axis=0).astype(np.int32),
    )


def symmetric_cells(columns: int, rows: int) -> Table:
    """[symmetries, cells]: where each cell goes."""
    grid = np.arange(rows * columns).reshape(rows, columns)
    images = [grid, grid[:, ::-1], grid[::-1], grid[::-1, ::-1]]
    if columns == rows:
        images += [image.T for image in images]
    return np.array([image.ravel() for image in images], np.int32)
