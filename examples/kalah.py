"""Kalah with six pits a side and four seeds a pit.

A move sows the seeds of one of your pits anticlockwise, skipping the opponent's store. If the last seed
lands in your store, you move again. If it lands in an empty pit of yours and the pit opposite holds seeds,
you capture both. Once either side is empty, whoever has more seeds on their half of the board wins.
"""

from dataclasses import dataclass

from gbdtbots.game import Board, Position, Shape, Target

STORE = 6


@dataclass(frozen=True)
class Kalah(Position):
    # Each seat's six pits in the order of sowing, then its store.
    sides: tuple[tuple[int, ...], ...] = ((4, 4, 4, 4, 4, 4, 0), (4, 4, 4, 4, 4, 4, 0))
    turn: int = 0

    def mover(self):
        return self.turn

    def legal_moves(self):
        return [pit + 1 for pit in range(6) if self.sides[self.turn][pit]]

    def apply(self, move):
        # The mover's pits and store, then the opponent's pits and, never sown, their store.
        ring = [*self.sides[self.turn], *self.sides[1 - self.turn]]
        pit = move - 1
        seeds, ring[pit] = ring[pit], 0
        for _ in range(seeds):
            pit = (pit + 1) % 13
            ring[pit] += 1
        if pit < STORE and ring[pit] == 1 and ring[12 - pit]:
            ring[STORE] += 1 + ring[12 - pit]
            ring[pit] = ring[12 - pit] = 0
        mine, theirs = tuple(ring[:7]), tuple(ring[7:])
        sides = (mine, theirs) if self.turn == 0 else (theirs, mine)
        return type(self)(sides, self.turn if pit == STORE else 1 - self.turn)

    def outcome(self):
        first, second = self.sides
        if any(first[:STORE]) and any(second[:STORE]):
            return None
        lead = sum(first) - sum(second)
        return (1, -1) if lead > 0 else (-1, 1) if lead < 0 else (0, 0)

    def features(self, seat):
        mine, theirs = self.sides[seat], self.sides[1 - seat]
        return {"my_seeds": sum(mine[:STORE]), "their_seeds": sum(theirs[:STORE]), "my_store": mine[STORE]}

    def __str__(self):
        first, second = ([f"{seeds:2}" for seeds in side] for side in self.sides)
        top, bottom = " ".join(reversed(second[:STORE])), " ".join(first[:STORE])
        return f"   {top}\n{second[STORE]}{' ' * 19}{first[STORE]}\n   {bottom}"

    def draw(self):
        shapes, targets = [], []
        for seat, side in enumerate(self.sides):
            shapes.append(Shape("square", 7 * (1 - seat), 0, 1, 2, seat=seat, text=str(side[STORE])))
            for pit in range(6):
                x, y = (1 + pit, 1) if seat == 0 else (6 - pit, 0)
                shapes.append(Shape("hole", x + 0.05, y + 0.05, 0.9, 0.9, text=str(side[pit])))
                if seat == self.turn and side[pit] and self.outcome() is None:
                    preview = Shape("piece", x + 0.05, y + 0.05, 0.9, 0.9, seat=seat, text=str(side[pit]))
                    targets.append(Target(str(pit + 1), x, y, 1, 1, preview))
        return Board(8, 2, tuple(shapes), tuple(targets))


def create(seeds=4):
    """`kalah.py:seeds=3` is the game with three seeds a pit."""

    class Variant(Kalah):
        @classmethod
        def start(cls):
            return cls(((seeds,) * 6 + (0,),) * 2)

    return Kalah if seeds == 4 else Variant
