"""Hex on 7x7 as a `Position` with a grid and no features, to measure what interpreted rules learn."""

from dataclasses import dataclass

from gbdtbots.game import Grid, Position

SIZE = 7
STEPS = ((0, 1), (1, 0), (1, -1), (0, -1), (-1, 0), (-1, 1))


@dataclass(frozen=True)
class Hex(Position):
    grid = Grid(SIZE, SIZE, shape="hex")
    cells: tuple[int, ...] = (0,) * (SIZE * SIZE)

    def mover(self):
        return (SIZE * SIZE - self.cells.count(0)) % 2

    def legal_moves(self):
        return [cell for cell, piece in enumerate(self.cells) if not piece]

    def apply(self, move):
        return Hex((*self.cells[:move], self.mover() + 1, *self.cells[move + 1 :]))

    def outcome(self):
        """The first seat joins the top row to the bottom one, and the second joins the sides."""
        seat = 1 - self.mover()
        stones = {divmod(cell, SIZE) for cell, piece in enumerate(self.cells) if piece == seat + 1}
        frontier = [stone for stone in stones if stone[seat] == 0]
        while frontier:
            row, column = stone = frontier.pop()
            if stone[seat] == SIZE - 1:
                return (1, -1) if seat == 0 else (-1, 1)
            touching = stones & {(row + down, column + across) for down, across in STEPS}
            stones -= touching
            frontier += touching
        return None
