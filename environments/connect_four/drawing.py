"""A position as text and as shapes."""

from gbdtbots.environments.connect_four.bitboards import COLUMNS, ROWS
from gbdtbots.environments.connect_four.notation import MOVE_NAMES
from gbdtbots.environments.connect_four.rules import stacks_of
from gbdtbots.game import OVER, Board, Shape, States, Target

LABEL_HEIGHT = 0.6
INSET = 0.08
DIAMETER = 1 - 2 * INSET
WINNING_MARK = "★"


def as_text(state: States, marks: tuple[str, ...]) -> str:
    stacks = stacks_of(state)
    rows = [[marks[stack[row]] if row < len(stack) else "." for stack in stacks] for row in range(ROWS)]
    return "\n".join(" ".join(row) for row in [*reversed(rows), MOVE_NAMES])


def _disc(column: int, row: int, seat: int | None, wins: bool = False) -> Shape:
    x, y = column + INSET, ROWS - 1 - row + INSET
    return Shape("hole" if seat is None else "piece", x, y, DIAMETER, DIAMETER, seat, WINNING_MARK * wins)


def _winning_cells(stacks: list[list[int]]) -> set[tuple[int, int]]:
    seats = {(column, row): seat for column, stack in enumerate(stacks) for row, seat in enumerate(stack)}
    lines = (
        [(column + right * step, row + up * step) for step in range(4)]
        for column, row in seats
        for right, up in ((1, 0), (0, 1), (1, 1), (1, -1))
    )
    return {cell for line in lines if len(set(map(seats.get, line))) == 1 for cell in line}


def as_shapes(state: States, mover: int) -> Board:
    shapes, targets, stacks = [], [], stacks_of(state)
    winning = _winning_cells(stacks) if mover == OVER else set()
    for column, (name, stack) in enumerate(zip(MOVE_NAMES, stacks, strict=True)):
        shapes += [_disc(column, row, None) for row in range(ROWS)]
        shapes += [_disc(column, row, seat, (column, row) in winning) for row, seat in enumerate(stack)]
        shapes.append(Shape("label", column, ROWS, 1, LABEL_HEIGHT, text=name))
        if mover != OVER and len(stack) < ROWS:
            targets.append(Target(name, column, 0, 1, ROWS + LABEL_HEIGHT, _disc(column, len(stack), mover)))
    return Board(COLUMNS, ROWS + LABEL_HEIGHT, tuple(shapes), tuple(targets))
