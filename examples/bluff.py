"""Bluff: a small liar's dice, as a Position with chance and hidden information.

Each seat rolls two dice in secret. The seats then take turns to bid that all four dice show a face at least
so many times, each bid higher than the last, or to call the last bid a lie. Whoever is right wins.
The bid 2x5 says that there are at least two fives.
"""

from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

from gbdtbots.game import CHANCE, Field, Position

ROLLS = list(combinations_with_replacement(range(1, 7), 2))
BIDS = [(count, face) for count in range(1, 5) for face in range(1, 7)]
CALL = (0, 0)


@dataclass(frozen=True)
class Bluff(Position):
    has_chance = True
    fields = {"hands": Field(per=("seat", "die"), seen_by="owner")}

    hands: tuple[tuple[int, int], ...] = ()
    bids: tuple[tuple[int, int], ...] = ()

    def mover(self):
        return CHANCE if len(self.hands) < 2 else len(self.bids) % 2

    def legal_moves(self):
        if self.mover() == CHANCE:
            return ROLLS
        return [CALL, *BIDS[BIDS.index(self.bids[-1]) + 1 :]] if self.bids else BIDS

    def is_public(self, move):
        return self.mover() != CHANCE

    def probability(self, move):
        return 1 / 36 if move[0] == move[1] else 2 / 36

    def apply(self, move):
        if self.mover() == CHANCE:
            return replace(self, hands=(*self.hands, move))
        return replace(self, bids=(*self.bids, move))

    def outcome(self):
        if CALL not in self.bids:
            return None
        count, face = self.bids[-2]
        bidder = len(self.bids) % 2
        winner = bidder if sum(hand.count(face) for hand in self.hands) >= count else 1 - bidder
        return (1, -1) if winner == 0 else (-1, 1)

    def features(self, seat):
        # Only this seat's own hand: the other one is hidden.
        hand = self.hands[seat]
        count, face = self.bids[-1] if self.bids else (0, 0)
        return {
            "low_die": hand[0],
            "high_die": hand[1],
            "last_count": count,
            "last_face": face,
            "last_bid_lacks": count - hand.count(face),
        }

    def move_features(self, move):
        count, face = move
        return {"lacks": count - self.hands[self.mover()].count(face)}

    def notation(self, move):
        if self.mover() == CHANCE:
            return f"roll{move[0]}{move[1]}"
        return "call" if move == CALL else f"{move[0]}x{move[1]}"

    def __str__(self):
        hands = [hand or "hidden" for hand in self.hands]  # a hand that the viewer may not see is None
        bids = " ".join(map(self.notation, self.bids))
        return f"Dice: {', '.join(map(str, hands))}\nBids: {bids}"
