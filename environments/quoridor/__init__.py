"""Quoridor for two players, by the official rules, or `quoridor:size=5,walls=3`.

Be the first to bring your pawn to the far row. On your turn, step one square along a row or column, or place
one of your walls. A wall is two squares long and blocks both pawns, but may never shut one off from its
goal. You may jump over the other pawn, or step to its side if a wall or the edge is behind it. After 200
moves the game is drawn.
"""

from gbdtbots.environments.quoridor.game import Quoridor

__all__ = ["Quoridor"]
