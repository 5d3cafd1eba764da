"""Outposts: two scouts leave camps behind them, and race to claim districts."""

from gbdtbots.game import EMPTY, OFF_BOARD, Field, Grid, Rules

SIDE, CLAIM, GOAL, REACH = 9, 4, 5, 3
DISTRICT_OF = [cell // SIDE // 3 * 3 + cell % SIDE // 3 for cell in range(SIDE * SIDE)]
DISTRICTS = [[cell for cell, place in enumerate(DISTRICT_OF) if place == district] for district in range(9)]
GRID = Grid(SIDE, SIDE, regions=DISTRICTS)
NONE = -1


class Outposts(Rules):
    """Your scout goes one to three cells straight or diagonally, and pitches a camp where it stops.

    It may pass your own camps but not your opponent's, and must stop on an empty cell. It may not stop in the
    district where the other scout has just stopped, which is under watch. A scout that has no such journey,
    as at the start, is dropped on any empty cell that is not watched, or on any at all if there is no other.
    The first to have four camps in one of the nine districts owns it for good. Five districts win.
    """

    grid = GRID
    fields = {
        "scouts": Field(per="seat", holds="cell", means="Where each scout stands."),
        "watched": Field(holds="region", means="The district in which the mover may not stop."),
        "owners": Field(per="region", holds="seat", means="Who has claimed each district."),
    }

    def start(self):
        self.scouts = [NONE, NONE]
        self.watched = NONE
        self.owners = [NONE] * len(DISTRICTS)

    def is_open(self, cell):
        return self.cells[cell] == EMPTY and DISTRICT_OF[cell] != self.watched

    def journeys(self):
        scout, enemy = self.scouts[self.turn], 2 - self.turn
        if scout == NONE:
            return
        for down, right in GRID.directions:
            for distance in range(1, REACH + 1):
                cell = GRID.step(scout, distance * down, distance * right)
                if cell == OFF_BOARD or self.cells[cell] == enemy:
                    break
                if self.is_open(cell):
                    yield cell

    def legal_moves(self):
        return (
            list(self.journeys())
            or [cell for cell in range(GRID.size) if self.is_open(cell)]
            or [cell for cell in range(GRID.size) if self.cells[cell] == EMPTY]
        )

    def play(self, cell):
        me, district = self.turn, DISTRICT_OF[cell]
        self.cells[cell] = me + 1
        self.scouts[me] = cell
        self.watched = district
        camps = sum(self.cells[other] == me + 1 for other in DISTRICTS[district])
        if self.owners[district] == NONE and camps >= CLAIM:
            self.owners[district] = me
        self.turn = 1 - me
        if self.owners.count(me) >= GOAL:
            self.win(me)

    def notation(self, cell):
        return GRID.name(cell)
