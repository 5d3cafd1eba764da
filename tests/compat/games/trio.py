"""A `Position` with a grid and a feature of its own."""

from dataclasses import dataclass

from gbdtbots.game import Grid, Position

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


@dataclass(frozen=True)
class Trio(Position):
    grid = Grid(3, 3)

    cells: tuple[int, ...] = (0,) * 9
    turn: int = 0

    def mover(self):
        return self.turn

    def legal_moves(self):
        return [cell for cell in range(9) if not self.cells[cell]]

    def apply(self, move):
        return Trio((*self.cells[:move], self.turn + 1, *self.cells[move + 1 :]), 1 - self.turn)

    def outcome(self):
        for mark, result in (1, (1, -1)), (2, (-1, 1)):
            if any(all(self.cells[cell] == mark for cell in line) for line in LINES):
                return result
        return None if 0 in self.cells else (0, 0)

    def features(self, seat):
        return {"has_centre": self.cells[4] == seat + 1}
