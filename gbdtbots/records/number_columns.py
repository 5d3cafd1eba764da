"""Numbers beside the moves on a line, such as a solver's score, which could pass for moves."""

import re
from functools import lru_cache

from gbdtbots.game import Game
from gbdtbots.notation.tree import bare_text
from gbdtbots.notation.words import known_names, loose_name, unglued, without_marks

_NUMBER = re.compile(r"[-+]?(?:\d+(?:\.\d+)?|½)")
_SCORE = re.compile(r"[-+].*|\d{1,2}(?:\.\d+)?|½")
_NUMBERED = re.compile(r"1[.)]|\d+[.)](?!\d)")
_RESULT = re.compile(r"(?<=[\s,;])[(\[{]?(?:\d{1,3}[-:]\d{1,3}|1/2-1/2|½-½|\*)[)\]}]?$")


def number_columns(game: Game, line: str) -> list[str]:
    """The line's columns, if some are numbers that are no moves. Otherwise nothing."""
    columns = split_columns(line)
    if len(columns) < 2 or not any(map(_NUMBER.fullmatch, columns)):
        return []
    if _names_cells(game):
        moves = next(at for at, column in enumerate(columns) if _NUMBER.fullmatch(column))
        # Numbers among the cells may be moves of another kind.
        if not moves or not all(map(_NUMBER.fullmatch, columns[moves:])):
            return []
        return [" ".join(columns[:moves]), *columns[moves:]]
    # The first digit of 2.5 would be taken for a move's number.
    if "." in columns[-1] and _NUMBER.fullmatch(columns[-1]) and not _NUMBERED.match(columns[0]):
        return columns
    with_digits = (column for column in columns if re.search(r"[\d½]", without_marks(column)))
    *sizes, last = (count_moves(game, column) for column in with_digits)
    # People write digits in groups of one size, and the last group may be short.
    evenly = len(set(sizes)) == 1 and (last == sizes[0] or (len(sizes) > 1 and last < sizes[0]))
    return [] if evenly or not sizes else columns


def split_columns(line: str) -> list[str]:
    """At the strongest separator that the line has, and without a result such as 1-0."""
    text = _RESULT.sub("", bare_text(line).strip())
    for separator in "\t", "[;|]", ",":
        if len(columns := [column.strip() for column in re.split(separator, text) if column.strip()]) > 1:
            return columns
    return [text] if _NUMBERED.match(text) else text.split()


def are_scores(columns: list[str]) -> bool:
    """Whether the moves come first, and only short numbers after them."""
    return all(_NUMBER.fullmatch(column) and _SCORE.fullmatch(column) for column in columns[1:])


@lru_cache(maxsize=16)
def _names_cells(game: Game) -> bool:
    return all(re.match(r"[a-z]\d|pass$", loose_name(name)) for name in known_names(game))


def count_moves(game: Game, column: str) -> int:
    """At a glance, without the rules."""
    if len(column) == 1:
        return 1
    return sum(
        len(unglued(word, known_names(game)))
        for word in game.split_moves(without_marks(_RESULT.sub("", column)))
    )
