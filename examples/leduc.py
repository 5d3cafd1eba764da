"""Leduc poker: six cards, one for each of two seats and one on the table, and two rounds of betting.

A pair with the table's card wins, and else the higher card. Try `gbdtbots train examples/leduc.py gbdt
--minutes 5`, and then `gbdtbots play examples/leduc.py`.
"""

from gbdtbots.game import CHANCE, Cards, Field, Rules

DECK = Cards([{"name": rank + suit, "rank": "JQK".index(rank)} for rank in "JQK" for suit in "♠♥"])
FOLD, CALL, RAISE = 6, 7, 8  # chance's moves are the cards
MOST_RAISES = 2


class Leduc(Rules):
    """Each seat stakes 1 and gets one of six cards. After a round of betting, a third card is turned up.

    A second round follows. To call is to match the other's stake, to raise is to top it by 2, or by 4 in the
    second round, and to fold is to lose yours. A pair with the table's card wins, and else the higher card.
    """

    return_range = (-13, 13)
    fields = {
        "hand": Field(per="seat", holds=DECK, seen_by="owner"),
        "table": Field(holds=DECK, means="The card that both seats share."),
        "stakes": Field(per="seat", means="Chips in the pot."),
        "raises": Field(means="Raises in this round."),
    }

    def start(self):
        self.hand = [-1, -1]
        self.table = -1
        self.stakes = [1, 1]
        self.raises = 0
        self.turn = CHANCE

    def is_public(self, move):
        return self.hand[1] >= 0  # all but the deal

    def legal_moves(self):
        if self.turn == CHANCE:
            yield from (card for card in range(6) if card not in self.hand)
            return
        if self.raises:
            yield FOLD
        yield CALL
        if self.raises < MOST_RAISES:
            yield RAISE

    def play(self, move):
        if self.turn == CHANCE:
            self.deal(move)
            return
        me, other = self.turn, 1 - self.turn
        self.turn = other
        if move == FOLD:
            self.pay(other)
        elif move == RAISE:
            self.stakes[me] = self.stakes[other] + (2 if self.table < 0 else 4)
            self.raises += 1
        elif self.raises or me == 1:  # a call ends the round, unless it opens it
            self.stakes[me] = self.stakes[other]
            self.end_round()

    def deal(self, card):
        if self.hand[0] < 0:
            self.hand[0] = card
            return
        if self.hand[1] < 0:
            self.hand[1] = card
        else:
            self.table = card
        self.turn = 0

    def end_round(self):
        if self.table < 0:
            self.raises, self.turn = 0, CHANCE
        elif self.strength(0) == self.strength(1):
            self.tie()
        else:
            self.pay(0 if self.strength(0) > self.strength(1) else 1)

    def strength(self, seat):
        rank = self.hand[seat] // 2
        return 3 if rank == self.table // 2 else rank

    def pay(self, winner):
        won = self.stakes[1 - winner]
        self.finish([won, -won] if winner == 0 else [-won, won])

    def features(self, seat):
        return {"strength": self.strength(seat)}

    def notation(self, move):
        return ("fold", "call", "raise")[move - FOLD] if move >= FOLD else str(move)

    def __str__(self):
        first, second, table = (
            "?" if card is None else DECK.rows[card]["name"] if card >= 0 else "-"  # None is hidden
            for card in (*self.hand, self.table)
        )
        return f"Hands: {first} {second}\nTable: {table}\nStakes: {self.stakes[0]} {self.stakes[1]}"
