"""A game small enough to work out by hand."""

from dataclasses import dataclass

from gbdtbots.game import CHANCE, Position


@dataclass(frozen=True)
class Relay(Position):
    """Three seats and a die move in a fixed, uneven order, and no move matters."""

    seats = 3
    return_range = (0, 8)
    zero_sum = False
    has_chance = True
    ORDER = (0, CHANCE, 1, 0, 0, 2, 1, 0)

    ply: int = 0

    def mover(self):
        return self.ORDER[self.ply]

    def legal_moves(self):
        return ["a", "b", "c"]

    def apply(self, move):
        return Relay(self.ply + 1)

    def outcome(self):
        return (8, 0, 6) if self.ply == len(self.ORDER) else None

    def features(self, seat):
        return {"ply": self.ply}

    def heuristic(self, seat):
        return self.ply / 10
