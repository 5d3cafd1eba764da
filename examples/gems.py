"""A market of cards: five colours of gem, two tiers of 20 cards with three on offer in each, and nobles.

Try `gbdtbots train examples/gems.py gbdt --minutes 5`, or `examples/gems.py:seats=3`.
"""

from itertools import combinations
from typing import NamedTuple

from gbdtbots.game import CHANCE, Cards, Field, Rules

COLOURS = "WUGRK"


class Card(NamedTuple):
    colour: int
    points: int
    cost: tuple


class Noble(NamedTuple):
    needs: tuple


def rotate(cost, by):
    return tuple(cost[(c - by) % 5] for c in range(5))


TIER1 = [(0, (0, 1, 1, 1, 1)), (0, (0, 2, 1, 0, 0)), (0, (0, 0, 0, 3, 0)), (1, (0, 0, 4, 0, 0))]
TIER2 = [(1, (0, 0, 3, 2, 2)), (2, (0, 0, 1, 4, 2)), (2, (0, 0, 0, 5, 0)), (3, (6, 0, 0, 0, 0))]
CARDS = [
    Card(c, points, rotate(cost, c)) for tier in (TIER1, TIER2) for points, cost in tier for c in range(5)
]
COST = [card.cost for card in CARDS]
COLOUR = [card.colour for card in CARDS]
POINTS = [card.points for card in CARDS]
NOBLES = [(3, 3, 0, 0, 0), (0, 0, 3, 3, 0), (2, 0, 0, 2, 2)]
TRIPLES = list(combinations(range(5), 3))
TAKE3, TAKE2, BUY, DISCARD, DEAL, SKIP = range(6)

DECK = Cards(CARDS, cost=Field(per="colour"), colour=Field(holds="colour"))
COURT = Cards([Noble(needs) for needs in NOBLES], needs=Field(per="colour"))


class Gems(Rules):
    """Take three gems of different colours, or two of a colour that the bank has four of, or buy a card.

    A card gives points, and a lasting discount in its colour. A noble brings 3 points to the first seat that
    has the discounts that it needs. You may hold ten gems. The round in which someone reaches the goal is the
    last. The most points win, and of equal seats the one with the fewest cards.

    In a move such as takeWUG, the letters W, U, G, R and K stand for white, blue, green, red and black.
    """

    has_chance = True
    max_plies = 600
    fields = {
        "bank": Field(per="colour", means="Gems in the bank."),
        "gems": Field(per=("seat", "colour"), means="Gems in hand."),
        "bonus": Field(per=("seat", "colour"), means="Discounts from cards."),
        "points": Field(per="seat", means="Points."),
        "in_deck": Field(per=DECK, means="Cards yet to be dealt."),
        "market": Field(holds=DECK, means="Cards on offer."),
        "nobles": Field(per=COURT, means="Nobles yet to be won."),
        "player": Field(holds="seat", means="Whose turn it is."),
        "round": Field(means="Rounds played."),
        "colour": Field(names=["white", "blue", "green", "red", "black"]),
    }

    def __init__(self, seats=2, goal=10, rounds=40):
        self.seats, self.goal, self.rounds = seats, goal, rounds

    def start(self):
        self.bank = [4 if self.seats == 2 else 5] * 5
        self.gems = [[0] * 5 for _ in range(self.seats)]
        self.bonus = [[0] * 5 for _ in range(self.seats)]
        self.points = [0] * self.seats
        self.in_deck = [True] * len(CARDS)
        self.market = [-1] * 6
        self.nobles = [True] * len(NOBLES)
        self.player = 0
        self.round = 0
        self.turn = CHANCE

    def price(self, seat, card):
        return [max(0, need - have) for need, have in zip(COST[card], self.bonus[seat])]

    def can_buy(self, seat, card):
        return all(need <= have for need, have in zip(self.price(seat, card), self.gems[seat]))

    def slot_to_fill(self):
        for slot, card in enumerate(self.market):
            if card == -1 and any(self.in_deck[20 * (slot // 3) : 20 * (slot // 3) + 20]):
                return slot
        return -1

    def legal_moves(self):
        if self.turn == CHANCE:
            tier = self.slot_to_fill() // 3
            return [(DEAL, card) for card in range(20 * tier, 20 * tier + 20) if self.in_deck[card]]
        gems = self.gems[self.turn]
        if sum(gems) > 10:
            return [(DISCARD, c) for c in range(5) if gems[c]]
        available = min(3, sum(n > 0 for n in self.bank))
        moves = [
            (TAKE3, i)
            for i, triple in enumerate(TRIPLES)
            if available and sum(self.bank[c] > 0 for c in triple) == available
        ]
        moves += [(TAKE2, c) for c in range(5) if self.bank[c] >= 4]
        moves += [
            (BUY, slot)
            for slot, card in enumerate(self.market)
            if card >= 0 and self.can_buy(self.turn, card)
        ]
        return moves or [(DISCARD, c) for c in range(5) if gems[c]] or [(SKIP, 0)]

    def play(self, move):
        kind, arg = move
        me = self.player
        if kind == DEAL:
            self.market[self.slot_to_fill()] = arg
            self.in_deck[arg] = False
            self.turn = CHANCE if self.slot_to_fill() >= 0 else self.player
            return
        if kind == TAKE3:
            for c in TRIPLES[arg]:
                if self.bank[c]:
                    self.take(c, 1)
        elif kind == TAKE2:
            self.take(arg, 2)
        elif kind == DISCARD:
            self.take(arg, -1)
        elif kind == BUY:
            card = self.market[arg]
            for c, n in enumerate(self.price(me, card)):
                self.take(c, -n)
            self.bonus[me][COLOUR[card]] += 1
            self.points[me] += POINTS[card]
            self.market[arg] = -1
            for i, noble in enumerate(NOBLES):
                if self.nobles[i] and all(have >= need for have, need in zip(self.bonus[me], noble)):
                    self.nobles[i] = False
                    self.points[me] += 3
                    break
        if sum(self.gems[me]) > 10:
            return
        self.player = (me + 1) % self.seats
        self.round += self.player == 0
        if self.player == 0 and (max(self.points) >= self.goal or self.round >= self.rounds):
            ranks = [(self.points[s], -sum(self.bonus[s])) for s in range(self.seats)]
            winners = [s for s in range(self.seats) if ranks[s] == max(ranks)]
            if len(winners) == 1:
                self.win(winners[0])
            else:
                self.tie()
            return
        self.turn = CHANCE if self.slot_to_fill() >= 0 else self.player

    def take(self, colour, n):
        self.bank[colour] -= n
        self.gems[self.player][colour] += n

    def notation(self, move):
        kind, arg = move
        if kind == TAKE3:
            return "take" + "".join(COLOURS[c] for c in TRIPLES[arg])
        if kind == TAKE2:
            return "take" + COLOURS[arg] * 2
        if kind == DISCARD:
            return "drop" + COLOURS[arg]
        return {BUY: f"buy{arg + 1}", DEAL: f"deal{arg}", SKIP: "skip"}[kind]
