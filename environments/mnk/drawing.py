"""A position as text and as shapes."""

from gbdtbots.environments.mnk.geometry import Geometry
from gbdtbots.environments.mnk.notation import cell_names, column_letters
from gbdtbots.environments.mnk.rules import NOBODY, grid_of
from gbdtbots.game import OVER, Board, Shape, States, Target

MARGIN = 0.625
GAP = 0.03
INSET = 0.12
WINNING_MARK = "★"


def as_text(state: States, board: Geometry, marks: tuple[str, ...]) -> str:
    cells = ["." if seat == NOBODY else marks[seat] for seat in grid_of(state, board)]
    lines = [
        f"{row + 1:>2} {' '.join(cells[row * board.columns : (row + 1) * board.columns])}"
        for row in reversed(range(board.rows))
    ]
    return "\n".join([*lines, "   " + " ".join(column_letters(board))])


def _stone(x: float, y: float, seat: int, wins: bool = False) -> Shape:
    return Shape("piece", x + INSET, y + INSET, 1 - 2 * INSET, 1 - 2 * INSET, seat, WINNING_MARK * wins)


def _winning_cells(grid: list[int], board: Geometry) -> set[int]:
    filled = (window for window in board.windows.tolist() if {grid[cell] for cell in window} in ({0}, {1}))
    return {cell for window in filled for cell in window}


def as_shapes(state: States, board: Geometry) -> Board:
    mover, grid = int(state["mover"][0]), grid_of(state, board)
    winning = _winning_cells(grid, board) if mover == OVER else set()
    shapes = [Shape("label", 0, y, MARGIN, 1, text=str(board.rows - y)) for y in range(board.rows)]
    for column, letter in enumerate(column_letters(board)):
        shapes.append(Shape("label", MARGIN + column, board.rows, 1, MARGIN, text=letter))
    targets = []
    for cell, (name, seat) in enumerate(zip(cell_names(board), grid, strict=True)):
        x, y = MARGIN + cell % board.columns, board.rows - 1 - cell // board.columns
        shapes.append(Shape("square", x + GAP, y + GAP, 1 - 2 * GAP, 1 - 2 * GAP))
        if seat != NOBODY:
            shapes.append(_stone(x, y, seat, cell in winning))
        elif mover != OVER:
            targets.append(Target(name, x, y, 1, 1, _stone(x, y, mover)))
    return Board(MARGIN + board.columns, board.rows + MARGIN, tuple(shapes), tuple(targets))
