"""Which column holds what. The keys of JSON and the tags of PGN are read as a header too."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self

from gbdtbots.notation.words import COLOURS, wrong_size
from gbdtbots.records.customs import customs_of
from gbdtbots.records.job import Job
from gbdtbots.records.number_columns import count_moves
from gbdtbots.records.record import Place, Record, Rejection, WinnerColumn
from gbdtbots.records.sources import UnreadableError
from gbdtbots.records.winners import BLANKS, ORDINALS, SEAT_HEADING, WINNER, WINNER_HEADINGS, plain

MOVES = "moves"
MOVES_HEADINGS = (
    MOVES,
    "gamemoves",
    "movelist",
    "moveslist",
    "movesequence",
    "movehistory",
    "movestring",
    "movetext",
    "sequence",
    "transcript",
    "pgn",
    "sgf",
)
SIZE = "boardsize"
EXPORTED = "batch"
"""A column that `export` writes, and that is of no use to another run."""


def mentions_moves(job: Job, text: str) -> bool:
    if job.moves_column:
        return plain(job.moves_column) in plain(text)
    return bool(re.search("move|sequence|transcript|pgn|sgf", text.lower()))


def is_familiar(job: Job, name: str) -> bool:
    named = plain(job.moves_column), plain(job.result_column)
    return name in (*MOVES_HEADINGS, *WINNER_HEADINGS, *COLOURS, *named, "id", "score", "player1", "player2")


class Header(NamedTuple):
    """Each column's index."""

    moves: list[int]
    """One, or one for each move."""
    winner: int | None
    players: dict[int, int]
    """By seat."""
    size: int | None
    names: list[str]
    written: list[str]
    """The headings as the file has them."""

    @classmethod
    def of(cls, job: Job, cells: Sequence[str]) -> Self | None:
        written = [cell.strip() for cell in cells]
        while written and not written[-1]:
            written.pop()
        names = list(map(plain, written))
        column = _find(names, [plain(job.moves_column)] if job.moves_column else MOVES_HEADINGS)
        moves = [column] if column is not None else [] if job.moves_column else _numbered_moves(names)
        if not moves:
            return None
        winner = _find(names, [plain(job.result_column)] if job.result_column else WINNER_HEADINGS)
        # A column that the user names is there to say who won, whatever its heading.
        if winner is not None and job.result_column and names[winner] != SEAT_HEADING:
            names[winner] = WINNER
        players = _players(names, customs_of(job.game).colours)
        return cls(moves, winner, players, _find(names, [SIZE]), names, written)

    @property
    def width(self) -> int:
        return len(self.names)

    @property
    def moves_heading(self) -> str:
        return self.names[self.moves[0]]

    def moves_text(self, cells: Sequence[str]) -> str:
        if len(self.moves) == 1:
            return cells[self.moves[0]]
        # A spreadsheet pads the shorter games, and then writes 4 as 4.0.
        moves = [cells[column].removesuffix(".0") for column in self.moves]
        while moves and moves[-1].lower() in BLANKS:
            moves.pop()
        return " ".join(move or "-" for move in moves)

    def complete(
        self, job: Job, record: Record | Rejection, table: Place, cells: Sequence[str]
    ) -> Record | Rejection:
        """Add what the other cells of its row say."""
        if isinstance(record, Rejection):
            return record
        if (rival := self._counted_column(job, cells)) is not None:
            fault = (
                f"`{self.written[self.moves[0]]}` counts the moves. Add --moves-column {self.written[rival]}."
            )
            return Rejection(*record.place, fault)
        if self.size is not None and (fault := wrong_size(job.game, cells[self.size])):
            return Rejection(*record.place, fault)
        seats = range(job.game.seats)
        if self.players:
            record.players = [cells[self.players[seat]] if seat in self.players else "" for seat in seats]
        if self.winner is not None:
            columns = sorted((column, seat) for seat, column in self.players.items() if seat in seats)
            headings = tuple((self.names[column], seat) for column, seat in columns)
            record.winner = WinnerColumn(table, self.names[self.winner], headings), cells[self.winner]
        return record

    def _counted_column(self, job: Job, cells: Sequence[str]) -> int | None:
        """Another column of moves, whose length is all that the chosen one holds."""
        count = cells[self.moves[0]]
        if job.moves_column or len(count) > 3 or not count.isdecimal():
            return None
        rivals = (column for column, name in enumerate(self.names) if name in MOVES_HEADINGS)
        lengths = {
            column: count_moves(job.game, cells[column]) for column in rivals if cells[column] != count
        }
        return next((column for column, length in lengths.items() if length == int(count)), None)

    def require_result(self, job: Job) -> None:
        if job.result_column and self.winner is None:
            raise UnreadableError(
                f"The table has no column '{job.result_column}'. Give --result-column one of: "
                f"{', '.join(self.written)[:200]}."
            )

    def note_ignored(self, job: Job, file: str, taken: Sequence[str] = ()) -> None:
        used = {*self.moves, self.winner, self.size, *self.players.values()}
        ignored = [
            name[:40]
            for column, name in enumerate(self.written)
            if column not in used and name not in ("", "#", EXPORTED, *taken)
        ]
        if ignored:
            advice = " If one of them names the winner, give it with --result-column."
            listed = ", ".join(ignored[:20]) + " …" * (len(ignored) > 20)
            job.note(f"ignored columns: {listed}.{advice * (self.winner is None)}", file)


def _find(names: list[str], headings: Sequence[str]) -> int | None:
    return next((names.index(heading) for heading in headings if heading in names), None)


def _numbered_moves(names: list[str]) -> list[int]:
    """move1, move2 and so on."""
    found = (re.fullmatch(r"move(\d{1,4})", name) for name in names)
    numbered = sorted((int(number[1]), column) for column, number in enumerate(found) if number)
    return [column for _, column in numbered] if len(numbered) > 1 else []


def _players(names: list[str], by_seat: tuple[str, ...]) -> dict[int, int]:
    """Numbered or ordinal headings say who moves first. Of colours the game does, or else the left one."""
    numbered, ordinals, colours = {}, {}, dict[str, int]()
    for column, name in enumerate(names):
        word = name.removesuffix("name").removesuffix("player").removeprefix("player")
        if number := re.fullmatch(r"(?:player|seat|p)(\d\d?)(?:name)?", name):
            numbered[int(number[1])] = column
        elif word in ORDINALS:
            ordinals[ORDINALS.index(word)] = column
        elif word in COLOURS:
            colours.setdefault(word, column)
    by_number = {number - (0 not in numbered): column for number, column in numbered.items()}
    if by_number or ordinals:
        return by_number or ordinals
    if colours.keys() <= set(by_seat):
        return {by_seat.index(colour): column for colour, column in colours.items()}
    return dict(enumerate(colours.values() if len(colours) > 1 else []))
