"""Sowing: seeds go round a ring of pits, and are harvested in twos and threes."""

from gbdtbots.game import Field, Rules

PITS, SEEDS, SEASON = 6, 4, 140
RING = 2 * PITS


class Sowing(Rules):
    """Each seat has six pits of four seeds. Empty one of yours, and sow its seeds one by one round the ring.

    The emptied pit is skipped. If the last seed makes two or three in a pit of your opponent's, you harvest
    them, and likewise the unbroken run of such pits before it, unless that would take all that they have. An
    opponent without seeds must be fed. The game ends when a seat has harvested 25, when the mover has no
    move, or after 140 moves. Each seat then adds the seeds on its own side, and the larger harvest wins.
    """

    fields = {
        "pits": Field(per=("seat", "pit"), means="Seeds in each pit, in the order of sowing."),
        "harvest": Field(per="seat", means="Seeds taken."),
        "moves_left": Field(means="Moves until the season ends."),
    }

    def start(self):
        self.pits = [[SEEDS] * PITS for _ in range(2)]
        self.harvest = [0, 0]
        self.moves_left = SEASON

    def legal_moves(self):
        mine = self.pits[self.turn]
        starving = not any(self.pits[1 - self.turn])
        return [pit for pit, seeds in enumerate(mine) if seeds and (not starving or pit + seeds >= PITS)]

    def play(self, pit):
        me, other = self.turn, 1 - self.turn
        ring = self.pits[me] + self.pits[other]
        seeds, ring[pit] = ring[pit], 0
        last = pit
        while seeds:
            last = (last + 1) % RING
            if last != pit:
                ring[last] += 1
                seeds -= 1
        self.reap(ring, last)
        self.pits[me], self.pits[other] = ring[:PITS], ring[PITS:]
        self.moves_left -= 1
        self.turn = other
        if self.harvest[me] > PITS * SEEDS or self.moves_left == 0 or not self.legal_moves():
            self.settle()

    def reap(self, ring, last):
        ripe = []
        while last >= PITS and ring[last] in (2, 3):
            ripe.append(last)
            last -= 1
        crop = sum(ring[pit] for pit in ripe)
        if crop < sum(ring[PITS:]):
            self.harvest[self.turn] += crop
            for pit in ripe:
                ring[pit] = 0

    def settle(self):
        first, second = [self.harvest[seat] + sum(self.pits[seat]) for seat in range(2)]
        if first == second:
            self.tie()
        else:
            self.win(0 if first > second else 1)

    def notation(self, pit):
        return "abcdef"[pit]
