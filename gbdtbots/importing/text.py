"""Moves as text: one game on a line, or in a cell."""

import re
from collections.abc import Iterator

from gbdtbots.game import Game
from gbdtbots.importing.record import Place, Record, Rejection

LONGEST_TEXT = 1 << 17
"""Characters of one game's moves. It is also the limit of Python's csv module for a cell."""
TOO_LONG = f"The moves are longer than the limit of {LONGEST_TEXT:,} characters. Put one game on each line."
AS_A_NUMBER = re.compile(r"\d([.,]\d+)?[eE]\+\d+|\d{1,3}(\.\d{3})+|\d\d+\.0+")
"""4.45E+20, 4.453 or 4453.0, whose first digits would pass for a move number."""


def read_line(game: Game, place: Place, line: str) -> Iterator[Record | Rejection]:
    """Nothing for a blank line or a comment."""
    record = read_moves(game, place, line)
    if isinstance(record, Rejection) or record.moves:
        yield record


def read_moves(game: Game, place: Place, text: str) -> Record | Rejection:
    text = text.partition("#")[0].replace('"', " ").strip()
    if len(text) > LONGEST_TEXT:
        return Rejection(*place, TOO_LONG)
    if AS_A_NUMBER.fullmatch(text):
        return Rejection(
            *place,
            f"A spreadsheet has turned the moves into the number {text[:40]}. Go back to the original, and "
            "format the column as text or put spaces between the moves.",
        )
    # Room for a result and for the first move too many.
    return Record(place, game.split_moves(text)[: game.max_plies + 2])
