from gbdtbots.game import CHANCE, EMPTY, Grid, Rules


class Orchard(Rules):
    """Plant trees, and score for each two of yours that touch. Frost blocks a cell each round."""

    zero_sum = False
    return_range = (0, 24)

    def __init__(self, seats=3, frost=0):
        self.seats, self.frost, self.grid = seats, frost, Grid(4, 4, neutral=1)

    def start(self):
        self.scores = [0] * self.seats

    def legal_moves(self):
        return [cell for cell in range(self.grid.size) if self.cells[cell] == EMPTY]

    def play(self, cell):
        if self.turn == CHANCE:
            self.cells[cell], self.turn = self.seats + 1, 0
        else:
            self.cells[cell] = self.turn + 1
            self.scores[self.turn] += sum(
                [self.cells[near] == self.turn + 1 for near in self.grid.neighbours(cell)]
            )
            self.turn = CHANCE if self.frost and self.turn == self.seats - 1 else (self.turn + 1) % self.seats
        if len(self.legal_moves()) <= 4:
            self.finish(self.scores)
