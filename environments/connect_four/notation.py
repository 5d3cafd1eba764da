"""A move is the digit of its column, so a game needs no separators."""

import re

from gbdtbots.environments.connect_four.bitboards import COLUMNS

MOVE_NAMES = tuple(str(column + 1) for column in range(COLUMNS))


def split_digits(words: list[str]) -> list[str]:
    """Each digit is a move. Any other word stays whole, so that an error can quote it."""
    return [move for word in words for move in (word if re.fullmatch("[0-9]+", word) else [word])]
