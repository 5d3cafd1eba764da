"""`Rules` without a grid, whose returns are not zero-sum. Its limit of plies ends many games."""

from gbdtbots.game import Rules


class Harvest(Rules):
    """Water (0 to 7) a bed, or pick (8) all that is ripe. The game ends at the third picking."""

    return_range = (0, 100)
    zero_sum = False
    max_plies = 20

    def start(self):
        self.beds = [0] * 8
        self.baskets = [0, 0]
        self.pickings = 0

    def legal_moves(self):
        return list(range(9))

    def play(self, move):
        if move < 8:
            self.beds[move] += 1
        else:
            self.baskets[self.turn] += sum(self.beds)
            self.beds = [0] * 8
            self.pickings += 1
        if self.pickings == 3:
            self.finish([5 * self.baskets[0], 5 * self.baskets[1]])
        self.turn = 1 - self.turn
