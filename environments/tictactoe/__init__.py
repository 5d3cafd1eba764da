"""Tic-tac-toe: the m,n,k game 3,3,3.

Take turns to mark an empty cell. The first to have three in a row, a column or a diagonal wins. A full board
is a draw.
"""

from gbdtbots.environments.mnk.game import Mnk


class TicTacToe(Mnk):
    def __init__(self) -> None:
        super().__init__(m=3, n=3, k=3)
        self.name = "tictactoe"
