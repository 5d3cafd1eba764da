"""A batch of boards as their movers see them: turned by the seat's view, with its own pieces first."""

import numpy as np

from gbdtbots.features.batch import Batch, move_counts
from gbdtbots.features.grids.board import NOWHERE, Ends, GridBoard
from gbdtbots.features.grids.geometry.byte_vectors import WIDTH
from gbdtbots.features.grids.geometry.planes import (
    FREE,
    NOBODYS,
    OTHER,
    OWN,
    Frame,
    Places,
    Plane,
    gather,
    lay_out,
)
from gbdtbots.features.grids.lattice import images_of
from gbdtbots.game import Codes, Feature, Moves
from gbdtbots.kernels.compiling import lean_kernel
from gbdtbots.seeds import derive_seed

VERSION = 1
"""Raise this whenever a grid's features would give a position other codes."""


class BoardView:
    """Pass its methods to `Batch.once`."""

    def __init__(self, board: GridBoard) -> None:
        traits = board.traits
        self.board, self.traits, self.grid, self.frame = board, traits, board.grid, Frame(board.grid)
        grid, seats = board.grid, board.game.seats
        self.images = np.array([images_of(grid)[view] for view in traits.views])
        """[seats, cells]: where each seat sees each cell."""
        self._places = self.frame.places[self.images]
        self.levels = 1 + seats * grid.kinds + grid.neutral
        """How many things a cell can hold. The margin is the next number."""
        self.piece_codes = np.tile(np.arange(256).clip(0, self.levels - 1).astype(np.uint8), (seats, 1))
        """[seats, 256]: what each seat calls each content of a cell."""
        for seat, owner, kind in np.ndindex(seats, seats, grid.kinds):
            self.piece_codes[seat, 1 + owner + kind * seats] = 1 + (owner - seat) % seats * grid.kinds + kind
        sides = [FREE, *[OWN] * grid.kinds, *[OTHER] * grid.kinds * (seats - 1), *[NOBODYS] * grid.neutral]
        self._sides = np.array(sides, np.uint8)[self.piece_codes]
        terms = (
            VERSION,
            grid.rows,
            grid.columns,
            grid.shape,
            grid.kinds,
            grid.neutral,
            seats,
            list(traits.views),
        )
        self._version = f"{derive_seed(repr(terms)):016x}"[:8]

    def feature(self, name: str, description: str, *depends_on: object, offset: int = 0) -> Feature:
        version = f"{derive_seed(self._version, repr(depends_on)):016x}"[:8] if depends_on else self._version
        return Feature(name, description, version, offset)

    def seats(self, batch: Batch) -> np.ndarray:
        return self.board.game.movers(batch.states)

    def cell_rows(self, batch: Batch) -> Codes:
        return self.board.cell_rows(batch.states)

    def pieces(self, batch: Batch) -> Plane:
        return self._plane(batch, self.piece_codes, self.levels)

    def sides(self, batch: Batch) -> Plane:
        plane: Plane = (
            batch.once(self.pieces)
            if self.levels == NOBODYS == 1 + self.board.game.seats
            else self._plane(batch, self._sides, NOBODYS)
        )
        return plane

    def _plane(self, batch: Batch, codes: Codes, margin: int) -> Plane:
        plane = self.frame.new_planes(-(-len(batch.states) // WIDTH), fill=margin)
        lay_out(batch.once(self.cell_rows), batch.once(self.seats), self._places, codes, plane)
        return plane

    # Moves

    def ends(self, batch: Batch) -> tuple[Ends, Places]:
        """In the mover's view, and where each lies in a plane. NOWHERE gets the place of the first cell."""
        assert batch.moves is not None
        ends = self.board.ends(batch.states, batch.moves)
        starts = np.empty_like(ends)
        _view(
            ends,
            batch.moves.offsets,
            batch.once(self.seats),
            self.images,
            self.frame.places,
            self.frame.size,
            starts,
        )
        return ends, starts

    def read_at(self, batch: Batch, planes: Codes, steps: Places, out: Codes, end: int = 1) -> None:
        """For each move, the bytes at these distances from where it lands or, with `end` 0, starts."""
        gather(planes.reshape(-1), batch.once(self.ends)[1][end], steps, out)
        if len(nowhere := batch.once(self._nowhere)[end]):
            out[:, nowhere] = self.levels

    def _nowhere(self, batch: Batch) -> list[Places]:
        sources, targets = batch.once(self.ends)[0]
        return [
            (ends == NOWHERE).nonzero()[0]
            for ends in (sources if self.traits.pieces_move else sources[:0], targets)
        ]

    @staticmethod
    def for_rows(batch: Batch, figures: Codes, out: Codes) -> None:
        """Each board's [figures, boards] into its row, or into those of its moves."""
        figures = figures[:, : len(batch.states)]
        out[:] = figures if batch.moves is None else figures.repeat(batch.once(move_counts), axis=1)


@lean_kernel
def _view(
    ends: Ends, offsets: Moves, seats: Places, images: Places, places: Places, size: int, starts: Places
) -> None:
    for end in range(2):
        for board in range(len(seats)):
            first, image = board // WIDTH * size + board % WIDTH, images[seats[board]]
            for row in range(np.uint64(offsets[board]), np.uint64(offsets[board + 1])):
                cell = ends[end, row]
                seen = image[np.uint64(max(cell, 0))]
                ends[end, row], starts[end, row] = (
                    NOWHERE if cell < 0 else seen,
                    first + places[np.uint64(seen)],
                )
