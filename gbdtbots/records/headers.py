"""Which column holds what. The keys of JSON and the tags of PGN are read as a header too."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self

from gbdtbots.notation.words import COLOURS, wrong_size
from gbdtbots.records.job import Job
from gbdtbots.records.labels import BLANKS, DRAWS, ORDINALS, label_of, number_in, plain, player_word
from gbdtbots.records.number_columns import count_moves
from gbdtbots.records.record import Layout, Place, Record, Rejection, same_name
from gbdtbots.records.sources import UnreadableError
from gbdtbots.records.winners import WINNER_HEADINGS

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
    named = plain(job.moves_column), plain(job.result_column), plain(job.first_player)
    return name in (*MOVES_HEADINGS, *WINNER_HEADINGS, *COLOURS, *named, "id", "score", "player1", "player2")


class Header(NamedTuple):
    """Each column's index."""

    moves: list[int]
    """One, or one for each move."""
    winner: int | None
    players: dict[int, int]
    """By seat or, where their headings are colours, from left to right."""
    colours: tuple[str, ...]
    starter: int | None
    """The column that --first-player names."""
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
        players, colours = _players(names)
        words = list(map(player_word, names))
        starter = _find(words, [player_word(job.first_player)]) if job.first_player else None
        return cls(moves, winner, players, colours, starter, _find(names, [SIZE]), names, written)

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
        self, job: Job, record: Record | Rejection, table: Place, cells: Sequence[str], usual_first: str = ""
    ) -> Record | Rejection:
        """Add what the other cells of its row say. `usual_first` is the format's first colour."""
        if self.winner is not None and (number := number_in(cells[self.winner])):
            job.numbers_seen.setdefault(table, set()).add(number)
        if isinstance(record, Rejection):
            return record
        if (rival := self._counted_column(job, cells)) is not None:
            fault = (
                f"`{self.written[self.moves[0]]}` counts the moves. Add --moves-column {self.written[rival]}."
            )
            return Rejection(*record.place, fault)
        if self.size is not None and (fault := wrong_size(job.game, cells[self.size])):
            return Rejection(*record.place, fault)
        given = label_of(player_word(job.first_player))
        if job.first_player and self.starter is None and given not in COLOURS and self.players:
            listed = ", ".join(self.written[column] for column in self.players.values())
            fault = (
                f"It has no column or tag '{job.first_player}'. Give --first-player one of: {listed[:200]}."
            )
            return Rejection(*record.place, fault)
        layout = Layout(table, "", "", (), self.colours, given if given in COLOURS else usual_first)
        if self.winner is not None:
            record.winner = cells[self.winner]
            layout = layout._replace(heading=self.names[self.winner], written=self.written[self.winner][:40])
        seats = range(len(self.colours) or job.game.seats) if self.players else ()
        columns = [self.players.get(seat) for seat in seats]
        if self.starter is not None:
            named = self._named_first(cells, self.starter)
            if named is None and self.players:
                fault = (
                    f"'{cells[self.starter][:40]}' under {self.written[self.starter]} is none of the players."
                )
                return Rejection(*record.place, fault)
            if named is None:
                columns = [self.starter, self._column_of_winner(cells, self.starter)][
                    : 1 + (job.game.seats == 2)
                ]
            elif self.colours:
                layout = layout._replace(first_colour=self.colours[named])
            else:
                columns = columns[named:] + columns[:named]
        if columns:
            record.players = ["" if column is None else cells[column] for column in columns]
        if not self.colours:
            headings = ("" if column is None else self.names[column] for column in columns)
            layout = layout._replace(players=tuple(heading.removesuffix("name") for heading in headings))
        record.layout = layout if self.colours or self.winner is not None else None
        return record

    def _named_first(self, cells: Sequence[str], starter: int) -> int | None:
        """The player whose column `starter` is, or whose name or heading it holds."""
        found = [at for at, column in self.players.items() if column == starter] or [
            at
            for at, column in self.players.items()
            if same_name(cells[column], cells[starter]) or self.names[column] == plain(cells[starter])
        ]
        return found[0] if len(found) == 1 else None

    def _column_of_winner(self, cells: Sequence[str], starter: int) -> int | None:
        """Another column that the winner's cell names, by its heading or by the name in it."""
        if self.winner is None or not re.search(r"[^\W\d]{2}", winner := cells[self.winner]):
            return None
        if same_name(winner, cells[starter]) or label_of(winner) in (*DRAWS, *BLANKS, *COLOURS, *ORDINALS):
            return None
        others = (column for column in range(self.width) if column not in (starter, self.winner))
        return next(
            (at for at in others if same_name(winner, cells[at]) or self.names[at] == plain(winner)), None
        )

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
        used = {*self.moves, self.winner, self.size, self.starter, *self.players.values()}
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


def _players(names: list[str]) -> tuple[dict[int, int], tuple[str, ...]]:
    """Their columns and, unless numbered or ordinal headings say who moves first, their colours."""
    numbered, ordinals, colours = {}, {}, dict[str, int]()
    for column, name in enumerate(names):
        word = player_word(name)
        if number := re.fullmatch(r"(?:player|seat|p)(\d\d?)(?:name)?", name):
            numbered[int(number[1])] = column
        elif word in ORDINALS:
            ordinals[ORDINALS.index(word)] = column
        elif word in COLOURS:
            colours.setdefault(word, column)
    by_number = {number - (0 not in numbered): column for number, column in numbered.items()}
    if by_number or ordinals:
        return by_number or ordinals, ()
    return dict(enumerate(colours.values())), tuple(colours)
