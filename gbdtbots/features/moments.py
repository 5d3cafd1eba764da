"""The raw tables of a batch's positions, or of the positions that its moves lead to."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbdtbots.features.batch import Batch
from gbdtbots.features.formulas import Formula, Source
from gbdtbots.features.raw import RawGame, Words
from gbdtbots.game import Codes, MoveLists, States
from gbdtbots.game.description import Description
from gbdtbots.kernels.compiling import kernel

COUNTED_AT_ONCE = 16384
"""Positions. On a large board, the replies to all moves of a batch would fill the memory."""


class Moment:
    """Now, or `after` each move. Each source is made once, so that a batch computes it once."""

    def __init__(self, game: RawGame, description: Description, after: bool) -> None:
        self._game, self._description, self._after = game, description, after
        regions = description.grid.regions if description.grid else ()
        self.region_count = len(regions)
        self._region_of = np.full(game.board.grid.size + 1 if game.board else 1, len(regions))
        """For each cell and, last, for a move that lands nowhere."""
        for number, cells in enumerate(regions):
            self._region_of[list(cells)] = number
        self.words = self._source(game.field_words, np.int64)
        self._tallies = [self._tally(later) for later in range(game.seats)]

    def states(self, batch: Batch) -> States:
        return batch.once(self._game.children) if self._after else batch.states

    def _source(self, read: Callable[[States], NDArray[Any]], kind: type) -> Source:
        return Source(lambda batch: read(self.states(batch)), kind, self._after)

    @cached_property
    def cells(self) -> Source:
        assert self._game.board is not None
        return self._source(self._game.board.cell_rows, np.uint8)

    @cached_property
    def pieces_by_region(self) -> Source:
        """Column `region * seats + seat` counts that seat's pieces there."""
        board, seats = self._game.board, self._game.seats
        assert board is not None

        def count(states: States) -> Words:
            return _count_pieces(
                board.cell_rows(states), self._region_of, board.owners, seats, self.region_count
            )

        return self._source(count, np.int64)

    def _tally(self, later: int) -> Source:
        """The moves of whoever is to move or, if it were their turn, of a `later` seat."""
        game, kinds = self._game, np.array(self._description.moves.kinds, np.int64)

        def count(states: States) -> Words:
            if len(states) > COUNTED_AT_ONCE:
                return np.concatenate(list(map(count, np.array_split(states, 2))))
            moves = game.moves_as_if(states, later) if later else game.moves_if_any(states)
            firsts = game.first_parts(moves.moves) if len(kinds) else moves.moves[:0]
            if self.region_count and game.board and not later:
                regions = self._region_of[game.board.ends(states, moves)[1]]
            else:
                regions = self._region_of[:0]
            return _count_moves(moves, firsts, kinds, regions, 0 if later else self.region_count)

        return self._source(count, np.int64)

    def move_count(self, later: int = 0) -> Formula:
        return self._tallies[later].at(0)

    def moves_of_kind(self, kind: int, later: int = 0) -> Formula:
        return self._tallies[later].at(1 + kind)

    def moves_in_region(self, real: Formula) -> Formula:
        return self._tallies[0].at(2 + len(self._description.moves.kinds), real)

    def only_region(self) -> Formula:
        """The real region in which all the moves land, or the count of regions if there is no such one."""
        return self._tallies[0].at(1 + len(self._description.moves.kinds))


@kernel
def _count_pieces(
    cells: Codes, region_of: Words, owners: NDArray[np.int8], seats: int, regions: int
) -> Words:
    counts = np.zeros((len(cells), (regions + 1) * seats), np.int64)
    for board in range(len(cells)):
        for cell in range(len(region_of) - 1):
            owner = owners[cells[board, cell]]
            counts[board, region_of[cell] * seats + max(owner, 0)] += owner >= 0
    return counts


@kernel
def _count_moves(
    moves: MoveLists, firsts: NDArray[np.int32], kinds: Words, regions: Words, count: int
) -> Words:
    """For each position: all its moves, those of each kind, their only region, and those in each region."""
    offsets, only = moves.offsets, 1 + len(kinds)
    counts = np.zeros((len(offsets) - 1, only + count + 2), np.int64)
    for state in range(len(counts)):
        start, end = offsets[state], offsets[state + 1]
        counts[state, 0], counts[state, only] = end - start, count
        for kind in range(len(kinds)):
            for row in range(start, end):
                counts[state, 1 + kind] += firsts[row] == kinds[kind]
        if count and end > start:
            for row in range(start, end):
                counts[state, only + 1 + regions[row]] += 1
            if counts[state, only + 1 + regions[start]] == end - start:
                counts[state, only] = regions[start]
    return counts


@kernel
def count_changes(before: Codes, after: Codes, offsets: NDArray[np.int32], size: int) -> Words:
    """[moves, 1]: how many cells differ between each child's row and its parent's."""
    counts = np.empty((len(after), 1), np.int64)
    for parent in range(len(before)):
        for child in range(offsets[parent], offsets[parent + 1]):
            changed = np.int16(0)
            for cell in range(np.uint64(size)):
                changed += np.int16(before[parent, cell] != after[child, cell])
            counts[child, 0] = changed
    return counts
