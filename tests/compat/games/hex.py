"""Hex on a small board. The file is named as a built-in game may be, and the fields as hooks may be."""

from dataclasses import dataclass

from gbdtbots.game import Position


@dataclass(frozen=True)
class SmallHex(Position):
    cells: tuple[int, ...] = (0,) * 9
    grid: tuple[int, int] = (3, 3)

    def mover(self):
        return sum(self.cells)

    def legal_moves(self):
        return [at for at, stone in enumerate(self.cells) if not stone]

    def apply(self, move):
        return SmallHex((*self.cells[:move], 1 - 2 * self.mover(), *self.cells[move + 1 :]))

    def lines_spanned(self, seat):
        width = self.grid[1]
        spots = [complex(*divmod(at, width)) for at, stone in enumerate(self.cells) if stone == 1 - 2 * seat]
        line = {spot: int(spot.imag if seat else spot.real) for spot in spots}
        group = {spot for spot in spots if line[spot] == 0}
        for _ in spots:
            group |= {a for a in spots for b in group if a - b in (1, -1, 1j, -1j, 1 - 1j, 1j - 1)}
        return len({line[spot] for spot in group})

    def outcome(self):
        lead = (self.lines_spanned(0) == self.grid[0]) - (self.lines_spanned(1) == self.grid[1])
        return (lead, -lead) if lead else None

    def features(self, seat):
        return {
            "span_lead": self.lines_spanned(seat) - self.lines_spanned(1 - seat),
            "centre": self.cells[4] * (1 - 2 * seat),
            "free_share": self.cells.count(0) / 9,
        }
