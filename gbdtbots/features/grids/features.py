"""What is worked out for a grid game: its cells, its moves' surroundings, its geometry and its patterns."""

import numpy as np

from gbdtbots.features.batch import Batch
from gbdtbots.features.grids.board import NOWHERE, Ends
from gbdtbots.features.grids.geometry.planes import read_cells
from gbdtbots.features.grids.lattice import images_of, turned
from gbdtbots.features.grids.measures import geometry_groups
from gbdtbots.features.grids.shapes import PHASES, board_families, surroundings
from gbdtbots.features.grids.view import BoardView
from gbdtbots.features.groups import Family, FeatureSet, Group, Patterns
from gbdtbots.game import EMPTY, Codes, Seats
from gbdtbots.game.grid import Step
from gbdtbots.kernels.compiling import lean_kernel

CELL, TARGET, SOURCE = "cell_", "near_", "from_"
"""How the names of the columns that hold one cell begin."""
LONGEST_STEP = 3
MOST_SPOTS = 250

_MOVE_FAMILIES = {
    "ring": "Learned patterns of the cells around the move.",
    "lines": "Learned patterns of the lines through the move.",
    "corners": "Learned patterns of the cells off to each corner of the move.",
    "fronts": "Learned patterns of the cells off to each side of the move.",
}


def step_name(prefix: str, step: Step) -> str:
    """Such as `near_u1_r2`: one row up and two columns to the right."""
    down, right = step
    return f"{prefix}{'du'[down < 0]}{abs(down)}_{'rl'[right < 0]}{abs(right)}"


def grid_features(view: BoardView, of_moves: bool) -> FeatureSet:
    cells = _surroundings(view) if of_moves else _cells(view)
    return FeatureSet([_context(view), *cells.groups, *geometry_groups(view, of_moves)], cells.find_patterns)


def _context(view: BoardView) -> Group:
    size = view.grid.size

    def fill(batch: Batch, out: Codes) -> None:
        figures = np.empty((3, len(batch.states)), np.uint8)
        _count_filled(batch.once(view.cell_rows), batch.once(view.seats), size, figures)
        view.for_rows(batch, figures, out)

    columns = (
        view.feature("seat_to_move", "The mover's place in the order of play, from 0."),
        view.feature("filled", "How many cells hold a piece." + " In threes." * (size > 250)),
        view.feature("phase", f"How full the board is, from 0 to {PHASES - 1}."),
    )
    return Group(columns, fill)


@lean_kernel
def _count_filled(cells: Codes, seats: Seats, size: int, figures: Codes) -> None:
    for board in range(len(cells)):
        filled = 0
        for cell in range(np.uint64(size)):
            filled += cells[board, cell] != EMPTY
        figures[0, board], figures[1, board] = seats[board], filled if size <= 250 else filled // 3
        figures[2, board] = filled * PHASES // (size + 1)


def _digits(view: BoardView) -> dict[str, range]:
    return {"seat_to_move": range(view.board.game.seats), "phase": range(PHASES)}


def _cells(view: BoardView) -> FeatureSet:
    grid = view.grid
    names = [f"{CELL}{grid.name(cell)}" for cell in range(grid.size)]
    text = "What the cell holds, in the mover's view: 0 nothing, then its own pieces, then the others'."

    def fill(batch: Batch, out: Codes) -> None:
        read_cells(batch.once(view.pieces), view.frame.places, out)

    def patterns() -> Patterns:
        images = (images_of(grid)[turn] for turn in view.traits.symmetries[1:])
        return Patterns(
            dict.fromkeys(names, range(view.levels)) | _digits(view),
            board_families(grid, view.levels, names.__getitem__),
            [{name: names[cell] for name, cell in zip(names, image, strict=True)} for image in images],
        )

    return FeatureSet([Group(tuple(view.feature(name, text) for name in names), fill, "cells")], patterns)


def _surroundings(view: BoardView) -> FeatureSet:
    grid, levels, traits = view.grid, view.levels + 1, view.traits
    shapes = surroundings(grid, levels)
    ends = {
        TARGET: (
            1,
            [(0, 0), *sorted({step for family in shapes.values() for shape in family for step in shape})],
        )
    }
    if traits.pieces_move:
        ends[SOURCE] = (
            0,
            [
                (0, 0),
                *sorted(
                    {
                        step
                        for family in ("ring", "fronts")
                        for shape in shapes.get(family, ())
                        for step in shape
                    }
                ),
            ],
        )
    groups = [_spots(view), *(_around(view, prefix, *end) for prefix, end in ends.items())]

    def placed(prefix: str, family: str) -> list[list[tuple[str, ...]]]:
        return [[tuple(step_name(prefix, step) for step in shape)] for shape in shapes.get(family, ())]

    here, there = step_name(TARGET, (0, 0)), step_name(SOURCE, (0, 0))
    families = [Family(name, _MOVE_FAMILIES[name], placed(TARGET, name)) for name in shapes]
    spots: list[list[tuple[str, ...]]] = [[("spot", "phase", "seat_to_move")], [("spot", here)]]
    if traits.pieces_move:
        spots += [[("step", here, there)], [("spot", "step")]]
        families.append(
            Family(
                "origin",
                "Learned patterns of the cells around the piece that moves.",
                placed(SOURCE, "ring") + placed(SOURCE, "fronts"),
            )
        )
    families.append(Family("spots", "What has been learned of the cell that the move lands on.", spots))

    steps = [(prefix, step) for prefix, (_, around) in ends.items() for step in around]
    digits = {step_name(*step): range(levels) for step in steps} | _digits(view)
    digits |= {"spot": range(min(grid.size, MOST_SPOTS) + 1), "step": range((LONGEST_STEP + 1) ** 2)}
    symmetries = [
        {step_name(prefix, step): step_name(prefix, turned(step, turn)) for prefix, step in steps}
        for turn in traits.symmetries[1:]
    ]
    return FeatureSet(groups, lambda: Patterns(digits, families, symmetries))


def _around(view: BoardView, prefix: str, end: int, steps: list[Step]) -> Group:
    offsets = np.array([view.frame.step(*step) for step in steps])
    text = f"What lies so far up or down and left or right of where the move {('starts', 'lands')[end]}."
    columns = tuple(view.feature(step_name(prefix, step), text) for step in steps)
    return Group(
        columns, lambda batch, out: view.read_at(batch, batch.once(view.pieces), offsets, out, end), "cells"
    )


def _spots(view: BoardView) -> Group:
    grid, symmetries = view.grid, list(view.traits.symmetries)
    rows, columns = np.divmod(np.arange(grid.size), grid.columns)
    alike = np.min([images_of(grid)[turn] for turn in symmetries], axis=0)
    to_edges = np.minimum(rows, grid.rows - 1 - rows), np.minimum(columns, grid.columns - 1 - columns)
    spots = np.unique(alike, return_inverse=True)[1] % MOST_SPOTS
    # The last entry of each is for NOWHERE.
    tables = np.pad(np.array([spots, rows, columns, *to_edges], np.uint8) + 1, ((0, 0), (0, 1)))
    swaps_axes = any(turn[0] == 0 for turn in symmetries)

    def fill(batch: Batch, out: Codes) -> None:
        _describe_spots(batch.once(view.ends)[0], tables, swaps_axes, out)

    texts = {
        "spot": "The cell that the move lands on, with one number for cells that are alike by symmetry.",
        "lands_in_row": "The move's row, from 1 at the top as the mover sees the board.",
        "lands_in_column": "The move's column, from 1 at the left as the mover sees the board.",
        "rows_from_edge": "1 for a move in the top or bottom row, 2 for the next, and so on.",
        "columns_from_edge": "1 for a move in the first or last column, 2 for the next, and so on.",
        "step": f"How far the piece moves: {LONGEST_STEP + 1} for each row, and 1 for each column.",
    }
    return Group(tuple(view.feature(name, text, symmetries) for name, text in texts.items()), fill)


@lean_kernel
def _describe_spots(ends: Ends, tables: Codes, swaps_axes: bool, out: Codes) -> None:
    rows, last = range(np.uint64(ends.shape[1])), tables.shape[1] - 1
    for column in range(len(tables)):
        table, codes = tables[column], out[column]
        for row in rows:
            codes[row] = table[np.uint64(last if ends[1, row] == NOWHERE else ends[1, row])]
    for row in rows:
        source, target, step = ends[0, row], ends[1, row], 0
        if source != NOWHERE:
            down = min(abs(np.int64(tables[1, source]) - tables[1, target]), LONGEST_STEP)
            right = min(abs(np.int64(tables[2, source]) - tables[2, target]), LONGEST_STEP)
            if swaps_axes:
                down, right = min(down, right), max(down, right)
            step = down * (LONGEST_STEP + 1) + right
        out[len(tables), row] = step
