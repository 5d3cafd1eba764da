"""What people call a game's fields, and the things that they count."""

from gbdtbots.features.adapted import AdaptedGame
from gbdtbots.game.description import CELL, REGION


def own_name(game: AdaptedGame, word: str, number: int) -> str | None:
    """What the author or the grid calls one of the things of this word."""
    names = game.thing_names.get(word, ())
    if 0 <= number < len(names):
        return names[number]
    if game.board is None:
        return None
    grid = game.board.grid
    if word == CELL and 0 <= number < grid.size:
        return grid.name(number)
    if word == REGION and 0 <= number < len(grid.regions):
        return f"{grid.name(min(grid.regions[number]))}–{grid.name(max(grid.regions[number]))}"
    return None


def title_of(name: str) -> str:
    return name.replace("_", " ").strip().capitalize()


def key_of(field: str, place: tuple[int, ...]) -> str:
    """By this, a reason points at a field or at a part of it."""
    return "/".join(map(str, (field, *place)))
