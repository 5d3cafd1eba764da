"""Moves as text: one game on a line, or in a cell."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from gbdtbots.game import Game
from gbdtbots.notation.tree import LONGEST_TEXT, SGF_START, bare_text, read_tree
from gbdtbots.notation.words import SCORES
from gbdtbots.records import sources
from gbdtbots.records.job import Job
from gbdtbots.records.number_columns import are_scores, count_moves, number_columns, split_columns
from gbdtbots.records.record import Place, Record, Rejection
from gbdtbots.records.sgf import sgf_record

AS_A_NUMBER = re.compile(r"\d([.,]\d+)?[eE]\+\d+|\d{1,3}(\.\d{3})+|\d\d+\.0+")
"""4.45E+20, 4.453 or 4453.0, whose first digits would pass for a move number."""
SCORES_IGNORED = "ignored the numbers after the moves, since a solver's score names no winner."
MOVE_NUMBER = re.compile(r"(?<!\S)(\d{1,4})[.)]")


def read_text(job: Job, file: str, lines: sources.Lines, head: Sequence[str]) -> Iterator[Record | Rejection]:
    """Nothing for a blank line or a comment. The lines of `head` show whether scores follow the moves."""
    game, width = job.game, _scored_width(job.game, head)
    for number, line in _unwrapped(job, file, lines):
        if line is None:
            yield Rejection(file, number, sources.TOO_LONG)
            continue
        if width and len(line) <= LONGEST_TEXT:
            columns = number_columns(game, line) or split_columns(line)
            if len(columns) == width and are_scores(columns):
                job.note(SCORES_IGNORED, file)
                line = columns[0]
        record = read_moves(job, Place(file, number), line)
        if isinstance(record, Rejection) or record.moves:
            yield record


def read_moves(job: Job, place: Place, text: str, alone: bool = False) -> Record | Rejection:
    """With `alone`, the format leaves no room for other columns."""
    if SGF_START.match(text):
        return sgf_record(job, place, text)
    if (tree := read_tree(text)).fault:
        return Rejection(*place, tree.fault)
    text = tree.main_line().strip()
    if AS_A_NUMBER.fullmatch(text):
        return Rejection(
            *place,
            f"A spreadsheet has turned the moves into the number {text[:40]}. Go back to the original, and "
            "format the column as text or put spaces between the moves.",
        )
    if not alone and (columns := number_columns(job.game, text)):
        shown = ", ".join(f"'{column[:20]}'" for column in columns[:3])
        return Rejection(
            *place,
            f"The moves stand beside a number, such as a score, that could be taken for a move ({shown}). "
            "Remove it, or give the moves' place in the line, as in --moves-column 1.",
        )
    return Record(place, job.respell(job.game.split_moves(text)))


def _scored_width(game: Game, head: Sequence[str]) -> int:
    """How many columns the lines have, if at least half are moves and then scores. Otherwise 0."""
    lines = [line for line in head if len(line) <= LONGEST_TEXT and bare_text(line).strip()]
    found = [number_columns(game, line) for line in lines]
    widths = Counter(len(columns) for columns in found if columns and are_scores(columns))
    return next((width for width, count in widths.most_common(1) if 2 * count >= len(lines)), 0)


def _unwrapped(job: Job, file: str, lines: sources.Lines) -> sources.Lines:
    """Joins the lines of a game whose move numbers run on from one line to the next."""
    held: list[str] = []
    first = last = size = 0
    for number, line in lines:
        text = bare_text(line).strip() if line and len(line) <= LONGEST_TEXT and (held or "1" in line) else ""
        numbers = [int(found) for found in MOVE_NUMBER.findall(text)]
        if held and text and size <= LONGEST_TEXT and _runs_on(job.game, held, last, text, numbers):
            job.note("lines whose move numbers run on were read as one game.", file)
            held.append(text)
            last, size = max(last, *numbers, 0), size + len(text) + 1
            continue
        if held:
            yield first, " ".join(held)
        held = [text] if numbers[:1] == [1] and MOVE_NUMBER.match(text) else []
        if held:
            first, last, size = number, numbers[-1], len(text)
        else:
            yield number, line
    if held:
        yield first, " ".join(held)


def _runs_on(game: Game, held: list[str], last: int, text: str, numbers: list[int]) -> bool:
    if held[-1].split()[-1] in SCORES or numbers[:1] == [1]:
        return False
    if not numbers:  # the last move or two, or the result
        return (len(held) > 1 or last > 1) and count_moves(game, text) <= game.seats
    # In a numbered list of games, each line has one number and more than one round.
    is_list = last == 1 and max(count_moves(game, held[0]), count_moves(game, text)) > game.seats
    return last <= numbers[0] <= last + game.seats and not is_list
