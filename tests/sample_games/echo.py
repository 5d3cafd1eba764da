"""A game for one seat."""

from dataclasses import dataclass

from gbdtbots.game import CHANCE, Position


@dataclass(frozen=True)
class Echo(Position):
    """One seat sees a roll, and earns 10 for repeating it."""

    seats = 1
    return_range = (0, 10)
    zero_sum = False
    has_chance = True

    moves: tuple[int, ...] = ()

    def mover(self):
        return 0 if self.moves else CHANCE

    def legal_moves(self):
        return [1, 2, 3]

    def apply(self, move):
        return Echo((*self.moves, move))

    def outcome(self):
        return (10 * (self.moves[0] == self.moves[1]),) if len(self.moves) == 2 else None

    def features(self, seat):
        return {"roll": self.moves[0]}
