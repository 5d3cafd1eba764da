"""A board's regions: which are alike, the lines within each, and how they lie as a board of their own."""

from collections.abc import Sequence
from itertools import combinations, product

import numpy as np

from gbdtbots.features.grids.lattice import Cells
from gbdtbots.game import Grid

Line = tuple[int, ...]
LINE_LENGTHS = range(3, 6)


def region_image(regions: Sequence[Sequence[int]], image: Cells) -> list[int] | None:
    """Where each region goes when each cell goes to its `image`, or None if one goes to no region."""
    numbers = {frozenset(cells): number for number, cells in enumerate(regions)}
    moved = [frozenset(image[list(cells)].tolist()) for cells in regions]
    return [numbers[cells] for cells in moved] if numbers.keys() >= set(moved) else None


def _longest_lines(grid: Grid, cells: Sequence[int]) -> list[Line]:
    inside, runs = set(cells), []
    for cell, step in product(cells, grid.directions):
        if step > (0, 0) and grid.step(cell, -step[0], -step[1]) not in inside:
            run = [cell]
            while (following := grid.step(run[-1], *step)) in inside:
                run.append(following)
            runs.append(tuple(run))
    longest = max(map(len, runs))
    return [run for run in runs if len(run) == longest in LINE_LENGTHS]


class Regions:
    def __init__(self, grid: Grid, regions: Sequence[Sequence[int]]) -> None:
        self.grid, self.cells = grid, [sorted(cells) for cells in regions]
        self.count = len(regions)
        self.region_of = [self.count] * grid.size
        for number, cells in enumerate(self.cells):
            for cell in cells:
                self.region_of[cell] = number
        self.shapes = [tuple(cell - cells[0] for cell in cells) for cells in self.cells]
        self.are_alike = len(set(self.shapes)) == 1
        self.lines_within = [_longest_lines(grid, cells) for cells in self.cells]
        self.lines = self._lines_of_regions()
        """Of regions that lie in rows and columns, as the cells of a small board do."""
        touching = {
            (self.region_of[cell], self.region_of[near])
            for cell in range(grid.size)
            for near in grid.neighbours(cell)
        }
        self.neighbours = [pair for pair in combinations(range(self.count), 2) if pair in touching]

    def _lines_of_regions(self) -> list[Line]:
        corners = np.divmod([cells[0] for cells in self.cells], self.grid.columns)
        rows, columns = (np.unique(each, return_inverse=True)[1] for each in corners)
        small = Grid(int(rows.max()) + 1, int(columns.max()) + 1, self.grid.shape)
        if not self.are_alike or small.size != self.count:
            return []
        region_at = np.argsort(rows * small.columns + columns).tolist()
        return [tuple(region_at[cell] for cell in line) for line in _longest_lines(small, range(small.size))]
