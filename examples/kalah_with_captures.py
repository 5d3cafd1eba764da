"""Kalah again, with features that tell more: the lead, and what each seat could capture or replay next."""

from kalah import STORE, Kalah


def best_capture(mine, theirs):
    """The most seeds that one move from `mine` could capture, leaving aside moves that go round the board."""
    best = 0
    for pit in range(5):
        last = pit + mine[pit]
        if pit < last < STORE and not mine[last] and theirs[5 - last]:
            best = max(best, 1 + theirs[5 - last])
    return best


def extra_turns(side):
    return sum(pit + side[pit] == STORE for pit in range(6))


class KalahWithCaptures(Kalah):
    def features(self, seat):
        mine, theirs = self.sides[seat], self.sides[1 - seat]
        return super().features(seat) | {
            "lead": mine[STORE] - theirs[STORE],
            "my_capture": best_capture(mine, theirs),
            "their_capture": best_capture(theirs, mine),
            "my_extra_turns": extra_turns(mine),
            "their_extra_turns": extra_turns(theirs),
        }
