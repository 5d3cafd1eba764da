"""Quoridor's kernels behind the Game protocol."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbdtbots.environments.quoridor.drawing import MARKS, board_shapes, board_text
from gbdtbots.environments.quoridor.look_ahead import LOOK_AHEAD_COLUMNS, write_look_ahead
from gbdtbots.environments.quoridor.move_features import MOVE_COLUMNS, blank_table, write_move_features
from gbdtbots.environments.quoridor.notation import kind_last, move_names, why_not_square, why_not_wall
from gbdtbots.environments.quoridor.playouts import play_out
from gbdtbots.environments.quoridor.position_features import POSITION_COLUMNS, write_position_features
from gbdtbots.environments.quoridor.race import solve_states
from gbdtbots.environments.quoridor.routes import Workspace
from gbdtbots.environments.quoridor.rules import MOST_PAWN_MOVES, list_moves, play_moves, start_states
from gbdtbots.environments.quoridor.state import (
    FIRST_WALL,
    LAST,
    MAX_PLIES,
    MIRROR_WALL,
    MOST_WALLS,
    MOVE_COUNT,
    SIZE,
    SIZES,
    STATE,
    STOCK,
    WALLS,
)
from gbdtbots.features.batch import Batch
from gbdtbots.features.groups import FeatureSet, Group, GroupedGame
from gbdtbots.game import OVER, Board, Codes, Floats, MoveLists, Moves, Seats, Solution, States, UsageError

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
WORKSPACE = Workspace()


def _describe_positions(batch: Batch, codes: Codes) -> None:
    write_position_features(np.ascontiguousarray(batch.states), WORKSPACE.surveys, WORKSPACE.scratch, codes)


def _look_ahead(batch: Batch, codes: Codes) -> None:
    write_look_ahead(np.ascontiguousarray(batch.states), codes)


class Quoridor(GroupedGame):
    max_plies = MAX_PLIES
    of_positions = FeatureSet(
        [Group(POSITION_COLUMNS, _describe_positions), Group(LOOK_AHEAD_COLUMNS, _look_ahead)]
    )
    position_columns = of_positions.columns
    move_columns = MOVE_COLUMNS
    authored = frozenset(column.name for column in position_columns + move_columns)
    marks = MARKS
    symmetries = 2

    def __init__(self, size: int = SIZE, walls: int | None = None) -> None:
        """By default each seat's walls go by the board's area: 3, 6 or 10."""
        if size not in SIZES:
            raise UsageError(f"Quoridor has no board of size {size}. Choose 5, 7 or 9.")
        self.size, self.walls = size, size * size // 8 if walls is None else walls
        if not 0 <= self.walls <= MOST_WALLS:
            raise UsageError(f"A seat cannot have {walls} walls. Choose from 0 to {MOST_WALLS}.")
        is_usual = (size, self.walls) == (SIZE, STOCK)
        self.name = "quoridor" if is_usual else f"quoridor:size={size},walls={self.walls}"
        self.move_names = tuple(move_names(size).values())
        self.of_moves = FeatureSet([Group(MOVE_COLUMNS, self._describe_moves)])
        self._blank_table = blank_table(SIZE - size)
        self._in_kernels = np.array(list(move_names(size)), np.int32)
        self._from_kernels = np.zeros(MOVE_COUNT, np.int32)
        self._from_kernels[self._in_kernels] = np.arange(len(self._in_kernels))

    def _inward(self, moves: Moves) -> Moves:
        """As the kernels number them."""
        return np.ascontiguousarray(moves, np.int32) if self.size == SIZE else self._in_kernels.take(moves)

    def _outward(self, moves: Moves) -> Moves:
        return moves if self.size == SIZE else self._from_kernels.take(moves)

    def start(self, count: int) -> States:
        return start_states(count, self.size, self.walls)

    def movers(self, states: States) -> Seats:
        return states["mover"].copy()

    def legal_moves(self, states: States) -> MoveLists:
        # A pawn is never stuck: were its only way out through the other pawn, it could jump.
        offsets = np.zeros(len(states) + 1, np.int32)
        moves = np.empty(len(states) * (MOST_PAWN_MOVES + WALLS), np.int32)
        list_moves(np.ascontiguousarray(states), offsets, moves)
        return MoveLists(offsets, self._outward(moves[: offsets[-1]]))

    def apply(self, states: States, moves: Moves) -> States:
        children = np.empty(len(states), STATE)
        play_moves(np.ascontiguousarray(states), self._inward(moves), children)
        return children

    def returns(self, states: States) -> Floats:
        arrived: Floats = (states["paths"] == 0).astype(np.float32)
        return arrived - arrived[:, ::-1]

    def stopped_at_limit(self, states: States) -> NDArray[np.bool_]:
        stopped: NDArray[np.bool_] = (states["mover"] == OVER) & states["paths"].all(axis=1)
        return stopped

    def _describe_moves(self, batch: Batch, codes: Codes) -> None:
        offsets, listed = np.ascontiguousarray(batch.lists.offsets, np.int32), self._inward(batch.lists.moves)
        room = WORKSPACE.surveys, WORKSPACE.scratch, self._blank_table.copy()
        write_move_features(np.ascontiguousarray(batch.states), offsets, listed, *room, codes)

    def position_fields(self) -> Mapping[str, Callable[[States], NDArray[Any]]]:
        margin = SIZE - self.size

        def slots(orientation: str, states: States) -> NDArray[np.uint8]:
            bits = np.unpackbits(states[orientation].copy().view(np.uint8), bitorder="little")
            return bits.reshape(-1, LAST, LAST)[:, margin:, margin // 2 : LAST - margin // 2]

        return {
            "pawn_rows": lambda states: states["pawns"] // SIZE - margin,
            "pawn_columns": lambda states: states["pawns"] % SIZE - margin // 2,
            "walls_left": lambda states: states["stocks"],
            "plies": lambda states: states["ply"],
            **{orientation: partial(slots, orientation) for orientation in ("horizontal", "vertical")},
        }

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
        return self._outward(MIRRORED_MOVES[self._inward(moves)]) if symmetry else moves

    def split_moves(self, line: str) -> list[str]:
        return super().split_moves(kind_last(line))

    def why_illegal(self, state: States, move: int) -> str:
        if (move := int(self._in_kernels[move])) in self._legal(state):
            return ""
        if state["mover"][0] == OVER:
            return "the game is over"
        if move < FIRST_WALL:
            return why_not_square(state[0], move, self.size)
        return why_not_wall(state[0], move - FIRST_WALL, self.size)

    def text_board(self, state: States) -> str:
        return board_text(state[0], self.size)

    def draw(self, state: States) -> Board:
        return board_shapes(state[0], self._legal(state), self.size)

    def _legal(self, state: States) -> list[int]:
        """As the kernels number them."""
        return [] if state["mover"][0] == OVER else list(self._inward(self.legal_moves(state).moves).tolist())
