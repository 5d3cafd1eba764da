"""Moves as text: one game on a line, or in a cell."""

import re
from collections.abc import Iterator

from gbdtbots.game import Game
from gbdtbots.pipeline.records.record import Place, Record, Rejection

LONGEST_TEXT = 1 << 17
"""Characters of one game's moves. It is also the limit of Python's csv module for a cell."""
TOO_LONG = f"The moves are longer than the limit of {LONGEST_TEXT:,} characters. Put one game on each line."
ROUNDED = re.compile(r"\d([.,]\d+)?e\+\d+", re.IGNORECASE)


def read_line(game: Game, place: Place, line: str) -> Iterator[Record | Rejection]:
    """Nothing for a blank line or a comment."""
    record = read_moves(game, place, line)
    if isinstance(record, Rejection) or record.moves:
        yield record


def read_moves(game: Game, place: Place, text: str) -> Record | Rejection:
    text = text.partition("#")[0].replace('"', " ").strip()
    if len(text) > LONGEST_TEXT:
        return Rejection(*place, TOO_LONG)
    if ROUNDED.fullmatch(text):
        return Rejection(
            *place,
            f"A spreadsheet has rounded the moves to the number {text}. Go back to the original, and format "
            "the column as text or put spaces between the moves.",
        )
    # Room for a result and for the first move too many.
    return Record(place, game.split_moves(text)[: game.max_plies + 2])
