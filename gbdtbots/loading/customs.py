"""What a game's records and programs take for granted. A built-in game says it in its `notation` module."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from gbdtbots.game import Game
from gbdtbots.loading.discovery import OPENSPIEL, companion_module, folder_module

MODULE = "notation"


class Customs(NamedTuple):
    colours: tuple[str, ...] = ()
    """By seat: the module's `COLOURS`."""
    mirrored: Callable[[str], str] | None = None
    """The move that does for the other seat what this one does for its own."""
    scores_by_seat: bool = False
    """Whether a score in PGN gives the first player's points first, where that is not White."""


@lru_cache(maxsize=16)
def customs_of(game: Game) -> Customs:
    """OpenSpiel's game of the same name shares them if the module sets `AS_IN_OPENSPIEL`."""
    module = companion_module(game, MODULE)
    if game.name.startswith(f"{OPENSPIEL}:"):
        namesake = folder_module(game.name.split(":")[1], MODULE)
        module = namesake if getattr(namesake, "AS_IN_OPENSPIEL", False) else None
    return Customs(
        getattr(module, "COLOURS", ()),
        getattr(module, "mirrored", None),
        getattr(module, "SCORES_BY_SEAT", False),
    )
