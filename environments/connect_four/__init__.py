"""Connect Four on 7 columns and 6 rows."""

from gbdtbots.environments.connect_four.game import ConnectFour
from gbdtbots.game import Game


def create() -> Game:
    return ConnectFour()
