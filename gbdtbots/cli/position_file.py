"""A text file with one position a line, written as the moves from the start or as a board and its mover."""

import io
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gbdtbots.errors import IllegalMoveError, UsageError
from gbdtbots.game import CHANCE, Game, States
from gbdtbots.loading.diagrams import read_diagram
from gbdtbots.notation.lines import read_line
from gbdtbots.notation.tree import bare_text
from gbdtbots.records.number_columns import number_columns

MAX_LINE = 100_000
BOARD_LINE = re.compile(r"\s*+([-.XO/]{9,}+)\s++([XO])\s*+(?:;.*)?", re.IGNORECASE | re.DOTALL)
"""As in Othello's .obf files, where comments and scores follow the semicolon."""


class ListedPosition(NamedTuple):
    number: int
    state: States


def read_position(game: Game, text: str) -> States:
    return read_line(game, text)[0]


def read_positions(game: Game, source: str) -> list[ListedPosition]:
    """`-` is standard input. Empty lines are skipped, and so are comments that start with # or %."""
    name = "Standard input" if source == "-" else source
    try:
        binary = sys.stdin.buffer if source == "-" else Path(source).expanduser().open("rb")
        with io.TextIOWrapper(binary, encoding="utf-8-sig") as file:
            return list(_lines(game, file, name))
    except OSError as error:
        raise UsageError(f"Cannot open {source}: {error.strerror}. Check the path.") from None
    except UnicodeError:
        raise UsageError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None


def _lines(game: Game, file: io.TextIOBase, name: str) -> Iterator[ListedPosition]:
    hint = "\nIf this line is a title or a header, start it with #."
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
        where = f"{name}, line {number}"
        if len(line.rstrip("\n")) > MAX_LINE:
            raise UsageError(f"{where} is over {MAX_LINE:,} characters. Give one position a line.")
        if line.startswith("%"):
            continue
        if board := BOARD_LINE.fullmatch(line.replace("*", "X")):
            try:
                yield ListedPosition(number, read_diagram(game, board[1], board[2]))
            except UsageError as error:
                raise UsageError(f"{where}. {error}") from None
            continue
        text = bare_text(line)
        if _has_other_columns(game, text) or number_columns(game, text):
            raise UsageError(
                f"{where} has several columns, and a score or a name there could be taken for a move. "
                "Keep only the column of moves."
            )
        if not game.split_moves(text):
            continue
        try:
            state = read_position(game, text)
        except IllegalMoveError as error:
            raise IllegalMoveError(f"{where}. {error}{hint}") from None
        if game.movers(state)[0] == CHANCE:
            raise UsageError(f"{where} ends where chance moves, not a player. Add chance's move.")
        hint = ""
        yield ListedPosition(number, state)


def _has_other_columns(game: Game, text: str) -> bool:
    """People also group moves with commas, so after a comma only a number counts as a column."""
    by_tabs = [moves for cell in text.split("\t") if (moves := game.split_moves(cell))]
    if len(by_tabs) > 1:
        return max(map(len, by_tabs)) > 1
    first, *others = re.split("[,;]", text)
    return len(game.split_moves(first)) > 1 and any(
        re.fullmatch(r"\s*[-+]?[\d.]+\s*", cell) for cell in others
    )
