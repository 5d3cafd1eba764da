"""A game's grid: what its cells hold, and where its moves land. Each adapter supplies a little of it."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from gbdtbots.errors import UsageError
from gbdtbots.features.grids.lattice import Cells
from gbdtbots.game import CHANCE, EMPTY, PASS, Codes, Game, Grid, MoveLists, Moves, Seats, States
from gbdtbots.game.description import GridTraits
from gbdtbots.game.played import one_each
from gbdtbots.kernels.compiling import lean_kernel

NOWHERE = PASS
UNKNOWN = -2
Ends = NDArray[np.int64]
"""[2, moves]: the cell that each move takes a piece from, and the one that it lands on, or NOWHERE."""


class GridBoard(ABC):
    traits: GridTraits
    """From the game's description."""
    has_own_notation = False
    """Whether the game's names for cells may differ from the grid's."""

    def __init__(self, game: Game, grid: Grid) -> None:
        self.game, self.grid = game, grid
        self.owners = np.full(256, -1, np.int8)
        """For what a cell holds, the seat whose piece it is, or -1."""
        self.owners[1 : 1 + game.seats * grid.kinds] = np.arange(game.seats * grid.kinds)[:255] % game.seats

    @abstractmethod
    def cells(self, states: States) -> Codes:
        """[n, cells]"""

    def cell_rows(self, states: States) -> Codes:
        """For kernels: the same, C-contiguous, in rows that may go on beyond the cells."""
        return self.cells(states)

    @abstractmethod
    def claimed_ends(self, states: States, moves: MoveLists) -> Ends:
        """What the moves' own form says, without playing them, or UNKNOWN."""

    def parts(self, moves: Moves) -> list[Moves]:
        """Where moves are tuples of numbers: the first of each, the second, and so on."""
        return []

    def are_rolls(self, states: States) -> NDArray[np.bool_]:
        """Where chance moves, and its numbers are no cells."""
        return (self.game.movers(states) == CHANCE) & (not self.traits.chance_has_cells)  # type: ignore[no-any-return]

    def with_cells(self, states: States, cells: Codes) -> States | None:
        """The same states with other boards, if the game allows that."""
        return None

    def same(self, states: States, others: States) -> NDArray[np.bool_]:
        """[n]. It is asked only where `with_cells` works."""
        return np.asarray(states == others)

    def with_mover(self, state: States, mover: int) -> States:
        return state

    def other_fields(self, states: States) -> list[str]:
        """What differs among these states, beside their cells and their movers."""
        return []

    def goal_of(self, cell: int) -> int | None:
        """The one seat whose edge the cell lies on."""
        place, sizes = divmod(cell, self.grid.columns), (self.grid.rows, self.grid.columns)
        seats = [seat for seat, axis in enumerate(self.traits.goals) if place[axis] in (0, sizes[axis] - 1)]
        return seats[0] if len(seats) == 1 else None

    def mapped_moves(self, states: States, moves: Moves, image: Cells) -> Moves | None:
        """Each state's move with its cells sent to `image`, as a move of the state mapped likewise."""
        return None

    def state_from(self, cells: Codes, mover: int | None = None) -> States:
        """The start with these [cells], and with this seat to move."""
        unseen = self.traits.unseen
        state = None if unseen else self.with_cells(self.game.start(1), np.asarray(cells, np.uint8)[None])
        if state is None:
            why = f", which does not show its {' and '.join(unseen)}" if unseen else ""
            raise UsageError(
                f"{self.game.name} cannot be set up from a diagram{why}. Give the moves from the start."
            )
        state = state if mover is None else self.with_mover(state, mover)
        if mover is not None and (found := self.game.movers(state)[0]) >= 0 and found != mover:
            raise UsageError(
                f"By the rules of {self.game.name}, seat {found} moves on this board. Leave out the mover."
            )
        return state

    def ends(self, states: States, moves: MoveLists) -> Ends:
        if self.game.secrets and not self.traits.moves_are_cells:  # to try a move could reveal something
            return np.full((2, len(moves.moves)), NOWHERE)
        if not self.traits.moves_are_cells:
            return self.seen_ends(states, moves)
        ends = self.claimed_ends(states, moves)
        if self.game.secrets:
            return np.where(ends == UNKNOWN, NOWHERE, ends)
        if ends[1].min(initial=0) == UNKNOWN:
            rows = np.flatnonzero(ends[1] == UNKNOWN)
            ends[:, rows] = self.seen_ends(states[moves.owners()[rows]], one_each(moves.moves[rows]))
        return ends

    def seen_ends(self, states: States, moves: MoveLists) -> Ends:
        """By playing each move and comparing the boards."""
        ends = np.empty((2, len(moves.moves)), np.int64)
        after = self.cell_rows(self.game.apply(states.repeat(np.diff(moves.offsets)), moves.moves))
        before, movers = self.cell_rows(states), self.game.movers(states)
        _compare(before, after, moves.offsets, movers, self.owners, self.grid.size, ends)
        return ends


@lean_kernel
def _compare(
    before: Codes, after: Codes, offsets: Moves, movers: Seats, owners: Seats, size: int, ends: Ends
) -> None:
    """A move lands where the mover's piece appears, on an empty cell if there is one."""
    for state in range(len(before)):
        for move in range(offsets[state], offsets[state + 1]):
            source = target = NOWHERE
            best = 0
            for cell in range(size):
                old, new = before[state, cell], after[move, cell]
                if old == new:
                    continue
                if new == EMPTY and owners[old] == movers[state]:
                    source = cell
                rank = 1 if new == EMPTY else 2 + (old == EMPTY) + 2 * (owners[new] == movers[state])
                if rank > best:
                    target, best = cell, rank
            ends[0, move], ends[1, move] = NOWHERE if source == target else source, target
