"""Modern algebraic notation, and the reasons that a move is refused."""

import re
from functools import cache

from gbdtbots.environments.quoridor.paths import SEALED, path_length, seen_by
from gbdtbots.environments.quoridor.rules import STEPS, can_step
from gbdtbots.environments.quoridor.state import FIRST_WALL, LAST, SIZE, SLOTS, WALLS, State
from gbdtbots.environments.quoridor.walls import (
    NONE,
    Walls,
    clashing,
    has_wall,
    margin_of,
    wall_seen_by,
    with_wall,
)
from gbdtbots.game import kernel

FILES = "abcdefghi"


@cache
def move_names(size: int) -> dict[int, str]:
    """By the kernels' number, each move that a board of this size has."""
    margin, west, names = SIZE - size, (SIZE - size) // 2, {}
    for first, width, kind in (0, SIZE, ""), (FIRST_WALL, LAST, "h"), (FIRST_WALL + SLOTS, LAST, "v"):
        for row in range(width - margin):
            for column in range(width - margin):
                names[first + (margin + row) * width + west + column] = f"{FILES[column]}{row + 1}{kind}"
    return names


def kind_last(line: str) -> str:
    """Some write the wall d5h as hd5."""
    return re.sub(r"\b([hv])([a-h][1-8])\b", r"\2\1", line, flags=re.IGNORECASE)


def placed_walls(state: State, size: int) -> list[int]:
    bits = int(state["horizontal"]) | int(state["vertical"]) << SLOTS
    return [wall for wall in range(WALLS) if bits >> wall & 1 and FIRST_WALL + wall in move_names(size)]


@kernel
def _clash(first: int, second: int) -> bool:
    return has_wall(clashing(with_wall(Walls(NONE, NONE), first)), second)


@kernel
def _seals(state: State, wall: int, seat: int) -> bool:
    walls, pawn = seen_by(state, seat)
    return path_length(with_wall(walls, wall_seen_by(wall, seat, margin_of(walls))), pawn) == SEALED


def why_not_wall(state: State, wall: int, size: int) -> str:
    names = move_names(size)
    if not state["stocks"][state["mover"]]:
        return "the mover has no walls left"
    for placed in placed_walls(state, size):
        if placed == wall:
            return "that wall is already there"
        if placed == wall ^ SLOTS:
            return f"it crosses the wall {names[FIRST_WALL + placed]}"
        if _clash(placed, wall):
            return f"it overlaps the wall {names[FIRST_WALL + placed]}"
    for seat in range(2):
        if _seals(state, wall, seat):
            return f"it leaves the pawn on {names[state['pawns'][seat]]} no path to its goal"
    return ""


def why_not_square(state: State, square: int, size: int) -> str:
    """For a pawn move that is known to be illegal."""
    mover, names = int(state["mover"]), move_names(size)
    starts = (SIZE - size) * SIZE + SIZE // 2, LAST * SIZE + SIZE // 2
    pawn, other = int(state["pawns"][mover]), int(state["pawns"][1 - mover])
    if square == pawn:
        return "the pawn is already there"
    if square == other:
        return "the other pawn stands there"
    if _steps_apart(pawn, square) == 1:
        return "a wall is in the way"
    if pawn == starts[mover] and _steps_apart(starts[1 - mover], square) == 1:
        return (
            f"it is written from the other side of the board. Here the first player starts on "
            f"{names[starts[0]]} and the second on {names[starts[1]]}, so count the rows from the other end"
        )
    if _steps_apart(pawn, other) != 1 or _steps_apart(other, square) != 1:
        return f"the pawn on {names[pawn]} moves one square along a row or column, unless it jumps"
    walls, direction = Walls(state["horizontal"], state["vertical"]), STEPS.index(other - pawn)
    if can_step(walls, pawn, direction) and can_step(walls, other, direction):
        return "a pawn may jump diagonally only when a wall or the edge is behind the other pawn"
    return "a wall is in the way of the jump"


def _steps_apart(first: int, second: int) -> int:
    return abs(first // SIZE - second // SIZE) + abs(first % SIZE - second % SIZE)
