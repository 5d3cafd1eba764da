"""Connect Four from its rules alone.

gbdtbots train examples/connect_four_rules.py gbdt --minutes 5
"""

from gbdtbots.game import EMPTY, OFF_BOARD, Grid, Rules

GRID = Grid(6, 7)


class ConnectFour(Rules):
    """Take turns to drop a disc into a column. Four of yours in a line win, also along a diagonal."""

    grid = GRID

    def legal_moves(self):
        return [column for column in range(GRID.columns) if self.cells[column] == EMPTY]

    def play(self, column):
        cell = column
        while (below := GRID.step(cell, 1, 0)) != OFF_BOARD and self.cells[below] == EMPTY:
            cell = below
        self.cells[cell] = self.turn + 1
        for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
            if self.run(cell, down, right) + self.run(cell, -down, -right) >= 3:
                self.win(self.turn)
                return
        if all(self.cells[top] != EMPTY for top in range(GRID.columns)):
            self.tie()
        self.turn = 1 - self.turn

    def run(self, cell, down, right):
        """How many of the mover's discs follow this cell in one direction."""
        count = 0
        while (cell := GRID.step(cell, down, right)) != OFF_BOARD and self.cells[cell] == self.turn + 1:
            count += 1
        return count

    def notation(self, column):
        return str(column + 1)
