"""Connect Four behind the Game protocol."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbdtbots.environments.connect_four import drawing, features, notation, rules, tactics
from gbdtbots.environments.connect_four.bitboards import CELLS, COLUMNS, ROWS, STRIDE
from gbdtbots.environments.connect_four.columns import MOVE_COLUMNS, POSITION_COLUMNS
from gbdtbots.environments.connect_four.patterns import PATTERNS
from gbdtbots.features.batch import Batch
from gbdtbots.features.groups import FeatureSet, Group, GroupedGame
from gbdtbots.game import Board, Codes, Floats, MoveLists, Moves, Seats, Solution, States

POSITION_TERMS = features.terms_of(POSITION_COLUMNS)
MOVE_TERMS = features.terms_of(MOVE_COLUMNS)


def _describe_positions(batch: Batch, codes: Codes) -> None:
    features.describe_positions(np.ascontiguousarray(batch.states), POSITION_TERMS, codes)


def _describe_moves(batch: Batch, codes: Codes) -> None:
    assert batch.moves is not None
    features.describe_moves(np.ascontiguousarray(batch.states), *batch.moves, MOVE_TERMS, codes)


class ConnectFour(GroupedGame):
    name = "connect_four"
    max_plies = CELLS
    symmetries = 2
    move_names = notation.MOVE_NAMES
    position_columns = tuple(column.feature for column in POSITION_COLUMNS)
    move_columns = tuple(column.feature for column in MOVE_COLUMNS)
    of_positions = FeatureSet([Group(position_columns, _describe_positions)], lambda: PATTERNS)
    of_moves = FeatureSet([Group(move_columns, _describe_moves)])
    authored = frozenset(column.name for column in position_columns + move_columns)

    def start(self, count: int) -> States:
        return np.zeros(count, rules.STATE)

    def movers(self, states: States) -> Seats:
        return rules.find_movers(np.ascontiguousarray(states))

    def legal_moves(self, states: States) -> MoveLists:
        return MoveLists(*rules.open_columns(np.ascontiguousarray(states)))

    def apply(self, states: States, moves: Moves) -> States:
        return rules.drop_stones(np.ascontiguousarray(states), moves)

    def returns(self, states: States) -> Floats:
        return rules.find_returns(np.ascontiguousarray(states))

    def position_fields(self) -> Mapping[str, Callable[[States], NDArray[Any]]]:
        return {"cells": self._cells}

    def _cells(self, states: States) -> NDArray[np.uint64]:
        bits = np.add.outer(np.arange(ROWS), STRIDE * np.arange(COLUMNS)).astype(np.uint64)
        own, other = (states[side][:, None, None] >> bits & 1 for side in ("mover", "opponent"))
        cells: NDArray[np.uint64] = np.where(
            self.movers(states)[:, None, None], 2 * own + other, own + 2 * other
        )
        return cells

    def heuristic(self, states: States) -> Floats:
        return features.guess_values(np.ascontiguousarray(states))

    def solve(self, states: States) -> Solution:
        return Solution(*tactics.settle(np.ascontiguousarray(states)))

    def playouts(self, states: States, rng: np.random.Generator) -> Floats:
        return self.returns(rules.play_out(np.ascontiguousarray(states), int(rng.integers(2**32))))

    def transform(self, states: States, symmetry: int) -> States:
        return rules.mirror(states) if symmetry else states

    def transform_moves(self, states: States, moves: Moves, symmetry: int) -> Moves:
        return COLUMNS - 1 - moves if symmetry else moves

    def split_moves(self, line: str) -> list[str]:
        return notation.split_digits(super().split_moves(line))

    def why_illegal(self, state: States, move: int) -> str:
        return "that column is full" if len(rules.stacks_of(state)[move]) == ROWS else ""

    def text_board(self, state: States) -> str:
        return drawing.as_text(state, self.marks)

    def draw(self, state: States) -> Board:
        return drawing.as_shapes(state, int(self.movers(state)[0]))
