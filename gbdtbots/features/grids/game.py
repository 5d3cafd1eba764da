"""A game that may have a grid, and then gets its features, symmetries and pictures from it."""

from dataclasses import replace

from gbdtbots.features.grids import drawing
from gbdtbots.features.grids.board import GridBoard
from gbdtbots.features.grids.features import describe_grid
from gbdtbots.features.grids.lattice import Cells, images_of
from gbdtbots.features.grids.measures import cells_on_paths
from gbdtbots.features.grids.sight import Sight
from gbdtbots.features.grids.traits import Traits, mapped
from gbdtbots.features.groups import DescribedGame, Description
from gbdtbots.game import Board, Moves, States


class GridGame(DescribedGame):
    board: GridBoard | None = None
    sight: Sight
    """Only where there is a board."""
    _images: tuple[Cells, ...] = ()

    def adopt(
        self, board: GridBoard, traits: Traits, of_positions: Description, of_moves: Description
    ) -> None:
        """Describe the game by its grid, beside these groups of its own. Their columns keep their names."""
        self.board, self.sight = board, Sight(board, traits)
        if self.symmetries == 1:
            self._images = tuple(images_of(board.grid)[turn] for turn in traits.whole_symmetries)
            self.symmetries = len(self._images)
        self.describe(*map(Description.beside, describe_grid(self.sight), (of_positions, of_moves)))

    def transform(self, states: States, symmetry: int) -> States:
        if not (symmetry and self.board):
            return states
        images = self.board.with_cells(states, mapped(self.board.cells(states), self._images[symmetry]))
        assert images is not None
        return images

    def transform_moves(self, states: States, moves: Moves, symmetry: int) -> Moves:
        if not (symmetry and self.board):
            return moves
        images = self.board.mapped_moves(states, moves, self._images[symmetry])
        assert images is not None
        return images

    def draw(self, state: States) -> Board | None:
        if self.board is None:
            return None
        picture, grid = drawing.draw(self.board, state), self.board.grid
        if not self.board.goals or self.movers(state)[0] < 0:
            return picture
        reasons = {
            name: tuple(drawing.dot(grid, cell, seat) for cell in cells)
            for name, seat, cells in cells_on_paths(self.sight, state)
        }
        return replace(picture, reasons=reasons)
