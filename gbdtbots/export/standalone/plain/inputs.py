"""For `models.inputs`: the game is described as the model knew it, and the tables are read already."""

from typing import Any


def as_fitted(game: Any, info: Any) -> tuple[Any, list[str]]:
    return game, []


def _tables(model: Any) -> Any:
    return model.tables
