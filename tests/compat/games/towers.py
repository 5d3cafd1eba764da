"""`Rules` with a grid, fields beside it and a feature of its own."""

from gbdtbots.game import EMPTY, Grid, Rules

GRID = Grid(4, 4)


class Towers(Rules):
    """A tower scores a point for each of your towers beside it. Never build in the last tower's row."""

    grid = GRID

    def start(self):
        self.points = [0, 0]
        self.barred_row = -1

    def legal_moves(self):
        return [c for c in range(16) if self.cells[c] == EMPTY and c // 4 != self.barred_row]

    def play(self, cell):
        self.cells[cell] = self.turn + 1
        self.points[self.turn] += sum(self.cells[near] == self.turn + 1 for near in GRID.neighbours(cell))
        self.barred_row = cell // 4
        self.turn = 1 - self.turn
        if self.cells.count(EMPTY) == 4:
            if self.points[0] == self.points[1]:
                self.tie()
            else:
                self.win(0 if self.points[0] > self.points[1] else 1)

    def features(self, seat):
        return {"lead in points": self.points[seat] - self.points[1 - seat], "share": self.points[seat] / 7}
