"""Provinces: majorities in regions of unequal size and worth."""

from gbdtbots.game import EMPTY, OFF_BOARD, PASS, Field, Grid, Rules

MAP = "AAABBBB AAABBCC DDEEECC DDEEECC DFFFGGG HHFFGGG".replace(" ", "")
PROVINCES = [[cell for cell, letter in enumerate(MAP) if letter == name] for name in "ABCDEFGH"]
WORTH = [5, 4, 6, 3, 8, 4, 5, 2]
GRID = Grid(6, 7, regions=PROVINCES)
ROUNDS, ACTIONS, LEVY = 3, 16, 5


class Provinces(Rules):
    """Hold the most cells in a province to earn its worth. Equal numbers earn nothing.

    The provinces, in the order of their first cells, are worth 5, 4, 6, 3, 8, 4, 5 and 2. There are three
    rounds of eight turns each, and each round gives both seats five more knights. In a turn, place a knight
    on an empty cell, march one to an empty cell beside it, or pass. A knight that marches drives out each
    enemy beside it that has another of your knights straight behind it, and that enemy leaves the game. All
    provinces are scored after each round, and then whoever is behind begins, or the second seat if neither
    is. The highest score wins.
    """

    grid = GRID
    fields = {
        "reserve": Field(per="seat", means="Knights that can still be placed."),
        "score": Field(per="seat", means="Points from the rounds that have been scored."),
        "actions_left": Field(means="Turns of both seats until the next scoring."),
        "rounds_left": Field(means="Scorings to come."),
    }

    def start(self):
        self.reserve = [LEVY, LEVY]
        self.score = [0, 0]
        self.actions_left = ACTIONS
        self.rounds_left = ROUNDS

    def legal_moves(self):
        empty = [cell for cell in range(GRID.size) if self.cells[cell] == EMPTY]
        placings = [(cell, cell) for cell in empty if self.reserve[self.turn]]
        marches = [(near, cell) for cell in empty for near in GRID.neighbours(cell) if self.is_mine(near)]
        return [*placings, *marches, (PASS, PASS)]

    def is_mine(self, cell):
        return self.cells[cell] == self.turn + 1

    def play(self, move):
        origin, target = move
        if origin != PASS:
            self.cells[origin] = EMPTY
            self.cells[target] = self.turn + 1
            if origin == target:
                self.reserve[self.turn] -= 1
            else:
                self.drive_out(target)
        self.turn = 1 - self.turn
        self.actions_left -= 1
        if self.actions_left == 0:
            self.score_round()

    def drive_out(self, cell):
        for down, right in GRID.sides:
            beside, behind = GRID.step(cell, down, right), GRID.step(cell, 2 * down, 2 * right)
            if behind != OFF_BOARD and self.is_mine(behind) and not self.is_mine(beside):
                self.cells[beside] = EMPTY

    def score_round(self):
        for number, province in enumerate(PROVINCES):
            knights = [self.cells[cell] for cell in province]
            first, second = knights.count(1), knights.count(2)
            if first != second:
                self.score[0 if first > second else 1] += WORTH[number]
        self.rounds_left -= 1
        lead = self.score[0] - self.score[1]
        if self.rounds_left:
            self.reserve = [knights_left + LEVY for knights_left in self.reserve]
            self.actions_left = ACTIONS
            self.turn = 0 if lead < 0 else 1
        elif lead == 0:
            self.tie()
        else:
            self.win(0 if lead > 0 else 1)

    def notation(self, move):
        origin, target = move
        if origin == PASS:
            return "pass"
        return GRID.name(target) if origin == target else GRID.name(origin) + GRID.name(target)
