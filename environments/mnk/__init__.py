"""The m,n,k game: on m columns and n rows, the first to get k or more in a line wins.

Take turns to put a stone on any empty cell. A line may run along a row, a column or a diagonal. A full board
is a draw.
"""

from gbdtbots.environments.mnk.game import Mnk

__all__ = ["Mnk"]
