"""Take one to three stones from one heap. Whoever takes the last stone wins.

Change the class below into your own game, then run:

    gbdtbots check my_game.py
    gbdtbots train my_game.py gbdt 6

`help(gbdtbots.game.Position)` lists what else a game may have: symmetries, a heuristic, dice, more seats.
"""

from dataclasses import dataclass

from gbdtbots.game import Position


@dataclass(frozen=True)
class MyGame(Position):
    # The defaults are the starting position.
    heaps: tuple[int, ...] = (5, 7, 10)
    turn: int = 0

    def mover(self) -> int:
        """The seat to move: 0 or 1."""
        return self.turn

    def legal_moves(self) -> list[tuple[int, int]]:
        """A move can be a number, a string or a tuple. Here it is (heap, stones)."""
        return [(heap, take) for heap, size in enumerate(self.heaps) for take in (1, 2, 3) if take <= size]

    def apply(self, move: tuple[int, int]) -> "MyGame":
        """A new position. This one stays as it is."""
        heap, take = move
        heaps = list(self.heaps)
        heaps[heap] -= take
        return MyGame(tuple(heaps), 1 - self.turn)

    def outcome(self) -> tuple[int, int] | None:
        """None while the game goes on, then each seat's result from -1 to 1."""
        if any(self.heaps):
            return None
        return (-1, 1) if self.turn == 0 else (1, -1)

    def features(self, seat: int) -> dict[str, float]:
        """All that the bot knows about how `seat` stands. Better features make a stronger bot."""
        small, middle, large = sorted(size % 4 for size in self.heaps)
        return {"stones": sum(self.heaps), "small_rest": small, "middle_rest": middle, "large_rest": large}

    def notation(self, move: tuple[int, int]) -> str:
        """Optional: a move as people type it."""
        heap, take = move
        return f"{'abc'[heap]}{take}"

    def __str__(self) -> str:
        """Optional: the board as text."""
        return "\n".join(f"{name} {'o' * size}" for name, size in zip("abc", self.heaps, strict=True))
