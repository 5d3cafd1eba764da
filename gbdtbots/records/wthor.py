"""WTHOR, the binary archive of the French Othello federation."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, takewhile
from pathlib import Path
from string import ascii_lowercase

from gbdtbots.game.results import returns_of, winner_by_lead
from gbdtbots.notation.sgf import starts_as_othello
from gbdtbots.records.job import Job
from gbdtbots.records.record import Place, Record, Rejection
from gbdtbots.records.sources import UnreadableError, opened_bytes

HEADER = struct.Struct("<4xI4xBB2x")
"""The number of games, the board's size (where 0 is 8 too), and 1 for a file of puzzles."""
GAME = struct.Struct("<2xHHBx60s")
"""Black's and White's numbers, Black's discs at the end, and the moves, each a row's and a column's digit."""
HALF_THE_DISCS = 32
PLAYERS_FILE, NAME_BYTES, MOST_PLAYERS = "wthor.jou", 20, 1 << 16


def read_wthor(job: Job, path: Path) -> Iterator[Record | Rejection]:
    """A game's number in the file stands for its line."""
    if not starts_as_othello(job.game):
        raise UnreadableError(
            f"A WTHOR file holds games of Othello, not of {job.game.name}. Import into othello."
        )
    names = _player_names(path.parent)
    with opened_bytes(path) as file:
        header = file.read(HEADER.size)
        games, size, is_puzzles = HEADER.unpack(header) if len(header) == HEADER.size else (0, -1, 0)
        if size not in (0, 8) or is_puzzles:
            raise UnreadableError("This is no WTHOR file of games on 8 by 8, and no other kind is read.")
        for number in count(1):
            if len(content := file.read(GAME.size)) < GAME.size:
                if content or number <= games:
                    yield Rejection(str(path), number, "The WTHOR file is cut short. Get it again.")
                return
            black, white, discs, cells = GAME.unpack(content)
            yield Record(
                Place(str(path), number),
                [f"{ascii_lowercase[cell % 10 - 1]}{cell // 10}" for cell in takewhile(bool, cells)],
                returns_of(job.game, winner_by_lead(discs - HALF_THE_DISCS)),
                players=[names.get(black, ""), names.get(white, "")],
            )


def _player_names(folder: Path) -> dict[int, str]:
    """By number, from the list that the archive keeps beside its games."""
    with suppress(OSError, StopIteration):
        with next(path for path in folder.iterdir() if path.name.lower() == PLAYERS_FILE).open("rb") as file:
            content = file.read(HEADER.size + NAME_BYTES * MOST_PLAYERS)[HEADER.size :]
        names = (content[start : start + NAME_BYTES] for start in range(0, len(content), NAME_BYTES))
        return {number: name.partition(b"\0")[0].decode("latin-1") for number, name in enumerate(names)}
    return {}
