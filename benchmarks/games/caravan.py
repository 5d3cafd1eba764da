"""Caravan: trading goods up to fill contracts in an open market."""

from typing import NamedTuple

from gbdtbots.game import CHANCE, Cards, Field, Rules


class Trader(NamedTuple):
    change: tuple[int, ...]  # to the holder's salt, tea, silk and jade


class Contract(NamedTuple):
    cost: tuple[int, ...]
    points: int


CHANGES = [(2, 0, 0, 0), (-1, 1, 0, 0), (3, 0, 0, 0), (1, 1, 0, 0), (0, 0, 1, 0), (0, 2, 0, 0), (0, 0, 0, 1)]
CHANGES += [(-2, 2, 0, 0), (-2, 0, 1, 0), (-3, 0, 0, 1), (0, -2, 2, 0), (3, -1, 0, 0), (1, 2, -1, 0)]
CHANGES += [(0, 0, -2, 2), (0, 0, 2, -1), (0, 3, 0, -1), (-1, -1, 0, 1), (1, -1, 1, 0)]
COSTS = [(2, 2, 0, 0), (3, 1, 0, 0), (0, 4, 0, 0), (2, 0, 2, 0), (0, 2, 2, 0), (2, 0, 0, 2), (0, 0, 4, 0)]
COSTS += [(1, 1, 1, 1), (0, 2, 0, 2), (0, 0, 2, 2), (2, 1, 0, 1), (1, 2, 1, 0), (0, 0, 0, 3), (3, 0, 1, 1)]
TRADERS = [Trader(change) for change in CHANGES]
POINTS = [sum(n * (good + 1) for good, n in enumerate(cost)) for cost in COSTS]
CONTRACTS = [Contract(cost, points) for cost, points in zip(COSTS, POINTS, strict=True)]
TRADER, CONTRACT = Cards(TRADERS, change=Field(per="good")), Cards(CONTRACTS, cost=Field(per="good"))
GOODS, ACTIONS = ("salt", "tea", "silk", "jade"), ("use", "hire", "fill", "rest", "trader", "contract")
USE, HIRE, FILL, REST, NEW_TRADER, NEW_CONTRACT = range(6)
ABSENT, READY, TIRED, NONE = 0, 1, 2, -1
STALLS, LOAD, GOAL, TURNS = 4, 10, 4, 80


class Caravan(Rules):
    """Use a trader to gain or exchange goods, hire one, fill a contract, or rest to make all ready again.

    You begin with two traders and three salt, or four for the second seat, and can carry ten goods: the
    cheapest spill. Four traders and four contracts are on offer, and new ones join the back of their queue.
    Hiring costs one salt for each trader ahead in the queue. The first contract in the queue pays 2 more. The
    game ends with the round in which a seat fills its fourth contract, or after 40 rounds. Goods other than
    salt then count 1 each, and the most points win.
    """

    fields = {
        "goods": Field(per=("seat", "good"), means="Salt, tea, silk and jade carried."),
        "crew": Field(per=("seat", TRADER), means="0 if not hired, 1 if ready, and 2 if tired."),
        "for_hire": Field(per="stall", holds=TRADER, means="The queue of traders."),
        "offers": Field(per="stall", holds=CONTRACT, means="The queue of contracts."),
        "trader_deck": Field(per=TRADER, means="1 for a trader who is yet to come."),
        "contract_deck": Field(per=CONTRACT, means="1 for a contract that is yet to come."),
        "points": Field(per="seat", means="Points from contracts."),
        "filled": Field(per="seat", means="Contracts filled."),
        "merchant": Field(holds="seat", means="Who moves next, once the queues are full."),
        "turns_left": Field(means="Turns of both seats until the market closes."),
    }

    def start(self):
        self.goods = [[3 + seat, 0, 0, 0] for seat in range(2)]
        self.crew = [[READY if card < 2 else ABSENT for card in range(len(TRADERS))] for _ in range(2)]
        self.for_hire, self.offers = [NONE] * STALLS, [NONE] * STALLS
        self.trader_deck = [int(card >= 2) for card in range(len(TRADERS))]
        self.contract_deck = [1] * len(CONTRACTS)
        self.points, self.filled = [0, 0], [0, 0]
        self.merchant, self.turns_left, self.turn = 0, TURNS, CHANCE

    def legal_moves(self):
        if self.turn == CHANCE:
            if NONE in self.offers:
                return [(NEW_CONTRACT, card) for card, there in enumerate(self.contract_deck) if there]
            return [(NEW_TRADER, card) for card, there in enumerate(self.trader_deck) if there]
        goods, crew = self.goods[self.turn], self.crew[self.turn]
        ready = [card for card, state in enumerate(crew) if state == READY]
        moves = [(USE, c) for c in ready if all(goods[g] + n >= 0 for g, n in enumerate(CHANGES[c]))]
        moves += [(HIRE, c) for price, c in enumerate(self.for_hire) if c != NONE and price <= goods[0]]
        moves += [(FILL, c) for c in self.offers if all(goods[g] >= n for g, n in enumerate(COSTS[c]))]
        return [*moves, (REST, 0)]

    def play(self, move):
        action, card = move
        if action == NEW_TRADER:
            self.for_hire[self.for_hire.index(NONE)], self.trader_deck[card] = card, 0
        elif action == NEW_CONTRACT:
            self.offers[self.offers.index(NONE)], self.contract_deck[card] = card, 0
        else:
            self.act(self.turn, action, card)
            self.merchant = 1 - self.merchant
            self.turns_left -= 1
        gap = NONE in self.offers or (NONE in self.for_hire and any(self.trader_deck))
        self.turn = CHANCE if gap else self.merchant
        if self.merchant == 0 and (max(self.filled) >= GOAL or self.turns_left == 0):
            first, second = [self.points[seat] + sum(self.goods[seat][1:]) for seat in range(2)]
            result = (first > second) - (first < second)
            self.finish([result, -result])

    def act(self, me, action, card):
        goods, crew = self.goods[me], self.crew[me]
        if action == USE:
            crew[card] = TIRED
            for good, change in enumerate(CHANGES[card]):
                goods[good] += change
            for good in range(len(goods)):
                goods[good] -= min(goods[good], max(0, sum(goods) - LOAD))
        elif action == HIRE:
            crew[card] = READY
            goods[0] -= self.for_hire.index(card)
            self.for_hire = [other for other in self.for_hire if other != card] + [NONE]
        elif action == FILL:
            self.goods[me] = [goods[good] - cost for good, cost in enumerate(COSTS[card])]
            self.points[me] += POINTS[card] + (2 if card == self.offers[0] else 0)
            self.filled[me] += 1
            self.offers = [other for other in self.offers if other != card] + [NONE]
        else:
            self.crew[me] = [READY if state == TIRED else state for state in crew]

    def notation(self, move):
        action, card = move
        amounts = CONTRACTS[card].cost if action in (FILL, NEW_CONTRACT) else TRADERS[card].change
        goods = "".join(f"{n:+}{name}" for n, name in zip(amounts, GOODS, strict=True) if n)
        return "rest" if action == REST else f"{ACTIONS[action]}:{goods.lstrip('+')}"
