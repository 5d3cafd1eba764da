"""The grid of a `Rules` game."""

import numpy as np

from gbdtbots.adapters.rules.layout import TURN
from gbdtbots.adapters.rules.rules import BatchedRules
from gbdtbots.game import PASS, Codes, Grid, MoveLists, Moves, States
from gbdtbots.grids.board import NOWHERE, UNKNOWN, Ends, GridBoard
from gbdtbots.grids.lattice import Cells


class RulesBoard(GridBoard):
    game: BatchedRules

    def __init__(self, game: BatchedRules, grid: Grid) -> None:
        super().__init__(game, grid)
        self._layout = game.layout

    def cells(self, states: States) -> Codes:
        return self.cell_rows(states)[:, : self.grid.size]

    def cell_rows(self, states: States) -> Codes:
        return self._layout.words_of(states).view(np.uint8)

    def claimed_ends(self, states: States, moves: MoveLists) -> Ends:
        """A longer tuple is taken to begin with the two cells."""
        layout, ends = self._layout, np.empty((2, len(moves.moves)), np.int64)
        ends[0] = layout.part(moves.moves, 0) if layout.parts > 1 else NOWHERE
        ends[1] = layout.part(moves.moves, min(layout.parts - 1, 1))
        if ends.size and (ends.min() < PASS or ends.max() >= self.grid.size):
            ends[:, ((ends < PASS) | (ends >= self.grid.size)).any(axis=0)] = UNKNOWN
        return ends

    def with_cells(self, states: States, cells: Codes) -> States:
        changed = states.copy()
        self.cells(changed)[:] = cells
        return changed

    def with_mover(self, state: States, mover: int) -> States:
        changed = state.copy()
        self.game.numbers(changed)[:, TURN] = mover
        return changed

    def other_fields(self, states: States) -> list[str]:
        fields = self.game.fields(states)
        return [name for name, numbers in fields.items() if (numbers != numbers[0]).any()]

    def mapped_moves(self, states: States, moves: Moves, image: Cells) -> Moves:
        layout, numbers = self._layout, moves.copy()
        for place in range(layout.parts):
            part = layout.part(moves, place)
            shift = np.where((part >= 0) & (part < len(image)), image.take(part, mode="clip") - part, 0)
            numbers += (shift << layout.part_bits * (layout.parts - 1 - place)).astype(np.int32)
        return numbers
