"""Othello, also known as Reversi."""

from gbdtbots.game import EMPTY, OFF_BOARD, PASS, Grid, Rules

GRID = Grid(8, 8)


def ray(cell: int, down: int, right: int) -> list[int]:
    near = GRID.step(cell, down, right)
    return [] if near == OFF_BOARD else [near, *ray(near, down, right)]


RAYS = [ray(cell, *direction) for cell in range(GRID.size) for direction in GRID.directions]
"""Eight for each cell: the cells from there to the edge."""


class Othello(Rules):
    """Put down a disc so that it traps a straight line of the other's discs against one of your own.

    The trapped discs become yours. If you cannot trap any, you pass. When neither player can move, the one
    with more discs wins.
    """

    grid = GRID
    max_plies = 128

    def start(self) -> None:
        self.cells[GRID.cell(3, 4)] = self.cells[GRID.cell(4, 3)] = 1
        self.cells[GRID.cell(3, 3)] = self.cells[GRID.cell(4, 4)] = 2

    def trapped(self, line: int, seat: int) -> int:
        """How many discs the seat would turn along one of the rays."""
        for count, cell in enumerate(RAYS[line]):
            if self.cells[cell] != 2 - seat:
                return count if self.cells[cell] != EMPTY else 0
        return 0

    def may_take(self, cell: int, seat: int) -> bool:
        return self.cells[cell] == EMPTY and any(self.trapped(8 * cell + way, seat) for way in range(8))

    def can_move(self, seat: int) -> bool:
        return any(self.may_take(cell, seat) for cell in range(GRID.size))

    def legal_moves(self) -> list[int]:
        return [cell for cell in range(GRID.size) if self.may_take(cell, self.turn)] or [PASS]

    def play(self, move: int) -> None:
        if move != PASS:
            self.cells[move] = self.turn + 1
            for line in range(8 * move, 8 * move + 8):
                for step in range(self.trapped(line, self.turn)):
                    self.cells[RAYS[line][step]] = self.turn + 1
        self.turn = 1 - self.turn
        if not self.can_move(self.turn) and not self.can_move(1 - self.turn):
            lead = self.cells.count(1) - self.cells.count(2)
            if lead == 0:
                self.tie()
            else:
                self.win(0 if lead > 0 else 1)

    def caption(self, seat: int) -> str:
        discs = self.cells.count(seat + 1)
        return "1 disc" if discs == 1 else f"{discs} discs"
