"""A position as text and as shapes."""

from gbdtbots.environments.connect_four.bitboards import COLUMNS, ROWS
from gbdtbots.environments.connect_four.notation import MOVE_NAMES
from gbdtbots.environments.connect_four.rules import stacks_of
from gbdtbots.game import OVER, Board, Shape, States, Target

LABEL_HEIGHT = 0.6
INSET = 0.08
DIAMETER = 1 - 2 * INSET


def as_text(state: States, marks: tuple[str, ...]) -> str:
    stacks = stacks_of(state)
    rows = [[marks[stack[row]] if row < len(stack) else "." for stack in stacks] for row in range(ROWS)]
    return "\n".join(" ".join(row) for row in [*reversed(rows), MOVE_NAMES])


def _disc(column: int, row: int, seat: int | None) -> Shape:
    x, y = column + INSET, ROWS - 1 - row + INSET
    return Shape("hole" if seat is None else "piece", x, y, DIAMETER, DIAMETER, seat)


def as_shapes(state: States, mover: int) -> Board:
    shapes, targets = [], []
    for column, (name, stack) in enumerate(zip(MOVE_NAMES, stacks_of(state), strict=True)):
        shapes += [_disc(column, row, None) for row in range(ROWS)]
        shapes += [_disc(column, row, seat) for row, seat in enumerate(stack)]
        shapes.append(Shape("label", column, ROWS, 1, LABEL_HEIGHT, text=name))
        if mover != OVER and len(stack) < ROWS:
            targets.append(Target(name, column, 0, 1, ROWS + LABEL_HEIGHT, _disc(column, len(stack), mover)))
    return Board(COLUMNS, ROWS + LABEL_HEIGHT, tuple(shapes), tuple(targets))
