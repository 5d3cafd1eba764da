"""What a word in a line of moves may stand for. Nothing here needs a position."""

import re
from functools import lru_cache
from typing import NamedTuple

from gbdtbots.game.protocol import Game
from gbdtbots.game.results import DRAW
from gbdtbots.notation.tree import PLAIN_SIGNS

SCORES = {"1-0": 0, "0-1": 1, "1/2-1/2": DRAW, "½-½": DRAW, "*": None}
COLOURS = ("white", "black", "red", "yellow", "blue")
PASSES = ("pass", "pa", "ps", "--")
RESIGNATIONS = ("resign", "resigns", "resigned", "forfeit", "forfeits")
SWAPS = ("swap", "swap-pieces", "swap-sides")


class Cells(NamedTuple):
    columns: str
    """Their letters."""
    rows: int


@lru_cache(maxsize=16)
def known_names(game: Game) -> tuple[str, ...]:
    """The names of all moves or, where a game has no such list, of its first moves."""
    if game.move_names:
        return game.move_names
    start = game.start(1)
    moves = game.legal_moves(start).moves
    return tuple(game.move_texts(start.repeat(len(moves)), moves))


@lru_cache(maxsize=16)
def cells_of(game: Game) -> Cells | None:
    """The board, where the names of the moves cover most of one."""
    found = [cell for name in known_names(game) if (cell := re.fullmatch(r"([a-z])(\d+)", loose(name)))]
    columns, rows = sorted({cell[1] for cell in found}), max((int(cell[2]) for cell in found), default=0)
    return Cells("".join(columns), rows) if found and len(found) > 0.7 * len(columns) * rows else None


def wrong_size(game: Game, size: str) -> str:
    """The fault of a record that states this size, such as `13` or `7x6`. Empty if it has none."""
    stated, cells = re.fullmatch(r"(\d{1,3})(?:\.0)?(?:\s*[:x×]\s*(\d{1,3}))?", size.strip()), cells_of(game)
    if (
        not stated
        or not cells
        or {int(stated[1]), int(stated[2] or stated[1])} == {len(cells.columns), cells.rows}
    ):
        return ""
    return (
        f"The record's board has size {stated[0]}, but {game.name} is played on {len(cells.columns)} by "
        f"{cells.rows}. Name the game with the record's size."
    )


def without_marks(word: str) -> str:
    """Without ?! marks, $1 glyphs and one-word asides, which may leave nothing."""
    word = re.sub(r"\{[^{}]*\}|\((?![\d_]{3,}\))[^()]*\)|\$\d+", "", word)
    return word.rstrip("!?‼⁇⁉⁈.").lstrip(".")


def loose(word: str) -> str:
    """The same for `b4xc5+`, `B4-C5` and `b4c5*`."""
    word = re.sub(r"(?:^[-+]|(?<=\d)[-+x:])(?=[a-z]\d)|^[bw]_", "", word.lower().translate(PLAIN_SIGNS))
    word = re.sub(r"(?<=[a-z]\d)[*+#]+$|^[(\[](?=\d+_\d+.$)", "", word)
    return re.sub(r"(?<=\d)[x:](?=\d)", "-", re.sub(r"^(\d+_\d+)[)\]]$", r"\1", word))


loose_name = lru_cache(maxsize=4096)(loose)
"""For a game's own names, which are few."""


def colour_of(word: str) -> str:
    """`b`, `B:` and `Black` are all black. Empty for any other word."""
    word = word.lower().rstrip(":")
    return {"b": "black", "w": "white", "r": "red", "y": "yellow"}.get(
        word, word if word in (*COLOURS, *"xo") else ""
    )


def winner_by_score(word: str) -> int | None:
    """The seat with more points in `2-0` or `33-31`, DRAW, or None if this is no score."""
    found = re.fullmatch(r"(\d{1,3})[-:](\d{1,3})", word)
    if not found or not (points := (int(found[1]), int(found[2]))) > (0, 0):
        return None
    return DRAW if points[0] == points[1] else int(points[1] > points[0])


def unglued(word: str, names: tuple[str, ...]) -> list[str]:
    """`f5f6e6` as three words, if all of it is made of pieces that are shaped like `names`."""
    if len(word) > 2 and word.isdecimal() and all(len(name) == 1 for name in names):
        return list(word)
    text = loose(word)
    pieces = _piece(names).findall(text)
    return pieces if len(pieces) > 1 and "".join(pieces) == text else [word]


@lru_cache(maxsize=64)
def _piece(names: tuple[str, ...]) -> re.Pattern[str]:
    cells = (name for name in map(loose, names) if re.fullmatch(r"(?:[a-z]\d+)+[a-z]?", name))
    shapes = {re.sub(r"\d+", r"\\d{1,2}", re.sub("[a-z]", "[a-z]", name)) for name in cells}
    choices = [*sorted(shapes, key=len, reverse=True), *PASSES, "resigns?", "swap"]
    return re.compile(rf"(?:{'|'.join(choices)})(?!\d)[!?*]*")
