"""Open lines: runs of cells in a row that hold pieces of one side only, by how many pieces they lack."""

from typing import NamedTuple

from gbdtbots.features.grids.geometry.byte_vectors import (
    WIDTH,
    at_most,
    equal,
    load,
    minimum,
    plus,
    store,
    unequal,
)
from gbdtbots.features.grids.geometry.planes import FREE, Places, Plane
from gbdtbots.game import Codes
from gbdtbots.kernels.compiling import lean_kernel

MOST_LACKING = 3
THREATS, ODD_THREATS, FORKS, FIGURES = range(MOST_LACKING, MOST_LACKING + 4)


class Runs(NamedTuple):
    length: int
    starts: Places
    steps: Places
    places: Places
    odd_rows: Places  # [cells]: 1 in every other row


@lean_kernel
def count_lines(sides: Plane, runs: Runs, side: int, figures: Codes, through: Codes) -> None:
    """`through` [MOST_LACKING, blocks, size] gets the count of lines through each cell. Both start at 0."""
    for block in range(len(sides)):
        cells = sides[block]
        for run, start in enumerate(runs.starts):
            step, lacking = runs.steps[run], minimum(0, 0)
            for place in range(start, start + runs.length * step, step):
                cell = load(cells, place)
                lacking = plus(lacking, unequal(cell, side) & (unequal(cell, FREE) | 1))
            for level in range(min(MOST_LACKING, runs.length - 1)):
                found, counts = equal(lacking, level + 1) & 1, through[level, block]
                store(figures[level], WIDTH * block, plus(load(figures[level], WIDTH * block), found))
                for place in range(start, start + runs.length * step, step):
                    store(counts, place, load(counts, place) + found)
        threats = odd_threats = forks = minimum(0, 0)
        for cell, place in enumerate(runs.places):
            empty = equal(load(cells, place), FREE) & 1
            threat = empty & unequal(load(through[0, block], place), 0)
            threats, odd_threats = plus(threats, threat), plus(odd_threats, threat & runs.odd_rows[cell])
            forks = plus(forks, empty & at_most(2, load(through[1, block], place)))
        store(figures[THREATS], WIDTH * block, threats)
        store(figures[ODD_THREATS], WIDTH * block, odd_threats)
        store(figures[FORKS], WIDTH * block, forks)
