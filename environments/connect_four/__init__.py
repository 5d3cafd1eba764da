"""Connect Four on 7 columns and 6 rows.

Take turns to drop a disc into a column, where it falls to the lowest empty cell. The first to have four in a
line, across, upright or diagonally, wins. A full board is a draw.
"""

from gbdtbots.environments.connect_four.game import ConnectFour

__all__ = ["ConnectFour"]
