"""What records of a game take for granted. A built-in game says it in its folder's `notation` module."""

from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from importlib.util import find_spec
from typing import NamedTuple

from gbdtbots.game import Game
from gbdtbots.loading.discovery import ENVIRONMENTS

OPENSPIEL = "openspiel:"


class Customs(NamedTuple):
    colours: tuple[str, ...] = ()
    """By seat: the module's `COLOURS`."""
    mirrored: Callable[[str], str] | None = None
    """The move that does for the other seat what this one does for its own."""


@lru_cache(maxsize=16)
def customs_of(game: Game) -> Customs:
    """OpenSpiel's game of the same name shares them if the module sets `AS_IN_OPENSPIEL`."""
    family = game.name.removeprefix(OPENSPIEL).partition(":")[0]
    folder = f"{ENVIRONMENTS}.{family}"
    if not family.isidentifier() or not find_spec(folder) or not find_spec(f"{folder}.notation"):
        return Customs()
    said = vars(import_module(f"{folder}.notation"))
    if game.name.startswith(OPENSPIEL) and not said.get("AS_IN_OPENSPIEL"):
        return Customs()
    return Customs(said.get("COLOURS", ()), said.get("mirrored"))
