"""The moves of alpha-zero-boosted's Quoridor replays, in modern algebraic notation."""

from collections.abc import Mapping
from typing import Any

DIRECTIONS = ((0, 1), (1, 0), (0, -1), (-1, 0))
FIRST_JUMP, FIRST_WALL = 4, 8
SLOTS_IN_A_ROW = 8


def move_text(state: Mapping[str, Any], action: int) -> str:
    """`state` is that program's own. It allows jumps that the official rules forbid."""
    if action >= FIRST_WALL:
        slot, horizontal = divmod(action - FIRST_WALL, 2)
        row, column = divmod(slot, SLOTS_IN_A_ROW)
        return _square(column, row) + "vh"[horizontal]
    # A step starts from the mover's square, and a jump from the opponent's.
    seat = state["whose_move"] if action < FIRST_JUMP else 1 - state["whose_move"]
    right, up = DIRECTIONS[action % len(DIRECTIONS)]
    return _square(state[f"p{seat + 1}_x"] + right, state[f"p{seat + 1}_y"] + up)


def _square(column: int, row: int) -> str:
    return f"{chr(ord('a') + column)}{row + 1}"
