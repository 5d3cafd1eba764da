"""What an adapter gives the feature builder: rules, cells and raw numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from gbdtbots.features.batch import Batch, move_counts
from gbdtbots.features.grids.board import GridBoard
from gbdtbots.features.groups import GroupedGame
from gbdtbots.game import OVER, MoveLists, Moves, Seats, States

Numbers = NDArray[np.float64]
Words = NDArray[np.int64]


@dataclass(frozen=True)
class Offer:
    """The names of an adapter's raw numbers, and their prices. See `Group.price`."""

    own: tuple[str, ...] = ()
    """The columns of `own_numbers`."""
    of_moves: tuple[str, ...] = ()
    """The columns of `move_numbers`."""
    field_starts: Mapping[str, int] = field(default_factory=dict)
    """Where each field begins in a row of `field_words`."""
    after: tuple[str, ...] | None = None
    """The columns of `numbers_after`, which are among `own`. None where a move may not be tried."""
    changing: tuple[str, ...] = ()
    """Those of `after` whose change is a feature too."""
    foreseen: tuple[str, ...] = ()
    """The columns of `numbers_after` where `after` is None. They come from the mover's view alone."""
    before_prefix: str = "before_"
    """Without a look ahead, a move's row repeats its position's numbers under this prefix."""
    counts_moves: bool = False
    """Whether listing moves is quick enough for their count to be a feature."""
    own_price: float = 0.0
    moves_price: float = 0.0
    look_ahead_price: float = 0.0


class RawGame(GroupedGame):
    """Every table is C-contiguous."""

    board: GridBoard | None = None

    def own_numbers(self, states: States, seats: Seats) -> Numbers:
        """[n, own], as these seats see each state."""
        raise NotImplementedError

    def move_numbers(self, batch: Batch) -> Numbers:
        """[total, of_moves]"""
        raise NotImplementedError

    def field_words(self, states: States) -> Words:
        """[n, any width]"""
        raise NotImplementedError

    # Pass the methods below to `Batch.once`.

    def seats_to_move(self, batch: Batch) -> Seats:
        return self.movers(batch.states)

    def moving_seats(self, batch: Batch) -> Seats:
        """[total]: who makes each move."""
        return batch.once(self.seats_to_move).repeat(batch.once(move_counts))

    def children(self, batch: Batch) -> States:
        """[total]: the state after each move."""
        return self.apply(batch.states.repeat(batch.once(move_counts)), batch.lists.moves)

    def sequels(self, batch: Batch) -> Numbers:
        """[total, 2]: whether the mover has the next move too, and its result if the move ends the game."""
        children, seats = batch.once(self.children), batch.once(self.moving_seats)
        movers, found = self.movers(children), np.zeros((len(children), 2))
        found[:, 0] = movers == seats
        if len(over := (movers == OVER).nonzero()[0]):
            found[over, 1] = self.returns(children.take(over))[np.arange(len(over)), seats[over]]
        return found

    def numbers_after(self, batch: Batch) -> Numbers:
        """[total, after], for the seat that moved."""
        return self.own_numbers(batch.once(self.children), batch.once(self.moving_seats))

    def moves_if_any(self, states: States) -> MoveLists:
        """As `legal_moves`, with an empty list for a finished game."""
        going, counts = self.movers(states) != OVER, np.zeros(len(states) + 1, np.int32)
        legal = self.legal_moves(states.compress(going))
        counts[1:][going] = np.diff(legal.offsets)
        return MoveLists(counts.cumsum(dtype=np.int32), legal.moves)

    def moves_as_if(self, states: States, later: int) -> MoveLists:
        """Those of the seat so much after the mover. It is asked only where `MoveForm.lists_any_seat`."""
        raise NotImplementedError

    def first_parts(self, moves: Moves) -> Moves:
        """It is asked only where there are `MoveForm.kinds`."""
        raise NotImplementedError
