"""The dialects of GTP.

Every game of two seats speaks the plain one. A game speaks QTP if its folder has a module `qtp`.
"""

import math
import re
from collections.abc import Callable, Mapping
from importlib import resources
from string import ascii_lowercase
from typing import TYPE_CHECKING, Protocol

from gbdtbots.errors import UsageError, unknown

if TYPE_CHECKING:
    from gbdtbots.game import Game, States

GTP, QTP = "gtp", "qtp"
COLOURS = ("black", "white")
PASS, RESIGN = "pass", "resign"
CELL = re.compile(r"\b([a-z])([0-9]+)\b")
GO_COLUMNS = ascii_lowercase.replace("i", "")

Commands = Mapping[str, Callable[[list[str]], str]]
"""Each takes its words in lower case, and returns the result or raises UsageError."""


class Dialect(Protocol):
    """A `move` is in the game's own notation."""

    size: tuple[int, int] | None
    """The board's columns and rows, where they are known."""
    rules: tuple[str, ...]
    """What a referee says after `clear_board`."""

    def write(self, move: str) -> str: ...

    def read(self, text: str) -> str | None:
        """None for text that does not have the shape of a move."""

    def tell(self, colour: str, move: str) -> str:
        """The command that plays a move."""

    def set_clock(self, move_time_ms: int) -> str | None: ...

    def why_illegal(self, game: "Game", state: "States", move: str) -> str: ...

    def commands(
        self, game: "Game", state: Callable[[], "States"], play: Callable[[list[str]], str]
    ) -> Commands:
        """What an engine answers besides the common commands, or in their place."""


class Plain:
    """Moves are spelled as the game spells them."""

    rules: tuple[str, ...] = ()

    def __init__(self, game: "Game") -> None:
        self.size = _board_size(game)

    def write(self, move: str) -> str:
        return move

    def read(self, text: str) -> str | None:
        return text if len(text.split()) == 1 else None

    def tell(self, colour: str, move: str) -> str:
        return f"play {colour} {move}"

    def set_clock(self, move_time_ms: int) -> str:
        return f"time_settings 0 {math.ceil(move_time_ms / 1000)} 1"

    def why_illegal(self, game: "Game", state: "States", move: str) -> str:
        from gbdtbots.notation.lines import why_not

        return why_not(game, state, move)

    def commands(
        self, game: "Game", state: Callable[[], "States"], play: Callable[[list[str]], str]
    ) -> Commands:
        return {}


class WithoutColumnI(Plain):
    """As GTP's own specification and GoGui have it: the column after H is J."""

    def write(self, move: str) -> str:
        return CELL.sub(lambda cell: _as_in_go(cell[1]) + cell[2], move)

    def read(self, text: str) -> str | None:
        if not (cell := CELL.fullmatch(text.lower())):
            return super().read(text)
        return ascii_lowercase[GO_COLUMNS.index(cell[1])] + cell[2] if cell[1] in GO_COLUMNS else None

    def why_illegal(self, game: "Game", state: "States", move: str) -> str:
        return self.write(super().why_illegal(game, state, move))

    def commands(
        self, game: "Game", state: Callable[[], "States"], play: Callable[[list[str]], str]
    ) -> Commands:
        def show_board(words: list[str]) -> str:
            rows = filter(str.strip, game.text_board(state()).splitlines())
            return "\n".join(
                ["", *(_as_in_go(row) if row.split()[:2] == ["a", "b"] else row for row in rows)]
            )

        return {"showboard": show_board}


def _as_in_go(letters: str) -> str:
    return letters.translate(str.maketrans(ascii_lowercase[: len(GO_COLUMNS)], GO_COLUMNS))


def _board_size(game: "Game") -> tuple[int, int] | None:
    from gbdtbots.features.adapted import board_of

    if board := board_of(game):
        return board.grid.columns, board.grid.rows
    cells = [cell for name in game.move_names if (cell := re.fullmatch(r"([a-z])([0-9]+)", name))]
    return (len({cell[1] for cell in cells}), len({cell[2] for cell in cells})) if cells else None


def _is_lettered_as_go(game: "Game") -> bool:
    """Whether stones go anywhere on a square grid that has a ninth column. Hex programs keep their I."""
    from gbdtbots.features.adapted import board_of
    from gbdtbots.loading.customs import customs_of
    from gbdtbots.loading.discovery import is_built_in
    from gbdtbots.notation.lines import legal_texts

    board, (columns, rows) = board_of(game), _board_size(game) or (0, 0)
    is_square = board.grid.shape != "hex" if board else is_built_in(game)
    if (
        not is_square
        or customs_of(game).mirrored
        or not ascii_lowercase.index("i") < columns <= len(GO_COLUMNS)
    ):
        return False
    cells = {f"{letter}{row + 1}" for letter in ascii_lowercase[:columns] for row in range(rows)}
    return cells <= legal_texts(game, game.start(1)).keys()


def find_dialect(game: "Game", protocol: str) -> Dialect:
    from gbdtbots.loading.discovery import companion_module

    fix = "Use the UCI-like protocol, which serves every game: --protocol uci, or the player uci:COMMAND."
    if protocol == GTP:
        if game.seats != len(COLOURS) or game.has_chance:
            raise UsageError(f"GTP is for two seats without chance, which {game.name} is not. {fix}")
        return WithoutColumnI(game) if _is_lettered_as_go(game) else Plain(game)
    if not (module := companion_module(game, QTP)):
        raise UsageError(f"QTP has no notation for {game.name}. {fix}")
    dialects: Mapping[str, Dialect] = module.dialects_of(game)
    if protocol not in dialects:
        raise unknown("engine protocol", protocol, ["uci", GTP, *dialects])
    return dialects[protocol]


def is_built_in_with_qtp(env: str) -> bool:
    """Known without importing the game, which is slow."""
    folders = resources.files("gbdtbots.environments").iterdir()
    return any(folder.name == env.strip().lower() and (folder / QTP).is_dir() for folder in folders)
