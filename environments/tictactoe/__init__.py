"""Tic-tac-toe: the m,n,k game 3,3,3.

Take turns to mark an empty cell. The first to have three in a row, a column or a diagonal wins. A full board
is a draw.
"""

from gbdtbots.environments.mnk.game import Mnk
from gbdtbots.game import Game


def create() -> Game:
    return Mnk("tictactoe", columns=3, rows=3, length=3)
