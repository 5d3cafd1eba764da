"""The grid of a `Rules` game."""

import numpy as np

from gbdtbots.features.grids.board import NOWHERE, UNKNOWN, Ends, GridBoard
from gbdtbots.features.grids.lattice import Cells
from gbdtbots.game import PASS, Codes, Grid, MoveLists, Moves, States
from gbdtbots.kernels.compiling import lean_kernel
from gbdtbots.loading.adapters.rules.layout import LOWEST_PART, TURN
from gbdtbots.loading.adapters.rules.rules import BatchedRules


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
        _read_ends(moves.moves, layout.parts, layout.part_bits, self.grid.size, ends)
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

    def parts(self, moves: Moves) -> list[Moves]:
        layout = self._layout
        return [layout.part(moves, place) for place in range(layout.parts)] if layout.is_tuple else []

    def mapped_moves(self, states: States, moves: Moves, image: Cells) -> Moves:
        """Where no part of a move is a cell, it may be a column, which goes where its top cell does."""
        layout, numbers = self._layout, moves.copy()
        for place in self.traits.cell_parts or range(layout.parts):
            part = layout.part(moves, place)
            shift = np.where((part >= 0) & (part < len(image)), image.take(part, mode="clip") - part, 0)
            numbers += (shift << layout.part_bits * (layout.parts - 1 - place)).astype(np.int32)
        return np.where(self.are_rolls(states), moves, numbers) if self.game.has_chance else numbers


@lean_kernel
def _read_ends(moves: Moves, parts: int, bits: int, size: int, ends: Ends) -> None:
    for row, number in enumerate(moves):
        source = (np.int64(number) >> bits * (parts - 1)) + LOWEST_PART if parts > 1 else NOWHERE
        target = (np.int64(number) >> bits * max(parts - 2, 0) & (1 << bits) - 1) + LOWEST_PART
        known = PASS <= source < size and PASS <= target < size
        ends[0, row], ends[1, row] = source if known else UNKNOWN, target if known else UNKNOWN
