"""Four in a row on a board of 6 by 6 squares.

Change the class below into your own game, then run:

    gbdtbots check my_game.py
    gbdtbots train my_game.py gbdt --minutes 5

The methods are compiled, so keep to whole numbers, tuples, lists and loops. For `print` or a debugger, set
`compiled = False` in the class. `help(gbdtbots.game.Rules)` lists what else a game may have.
"""

from gbdtbots.game import EMPTY, OFF_BOARD, Grid, Rules

GRID = Grid(6, 6)
LINE = 4


class MyGame(Rules):
    """Take turns to put a piece on an empty square. Four of yours in a line win."""

    grid = GRID

    def start(self) -> None:
        """`self.cells` is empty and `self.turn` is 0. Put pieces down here, or set numbers of your own."""

    def legal_moves(self) -> list[int]:
        """A move is a number or a tuple of numbers. A cell is a placing, and a pair of cells a step."""
        return [cell for cell in range(GRID.size) if self.cells[cell] == EMPTY]

    def play(self, move: int) -> None:
        """Change the position, end the game if it is over, and say whose turn it is."""
        self.cells[move] = self.turn + 1
        if any(
            self.run(move, down, right) + self.run(move, -down, -right) + 1 >= LINE
            for down, right in GRID.directions
        ):
            self.win(self.turn)
        elif EMPTY not in self.cells:
            self.tie()
        self.turn = 1 - self.turn

    def run(self, cell: int, down: int, right: int) -> int:
        """How many of the mover's pieces follow this cell in one direction."""
        count, near = 0, GRID.step(cell, down, right)
        while near != OFF_BOARD and self.cells[near] == self.turn + 1:
            count, near = count + 1, GRID.step(near, down, right)
        return count
