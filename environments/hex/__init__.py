"""Hex, 11 by 11 or `hex:size=N`, with no swap."""

from gbdtbots.game import EMPTY, Grid, Rules


class Hex(Rules):
    """Take turns to put a stone on an empty cell.

    The first player wins by joining the top and the bottom edge with a chain of stones, and the second by
    joining the left and the right. There are no draws.
    """

    grid: Grid

    def __init__(self, size: int = 11) -> None:
        self.grid = Grid(size, size, shape="hex")

    def legal_moves(self) -> list[int]:
        return [cell for cell in range(self.grid.size) if self.cells[cell] == EMPTY]

    def play(self, move: int) -> None:
        self.cells[move] = self.turn + 1
        if self.joins_edges(move):
            self.win(self.turn)
        self.turn = 1 - self.turn

    def joins_edges(self, start: int) -> bool:
        """Whether the chain through this stone reaches both of its owner's edges."""
        stone, lowest, highest = self.cells[start], self.grid.rows, 0
        chain = [start]
        self.cells[start] = EMPTY  # lifted, so that no stone is counted twice
        for cell in chain:
            line = self.grid.row(cell) if self.turn == 0 else self.grid.column(cell)
            lowest, highest = min(lowest, line), max(highest, line)
            for near in self.grid.neighbours(cell):
                if self.cells[near] == stone:
                    self.cells[near] = EMPTY
                    chain.append(near)
        for cell in chain:
            self.cells[cell] = stone
        return lowest == 0 and highest == self.grid.rows - 1
