"""Backgammon without the doubling cube. A gammon counts as any other win.

A turn is played one checker at a time, as in `13/8`, `bar/22` and `6/off`, with each side's points counted
from its own home. A roll is `6-1`. In the first, each side rolls one die, and the higher begins.
"""

import math

from gbdtbots.game import CHANCE, Board, Field, Rules, Shape, Target

OFF, HOME, BAR = 0, 6, 25
PASS = (0, 0)
NOBODY = -1
START = {24: 2, 13: 5, 8: 3, 6: 5}
WIDTH, HEIGHT, EDGE, SPIKE, CHECKER, STACK = 14.2, 11.4, 0.5, 4.6, 0.9, 5  # of the drawing
MEANINGS = {
    "outlook": "The mover's lead in the race, in tactics and in position together.",
    "race": "The mover's lead in the race.",
    "tactics": "Pips that the mover can win by hitting, less those at risk.",
    "position": "The mover's lead in points made and checkers trapped, in pips.",
    "contact": "How far the two sides have yet to go to pass each other.",
    "pips_in_hand": "Pips that are left to play in this turn.",
    "hit_in_hand": "Pips that the mover's best hit with these dice would win.",
}
OF_EACH_SIDE = {
    "pips": "Pips that {} has to go.",
    "rearmost": "The point of the last checker of {}.",
    "home_points": "Points that {} has made at home.",
    "prime": "The longest run of points that {} has made.",
    "blots": "Lone checkers of {}.",
    "trapped": "How badly the last checkers of {} are shut in.",
    "anchor": "How far forward the best anchor of {} stands.",
    "structure": "How good the points are that {} has made.",
    "pips_outside": "Pips that {} needs to bring all checkers home.",
    "shots": "Rolls of 36 with which {} can hit.",
    "threat": "Pips that a roll of {} wins by hitting, on average.",
}
for side, who in ("own", "the mover"), ("other", "the opponent"):
    MEANINGS |= {f"{side}_{name}": text.format(who) for name, text in OF_EACH_SIDE.items()}


class Backgammon(Rules):
    """Bring your 15 checkers round to points 1 to 6, and then bear them off. The first to do so wins.

    Each die moves one checker that many points, and a double is played four times. Pick a checker, and then
    where it goes. You cannot land on two or more of the other's checkers. A lone one is hit, and must enter
    again from the bar before its side does anything else. With no move, you pass. There is no doubling cube.
    """

    max_plies = 5000
    fields = {name: Field(means=text) for name, text in MEANINGS.items()}

    def start(self):
        self.checkers = [[START.get(point, 0) for point in range(BAR + 1)] for seat in range(2)]
        self.high = self.low = 0  # the dice, and 0 for one that has been played
        self.steps = 0  # left in this turn
        self.roller = NOBODY
        self.turn = CHANCE

    def legal_moves(self):
        if self.turn == CHANCE:  # a roll's numbers are negative, which tells it from a checker's move
            if self.roller == NOBODY:
                return [
                    (-first, -second) for first in range(1, 7) for second in range(1, 7) if first != second
                ]
            return [(-high, -low) for high in range(1, 7) for low in range(1, high + 1)]
        by_high, by_low = self.steps_by(self.high), self.steps_by(self.low if self.low != self.high else 0)
        if 0 < self.low < self.high:
            # Both dice must be played if they can be, and else the higher.
            moves = [move for move in by_high if self.can_follow(move, self.low)]
            moves += [move for move in by_low if move not in moves and self.can_follow(move, self.high)]
            if moves:
                return moves
        if by_high:
            return by_high
        return by_low if by_low else [PASS]

    def probability(self, move):
        return 1 if move[0] == move[1] else 2

    def play(self, move):
        if self.turn == CHANCE:
            if self.roller == NOBODY:
                self.roller = 0 if -move[0] > -move[1] else 1
            self.high, self.low = max(-move[0], -move[1]), min(-move[0], -move[1])
            self.steps = 4 if self.high == self.low else 2
            self.turn = self.roller
            return
        if move != PASS:
            start, end = move
            by_high = self.high > 0 and self.can_step(start, self.high) and end == max(start - self.high, OFF)
            self.step(start, end)
            self.steps -= 1
            if self.high != self.low:
                self.high, self.low = (self.low, 0) if by_high else (self.high, 0)
        if self.checkers[self.roller][OFF] == 15:
            self.win(self.roller)
        elif move == PASS or self.steps == 0 or not self.can_play(self.high):
            self.high = self.low = self.steps = 0
            self.roller = 1 - self.roller
            self.turn = CHANCE

    def rearmost(self, seat):
        point = BAR
        while point > OFF and self.checkers[seat][point] == 0:
            point -= 1
        return point

    def can_step(self, start, die):
        own, other = self.checkers[self.roller], self.checkers[1 - self.roller]
        if die == 0 or own[start] == 0 or (own[BAR] > 0 and start != BAR):
            return False
        if start > die:
            return other[BAR - start + die] < 2
        rearmost = self.rearmost(self.roller)
        return rearmost <= HOME and start in (die, rearmost)

    def can_play(self, die):
        return any(self.can_step(start, die) for start in range(1, BAR + 1))

    def steps_by(self, die):
        return [(start, max(start - die, OFF)) for start in range(BAR, OFF, -1) if self.can_step(start, die)]

    def step(self, start, end):
        own, other = self.checkers[self.roller], self.checkers[1 - self.roller]
        own[start] -= 1
        own[end] += 1
        if end != OFF and other[BAR - end] == 1:
            other[BAR - end] = 0
            other[BAR] += 1

    def can_follow(self, move, die):
        """Whether `die` can be played after `move`. A hit changes nothing about that."""
        own = self.checkers[self.roller]
        own[move[0]] -= 1
        own[move[1]] += 1
        possible = own[OFF] == 15 or self.can_play(die)
        own[move[0]] += 1
        own[move[1]] -= 1
        return possible

    def features(self, seat):
        pips, waste, home, prime, blots, back, anchor, structure, outside = self.figures(seat)
        pips2, waste2, home2, prime2, blots2, back2, anchor2, structure2, outside2 = self.figures(1 - seat)
        (shots, threat), (shots2, threat2) = self.threats(seat), self.threats(1 - seat)
        rear, rear2 = self.rearmost(seat), self.rearmost(1 - seat)
        contact = max(rear + rear2 - BAR, 0)
        in_hand = self.high * self.steps if self.high == self.low else self.high + self.low
        hit = self.best_hit(seat) if seat == self.roller else 0

        # Rough worths in pips. Trees tell close positions apart best by a number that already sums them up.
        lead = pips2 + waste2 - pips - waste + (in_hand if seat == self.roller else -8)
        if seat == self.roller:
            tactics = (hit + 4 * (hit > 0)) * (0.7 + home / 5) - 0.3 * threat2
        else:
            tactics = 0.3 * threat - (threat2 + shots2 / 9) * (0.7 + home2 / 5)
        trapped = self.checkers[seat][BAR] * (3 + home2**2 / 2) + min(back, 3) * (2 + prime2**2 / 4)
        trapped2 = self.checkers[1 - seat][BAR] * (3 + home**2 / 2) + min(back2, 3) * (2 + prime**2 / 4)
        position = 1.2 * (structure - structure2 + anchor - anchor2 + waste2 - waste) + trapped2 - trapped
        position = position * min(contact / 8, 1) - (outside - outside2) / 8
        spread = math.sqrt(pips + pips2 + 8)
        return {
            "outlook": (lead + tactics + position) / spread,
            "race": lead / spread,
            "tactics": tactics,
            "position": position,
            "contact": contact,
            "pips_in_hand": in_hand,
            "hit_in_hand": hit,
            "own_pips": pips,
            "other_pips": pips2,
            "own_rearmost": rear,
            "other_rearmost": rear2,
            "own_home_points": home,
            "other_home_points": home2,
            "own_prime": prime,
            "other_prime": prime2,
            "own_blots": blots,
            "other_blots": blots2,
            "own_trapped": trapped,
            "other_trapped": trapped2,
            "own_anchor": anchor,
            "other_anchor": anchor2,
            "own_structure": structure,
            "other_structure": structure2,
            "own_pips_outside": outside,
            "other_pips_outside": outside2,
            "own_shots": shots,
            "other_shots": shots2,
            "own_threat": threat,
            "other_threat": threat2,
        }

    def figures(self, seat):
        own = self.checkers[seat]
        pips = home = prime = run = blots = back = anchor = structure = outside = 0
        for point in range(1, BAR + 1):
            made = own[point] >= 2 and point < BAR
            run = run + 1 if made else 0
            prime = max(prime, run)
            pips += point * own[point]
            outside += max(point - HOME, 0) * own[point]
            home += made and point <= HOME
            blots += own[point] == 1 and point < BAR
            back += own[point] if point >= BAR - HOME else 0
            anchor = max(anchor, BAR - point) if made and point >= 18 else anchor
            structure += max(6 - abs(point - 5), 0) + run if made and point <= 11 else 0
        # Checkers on the lowest points waste pips, and each one left needs a die to bear it off.
        waste = 2 * max(own[1] - 1, 0) + max(own[2] - 1, 0) + max(own[3] - 3, 0) + (15 - own[OFF]) // 2
        return pips, waste, home, prime, blots, back, anchor, structure, outside

    def masks(self, seat):
        """A bit for each point: those with this seat's checkers, those open to it, and the other's blots."""
        own, other = self.checkers[seat], self.checkers[1 - seat]
        held = free = blots = 0
        for point in range(1, BAR):
            held |= (own[point] > 0) << point
            free |= (other[BAR - point] < 2) << point
            blots |= (other[BAR - point] == 1) << point
        return held, free, blots

    def best_hit(self, seat):
        held, free, blots = self.masks(seat)
        reached = reach(held, free, self.checkers[seat][BAR], self.high, self.low, self.steps)
        return highest_bit(reached & blots)

    def threats(self, seat):
        """Of 36 rolls, how many let this seat hit, and the pips that the other side loses on average."""
        held, free, blots = self.masks(seat)
        rolls = pips = 0
        for high in range(1, 7 if blots else 0):
            for low in range(1, high + 1):
                reached = reach(held, free, self.checkers[seat][BAR], high, low, 4 if high == low else 2)
                loss, ways = highest_bit(reached & blots), 1 if high == low else 2
                rolls += ways * (loss > 0)
                pips += ways * loss
        return rolls, pips / 36

    def notation(self, move):
        start, end = move
        if start < 0:
            return f"{-start}-{-end}"
        return "pass" if move == PASS else f"{'bar' if start == BAR else start}/{end or 'off'}"

    def dice(self):
        if self.high == self.low:
            return [self.high] * self.steps
        return [die for die in (self.high, self.low) if die]

    def draw(self):
        side, shapes, targets = max(self.roller, 0), [], []
        for point in range(1, BAR):
            x, y, width, height = place(0, point)
            shapes.append(Shape("spike_up" if point <= 12 else "spike_down", x, y, width, height))
            number = str(BAR - point if side else point)
            shapes.append(Shape("label", x, HEIGHT - EDGE if point <= 12 else 0, 1, EDGE, text=number))
        for seat in range(2):
            shapes += [Shape("square", *place(seat, BAR)), Shape("square", *place(seat, OFF), seat=seat)]
        for seat, own in enumerate(self.checkers):
            for point, count in enumerate(own):
                heights = [*range(1, min(count, STACK)), count] if count else []
                shapes += [checker(seat, point, height) for height in heights]
        for number, die in enumerate(self.dice()):
            x = 10 - 0.55 * len(self.dice()) + 1.1 * number
            shapes.append(Shape("die", x, HEIGHT / 2 - 0.45, 0.9, 0.9, seat=side, text=str(die)))
        own = self.checkers[side]
        for start, end in self.legal_moves() if self.turn >= 0 and own[OFF] < 15 else []:
            if (start, end) != PASS:
                landed, lifted = checker(side, end, own[end] + 1), checker(side, start, own[start])
                targets.append(Target(self.notation((start, end)), *place(side, end), landed, lifted))
        captions = tuple(f"{self.figures(seat)[0]} pips to go" for seat in range(2))
        return Board(WIDTH, HEIGHT, tuple(shapes), tuple(targets), captions)

    def __str__(self):
        """With the points numbered for the side that is to play."""
        side = max(self.roller, 0)
        own, other, mine, theirs = self.checkers[side], self.checkers[1 - side], "XO"[side], "OX"[side]

        def row(points):
            stacks = (f"{own[p]}{mine}" if own[p] else f"{other[BAR - p]}{theirs}" for p in points)
            return "".join(f"{'.' if stack[0] == '0' else stack:>4}" for stack in stacks)

        top, bottom = range(13, 25), range(12, 0, -1)
        numbers = ["".join(f"{point:>4}" for point in points) for points in (top, bottom)]
        return "\n".join([
            numbers[0], row(top), row(bottom), numbers[1],
            f"Bar: {own[BAR]}{mine} {other[BAR]}{theirs}   Off: {own[OFF]}{mine} {other[OFF]}{theirs}   "
            f"Dice: {' '.join(map(str, self.dice())) or 'to roll'}",
        ])  # fmt: skip


def place(seat, point):
    """The box of one of a seat's points, of its half of the bar, or of its tray."""
    if point in (OFF, BAR):
        x, is_low = (WIDTH - 1, seat == 0) if point == OFF else (6, seat == 1)
    else:
        point = BAR - point if seat else point
        column = 12 - point if point <= 12 else point - 13
        x, is_low = column + (column >= 6), point <= 12
    return x, HEIGHT - EDGE - SPIKE if is_low else EDGE, 1, SPIKE


def checker(seat, point, height):
    """The fifth of a stack stands for all above it, and shows their number."""
    x, y, _, _ = place(seat, point)
    below = CHECKER * (min(height, STACK) - 1)
    y = EDGE + below if y == EDGE else HEIGHT - EDGE - below - CHECKER
    return Shape("piece", x + 0.05, y, CHECKER, CHECKER, seat, str(height) if height > STACK else "")


def reach(held, free, on_bar, high, low, steps):
    """The points on which a checker can land with these dice, as bits."""
    if high == low or low == 0:
        reached = (1 << BAR - high) & free if on_bar else 0
        for _ in range(steps - on_bar if reached or not on_bar else 0):
            reached |= (held | reached) >> high & free
        return reached
    by_high, by_low = (
        ((1 << BAR if on_bar else held) >> high) & free,
        ((1 << BAR if on_bar else held) >> low) & free,
    )
    reached = by_high | by_low
    if on_bar < 2:
        reached |= ((by_high | held) >> low & free if by_high else 0) | (
            (by_low | held) >> high & free if by_low else 0
        )
    return reached


def highest_bit(bits):
    return int(math.log2(bits)) if bits else 0
