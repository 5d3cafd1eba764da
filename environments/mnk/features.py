"""Features for any board size. Windows are classed by the stones that they lack, so k does not matter.

A window is open for a side while the other has no stone in it. A threat is an empty cell that would win.
"""

import numpy as np

from gbdtbots.environments.mnk.geometry import DIAGONAL_BITS, Geometry, Table
from gbdtbots.environments.mnk.notation import cell_names
from gbdtbots.environments.mnk.rules import MOVER, PLY, Words, holds
from gbdtbots.game import Codes, Feature, Floats, Moves, count_bits, kernel

SIDES = {"own": "the mover", "opponent": "the opponent"}
LACKS = ("1", "2", "3", "4", "5_or_more")
CLASSES = len(LACKS)
MOST_CELL_COLUMNS = 36
"""On a larger board a single cell says too little to earn a column."""
LARGEST_CODE = 255
EVEN = 128

# Rows of the table of cells. The first CLASSES count the open windows through a cell, by what they lack.
THREATS_MADE, FIRST_THREAT, DIRECTIONS, DIAGONALS, PROMISE, STONE, CELL_ROWS = range(CLASSES, CLASSES + 7)
# Rows of the summary. The first CLASSES count all open windows.
THREATS, FORCING, FORKS, CROSSINGS, FORCING_CROSSINGS, BEST_PROMISE, SCORE, SUMMARY_ROWS = range(
    CLASSES, CLASSES + 8
)
WEIGHTS = (16, 8, 4, 2, 1)

SUMMARY = (
    *(
        (f"windows_lacking_{lack}", f"Unblocked lines of {{}}, {lack.replace('_', ' ')} short of a win")
        for lack in LACKS
    ),
    ("threats", "Cells on which {} would win"),
    ("forcing_cells", "Cells on which {} would threaten to win"),
    ("fork_cells", "Cells on which {} would threaten to win in two ways"),
    ("crossings", "Cells where two promising lines of {} cross"),
    ("forcing_crossings", "Cells where two promising lines cross and {} would threaten to win"),
    ("best_promise", "How promising the best empty cell is for {}"),
)
AT_CELL = (
    *(
        (f"through_lacking_{lack}", f"Lines of {{}} through it, {lack.replace('_', ' ')} short of a win")
        for lack in LACKS
    ),
    ("threats_made", "Threats that a stone of {} here would make, up to 2"),
    ("directions", "Directions in which {} has a promising line here"),
    ("diagonals", "Diagonals on which {} has a promising line here"),
    ("promise", "How promising this cell is for {}"),
    ("neighbours", "Stones of {} on the 8 cells around"),
    ("near_stones", "Stones of {} at most two cells away"),
)
AT_CELL_ROWS = (*range(CLASSES), THREATS_MADE, DIRECTIONS, DIAGONALS, PROMISE)
CONTEXT_ROWS = (THREATS, FORCING, FORKS, CROSSINGS)


def _for_both_sides(*columns: tuple[str, str]) -> list[Feature]:
    return [
        Feature(f"{side}_{name}", text.format(who)) for side, who in SIDES.items() for name, text in columns
    ]


_TURN = (Feature("seat", "Whether the mover plays second (1 is yes)"), Feature("ply", "Stones on the board"))

MOVE_COLUMNS = (
    *_for_both_sides(*AT_CELL, *(SUMMARY[row] for row in CONTEXT_ROWS)),
    Feature("promise_shortfall", "How much less this cell promises than the best one"),
    Feature("centre_distance", "How far from the centre it is, in half cells"),
    Feature("edge_distance", "Cells between here and the nearest edge"),
    *_TURN,
    Feature("reply_promise", "How promising the forced block would be for the opponent"),
    Feature("reply_threats", "Threats that the opponent would make with the forced block, up to 2"),
)


def position_columns(board: Geometry) -> tuple[Feature, ...]:
    names = cell_names(board) if board.columns * board.rows <= MOST_CELL_COLUMNS else ()
    return (
        *_for_both_sides(*SUMMARY),
        Feature(
            "window_lead", "The mover's lead in unblocked lines, the fuller ones counting more", offset=EVEN
        ),
        *_TURN,
        *(
            Feature(f"cell_{name}", f"The stone on {name} (1 the mover's, -1 the opponent's)", offset=1)
            for name in names
        ),
    )


@kernel
def _count_stones(states: Words, index: int, board: Geometry, cells: Table, stones: Table) -> None:
    cells.fill(0)
    stones.fill(0)
    for side in range(2):
        for cell in range(cells.shape[2]):
            if holds(states, index, states[index, MOVER] ^ side, cell):
                cells[side, STONE, cell] = 1
                for entry in range(board.crossing_offsets[cell], board.crossing_offsets[cell + 1]):
                    stones[side, board.crossing[entry]] += 1


@kernel
def _mark_windows(board: Geometry, stones: Table, cells: Table, summary: Table) -> None:
    windows = board.windows
    length = windows.shape[1]
    summary.fill(0)
    for side in range(2):
        for window in range(len(windows)):
            if stones[1 - side, window]:
                continue
            lack = length - stones[side, window]
            kind = min(lack, CLASSES) - 1
            summary[side, kind] += 1
            summary[side, SCORE] += WEIGHTS[kind]
            for step in range(length):
                cells[side, kind, windows[window, step]] += 1
            if lack > 3:
                continue
            gap_sum = 0
            for step in range(length):
                cell = windows[window, step]
                cells[side, DIRECTIONS, cell] |= 1 << board.directions[window]
                gap_sum += cell * (1 - cells[side, STONE, cell])
            if lack != 2:
                continue
            # Filling one gap makes a threat of the other. Two windows may share both gaps.
            for step in range(length):
                cell = windows[window, step]
                if not cells[side, THREATS_MADE, cell]:
                    cells[side, THREATS_MADE, cell] = 1
                    cells[side, FIRST_THREAT, cell] = gap_sum - cell
                elif cells[side, FIRST_THREAT, cell] != gap_sum - cell:
                    cells[side, THREATS_MADE, cell] = 2


@kernel
def _sum_up_cells(cells: Table, summary: Table) -> None:
    for side in range(2):
        for cell in range(cells.shape[2]):
            if cells[0, STONE, cell] or cells[1, STONE, cell]:
                continue
            promise = 0
            for kind in range(CLASSES):
                promise += WEIGHTS[kind] * cells[side, kind, cell]
            directions = count_bits(np.uint64(cells[side, DIRECTIONS, cell]))
            made = cells[side, THREATS_MADE, cell]
            cells[side, PROMISE, cell] = promise
            cells[side, DIAGONALS, cell] = count_bits(
                np.uint64(cells[side, DIRECTIONS, cell] & DIAGONAL_BITS)
            )
            cells[side, DIRECTIONS, cell] = directions
            summary[side, THREATS] += cells[side, 0, cell] > 0
            summary[side, FORCING] += made > 0
            summary[side, FORKS] += made > 1
            summary[side, CROSSINGS] += directions > 1
            summary[side, FORCING_CROSSINGS] += (directions > 1) & (made > 0)
            summary[side, BEST_PROMISE] = max(summary[side, BEST_PROMISE], promise)


@kernel
def _new_tables(board: Geometry) -> tuple[Table, Table, Table]:
    """By side, the mover first: stones per window, the table of cells, and the summary."""
    return (
        np.empty((2, len(board.windows)), np.int32),
        np.empty((2, CELL_ROWS, board.columns * board.rows), np.int32),
        np.empty((2, SUMMARY_ROWS), np.int32),
    )


@kernel
def _count_lines(states: Words, index: int, board: Geometry, tables: tuple[Table, Table, Table]) -> None:
    stones, cells, summary = tables
    _count_stones(states, index, board, cells, stones)
    _mark_windows(board, stones, cells, summary)
    _sum_up_cells(cells, summary)


@kernel
def describe_positions(states: Words, board: Geometry, codes: Codes) -> None:
    tables = _new_tables(board)
    _, cells, summary = tables
    for index in range(len(states)):
        _count_lines(states, index, board, tables)
        column = 0
        for side in range(2):
            for row in range(SCORE):
                codes[column, index] = min(summary[side, row], LARGEST_CODE)
                column += 1
        codes[column, index] = max(0, min(EVEN + summary[0, SCORE] - summary[1, SCORE], LARGEST_CODE))
        codes[column + 1, index] = states[index, MOVER]
        codes[column + 2, index] = min(states[index, PLY], LARGEST_CODE)
        column += 3
        for cell in range(len(codes) - column):
            codes[column + cell, index] = 1 + cells[0, STONE, cell] - cells[1, STONE, cell]


@kernel
def _count_nearby(board: Geometry, cells: Table, nearby: Table) -> None:
    """Fills nearby[side, reach - 1, cell] with the stones at most `reach` cells away."""
    nearby.fill(0)
    for side in range(2):
        for cell in range(cells.shape[2]):
            if cells[side, STONE, cell]:
                row, column = divmod(cell, board.columns)
                for reach in range(1, 3):
                    for y in range(max(row - reach, 0), min(row + reach + 1, board.rows)):
                        for x in range(max(column - reach, 0), min(column + reach + 1, board.columns)):
                            nearby[side, reach - 1, y * board.columns + x] += 1


@kernel
def describe_moves(states: Words, offsets: Table, moves: Moves, board: Geometry, codes: Codes) -> None:
    tables = _new_tables(board)
    _, cells, summary = tables
    nearby = np.empty((2, 2, cells.shape[2]), np.int32)
    for index in range(len(states)):
        _count_lines(states, index, board, tables)
        _count_nearby(board, cells, nearby)
        span = range(offsets[index], offsets[index + 1])
        column = 0
        for side in range(2):
            for row in AT_CELL_ROWS:
                for move in span:
                    codes[column, move] = min(cells[side, row, moves[move]], LARGEST_CODE)
                column += 1
            for reach in range(2):
                for move in span:
                    codes[column, move] = nearby[side, reach, moves[move]]
                column += 1
            for row in CONTEXT_ROWS:
                for move in span:
                    codes[column, move] = min(summary[side, row], LARGEST_CODE)
                column += 1
        best = 0
        for cell in range(cells.shape[2]):
            best = max(best, cells[0, PROMISE, cell] + cells[1, PROMISE, cell])
        for move in span:
            cell = moves[move]
            codes[column, move] = min(best - cells[0, PROMISE, cell] - cells[1, PROMISE, cell], LARGEST_CODE)
            codes[column + 1, move] = board.centre_distance[cell]
            codes[column + 2, move] = board.edge_distance[cell]
            codes[column + 3, move] = states[index, MOVER]
            codes[column + 4, move] = min(states[index, PLY], LARGEST_CODE)
            forces, reply = cells[0, THREATS_MADE, cell] == 1, cells[0, FIRST_THREAT, cell]
            codes[column + 5, move] = min(cells[1, PROMISE, reply], LARGEST_CODE) if forces else 0
            codes[column + 6, move] = cells[1, THREATS_MADE, reply] if forces else 0


@kernel
def guess_values(states: Words, board: Geometry) -> Floats:
    """Who leads in open windows, unless a threat decides the game."""
    tables = _new_tables(board)
    summary = tables[2]
    values = np.empty(len(states), np.float32)
    for index in range(len(states)):
        _count_lines(states, index, board, tables)
        lead = summary[0, SCORE] - summary[1, SCORE]
        if summary[0, THREATS]:
            values[index] = 0.95
        elif summary[1, THREATS] > 1:
            values[index] = -0.95
        else:
            values[index] = 0.9 * lead / (abs(lead) + 50)
    return values
