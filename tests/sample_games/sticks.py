"""Take one to three sticks; whoever takes the last wins. The mover is lost just when four divides the heap.

Its features need every kind of unit, and its text needs escaping.
"""

from dataclasses import dataclass

from gbdtbots.game import Position


@dataclass(frozen=True)
class Sticks(Position):
    heap: int = 21
    turn: int = 0

    def mover(self):
        return self.turn

    def legal_moves(self):
        return [take for take in (1, 2, 3) if take <= self.heap]

    def apply(self, move):
        return Sticks(self.heap - move, 1 - self.turn)

    def outcome(self):
        return None if self.heap else ((-1, 1) if self.turn == 0 else (1, -1))

    def features(self, seat):
        return {"rest": self.heap % 4, "debt": -self.heap, "sevenths": self.heap / 7, "constant": 5}

    def notation(self, move):
        return ["one", "=two", "<script>three</script>"][move - 1]

    def __str__(self):
        return f"</script></pre><b>{'|' * self.heap}"
