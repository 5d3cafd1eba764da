"""The moves of alpha-zero-boosted's tic-tac-toe replays, which count cells in reading order."""

from collections.abc import Mapping
from typing import Any


def move_text(state: Mapping[str, Any], action: int) -> str:
    rows_down, column = divmod(action, 3)
    return f"{'abc'[column]}{3 - rows_down}"
