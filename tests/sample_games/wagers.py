"""Three seats, loaded dice and a sum that is not zero, in a game small enough for an exact expectimax."""

from dataclasses import dataclass

from gbdtbots.game import CHANCE, Position

ORDER = (0, 1, 2, 0)


@dataclass(frozen=True)
class Wagers(Position):
    """Save 2, rob the next seat of 3 if it has 6, roll a die and gain what it shows, or pay 1 to roll two."""

    seats = 3
    return_range = (0, 20)
    zero_sum = False
    has_chance = True

    coins: tuple[int, ...] = (3, 2, 1)
    turn: int = 0
    dice: int = 0

    def mover(self):
        return CHANCE if self.dice else ORDER[self.turn]

    def legal_moves(self):
        return [1, 2, 3, 4] if self.dice else ["save", "rob", "one", "two"]

    def probability(self, move):
        return {1: 11, 2: 5, 3: 2, 4: 3}[move]

    def apply(self, move):
        seat, coins = ORDER[self.turn], list(self.coins)
        dice = {"one": 1, "two": 2}.get(move, max(self.dice - 1, 0))
        loot = 3 * (move == "rob" and coins[(seat + 1) % 3] >= 6)
        coins[(seat + 1) % 3] -= loot
        coins[seat] += {"save": 2, "rob": loot, "one": 0, "two": -1}.get(move, move)
        return Wagers(tuple(coins), self.turn + (not dice), dice)

    def outcome(self):
        return self.coins if self.turn == len(ORDER) else None

    def features(self, seat):
        return {"turn": self.turn} | {f"coins_{later}": self.coins[(seat + later) % 3] for later in range(3)}
