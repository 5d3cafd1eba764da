"""What the search asks of a model, and which games it can search."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from gbdtbots.errors import UsageError
from gbdtbots.game import Game, MoveLists, States


class Evaluator(Protocol):
    @property
    def repeatable(self) -> bool:
        """Whether a position always gets the same answers, so that they may be cached.

        One that samples instead is also asked for `seat_values` where chance is to move.
        """

    def values(self, states: States) -> NDArray[np.float64]:
        """[n]: -1 to 1, for the mover. A plain duel needs no more."""

    def seat_values(self, states: States) -> NDArray[np.float64]:
        """[n, seats]: -1 to 1, for each seat."""

    def move_scores(self, states: States, legal: MoveLists) -> NDArray[np.float64]:
        """[total]: a softmax over a state's scores is its prior."""


def is_plain_duel(game: Game) -> bool:
    """Two seats, a sum of zero and no chance. One number then values a position, and it can be proven."""
    return game.is_duel and not game.has_chance


def require_searchable(game: Game, who: str) -> None:
    if game.has_hidden_information:
        raise UsageError(
            f"{who} searches, which needs perfect information; {game.name} has hidden information. "
            "Use the species gbdt, or one that extends it, which learns a mixed strategy there."
        )
