from dataclasses import dataclass

from gbdtbots.game import PASS, Grid, Position


@dataclass(frozen=True)
class Racers(Position):
    """Step to a free hexagon, or pass. The first to reach the far row wins, and 30 moves are a draw."""

    grid = Grid(4, 3, shape="hex")
    cells: tuple[int, ...] = (2, 0, 2) + (0,) * 6 + (1, 0, 1)
    played: int = 0

    def mover(self):
        return self.played % 2

    def legal_moves(self):
        own = [cell for cell, held in enumerate(self.cells) if held == self.mover() + 1]
        steps = [(cell, to) for cell in own for to in self.grid.neighbours(cell) if not self.cells[to]]
        return [*steps, (PASS, PASS)]

    def apply(self, move):
        cells = list(self.cells)
        cells[move[0]], cells[move[1]] = cells[move[1]], cells[move[0]]
        return Racers(tuple(cells), self.played + 1)

    def outcome(self):
        if 1 in self.cells[:3] or 2 in self.cells[9:]:
            return (1, -1) if 1 in self.cells[:3] else (-1, 1)
        return (0, 0) if self.played == 30 else None
