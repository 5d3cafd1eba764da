"""The moves of alpha-zero-boosted's Connect Four replays, which count columns from 0."""

from collections.abc import Mapping
from typing import Any


def move_text(state: Mapping[str, Any], action: int) -> str:
    return str(action + 1)
