"""Breakthrough: a race of pawns on 8 by 8 squares."""

from collections.abc import Iterator

from gbdtbots.game import EMPTY, OFF_BOARD, Grid, Rules

GRID = Grid(8, 8, first_row="bottom")
FORWARD = (-1, 1)
LAST_ROW = (0, GRID.rows - 1)


class Breakthrough(Rules):
    """Move a pawn one square forward, straight or diagonally. It captures only diagonally.

    The first player to reach the far row wins, as does one who captures every pawn of the other.
    """

    grid = GRID
    max_plies = 210

    def start(self) -> None:
        for cell in range(2 * GRID.columns):
            self.cells[cell], self.cells[GRID.size - 1 - cell] = 2, 1

    def legal_moves(self) -> Iterator[tuple[int, int]]:
        own = self.turn + 1
        for source in range(GRID.size):
            if self.cells[source] == own:
                for side in (-1, 0, 1):
                    target = GRID.step(source, FORWARD[self.turn], side)
                    if target != OFF_BOARD and (
                        self.cells[target] != own if side else self.cells[target] == EMPTY
                    ):
                        yield source, target

    def play(self, move: tuple[int, int]) -> None:
        source, target = move
        self.cells[source], self.cells[target] = EMPTY, self.turn + 1
        if GRID.row(target) == LAST_ROW[self.turn] or 2 - self.turn not in self.cells:
            self.win(self.turn)
        self.turn = 1 - self.turn
