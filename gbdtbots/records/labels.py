"""The words and numbers by which tables name a winner or a player, each in one spelling."""

import re
from functools import lru_cache

from gbdtbots.notation.words import SCORES, colour_of, winner_by_score

ORDINALS = ("first", "second", "third", "fourth")
DRAWS = ("draw", "drawn", "tie", "tied", "d", "=", "0.5", "0,5", "1/2", "½", "1/2-1/2", "½-½", "0.5-0.5")
BLANKS = ("", "-", "?", "*", "na", "n/a", "#n/a", "nan", "null", "none", "unknown", "unfinished")
LOSSES = ("l", "loss", "lose", "lost")
LARGE_NUMBER = "#"
"""Stands for every number that can be no seat, such as a margin."""


def plain(text: str) -> str:
    """A heading without what varies from one writer to the next."""
    return re.sub(r"[\s_*:-]+", "", text.casefold())


def player_word(heading: str) -> str:
    """`white` for `White Player` and `white_name`."""
    return plain(heading).removesuffix("name").removesuffix("player").removeprefix("player")


@lru_cache(maxsize=256)
def label_of(cell: str) -> str:
    """`1` for `+1.0` and `P1`, `1-0` for `33-31`, and `black` for `B+R` and `Black wins`."""
    label = cell.strip().casefold().replace("–", "-").replace("−", "-")
    if number := re.fullmatch(r"\+?(-?\d{1,9})(?:[.,]0+)?", label):
        return str(int(number[1]))
    squeezed = label.replace(" ", "")
    if squeezed in (*DRAWS, *BLANKS):
        return squeezed
    if (winner := winner_by_score(squeezed)) is not None:
        return next(score for score, seat in SCORES.items() if seat == winner)
    if re.fullmatch(r"[\W\d]+", label):  # `plain` would drop the sign of 1-
        return squeezed
    word = re.sub(r"(?<=.)(?:wins?|won|\+.*)$", "", plain(label))
    return colour_of(word) or re.sub(r"^(?:player|p)(?=\d$)", "", word)


def number_in(cell: str) -> str:
    """The cell's label if that is a number from -1 to 9, LARGE_NUMBER for any other, and else nothing."""
    label = label_of(cell)
    if re.fullmatch(r"-1|\d", label):
        return label
    return LARGE_NUMBER if label not in DRAWS and re.fullmatch(r"[-+]?[\d.,]+", label) else ""
