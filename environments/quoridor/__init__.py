"""Quoridor for two players, by the official rules."""

from gbdtbots.environments.quoridor.game import Quoridor
from gbdtbots.game import Game


def create() -> Game:
    return Quoridor()
