"""A race to 11 in steps of 1 to 3. Whoever lands on 3, 6 or 8 moves again, and whoever reaches 11 wins."""

from dataclasses import dataclass

from gbdtbots.game import Position


@dataclass(frozen=True)
class Relay(Position):
    total: int = 0
    turn: int = 0

    def mover(self):
        return self.turn

    def legal_moves(self):
        return [step for step in (1, 2, 3) if self.total + step <= 11]

    def apply(self, move):
        total = self.total + move
        return Relay(total, self.turn if total in (3, 6, 8, 11) else 1 - self.turn)

    def outcome(self):
        return None if self.total < 11 else (1 - 2 * self.turn, 2 * self.turn - 1)

    def features(self, seat):
        return {"total": self.total, "to_move": seat == self.turn}
