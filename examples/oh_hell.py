"""Oh Hell: bid how many tricks you will take. Each trick scores 1, and a bid that comes true scores 10.

Of 28 cards, three seats get nine each, and one is turned up to set the trumps. Seats must follow suit, and
the last to bid may not make the bids add up to the tricks. Try `gbdtbots train examples/oh_hell.py gbdt
--minutes 15`, or `examples/oh_hell.py:seats=4`.
"""

from gbdtbots.game import CHANCE, Cards, Field, Rules

SUITS, RANKS = "CDSH", "2345678"
NAMES = [suit + rank for rank in RANKS for suit in SUITS]
DECK = Cards(
    [{"name": name, "suit": card % 4, "rank": card // 4} for card, name in enumerate(NAMES)],
    suit=Field(holds="suit"),
)
CARDS = len(NAMES)  # a move is a card, or CARDS + a bid
BONUS = 10


class OhHell(Rules):
    """Bid how many tricks you will take. Each trick scores 1, and a bid that comes true scores 10.

    H7 is the seven of hearts. Follow the suit that was led if you can. The highest trump takes the trick, or
    else the highest card of that suit. The last to bid may not make the bids add up to the tricks.
    """

    zero_sum = False
    fields = {
        "hand": Field(per=("seat", DECK), seen_by="owner"),
        "gone": Field(per=DECK, means="The cards that all have seen."),
        "trump": Field(holds=DECK),
        "led": Field(holds=DECK, means="The first card of this trick."),
        "best": Field(holds=DECK, means="The card that takes this trick so far."),
        "taker": Field(holds="seat", means="Who takes this trick so far."),
        "void": Field(per=("seat", "suit"), means="Whether the seat has failed to follow that suit."),
        "bid": Field(per="seat"),
        "taken": Field(per="seat", means="Tricks."),
        "dealt": Field(means="Cards dealt."),
        "played": Field(means="Cards played."),
        "move": Field(holds=DECK),
    }

    def __init__(self, seats=3):
        if not 3 <= seats <= 4:
            raise ValueError("Oh Hell has 3 or 4 seats")
        self.seats, self.tricks = seats, (CARDS - 1) // seats
        self.return_range = 0, self.tricks + BONUS

    def start(self):
        self.hand = [[0] * CARDS for _ in range(self.seats)]
        self.gone = [0] * CARDS
        self.trump = self.led = self.best = self.taker = -1
        self.void = [[0] * 4 for _ in range(self.seats)]
        self.bid = [-1] * self.seats
        self.taken = [0] * self.seats
        self.dealt = self.played = 0
        self.turn = CHANCE

    def is_public(self, move):
        return self.dealt == self.seats * self.tricks  # all but the deal

    def legal_moves(self):
        me = self.turn
        if me == CHANCE:
            return [card for card in range(CARDS) if not self.is_dealt(card)]
        if self.bid[me] < 0:
            barred = self.tricks - sum(self.bid[:me]) if me == self.seats - 1 else -1
            return [CARDS + bid for bid in range(self.tricks + 1) if bid != barred]
        held = [card for card in range(CARDS) if self.hand[me][card]]
        following = [card for card in held if self.led >= 0 and card % 4 == self.led % 4]
        return following if following else held

    def is_dealt(self, card):
        return any(self.hand[seat][card] for seat in range(self.seats))

    def play(self, move):
        if self.turn != CHANCE and move < CARDS:
            self.play_card(move)
        elif self.turn != CHANCE:
            self.bid[self.turn] = move - CARDS
            self.turn = (self.turn + 1) % self.seats
        elif self.dealt < self.seats * self.tricks:
            self.hand[self.dealt % self.seats][move] = 1
            self.dealt += 1
        else:
            self.trump, self.gone[move], self.turn = move, 1, 0

    def play_card(self, card):
        me = self.turn
        self.hand[me][card], self.gone[card] = 0, 1
        self.played += 1
        if self.led < 0:
            self.led = card
        elif card % 4 != self.led % 4:
            self.void[me][self.led % 4] = 1
        if self.beats_the_best(card):
            self.best, self.taker = card, me
        self.turn = (me + 1) % self.seats
        if self.played % self.seats == 0:
            self.taken[self.taker] += 1
            self.turn = self.taker
            self.led = self.best = self.taker = -1
        if self.played == self.dealt:
            self.finish([self.taken[seat] + BONUS * (self.lacks(seat) == 0) for seat in range(self.seats)])

    def beats_the_best(self, card):
        if self.best < 0:
            return True
        return card > self.best if card % 4 == self.best % 4 else card % 4 == self.trump % 4

    def lacks(self, seat):
        return self.bid[seat] - self.taken[seat]

    def unseen(self, seat, cards):
        return sum(1 - self.gone[card] - self.hand[seat][card] for card in cards)

    def may_be_trumped(self, seat, suit):
        trumps = self.trump % 4
        voids = (
            self.void[other][suit] > self.void[other][trumps] for other in range(self.seats) if other != seat
        )
        return suit != trumps and (any(voids) or self.unseen(seat, range(suit, CARDS, 4)) < self.seats - 1)

    def chance_to_take(self, seat, card):
        """A rough guess, by the higher cards of its suit that others may hold."""
        higher = self.unseen(seat, range(card + 4, CARDS, 4))
        if card % 4 == self.trump % 4:
            return 0.4 + 0.6 * 0.6**higher
        return (0.3 if self.may_be_trumped(seat, card % 4) else 0.8) * 0.45**higher

    def features(self, seat):
        held, trumps = [card for card in range(CARDS) if self.hand[seat][card]], self.trump % 4
        chances = [self.chance_to_take(seat, card) for card in held]
        lower = [self.unseen(seat, range(card % 4, card, 4)) for card in held]
        lengths = [sum(card % 4 == suit for card in held) for suit in range(4)]
        best_holds = self.chance_to_take(seat, self.best) if self.best >= 0 else 0.0
        this_trick = best_holds if self.taker == seat else 0.0
        lacking = sum(self.lacks(other) for other in range(self.seats) if self.bid[other] >= 0)
        return {
            "trumps": lengths[trumps],
            "unseen_trumps": self.unseen(seat, range(trumps, CARDS, 4)),
            "shortest_suit": min(lengths[suit] for suit in range(4) if suit != trumps),
            "void_suits": sum(lengths[suit] == 0 for suit in range(4) if suit != trumps),
            "sure_tricks": sum(chance > 0.99 for chance in chances),
            "safe_cards": sum(count == 0 for count in lower),
            "lower_cards": sum(lower),
            "this_trick": this_trick if self.taker == seat else -best_holds,
            "likely_tricks": sum(chances),
            "spare_tricks": sum(chances) + this_trick - self.lacks(seat),
            "likeliest": max(chances) if held else 0,
            "unlikeliest": min(chances) if held else 0,
            "lacks": self.lacks(seat),
            "next_lacks": self.lacks((seat + 1) % self.seats),
            "previous_lacks": self.lacks((seat - 1) % self.seats),
            "unwanted_tricks": len(held) - lacking,
            "place_in_trick": self.played % self.seats,
            "best_is_trump": self.best >= 0 and self.best % 4 == trumps,
        }

    def notation(self, move):
        return NAMES[move] if move < CARDS else str(move - CARDS)

    def __str__(self):
        lines = []
        for seat, hand in enumerate(self.hand):  # a hand that the viewer may not see is None
            cards = "?" if hand is None else " ".join(sorted(NAMES[c] for c in range(CARDS) if hand[c]))
            bid = self.bid[seat] if self.bid[seat] >= 0 else "-"
            lines.append(f"Seat {seat + 1}, bid {bid}, took {self.taken[seat]}: {cards}")
        trump, led, best = (NAMES[card] if card >= 0 else "-" for card in (self.trump, self.led, self.best))
        return "\n".join([*lines, f"Trump {trump}, led {led}, best {best}"])
