"""A position from a diagram of its board, such as `X.O/.X./...`."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from string import ascii_lowercase
from typing import Any

import numpy as np

from gbdtbots.errors import GbdtbotsError, UsageError
from gbdtbots.features.adapted import board_of
from gbdtbots.features.grids.board import GridBoard
from gbdtbots.features.grids.drawing import cell_texts
from gbdtbots.game import EMPTY, OVER, Codes, Game, States

Diagram = str | Sequence[Any]
"""Text with the top row first, or rows, or the cells' numbers: 0 is empty, and seat + 1 that seat's piece."""

MOST_CHARACTERS = 20_000
MOST_POSITIONS_TRIED = 50_000
EMPTY_SIGNS = "-_·"


def read_diagram(game: Game, diagram: Diagram, mover: int | str | None = None) -> States:
    seat, board = _read_mover(game, mover), board_of(game)
    if board:
        signs, shape = cell_texts(board.grid, game.marks), (board.grid.rows, board.grid.columns)
    else:
        signs = [".", *game.marks]
        shape = _shape_of_text_board(game, signs)
    cells = _read_cells(diagram, signs, shape, game.name)
    if board and (seat is not None or not _mover_is_open(board, cells)):
        with suppress(UsageError):  # the cells are not all that its positions hold
            state = board.state_from(cells, seat)
            return state if (over := _finished(board, cells)) is None else over
    cells_of = board.cells if board else partial(_cells_in_text, game, signs)
    if (reached := _retrace(game, cells_of, cells, seat)) is not None:
        return reached
    if board:
        board.state_from(cells, seat)  # which says what else is wrong
        marks = " or ".join(game.marks[: game.seats])
        raise UsageError(f"The board does not show who is to move. Give the mover: {marks}.")
    whose = "" if seat is None else f" with {game.marks[seat]} to move"
    raise UsageError(
        f"Found no moves of {game.name} that lead to this board{whose}. Check the count of each side's "
        "pieces and that the top row comes first, or give the moves from the start."
    )


def _mover_is_open(board: GridBoard, cells: Codes) -> bool:
    """Some games work the mover out from the cells."""
    game, state = board.game, board.with_cells(board.game.start(1), cells[None])
    seats = range(game.seats)
    return state is None or len({int(game.movers(board.with_mover(state, seat))[0]) for seat in seats}) > 1


def _finished(board: GridBoard, cells: Codes) -> States | None:
    """Rules may see the end only as it comes, so try whether placing one of the pieces would end the game."""
    game, grid = board.game, board.grid
    for cell in np.flatnonzero((cells != EMPTY) & (cells <= game.seats * grid.kinds)):
        with suppress(GbdtbotsError):  # the rules owe nothing to a position that cannot arise
            before = board.state_from(
                np.where(np.arange(grid.size) == cell, EMPTY, cells), (int(cells[cell]) - 1) % game.seats
            )
            if game.movers(before)[0] >= 0:
                moves = game.legal_moves(before).moves
                after: States = game.apply(before.repeat(len(moves)), moves)
                if len(
                    over := after[(game.movers(after) == OVER) & (board.cells(after) == cells).all(axis=1)]
                ):
                    return np.array(over[:1])
    return None


def _read_mover(game: Game, mover: int | str | None) -> int | None:
    if mover is None:
        return None
    seats = {
        name.lower(): seat for seat, mark in enumerate(game.marks[: game.seats]) for name in (mark, str(seat))
    }
    if (name := str(mover).strip().lower()) not in seats:
        choices = ", ".join(f"{seat} or {mark}" for seat, mark in enumerate(game.marks[: game.seats]))
        raise UsageError(f"The mover cannot be {mover!r:.20}. Seats count from 0: {choices}.")
    return seats[name]


def _read_cells(diagram: Diagram, signs: Sequence[str], shape: tuple[int, int], name: str) -> Codes:
    if isinstance(diagram, str):
        if len(diagram) > MOST_CHARACTERS:
            raise UsageError(
                f"The board is over {MOST_CHARACTERS:,} characters long. Give one sign for each cell."
            )
        lines = re.split(r"[/\n]", diagram.removeprefix("\ufeff"))
        rows = _rows(lines, signs, by_numbers=not re.search(r"[^\d\s,;/|\[\]]", diagram))
    else:
        table = np.array(diagram, object)
        lines = [" ".join(map(str, np.ravel(row))) for row in table] if table.ndim else []
        rows = _rows(lines, signs, by_numbers=not any(isinstance(cell, str) for cell in table.flat))
    lengths = list(map(len, rows))
    # All the cells may also stand in one line, or in a flat list.
    if lengths not in ([shape[1]] * shape[0], [shape[0] * shape[1]], [1] * (shape[0] * shape[1])):
        odd = next((number for number, length in enumerate(lengths) if length != shape[1]), None)
        found = f"{len(rows)} rows" if odd is None else f"{lengths[odd]} cells in row {odd + 1} from the top"
        raise UsageError(
            f"A board of {name} has {shape[0]} rows of {shape[1]} cells, and this one has {found}. "
            "Write the top row first, with / between rows and . for an empty cell."
        )
    return np.array([cell for row in rows for cell in row], np.uint8)


def _rows(lines: Sequence[str], signs: Sequence[str], by_numbers: bool = False) -> list[list[int]]:
    """Without the coordinates and frame that a printed board has around it."""
    numbers = {str(number) if by_numbers else sign.lower(): number for number, sign in enumerate(signs)}
    numbers = dict.fromkeys(EMPTY_SIGNS, EMPTY) | numbers
    cell = re.compile("|".join([*map(re.escape, sorted(numbers, key=len, reverse=True)), r"[^\s,;|\[\]]"]))
    rows = []
    for line in (line.strip().lower() for line in lines):
        if not by_numbers:
            if _is_margin(line):
                continue
            line = re.sub(r"^\d+|\s\d+$", "", line)
        found = cell.findall(line)
        if strange := [sign for sign in found if sign not in numbers]:
            known = " ".join(map(str, range(len(signs))) if by_numbers else signs)
            raise UsageError(f"Cannot read {strange[0]!r} in the board. A cell is one of: {known}")
        if found:
            rows.append([numbers[sign] for sign in found])
    return rows


def _is_margin(line: str) -> bool:
    joined = "".join(line.split())
    return ascii_lowercase.startswith(joined) or joined.isdecimal() or bool(re.fullmatch(r"\+-[-+]*", joined))


def _shape_of_text_board(game: Game, signs: Sequence[str]) -> tuple[int, int]:
    """A game without a `Grid` takes a diagram too, if it prints its board as one."""
    with suppress(UsageError):
        rows = _rows(game.text_board(game.start(1)).split("\n"), signs)
        if len(set(map(len, rows))) == 1:
            return len(rows), len(rows[0])
    raise UsageError(f"{game.name} has no grid, so it takes no diagram. Give the moves from the start.")


def _cells_in_text(game: Game, signs: Sequence[str], states: States) -> Codes:
    boards = (_rows(game.text_board(state).split("\n"), signs) for state in states[:, None])
    return np.array([[cell for row in rows for cell in row] for rows in boards], np.uint8)


def _retrace(
    game: Game, cells_of: Callable[[States], Codes], cells: Codes, mover: int | None
) -> States | None:
    """The state after moves that only ever add pieces of this board, looking depth first."""
    waiting, seen, tried = [game.start(1)], set[bytes](), 0
    while waiting and tried < MOST_POSITIONS_TRIED:
        states = waiting.pop()
        state, seat = states[:1], int(game.movers(states[:1])[0])
        waiting += [states[1:]] * (len(states) > 1)
        found = cells_of(state)[0]
        tried += 1
        if ((found != cells) & (found != EMPTY)).any() or (key := found.tobytes() + b"%d" % seat) in seen:
            continue
        seen.add(key)
        if (found == cells).all() and (mover in (None, seat) or seat == OVER):
            return state
        if seat != OVER:
            moves = game.legal_moves(state).moves
            waiting.append(game.apply(state.repeat(len(moves)), moves))
    return None
