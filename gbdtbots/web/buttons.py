"""Where the buttons of a game's moves stand, so that none slides under the pointer."""

from functools import cache

from gbdtbots.game import Game
from gbdtbots.loading.probing.random_play import random_games
from gbdtbots.notation.lines import legal_texts

GAMES, PLIES = 40, 600
MOST_BUTTONS = 32
"""With more, the legal ones would be lost among the others."""


@cache
def standing_buttons(game: Game) -> list[str]:
    """The moves that random play meets, in the rules' order. Empty if there is a board, or too many."""
    if game.draw(game.start(1)):
        return []
    order: list[str] = []
    for state in random_games(game, GAMES, PLIES, longest=PLIES).decisions()[0][:, None]:
        moves = list(legal_texts(game, state))
        for place, move in enumerate(moves):
            if move not in order:
                _insert(order, move, moves[:place], moves[place + 1 :])
        if len(order) > MOST_BUTTONS:
            return []
    return order


def _insert(order: list[str], move: str, earlier: list[str], later: list[str]) -> None:
    """Between its neighbours in a list of legal moves, and there beside the names that are like it."""
    low = order.index(earlier[-1]) + 1 if earlier else 0
    high = next((order.index(other) for other in later if other in order[low:]), len(order))
    alike = [at for at in range(low, high) if order[at][:2] == move[:2]]
    order.insert(next((at for at in alike if order[at] > move), alike[-1] + 1 if alike else high), move)
