"""Who may see what, in a game whose author has declared it."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

States = NDArray[Any]


class Secrets(ABC):
    @abstractmethod
    def seen_by(self, state: States, seat: int) -> States:
        """One state with all that `seat` may not see blanked. It can be shown, but not played on.

        CHANCE, as a seat, sees only what all do.
        """

    @abstractmethod
    def shown(self, state: States) -> States:
        """What a state shows if no seat is named: its mover's view, and everything once the game is over."""

    @abstractmethod
    def shows_moves(self, state: States) -> bool:
        """Whether a state, or a view of one, holds all that its mover's legal moves may depend on."""

    @abstractmethod
    def field_values(self, state: States) -> dict[str, Any]:
        """The fields of `shown(state)` that are made of whole numbers, with None for each hidden number."""

    @abstractmethod
    def are_public(self, states: States, moves: NDArray[np.int32]) -> NDArray[np.bool_]:
        """[n]: whether every seat sees each state's move. A seat always sees its own."""

    @abstractmethod
    def view_keys(self, states: States, seat: int) -> list[Hashable]:
        """Equal just where two states look the same to `seat`."""

    @abstractmethod
    def exchanged(self, states: States, donors: States) -> States:
        """[n]: the states with all that their movers may not see taken from the donors."""

    @abstractmethod
    def authors_features(self, states: States) -> dict[str, NDArray[np.float64]]:
        """What the author's `features` makes of the whole of each state, for its mover."""
