"""The m,n,k game behind the Game protocol."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbdtbots.environments.mnk import drawing, features, rules
from gbdtbots.environments.mnk.geometry import measure, symmetric_cells
from gbdtbots.environments.mnk.notation import cell_names
from gbdtbots.environments.mnk.rules import NOBODY, as_words
from gbdtbots.game import Board, Codes, Floats, Game, MoveLists, Moves, Seats, States, UsageError

LONGEST_SIDE = 19
RETURNS_BY_WINNER = np.array([[1, -1], [-1, 1], [0, 0]], np.float32)  # NOBODY picks the last row


class Mnk(Game):
    move_columns = features.MOVE_COLUMNS

    def __init__(self, m: int = 9, n: int = 9, k: int = 5) -> None:
        for name, size, what in (("m", m, "columns"), ("n", n, "rows")):
            if not 1 <= size <= LONGEST_SIDE:
                raise UsageError(f"mnk cannot have {size} {what}. Choose {name} from 1 to {LONGEST_SIDE}.")
        if not 1 <= k <= max(m, n):
            raise UsageError(f"No line of k={k} fits a board of {m} by {n}. Choose k from 1 to {max(m, n)}.")
        self.name, self.columns, self.rows = f"mnk:m={m},n={n},k={k}", m, n
        self._board = measure(m, n, k)
        self._destinations = symmetric_cells(m, n)
        self.max_plies = m * n
        self.symmetries = len(self._destinations)
        self.move_names = cell_names(self._board)
        self.position_columns = features.position_columns(self._board)

    def start(self, count: int) -> States:
        states = np.zeros(count, rules.state_dtype(self.max_plies))
        states["winner"] = NOBODY
        return states

    def movers(self, states: States) -> Seats:
        return states["mover"].astype(np.int8)

    def legal_moves(self, states: States) -> MoveLists:
        return MoveLists(*rules.empty_cells(as_words(states), self.max_plies))

    def apply(self, states: States, moves: Moves) -> States:
        after = states.copy()
        rules.place_stones(as_words(after), moves, self._board)
        return after

    def returns(self, states: States) -> Floats:
        return RETURNS_BY_WINNER.take(states["winner"], axis=0)

    def position_features(self, states: States) -> Codes:
        codes = np.empty((len(self.position_columns), len(states)), np.uint8)
        features.describe_positions(as_words(states), self._board, codes)
        return codes

    def move_features(self, states: States, moves: MoveLists) -> Codes:
        codes = np.empty((len(self.move_columns), len(moves.moves)), np.uint8)
        features.describe_moves(as_words(states), moves.offsets, moves.moves, self._board, codes)
        return codes

    def position_fields(self) -> Mapping[str, Callable[[States], NDArray[Any]]]:
        return {"cells": self._cells}

    def _cells(self, states: States) -> NDArray[np.uint8]:
        stones = states["stones"].transpose(0, 2, 1).copy().view(np.uint8)
        held = np.unpackbits(stones, axis=2, count=self.max_plies, bitorder="little")
        cells: NDArray[np.uint8] = held[:, 0] + 2 * held[:, 1]
        return cells.reshape(-1, self.rows, self.columns)

    def heuristic(self, states: States) -> Floats:
        return features.guess_values(as_words(states), self._board)

    def playouts(self, states: States, rng: np.random.Generator) -> Floats:
        ends = states.copy()
        rules.play_out(as_words(ends), self._board, int(rng.integers(2**32)))
        return self.returns(ends)

    def transform(self, states: States, symmetry: int) -> States:
        moved = states.copy()
        moved["stones"] = 0
        rules.move_stones(as_words(states), self._destinations[symmetry], as_words(moved))
        return moved

    def transform_moves(self, states: States, moves: Moves, symmetry: int) -> Moves:
        return np.take(self._destinations[symmetry], moves)

    def why_illegal(self, state: States, move: int) -> str:
        return "" if rules.grid_of(state, self._board)[move] == NOBODY else "that cell is taken"

    def text_board(self, state: States) -> str:
        return drawing.as_text(state, self._board, self.marks)

    def draw(self, state: States) -> Board:
        return drawing.as_shapes(state, self._board)
