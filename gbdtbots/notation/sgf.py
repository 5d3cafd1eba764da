"""The main line of a game in the Smart Game Format."""

import re
from itertools import pairwise
from string import ascii_lowercase
from typing import NamedTuple, Self

from gbdtbots.errors import IllegalMoveError
from gbdtbots.game.protocol import Game
from gbdtbots.notation.tree import SGF_VALUE, Tree, read_tree
from gbdtbots.notation.words import Cells, cells_of, wrong_size

CUT_SHORT = "The SGF record is cut short: its last ) is missing."
_PROPERTY = re.compile(rf"([A-Za-z]++)|{SGF_VALUE}", re.DOTALL)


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
        colours, values, name = [], [], ""
        for word, value in _PROPERTY.findall(_first_game(read_tree(text, is_sgf=True))):
            if word:
                name = word.upper() if len(word) == 1 else re.sub("[a-z]", "", word)
            elif name in ("B", "W"):
                colours.append(name)
                values.append(value.strip())
            else:
                properties.setdefault(name, re.sub(r"\\(.)", r"\1", value).strip())
        if any(properties.get(name) for name in ("AB", "AW", "AE")):
            raise IllegalMoveError("The SGF record sets up stones. Only games from the usual start are read.")
        if fault := wrong_size(game, properties.get("SZ", "")):
            raise IllegalMoveError(fault)
        moves = [_cell(value, cells_of(game)) for value in values]
        return cls(properties, colours, moves, any(re.fullmatch("[a-z]{2}", value) for value in values))

    def words(self) -> list[str]:
        """With the colours, where they do not simply take turns."""
        if all(one != other for one, other in pairwise(self.colours)):
            return self.moves.copy()
        return [word for pair in zip(self.colours, self.moves, strict=True) for word in pair]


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
