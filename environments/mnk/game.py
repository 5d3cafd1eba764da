"""The m,n,k game behind the Game protocol."""

import numpy as np

from gbdtbots.environments.mnk import drawing, features, rules
from gbdtbots.environments.mnk.geometry import measure, symmetric_cells
from gbdtbots.environments.mnk.notation import cell_names
from gbdtbots.environments.mnk.rules import NOBODY, as_words
from gbdtbots.game import Board, Codes, Floats, Game, MoveLists, Moves, Seats, States

RETURNS_BY_WINNER = np.array([[1, -1], [-1, 1], [0, 0]], np.float32)  # NOBODY picks the last row


class Mnk(Game):
    move_columns = features.MOVE_COLUMNS

    def __init__(self, name: str, columns: int, rows: int, length: int) -> None:
        self._board = measure(columns, rows, length)
        self._destinations = symmetric_cells(columns, rows)
        self.name = name
        self.max_plies = columns * rows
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
