"""Quoridor's kernels behind the Game protocol."""

import numpy as np
from numpy.typing import NDArray

from gbdtbots.environments.quoridor.drawing import MARKS, board_shapes, board_text
from gbdtbots.environments.quoridor.move_features import MOVE_COLUMNS, blank_table, write_move_features
from gbdtbots.environments.quoridor.notation import MOVE_NAMES, kind_last, why_not_square, why_not_wall
from gbdtbots.environments.quoridor.playouts import play_out
from gbdtbots.environments.quoridor.position_features import POSITION_COLUMNS, write_position_features
from gbdtbots.environments.quoridor.race import solve_states
from gbdtbots.environments.quoridor.routes import Workspace
from gbdtbots.environments.quoridor.rules import MOST_PAWN_MOVES, list_moves, play_moves, start_states
from gbdtbots.environments.quoridor.state import FIRST_WALL, MAX_PLIES, MIRROR_WALL, SIZE, STATE, WALLS
from gbdtbots.game import OVER, Board, Codes, Floats, Game, MoveLists, Moves, Seats, Solution, States

TEMPO = 0.5
WALL_WORTH = 0.5
"""In steps, as are the tempo and the decisive lead."""
DECISIVE_LEAD = 6.0

MIRRORED_MOVES = np.concatenate(
    [
        np.arange(FIRST_WALL).reshape(SIZE, SIZE)[:, ::-1].ravel(),
        FIRST_WALL + (np.arange(WALLS) ^ MIRROR_WALL),
    ]
).astype(np.int32)
MIRRORED_BYTES = np.packbits(np.unpackbits(np.arange(256, dtype=np.uint8)), bitorder="little")
BLANK_TABLE = blank_table()
WORKSPACE = Workspace()


class Quoridor(Game):
    name = "quoridor"
    max_plies = MAX_PLIES
    position_columns = POSITION_COLUMNS
    move_columns = MOVE_COLUMNS
    move_names = MOVE_NAMES
    marks = MARKS
    symmetries = 2

    def start(self, count: int) -> States:
        return start_states(count)

    def movers(self, states: States) -> Seats:
        return states["mover"].copy()

    def legal_moves(self, states: States) -> MoveLists:
        # A pawn is never stuck: were its only way out through the other pawn, it could jump.
        offsets = np.zeros(len(states) + 1, np.int32)
        moves = np.empty(len(states) * (MOST_PAWN_MOVES + WALLS), np.int32)
        list_moves(np.ascontiguousarray(states), offsets, moves)
        return MoveLists(offsets, moves[: offsets[-1]])

    def apply(self, states: States, moves: Moves) -> States:
        children = np.empty(len(states), STATE)
        play_moves(np.ascontiguousarray(states), np.ascontiguousarray(moves, np.int32), children)
        return children

    def returns(self, states: States) -> Floats:
        arrived: Floats = (states["paths"] == 0).astype(np.float32)
        return arrived - arrived[:, ::-1]

    def stopped_at_limit(self, states: States) -> NDArray[np.bool_]:
        stopped: NDArray[np.bool_] = (states["mover"] == OVER) & states["paths"].all(axis=1)
        return stopped

    def position_features(self, states: States) -> Codes:
        codes = np.empty((len(POSITION_COLUMNS), len(states)), np.uint8)
        write_position_features(np.ascontiguousarray(states), WORKSPACE.surveys, WORKSPACE.scratch, codes)
        return codes

    def move_features(self, states: States, moves: MoveLists) -> Codes:
        codes = np.empty((len(MOVE_COLUMNS), len(moves.moves)), np.uint8)
        offsets, listed = (np.ascontiguousarray(array, np.int32) for array in moves)
        room = WORKSPACE.surveys, WORKSPACE.scratch, BLANK_TABLE.copy()
        write_move_features(np.ascontiguousarray(states), offsets, listed, *room, codes)
        return codes

    def heuristic(self, states: States) -> Floats:
        standings = WALL_WORTH * states["stocks"] - states["paths"]
        lead = (standings[:, 0] - standings[:, 1]) * (1 - 2 * states["mover"]) + TEMPO
        values: Floats = np.tanh(lead / DECISIVE_LEAD).astype(np.float32)
        return values

    def solve(self, states: States) -> Solution:
        solution = Solution(np.empty(len(states), np.float32), np.empty(len(states), np.int16))
        solve_states(np.ascontiguousarray(states), *solution)
        return solution

    def playouts(self, states: States, rng: np.random.Generator) -> Floats:
        return play_out(np.ascontiguousarray(states), int(rng.integers(2**32)))

    def transform(self, states: States, symmetry: int) -> States:
        if not symmetry:
            return states
        mirrored = states.copy()
        mirrored["pawns"] = MIRRORED_MOVES[states["pawns"]]
        for orientation in "horizontal", "vertical":
            mirrored[orientation] = MIRRORED_BYTES[states[orientation].copy().view(np.uint8)].view(np.uint64)
        return mirrored

    def transform_moves(self, states: States, moves: Moves, symmetry: int) -> Moves:
        return MIRRORED_MOVES[moves] if symmetry else moves

    def split_moves(self, line: str) -> list[str]:
        return super().split_moves(kind_last(line))

    def why_illegal(self, state: States, move: int) -> str:
        if move in self._legal(state):
            return ""
        if state["mover"][0] == OVER:
            return "the game is over"
        return (
            why_not_square(state[0], move) if move < FIRST_WALL else why_not_wall(state[0], move - FIRST_WALL)
        )

    def text_board(self, state: States) -> str:
        return board_text(state[0])

    def draw(self, state: States) -> Board:
        return board_shapes(state[0], self._legal(state))

    def _legal(self, state: States) -> list[int]:
        return [] if state["mover"][0] == OVER else list(self.legal_moves(state).moves.tolist())
