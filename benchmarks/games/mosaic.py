"""Mosaic: drafting tiles for a wall. Try `mosaic.py:seats=3`."""

from gbdtbots.game import CHANCE, Field, Rules

COLOURS = ("red", "blue", "green", "white")
SIZE, PER_TRAY, PER_COLOUR, ROUNDS = 4, 4, 20, 5
CENTRE, FLOOR, NONE = 0, SIZE, -1


class Mosaic(Rules):
    """Each round, trays of four tiles are dealt from a bag: one for each seat, and one more.

    Take all of one colour from a tray, whose rest go to the centre, or from the centre. Put them in one of
    your four lines, which hold 1 to 4 tiles of a colour that their row of your wall lacks, or on the floor.
    What does not fit falls to the floor too. The first to take from the centre begins the next round, which
    counts as a floor tile. When all are taken, each full line moves one tile to its colour's place on the
    wall, and scores the runs across and down that it joins. Each floor tile costs 1. A full row earns 2 and a
    full column 5. The game ends after five rounds or a round that fills a row, and the highest score wins.
    """

    fields = {
        "bag": Field(per="colour", means="Tiles yet to be dealt. An empty bag is refilled."),
        "trays": Field(per=("tray", "colour"), means="Tiles on offer. The first tray is the centre."),
        "line_colour": Field(per=("seat", "row"), holds="colour", means="What each line collects."),
        "line_tiles": Field(per=("seat", "row"), means="Tiles waiting in each line."),
        "wall": Field(per=("seat", "row", "column"), means="1 where a tile is set."),
        "floor": Field(per="seat", means="Points to be lost in this round."),
        "score": Field(per="seat", means="Points so far."),
        "starter": Field(holds="seat", means="Who begins the next round, once that is settled."),
        "rounds_left": Field(means="Rounds to play, with this one."),
    }

    def __init__(self, seats=2):
        if not 2 <= seats <= 4:
            raise ValueError("Mosaic has 2 to 4 seats")
        self.seats = seats

    def start(self):
        self.bag = [PER_COLOUR] * SIZE
        self.trays = [[0] * SIZE for _ in range(self.seats + 2)]
        self.line_colour = [[NONE] * SIZE for _ in range(self.seats)]
        self.line_tiles = [[0] * SIZE for _ in range(self.seats)]
        self.wall = [[[0] * SIZE for _ in range(SIZE)] for _ in range(self.seats)]
        self.floor, self.score = [0] * self.seats, [0] * self.seats
        self.starter, self.rounds_left, self.turn = 0, ROUNDS, CHANCE

    def fits(self, colour, row):
        on_wall = self.wall[self.turn][row][(row + colour) % SIZE]
        tiles, held = self.line_tiles[self.turn][row], self.line_colour[self.turn][row]
        return tiles <= row and not on_wall and held in (NONE, colour)

    def legal_moves(self):
        if self.turn == CHANCE:
            return [(NONE, colour, NONE) for colour in range(SIZE) if self.bag[colour]]
        offers = [(t, c) for t, tray in enumerate(self.trays) for c in range(SIZE) if tray[c]]
        return [(t, c, r) for t, c in offers for r in range(SIZE + 1) if r == FLOOR or self.fits(c, r)]

    def probability(self, move):
        return self.bag[move[1]]

    def play(self, move):
        tray, colour, row = move
        if self.turn == CHANCE:
            self.deal(colour)
            return
        me, taken = self.turn, self.trays[tray][colour]
        self.trays[tray][colour] = 0
        if tray != CENTRE:
            self.trays[CENTRE] = [self.trays[CENTRE][c] + self.trays[tray][c] for c in range(SIZE)]
            self.trays[tray] = [0] * SIZE
        elif self.starter == NONE:
            self.starter = me
            self.floor[me] += 1
        kept = 0 if row == FLOOR else min(taken, row + 1 - self.line_tiles[me][row])
        if kept:
            self.line_colour[me][row] = colour
            self.line_tiles[me][row] += kept
        self.floor[me] += taken - kept
        self.turn = (me + 1) % self.seats
        if not any(any(tiles) for tiles in self.trays):
            self.end_round()

    def deal(self, colour):
        dealt = sum(sum(tiles) for tiles in self.trays)
        self.trays[1 + dealt // PER_TRAY][colour] += 1
        self.bag[colour] -= 1
        if not any(self.bag):
            self.bag = [PER_COLOUR] * SIZE
        if dealt + 1 == PER_TRAY * (self.seats + 1):
            self.turn, self.starter = self.starter, NONE

    def end_round(self):
        for seat, wall in enumerate(self.wall):
            for row in range(SIZE):
                if self.line_tiles[seat][row] > row:
                    column = (row + self.line_colour[seat][row]) % SIZE
                    wall[row][column] = 1
                    across, down = run(wall[row], column), run([tiles[column] for tiles in wall], row)
                    self.score[seat] += across + down - (min(across, down) == 1)
                    self.score[seat] += 2 * (across == SIZE) + 5 * (down == SIZE)
                    self.line_colour[seat][row], self.line_tiles[seat][row] = NONE, 0
            self.score[seat], self.floor[seat] = self.score[seat] - self.floor[seat], 0
        self.starter = self.turn if self.starter == NONE else self.starter
        self.rounds_left, self.turn = self.rounds_left - 1, CHANCE
        if self.rounds_left == 0 or any(all(tiles) for wall in self.wall for tiles in wall):
            places = [sum((mine > theirs) - (mine < theirs) for theirs in self.score) for mine in self.score]
            self.finish([place / (self.seats - 1) for place in places])

    def notation(self, move):
        tray, colour, row = move
        if tray == NONE:
            return COLOURS[colour]
        source = f"tray{tray}" if tray else "centre"
        return f"{source}-{COLOURS[colour]}-{'floor' if row == FLOOR else row + 1}"


def run(tiles, at):
    """The length of the unbroken run of tiles through this place."""
    gaps = [-1, SIZE] + [place for place in range(SIZE) if not tiles[place]]
    return min(gap for gap in gaps if gap > at) - max(gap for gap in gaps if gap < at) - 1
