"""The board as text and as shapes, with row 1 at the bottom."""

from typing import Literal

from gbdtbots.environments.quoridor.notation import FILES, MOVE_NAMES, placed_walls
from gbdtbots.environments.quoridor.state import FIRST_WALL, LAST, SIZE, SLOTS, State
from gbdtbots.game import Board, Shape, Target

MARKS = ("X", "O")
GROOVE = 0.28
PITCH = 1 + GROOVE
MARGIN = 0.6
"""For the labels, at the left and the bottom."""
SPAN = SIZE * PITCH - GROOVE
PAWN_INSET = 0.12


def stock_captions(state: State) -> tuple[str, ...]:
    return tuple(f"{stock} wall{'' if stock == 1 else 's'} left" for stock in state["stocks"].tolist())


def board_text(state: State) -> str:
    grid = [[" "] * (4 * SIZE - 1) for _ in range(2 * SIZE - 1)]
    marks = dict(zip(state["pawns"].tolist(), MARKS, strict=True))
    for square in range(FIRST_WALL):
        grid[2 * (square // SIZE)][4 * (square % SIZE) + 1] = marks.get(square, ".")
    for wall in placed_walls(state):
        row, column = divmod(wall % SLOTS, LAST)
        if wall < SLOTS:
            grid[2 * row + 1][4 * column : 4 * column + 7] = "-" * 7
        else:
            for line in grid[2 * row : 2 * row + 3]:
                line[4 * column + 3] = "|"
    lines = [f"{' ' if y % 2 else y // 2 + 1} {''.join(line)}".rstrip() for y, line in enumerate(grid)]
    first, second = stock_captions(state)
    stocks = f"first player: {first}; second player: {second}"
    return "\n".join([*reversed(lines), "   " + "   ".join(FILES), stocks])


def _corner(row: int, column: int) -> tuple[float, float]:
    return MARGIN + column * PITCH, (LAST - row) * PITCH


def _on_square(kind: Literal["square", "piece"], square: int, seat: int | None, inset: float = 0) -> Shape:
    x, y = _corner(*divmod(square, SIZE))
    return Shape(kind, x + inset, y + inset, 1 - 2 * inset, 1 - 2 * inset, seat)


def _bar(wall: int, seat: int | None) -> Shape:
    x, y = _corner(*divmod(wall % SLOTS, LAST))
    if wall < SLOTS:
        return Shape("bar", x, y - GROOVE, 1 + PITCH, GROOVE, seat)
    return Shape("bar", x + 1, y - PITCH, GROOVE, 1 + PITCH, seat)


def _target(move: int, seat: int) -> Target:
    name = MOVE_NAMES[move]
    if move < FIRST_WALL:
        return Target(name, *_corner(*divmod(move, SIZE)), 1, 1, _on_square("piece", move, seat, PAWN_INSET))
    # A wall is clicked in the groove beside the square that names it.
    bar = _bar(move - FIRST_WALL, seat)
    if move - FIRST_WALL < SLOTS:
        return Target(name, bar.x, bar.y, 1, GROOVE, bar)
    return Target(name, bar.x, bar.y + PITCH, GROOVE, 1, bar)


def board_shapes(state: State, legal_moves: list[int]) -> Board:
    goal_of = {LAST: 0, 0: 1}
    shapes = [_on_square("square", square, goal_of.get(square // SIZE)) for square in range(FIRST_WALL)]
    for line in range(SIZE):
        x, y = _corner(line, line)
        shapes.append(Shape("label", 0, y, width=MARGIN, text=str(line + 1)))
        shapes.append(Shape("label", x, SPAN, height=MARGIN, text=FILES[line]))
    shapes += [_bar(wall, None) for wall in placed_walls(state)]
    shapes += [
        _on_square("piece", pawn, seat, PAWN_INSET) for seat, pawn in enumerate(state["pawns"].tolist())
    ]
    targets = tuple(_target(move, int(state["mover"])) for move in legal_moves)
    return Board(MARGIN + SPAN, SPAN + MARGIN, tuple(shapes), targets, stock_captions(state))
