"""Where the buttons of a game's moves stand, so that none slides under the pointer."""

import re
from functools import cache

from gbdtbots.game import Game
from gbdtbots.loading.probing.random_play import random_games
from gbdtbots.notation.lines import legal_texts

GAMES, PLIES = 40, 600
MOST_BUTTONS = 40
"""With more, the legal ones would be lost among the others."""


@cache
def standing_buttons(game: Game) -> list[str]:
    """The moves that random play meets, like beside like. Empty if there is a board, or too many."""
    if game.draw(game.start(1)):
        return []
    order: list[str] = []
    for state in random_games(game, GAMES, PLIES, longest=PLIES).decisions()[0][:, None]:
        moves = list(legal_texts(game, state))
        for place, move in enumerate(moves):
            if move not in order:
                known = (order.index(later) for later in moves[place + 1 :] if later in order)
                order.insert(next(known, len(order)), move)
        if len(order) > MOST_BUTTONS:
            return []
    verbs = list(dict.fromkeys(map(_verb, order)))
    return sorted(order, key=lambda move: (verbs.index(_verb(move)), *map(int, re.findall(r"[0-9]+", move))))


def _verb(move: str) -> str:
    """Such as `take` in `takeRGB`, or the suit in `H7`."""
    return str(re.findall(r"^[a-z]+|^[A-Z]?", move)[0])
