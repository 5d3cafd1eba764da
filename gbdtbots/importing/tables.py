"""CSV and TSV: a `moves` column, and perhaps the winner and the players."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple, Self

from gbdtbots.game import Game, IllegalMoveError
from gbdtbots.game.notation import follow
from gbdtbots.importing.record import Place, Record, Rejection
from gbdtbots.importing.sources import UnreadableError
from gbdtbots.importing.text import LONGEST_TEXT, TOO_LONG, read_moves
from gbdtbots.importing.winners import COLOURS, ORDINALS, WINNER_HEADINGS, Winners, plain
from gbdtbots.progress import Progress

SEPARATORS = "\t,;|"
MOVES = "moves"
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")
LINES_IN_A_ROW = 500
TELLING_MOVES = 5
SAMPLE_GAMES = 500
"""How many of a table's first games show what its winner column means."""


class Header(NamedTuple):
    """Each column's index."""

    width: int
    moves: int
    winner: int | None
    players: dict[int, int]
    """By seat."""
    names: list[str]

    @classmethod
    def of(cls, cells: Sequence[str]) -> Self | None:
        # Asked of every row, so the cheap test comes first.
        if MOVES not in "".join(cells).lower() or (_is_comment(cells) and cells[0].strip() != "#"):
            return None
        names = list(map(plain, cells))
        if MOVES not in names:
            return None
        winner = next((names.index(heading) for heading in WINNER_HEADINGS if heading in names), None)
        width = max(column for column, cell in enumerate(cells) if cell.strip()) + 1
        return cls(width, names.index(MOVES), winner, _players(names), names)


NO_HEADER = Header(0, 0, None, {}, [])


def _players(names: list[str]) -> dict[int, int]:
    """Numbered or ordinal headings say who moves first. Of colours, the one on the left does."""
    numbered, ordinals, colours = {}, {}, []
    for column, name in enumerate(names):
        word = name.removesuffix("name").removesuffix("player").removeprefix("player")
        if number := re.fullmatch(r"(?:player|seat|p)(\d\d?)(?:name)?", name):
            numbered[int(number[1])] = column
        elif word in ORDINALS:
            ordinals[ORDINALS.index(word)] = column
        elif word in COLOURS:
            colours.append(column)
    by_number = {number - (0 not in numbered): column for number, column in numbered.items()}
    return by_number or ordinals or dict(enumerate(colours if len(colours) > 1 else []))


def _is_comment(cells: Sequence[str]) -> bool:
    return bool(cells) and cells[0].lstrip().startswith("#")


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:LONGEST_TEXT]], delimiter=separator, skipinitialspace=True), [])


def find_separator(head: Sequence[str]) -> str | None:
    """That of the most telling header among these lines, or None if there is no header."""
    scores = {
        (len(header.players) + (header.winner is not None), number, -rank): separator
        for number, line in enumerate(head)
        for rank, separator in enumerate(SEPARATORS)
        if (header := Header.of(_cells(line, separator)))
    }
    return scores[max(scores)] if scores else None


def require_only_moves(game: Game, head: Sequence[str]) -> None:
    """Without a header, a column of winners or dates could pass for moves."""
    for line in head:
        cells = [cell for cell in re.split(f"[{SEPARATORS}]", line.partition("#")[0]) if cell.strip()]
        if len(cells) > 1 and any(len(game.split_moves(cell[:LONGEST_TEXT])) > 1 for cell in cells):
            raise UnreadableError(
                "The table has no column called `moves`. Give it a header row, as in: moves,winner. "
                "If its lines hold nothing but moves, name the file .txt."
            )


class _Row(NamedTuple):
    record: Record | Rejection
    winner: str = ""


def read_table(
    game: Game, file: str, lines: Iterable[tuple[int, str | None]], separator: str, progress: Progress
) -> Iterator[Record | Rejection]:
    """What stands above the header is a title. A later header, as in joined files, starts a new table."""
    for header, group in groupby(_rows(game, file, lines, separator), key=lambda item: item[0]):
        rows = (row for _, row in group)
        winners = Winners(
            game,
            "" if header.winner is None else header.names[header.winner],
            {seat: header.names[column] for seat, column in header.players.items()},
        )
        while sample := list(islice(rows, SAMPLE_GAMES)):
            winners.learn([(row.record, row.winner) for row in sample if isinstance(row.record, Record)])
            for record, winner in sample:
                if isinstance(record, Record):
                    winners.settle(record, winner)
                yield record
        if winners.assumption:
            progress.note(f"{file}: {winners.assumption}")


def _rows(
    game: Game, file: str, lines: Iterable[tuple[int, str | None]], separator: str
) -> Iterator[tuple[Header, _Row]]:
    header = None
    for number, cells in _split(lines, separator):
        if not isinstance(cells, str) and (found := Header.of(cells)):
            header = found
        elif header is None:
            if not isinstance(cells, str) and _starts_a_game(game, " ".join(cells)):
                fault = "This game stands above the table's header. Move it below, or into a file of its own."
                yield NO_HEADER, _Row(Rejection(file, number, fault))
        elif isinstance(cells, str):
            yield header, _Row(Rejection(file, number, cells))
        elif not _is_comment(cells) and any(cell.strip() for cell in cells):
            yield header, _read_row(game, Place(file, number), header, cells)


def _starts_a_game(game: Game, text: str) -> bool:
    """Unlike a title."""
    opening = game.split_moves(text)[:TELLING_MOVES]
    try:
        return len(follow(game, opening)[1]) == TELLING_MOVES
    except IllegalMoveError:
        return False


def _split(lines: Iterable[tuple[int, str | None]], separator: str) -> Iterator[tuple[int, list[str] | str]]:
    """Each row's first line, and its cells or its fault. A stray quote spoils its own line alone."""
    lines = iter(lines)
    again: list[tuple[int, str | None]] = []
    taken: list[tuple[int, str | None]] = []

    def feed() -> Iterator[str]:
        while entry := again.pop() if again else next(lines, None):
            taken.append(entry)
            if entry[1] is None or len(entry[1]) > LONGEST_TEXT or len(taken) > LINES_IN_A_ROW:
                raise csv.Error
            yield "\n" if len(taken) == 1 and entry[1].startswith("# ") else entry[1]

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                yield taken[0][0], cells
                taken.clear()
            return
        except csv.Error:
            (number, line), *rest = taken
            taken.clear()
            again += reversed(rest)
            if line is None or len(line) > LONGEST_TEXT:
                yield number, TOO_LONG
            elif line.count('"') % 2:
                yield number, 'A quote (") is opened and not closed. Close it or remove it.'
            else:
                yield number, _cells(line, separator)


def _read_row(game: Game, place: Place, header: Header, cells: list[str]) -> _Row:
    cells = [_as_typed(cell.strip()) for cell in cells] + [""] * (header.width - len(cells))
    text = cells[header.moves]
    if any(cells[header.width :]):
        spilled = cells[header.moves :]
        if header.moves < header.width - 1 or (
            header.width > 1 and any(len(game.split_moves(cell)) > 2 for cell in spilled)
        ):
            fault = (
                "The row has more cells than the header. Put quotes around a cell that holds the separator."
            )
            return _Row(Rejection(*place, fault))
        text = ",".join(spilled)
    record = read_moves(game, place, " ".join(line.partition("#")[0] for line in text.splitlines()))
    if isinstance(record, Record):
        record.players = [
            cells[header.players[seat]] if seat in header.players else "" for seat in range(game.seats)
        ]
    return _Row(record, "" if header.winner is None else cells[header.winner])


def as_cell(text: str) -> str:
    """So that a spreadsheet shows `text` rather than running it as a formula."""
    return f"'{text}" if text.startswith(FORMULA_STARTS) else text


def _as_typed(cell: str) -> str:
    """The inverse of `as_cell`. People also put the mark before digits that are to stay text."""
    marked = cell.startswith("'") and (cell[1:].startswith(FORMULA_STARTS) or cell[1:].isdecimal())
    return cell[1:] if marked else cell
