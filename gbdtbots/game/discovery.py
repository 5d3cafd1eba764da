"""From the name that a user types to a game."""

import inspect
import pkgutil
import re
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path

from gbdtbots.errors import UsageError, unknown
from gbdtbots.game.compiled import source_digest
from gbdtbots.game.protocol import Game

ENVIRONMENTS = "gbdtbots.environments"


def game_names() -> list[str]:
    folders = pkgutil.iter_modules(import_module(ENVIRONMENTS).__path__)
    return sorted(folder.name for folder in folders if folder.ispkg)


@cache
def load_game(source: str) -> Game:
    """The game called `source`, such as `quoridor` or `mnk:m=9,n=9,k=5`."""
    family, _, parameters = source.strip().lower().partition(":")
    if family not in game_names():
        raise unknown("game", family, game_names())
    create: Callable[..., Game] = import_module(f"{ENVIRONMENTS}.{family}").create
    game = create(**_read_parameters(family, parameters, list(inspect.signature(create).parameters)))
    game.source = game.name
    game.fingerprint = source_digest(Path(inspect.getfile(type(game))).parent)
    return game


def _read_parameters(family: str, text: str, known: list[str]) -> dict[str, int]:
    parameters = {}
    for item in filter(str.strip, text.split(",")):
        if not known:
            raise UsageError(f"The game {family} takes no parameters. Leave out ':{text}'.")
        found = re.fullmatch(r"\s*(\w+)\s*=\s*(-?\d{1,9})\s*", item)
        if not found:
            example = ",".join(f"{name}=N" for name in known)
            raise UsageError(f"Cannot read the game parameter '{item}'. Write {family}:{example}.")
        if found[1] not in known:
            raise unknown(f"parameter of {family}", found[1], known)
        parameters[found[1]] = int(found[2])
    return parameters
