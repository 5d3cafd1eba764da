"""The main line of a game in the Smart Game Format, or in GGF, its cousin from the Generic Game Server."""

import re
from functools import lru_cache
from itertools import pairwise
from string import ascii_lowercase
from typing import NamedTuple, Self

from gbdtbots.errors import IllegalMoveError
from gbdtbots.game.protocol import Game
from gbdtbots.notation.tree import SGF_VALUE, Tree, read_tree
from gbdtbots.notation.words import Cells, cells_of, wrong_size

CUT_SHORT = "The SGF record is cut short: its last ) is missing."
_PROPERTY = re.compile(rf"([A-Za-z]++)|{SGF_VALUE}", re.DOTALL)
OTHELLO_STONES = {("AB", "d5"), ("AB", "e4"), ("AW", "d4"), ("AW", "e5")}
OTHELLO_FIRST_MOVES = {"c4", "d3", "e6", "f5"}
GGF_BOARD = "BO"
_GGF_START = f"8{'-' * 27}O*{'-' * 6}*O{'-' * 27}*"
"""The size, the cells from a1 on, and the mover."""
_SET_UP = "The record sets up stones. Only games from the usual start are read."


class MainLine(NamedTuple):
    properties: dict[str, str]
    """The first value of each, other than moves."""
    colours: list[str]
    """B or W for each move."""
    moves: list[str]
    has_letter_rows: bool
    """Whether cells were written as `fc` rather than `f3`."""

    @classmethod
    def of(cls, game: Game, text: str) -> Self:
        properties: dict[str, str] = {}
        colours, values, stones, name = [], [], set(), ""
        for word, value in _PROPERTY.findall(_first_game(read_tree(text, is_sgf=True))):
            if word:
                name = word.upper() if len(word) == 1 else re.sub("[a-z]", "", word)
            elif name in ("B", "W"):
                colours.append(name)
                values.append(value.partition("/")[0].strip())  # GGF adds a score and a time
            elif name in ("AB", "AW", "AE") and value.strip():
                if values:
                    raise IllegalMoveError(_SET_UP)
                stones.add((name, _cell(value.strip().lower(), cells_of(game))))
            else:
                properties.setdefault(name, re.sub(r"\\(.)", r"\1", value).strip())
        if board := "".join(properties.get(GGF_BOARD, "").split()).upper():
            stones = OTHELLO_STONES if board == _GGF_START else {(GGF_BOARD, board)}
        if stones and not (stones == OTHELLO_STONES and starts_as_othello(game)):
            raise IllegalMoveError(_SET_UP)
        if fault := wrong_size(game, properties.get("SZ", "")):
            raise IllegalMoveError(fault)
        moves = [_cell(value, cells_of(game)) for value in values]
        return cls(properties, colours, moves, any(re.fullmatch("[a-z]{2}", value) for value in values))

    def words(self) -> list[str]:
        """With the colours, where they do not simply take turns."""
        if all(one != other for one, other in pairwise(self.colours)):
            return self.moves.copy()
        return [word for pair in zip(self.colours, self.moves, strict=True) for word in pair]


@lru_cache(maxsize=16)
def starts_as_othello(game: Game) -> bool:
    """Whether the game's first moves are those that the usual four discs allow."""
    start = game.start(1)
    moves = game.legal_moves(start).moves
    return set(game.move_texts(start.repeat(len(moves)), moves)) == OTHELLO_FIRST_MOVES


def _first_game(tree: Tree) -> str:
    """The nodes of its main line, which takes the first variation at each fork."""
    if not tree.variations:
        raise IllegalMoveError(tree.fault or CUT_SHORT)
    while tree.variations:
        tree = tree.variations[0]
    return tree.text[: tree.end]  # Every other variation stands after that leaf.


def _cell(value: str, cells: Cells | None) -> str:
    columns = cells.columns if cells else ascii_lowercase
    if not value or (value == "tt" and len(columns) < ascii_lowercase.index("u")):
        return "pass"
    if not re.fullmatch("[a-z]{2}", value):
        return value
    column, row = map(ascii_lowercase.index, value)
    return f"{columns[column]}{row + 1}" if column < len(columns) else value
