"""Modern algebraic notation, and the reasons that a move is refused."""

import re

from gbdtbots.environments.quoridor.paths import SEALED, path_length, seen_by
from gbdtbots.environments.quoridor.rules import STEPS, can_step
from gbdtbots.environments.quoridor.state import FLIP_WALL, LAST, SIZE, SLOTS, WALLS, State
from gbdtbots.environments.quoridor.walls import NONE, Walls, clashing, has_wall, with_wall
from gbdtbots.game import kernel

FILES = "abcdefghi"
SQUARE_NAMES = tuple(f"{file}{row + 1}" for row in range(SIZE) for file in FILES)
WALL_NAMES = tuple(f"{file}{row + 1}{kind}" for kind in "hv" for row in range(LAST) for file in FILES[:LAST])
MOVE_NAMES = SQUARE_NAMES + WALL_NAMES
STARTS = (SQUARE_NAMES.index("e1"), SQUARE_NAMES.index("e9"))


def kind_last(line: str) -> str:
    """Some write the wall d5h as hd5."""
    return re.sub(r"\b([hv])([a-h][1-8])\b", r"\2\1", line, flags=re.IGNORECASE)


def placed_walls(state: State) -> list[int]:
    bits = int(state["horizontal"]) | int(state["vertical"]) << SLOTS
    return [wall for wall in range(WALLS) if bits >> wall & 1]


@kernel
def _clash(first: int, second: int) -> bool:
    return has_wall(clashing(with_wall(Walls(NONE, NONE), first)), second)


@kernel
def _seals(state: State, wall: int, seat: int) -> bool:
    walls, pawn = seen_by(state, seat)
    return path_length(with_wall(walls, wall ^ seat * FLIP_WALL), pawn) == SEALED


def why_not_wall(state: State, wall: int) -> str:
    if not state["stocks"][state["mover"]]:
        return "the mover has no walls left"
    for placed in placed_walls(state):
        if placed == wall:
            return "that wall is already there"
        if placed == wall ^ SLOTS:
            return f"it crosses the wall {WALL_NAMES[placed]}"
        if _clash(placed, wall):
            return f"it overlaps the wall {WALL_NAMES[placed]}"
    for seat in range(2):
        if _seals(state, wall, seat):
            return f"it leaves the pawn on {SQUARE_NAMES[state['pawns'][seat]]} no path to its goal"
    return ""


def why_not_square(state: State, square: int) -> str:
    """For a pawn move that is known to be illegal."""
    mover = int(state["mover"])
    pawn, other = int(state["pawns"][mover]), int(state["pawns"][1 - mover])
    if square == pawn:
        return "the pawn is already there"
    if square == other:
        return "the other pawn stands there"
    if _steps_apart(pawn, square) == 1:
        return "a wall is in the way"
    if pawn == STARTS[mover] and _steps_apart(STARTS[1 - mover], square) == 1:
        return (
            "it is written from the other side of the board. Here the first player starts on e1 and the "
            "second on e9, so count the rows from the other end"
        )
    if _steps_apart(pawn, other) != 1 or _steps_apart(other, square) != 1:
        return f"the pawn on {SQUARE_NAMES[pawn]} moves one square along a row or column, unless it jumps"
    walls, direction = Walls(state["horizontal"], state["vertical"]), STEPS.index(other - pawn)
    if can_step(walls, pawn, direction) and can_step(walls, other, direction):
        return "a pawn may jump diagonally only when a wall or the edge is behind the other pawn"
    return "a wall is in the way of the jump"


def _steps_apart(first: int, second: int) -> int:
    return abs(first // SIZE - second // SIZE) + abs(first % SIZE - second % SIZE)
