"""Piskvork's .psq files, in which Gomocup keeps its games: one game a file, and one move a line."""

import re
from string import ascii_lowercase

from gbdtbots.notation.words import cells_of, wrong_size
from gbdtbots.records.job import Job
from gbdtbots.records.record import Place, Record, Rejection

PSQ_START = re.compile(r"\s*Piskvorky (\d+x\d+), *\d+:\d+, *(\d)", re.IGNORECASE)
"""The board's size, the players' levels, and which of the two named players began."""
_MOVE = re.compile(r"(\d{1,2}), *(\d{1,2})(?:, *-?\d+)?")


def psq_record(job: Job, file: str, text: str) -> Record | Rejection:
    """The file's last number is a code for how the game ended and names no winner, so only the rules do."""
    if not (start := PSQ_START.search(text)):
        return Rejection(file, None, "A Gomocup .psq file begins like 'Piskvorky 15x15, 11:11, 0'.")
    if not cells_of(job.game):
        return Rejection(file, None, f"A Gomocup .psq file holds a game of gomoku, not of {job.game.name}.")
    if fault := wrong_size(job.game, start[1]):
        return Rejection(file, None, fault)
    moves, rest = [], list[str]()
    for line in filter(None, map(str.strip, text[start.end() :].splitlines())):
        if not (move := _MOVE.fullmatch(line)):
            rest.append(line)
        elif rest:
            return Rejection(
                file, None, f"'{rest[0][:40]}' stands among the moves of this .psq file. Remove it."
            )
        else:
            column = int(move[1]) - 1
            moves.append(f"{ascii_lowercase[column]}{int(move[2])}" if 0 <= column < 26 else line)
    names = rest[:2] if len(rest) > 2 else []
    return Record(Place(file), moves, players=names[::-1] if start[2] == "1" else names)
