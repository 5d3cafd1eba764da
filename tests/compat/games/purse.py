"""Each turn, take one coin or throw a loaded die for up to three. Eight coins win."""

from dataclasses import dataclass, replace

from gbdtbots.game import CHANCE, Position

FACES = {"blank": (0, 4), "pair": (2, 1), "triple": (3, 2)}  # coins, weight


@dataclass(frozen=True)
class Purse(Position):
    has_chance = True

    first: int = 0
    second: int = 0
    turns: int = 0
    thrown: bool = False

    def mover(self):
        return CHANCE if self.thrown else self.turns % 2

    def legal_moves(self):
        return list(FACES) if self.thrown else ["take", "throw"]

    def probability(self, move):
        return FACES[move][1]

    def apply(self, move):
        if move == "throw":
            return replace(self, thrown=True)
        coins, seat = FACES[move][0] if self.thrown else 1, self.turns % 2
        return Purse(self.first + coins * (1 - seat), self.second + coins * seat, self.turns + 1)

    def outcome(self):
        if max(self.first, self.second) < 8:
            return None
        return (1, -1) if self.first > self.second else (-1, 1)

    def features(self, seat):
        coins = self.first, self.second
        return {"my_coins": coins[seat], "their_coins": coins[1 - seat]}

    def move_features(self, move):
        return {"is_safe": move == "take"}
