"""Tic-tac-toe: the m,n,k game 3,3,3."""

from gbdtbots.environments.mnk.game import Mnk
from gbdtbots.game import Game


def create() -> Game:
    return Mnk("tictactoe", columns=3, rows=3, length=3)
