"""The loops over a batch. They are translated with the user's rules, or run as they are in the interpreter.

`states` is [n, words] and `cells` the same memory as bytes. `position` is the one that the rules work on, and
`words` its memory. See `Layout`.
"""

from copy import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbdtbots.game import CHANCE, OVER, Codes, Floats, Moves

Words = NDArray[np.int64]
Offsets = NDArray[np.int32]
Position = Any
Layout = Any

MOST_LEGAL_MOVES = 4096
LOT_FACTOR, LOTS = 48271, 2**31 - 1
"""Park and Miller's generator. Its products fit 64 bits, so the interpreter draws the same lots."""


def list_moves(
    layout: Layout,
    position: Position,
    words: Words,
    states: Words,
    cells: Codes,
    offsets: Offsets,
    moves: Moves,
    may_be_empty: bool,
) -> int:
    """Returns how many states were done before `moves` came near to being full."""
    for index in range(len(states)):
        start = offsets[index]
        if start + MOST_LEGAL_MOVES > len(moves):
            return index
        layout.load(position, words, states[index], cells[index])
        room = moves[start : start + MOST_LEGAL_MOVES]
        if may_be_empty:
            offsets[index + 1] = start + (0 if position.turn == OVER else layout.write_moves(position, room))
        else:
            offsets[index + 1] = start + _list(layout, position, room)
    return len(states)


def _list(layout: Layout, position: Position, moves: Moves) -> int:
    count: int = layout.write_moves(position, moves)
    if count == 0:
        raise ValueError("legal_moves is empty, but the game is not over. End it in play, or allow PASS.")
    return count


def play_moves(
    layout: Layout,
    position: Position,
    words: Words,
    states: Words,
    cells: Codes,
    moves: Moves,
    children: Words,
    child_cells: Codes,
) -> bool:
    """Returns whether chance is to move in any of the children."""
    rolls = False
    for index in range(len(states)):
        layout.load(position, words, states[index], cells[index])
        _play(layout, position, moves[index])
        rolls = rolls or position.turn == CHANCE
        layout.store(position, words, children[index], child_cells[index])
    return rolls


def _play(layout: Layout, position: Position, move: int) -> None:
    position.play(layout.decode(move))
    position._plies += 1
    if position._over or position._plies >= position.max_plies:
        position.turn = OVER
    elif not CHANCE <= position.turn < position.seats:
        raise ValueError("self.turn must be a seat, counted from 0, or CHANCE.")


def play_out(
    layout: Layout,
    position: Position,
    words: Words,
    states: Words,
    cells: Codes,
    seeds: NDArray[np.float64],
    ends: Words,
    end_cells: Codes,
    moves: Moves,
    passed: NDArray[np.float64],
) -> None:
    """Play a random game from each state, for a seed from 0 to 1. The position stays unpacked throughout.

    `moves` is room for a position's moves, and `passed` for the running sum of their probabilities.
    """
    for index in range(len(states)):
        layout.load(position, words, states[index], cells[index])
        lot = 1 + int(seeds[index] * (LOTS - 1))
        while position.turn != OVER:
            layout.forget_lists()
            asked = copy(position)  # the other loops, too, forget what `legal_moves` changes
            count = _list(layout, asked, moves)
            lot = lot * LOT_FACTOR % LOTS
            row = lot * count // LOTS
            if position.turn == CHANCE:
                total = 0.0
                for outcome in range(count):
                    total += asked.probability(layout.decode(moves[outcome]))
                    passed[outcome] = total
                row, place = 0, total * lot / LOTS
                while row < count - 1 and passed[row] <= place:
                    row += 1
            _play(layout, position, moves[row])
        layout.store(position, words, ends[index], end_cells[index])


def find_wins(
    layout: Layout,
    position: Position,
    words: Words,
    states: Words,
    cells: Codes,
    offsets: Offsets,
    moves: Moves,
    wins: NDArray[np.bool_],
) -> None:
    """Whether each mover has a move that ends the game with the best result."""
    for index in range(len(states)):
        wins[index] = False
        for row in range(offsets[index], offsets[index + 1]):
            layout.load(position, words, states[index], cells[index])
            seat = position.turn
            position.play(layout.decode(moves[row]))
            if position._over and position._results[seat] == position.return_range[1]:
                wins[index] = True
                break


def weigh_moves(
    layout: Layout,
    position: Position,
    words: Words,
    states: Words,
    cells: Codes,
    offsets: Offsets,
    moves: Moves,
    weights: Floats,
) -> None:
    for index in range(len(states)):
        layout.load(position, words, states[index], cells[index])
        for row in range(offsets[index], offsets[index + 1]):
            layout.forget_lists()
            weights[row] = position.probability(layout.decode(moves[row]))


def find_public(
    layout: Layout,
    position: Position,
    words: Words,
    states: Words,
    cells: Codes,
    moves: Moves,
    public: NDArray[np.bool_],
) -> None:
    for index in range(len(states)):
        layout.load(position, words, states[index], cells[index])
        public[index] = bool(position.is_public(layout.decode(moves[index])))


def read_features(
    layout: Layout,
    position: Position,
    words: Words,
    states: Words,
    cells: Codes,
    seats: Words,
    numbers: NDArray[np.float64],
) -> None:
    for index in range(len(states)):
        layout.load(position, words, states[index], cells[index])
        _read(layout, position, seats[index], numbers[index])


def _read(layout: Layout, position: Position, seat: int, numbers: NDArray[np.float64]) -> None:
    for column, number in enumerate(layout.feature_values(position, seat)):
        if number != number:
            raise ValueError("features gives NaN. Give every feature a number.")
        numbers[column] = number


def foresee(
    layout: Layout,
    position: Position,
    words: Words,
    states: Words,
    cells: Codes,
    moves: Moves,
    seats: Words,
    numbers: NDArray[np.float64],
) -> None:
    """Each mover's features after its move."""
    for index in range(len(states)):
        layout.load(position, words, states[index], cells[index])
        _play(layout, position, moves[index])
        _read(layout, position, seats[index], numbers[index])
