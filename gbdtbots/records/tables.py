"""CSV and TSV: a column of moves, and perhaps the winner and the players."""

import csv
import re
from collections.abc import Iterator, Sequence

from gbdtbots.game import Game, IllegalMoveError
from gbdtbots.notation.lines import read_line
from gbdtbots.notation.tree import LONGEST_TEXT, TOO_LONG
from gbdtbots.records.headers import MOVES, Header, is_familiar, mentions_moves
from gbdtbots.records.job import Job
from gbdtbots.records.record import Place, Record, Rejection
from gbdtbots.records.sources import Lines, UnreadableError
from gbdtbots.records.text import read_moves

SEPARATORS = "\t,;|"
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")
LINES_IN_A_ROW = 500
TELLING_MOVES = 5


def _header(job: Job, cells: Sequence[str]) -> Header | None:
    # Asked of every row, so the cheap test comes first.
    if not mentions_moves(job, "".join(cells)) or (_is_comment(cells) and cells[0].strip() != "#"):
        return None
    return Header.of(job, cells)


def _is_comment(cells: Sequence[str]) -> bool:
    return bool(cells) and cells[0].lstrip().startswith("#")


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:LONGEST_TEXT]], delimiter=separator, skipinitialspace=True), [])


def find_separator(job: Job, head: Sequence[str]) -> str | None:
    """That of the most telling header among these lines, or None if they are no table."""
    if job.moves_column.isdecimal():
        counts = {separator: sum(separator in line for line in head) for separator in SEPARATORS}
        return next((separator for separator, count in counts.items() if 2 * count > len(head)), " ")
    scores = {
        (len(header.players) + (header.winner is not None), len(header.moves), number, -rank): separator
        for number, line in enumerate(head)
        for rank, separator in enumerate(SEPARATORS + " ")
        if (header := _header(job, _cells(line, separator)))
        # With spaces, a title such as "Best moves of the year" would pass for a header.
        and (separator != " " or all(is_familiar(job, name) for name in header.names if name))
    }
    return scores[max(scores)] if scores else None


def require_only_moves(game: Game, head: Sequence[str], named_as_table: bool) -> None:
    """Without a header, a column of winners or dates could pass for moves."""
    rows = [
        [cell.strip(' "\n') for cell in re.split(f"[{SEPARATORS}]", line.partition("#")[0]) if cell.strip()]
        for line in head
    ]
    rows = [cells for cells in rows if len(cells) > 1]
    headings = next((cells for cells in rows if all(re.match(r"[^\W\d]{2}", cell) for cell in cells)), [])
    is_table = named_as_table or (len(rows) == len(head) and len(set(map(len, rows))) == 1)
    if is_table and headings and len(rows) > 1 and not _starts_a_game(game, headings[0], 1):
        raise UnreadableError(
            f"The table has no column called `moves`. Its columns are {', '.join(headings)[:200]}. "
            "Name the right one with --moves-column."
        )
    if named_as_table and any(len(game.split_moves(cell[:LONGEST_TEXT])) > 1 for row in rows for cell in row):
        raise UnreadableError(
            "The table has no column called `moves`. Give it a header row, as in: moves,winner. Or give "
            "the column's number, as in --moves-column 2. If its lines hold nothing but moves, name it .txt."
        )


def read_table(job: Job, file: str, lines: Lines, separator: str) -> Iterator[Record | Rejection]:
    """What stands above the header is a title. A later header, as in joined files, starts a new table."""
    header, table, rows = None, Place(file), 0
    numbered = job.moves_column.isdecimal()
    for number, cells in _split(lines, separator):
        if isinstance(cells, str):
            if header or numbered:
                yield Rejection(file, number, cells)
        elif (
            not numbered
            and (found := _header(job, cells))
            # A row may well hold a word such as "sequence".
            and (not header or not rows or found.moves_heading in (MOVES, header.moves_heading))
        ):
            header, table, rows = found, Place(file, number), 0
        elif _is_comment(cells) or not any(cell.strip() for cell in cells):
            continue
        elif header or numbered:
            if numbered:
                header = Header.of(job, [str(column + 1) for column in range(len(cells))])
            if header is None:
                yield Rejection(file, number, f"The row has no column {job.moves_column}.")
                continue
            if not rows:
                header.require_result(job)
                header.note_ignored(job, file)
            rows += 1
            yield _read_row(job, Place(file, number), table, header, cells)
        elif _starts_a_game(job.game, " ".join(cells), TELLING_MOVES):
            fault = "This game stands above the table's header. Move it below, or into a file of its own."
            yield Rejection(file, number, fault)


def _starts_a_game(game: Game, text: str, moves: int) -> bool:
    """Unlike a title."""
    try:
        return len(read_line(game, game.split_moves(text)[:moves])[1]) >= moves
    except IllegalMoveError:
        return False


def _split(lines: Lines, separator: str) -> Iterator[tuple[int, list[str] | str]]:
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
                yield number, TOO_LONG.format(LONGEST_TEXT)
            elif line.count('"') % 2:
                yield number, 'A quote (") is opened and not closed. Close it or remove it.'
            else:
                yield number, _cells(line, separator)


def _read_row(job: Job, place: Place, table: Place, header: Header, cells: list[str]) -> Record | Rejection:
    cells = [_as_typed(cell.strip()) for cell in cells] + [""] * (header.width - len(cells))
    text = header.moves_text(cells)
    if any(cells[header.width :]):
        spilled = cells[header.moves[0] :]
        if header.moves[-1] < header.width - 1 or (
            header.width > 1 and any(len(job.game.split_moves(cell)) > 2 for cell in spilled)
        ):
            fault = (
                "The row has more cells than the header. Put quotes around a cell that holds the separator."
            )
            return Rejection(*place, fault)
        text = ",".join(spilled)
    return header.complete(job, read_moves(job, place, text), table, cells)


def as_cell(text: str) -> str:
    """So that a spreadsheet shows `text` rather than running it as a formula."""
    return f"'{text}" if text.startswith(FORMULA_STARTS) else text


def _as_typed(cell: str) -> str:
    """The inverse of `as_cell`. People also put the mark before digits that are to stay text."""
    marked = cell.startswith("'") and (cell[1:].startswith(FORMULA_STARTS) or cell[1:].isdecimal())
    return cell[1:] if marked else cell
