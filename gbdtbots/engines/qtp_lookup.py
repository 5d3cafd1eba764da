"""A game speaks QTP if a module called `qtp` stands beside its class."""

from collections.abc import Callable, Mapping
from importlib import import_module, resources
from importlib.util import find_spec
from typing import TYPE_CHECKING, Protocol, cast

from gbdtbots.errors import UsageError

if TYPE_CHECKING:
    from gbdtbots.game import Game, States

MODULE = "qtp"


class Dialect(Protocol):
    """What a referee says. A `move` is in the game's own notation."""

    new_game: tuple[str, ...]

    def set_clock(self, move_time_ms: int) -> str | None: ...

    def tell(self, seat: int, move: str) -> str: ...

    def ask(self, seat: int) -> str: ...

    def read(self, text: str) -> str | None:
        """The move that the reply to `ask` names."""


class Answers(Protocol):
    commands: Mapping[str, Callable[[list[str]], str]]


class Qtp(Protocol):
    DIALECTS: Mapping[str, Dialect]
    Responder: Callable[["Game", Callable[["States", list[int]], int]], Answers]


def find_qtp(game: "Game") -> Qtp:
    package = type(game).__module__.rpartition(".")[0]
    if not package or not find_spec(f"{package}.{MODULE}"):
        raise UsageError(
            f"QTP has no notation for {game.name}. Use the UCI-like protocol, which serves every game: "
            "--protocol uci, or the player uci:COMMAND."
        )
    return cast(Qtp, import_module(f"{package}.{MODULE}"))


def is_built_in_with_qtp(env: str) -> bool:
    """Known without importing the game, which is slow."""
    folders = resources.files("gbdtbots.environments").iterdir()
    return any(folder.name == env.strip().lower() and (folder / MODULE).is_dir() for folder in folders)
