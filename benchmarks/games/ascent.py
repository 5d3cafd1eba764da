"""Ascent: dice, and pushing one's luck."""

from itertools import combinations_with_replacement, permutations

from gbdtbots.game import CHANCE, Field, Rules

HEIGHTS = [2, 3, 3, 4, 5, 5, 5, 4, 3, 3, 2]  # of the tracks for the sums 2 to 12
TRACKS = len(HEIGHTS)
ROLLS = list(combinations_with_replacement(range(1, 7), 4))
WAYS = [len(set(permutations(roll))) for roll in ROLLS]
RUNNERS, GOAL, DAYLIGHT = 3, 3, 75
NONE = -1


class Ascent(Rules):
    """Roll four dice and split them into two pairs. Each pair's sum moves a runner one step up that track.

    You have three runners in a turn, and each starts from your camp. Use both sums if you can, and else one.
    Then roll again, or stop and move your camps up to your runners. A roll that moves no runner ends your
    turn, and its progress is lost. A camp on a summit closes that track. Three summits win. Night falls after
    75 rolls: then the most summits win, and after that the most steps camped.
    """

    fields = {
        "camps": Field(per=("seat", "track"), means="Steps that are safe."),
        "runners": Field(per="track", means="Steps gained in this turn, and still at risk."),
        "summits": Field(per="track", holds="seat", means="Who has closed the track."),
        "dice": Field(per="die", means="The roll, from low to high."),
        "climber": Field(holds="seat", means="Whose turn it is."),
        "daylight": Field(means="Rolls until night falls."),
    }

    def start(self):
        self.camps = [[0] * TRACKS for _ in range(2)]
        self.runners = [0] * TRACKS
        self.summits = [NONE] * TRACKS
        self.dice = [0] * 4
        self.climber = 0
        self.daylight = DAYLIGHT
        self.turn = CHANCE

    def has_room(self, track, steps):
        reached = self.camps[self.climber][track] + self.runners[track]
        return self.summits[track] == NONE and reached + steps <= HEIGHTS[track]

    def climbs(self):
        """The tracks that the dice can move on, as pairs. The second is NONE where only one sum is used."""
        a, b, c, d = self.dice
        free = RUNNERS - sum(steps > 0 for steps in self.runners)
        found = set()
        for one, other in ((a + b, c + d), (a + c, b + d), (a + d, b + c)):
            low, high = min(one, other) - 2, max(one, other) - 2
            usable = [t for t in (low, high) if self.has_room(t, 1) and (free > 0 or self.runners[t] > 0)]
            needed = len({track for track in usable if self.runners[track] == 0})
            if len(usable) == 2 and needed <= free and (low != high or self.has_room(low, 2)):
                found.add((low, high))
            else:
                found.update([(track, NONE) for track in usable])
        return sorted(found)

    def legal_moves(self):
        if self.turn == CHANCE:
            return [(NONE, NONE, roll) for roll in range(len(ROLLS))]
        return [(first, second, stop) for first, second in self.climbs() for stop in (0, 1)]

    def probability(self, move):
        return WAYS[move[2]]

    def play(self, move):
        first, second, choice = move
        if self.turn == CHANCE:
            self.dice = list(ROLLS[choice])
            self.daylight -= 1
            if self.climbs():
                self.turn = self.climber
                return
            self.hand_over()
        else:
            for track in (first, second):
                if track != NONE:
                    self.runners[track] += 1
            if choice:
                self.make_camp()
                self.hand_over()
        self.dice = [0] * 4
        self.turn = CHANCE
        summits = [self.summits.count(seat) for seat in range(2)]
        if max(summits) >= GOAL or self.daylight == 0:
            lead = 100 * (summits[0] - summits[1]) + sum(self.camps[0]) - sum(self.camps[1])
            if lead == 0:
                self.tie()
            else:
                self.win(0 if lead > 0 else 1)

    def make_camp(self):
        for track, steps in enumerate(self.runners):
            self.camps[self.climber][track] += steps
            if self.camps[self.climber][track] == HEIGHTS[track]:
                self.summits[track] = self.climber

    def hand_over(self):
        self.runners = [0] * TRACKS
        self.climber = 1 - self.climber

    def notation(self, move):
        first, second, choice = move
        if first == NONE:
            return "".join(map(str, ROLLS[choice]))
        sums = "+".join(str(track + 2) for track in (first, second) if track != NONE)
        return f"{sums}-{'stop' if choice else 'roll'}"
