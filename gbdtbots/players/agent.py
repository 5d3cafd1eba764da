"""What it takes to play: a `Player` travels to a worker, and there starts an `Agent` for a set of tables."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdtbots.errors import UsageError
from gbdtbots.game import Floats, Game, Moves, States
from gbdtbots.settings import MAX_SIMULATIONS

MAX_MOVE_TIME_MS = 86_400_000
Tables = NDArray[np.intp]


@dataclass(frozen=True)
class Limit:
    """How long a searching player thinks. With neither set, its own default holds."""

    simulations: int | None = None
    move_time_ms: int | None = None

    def __post_init__(self) -> None:
        if self.simulations is not None and self.move_time_ms is not None:
            raise UsageError("Give --simulations or --move-time, not both.")
        for flag, value, most in (
            ("--simulations", self.simulations, MAX_SIMULATIONS),
            ("--move-time", self.move_time_ms, MAX_MOVE_TIME_MS),
        ):
            if value is not None and not 1 <= value <= most:
                raise UsageError(f"{flag} {value} is out of range. Give a number from 1 to {most:,}.")

    def or_simulations(self, default: int) -> "Limit":
        return self if self.simulations or self.move_time_ms else Limit(default)


class Turn(NamedTuple):
    """The tables at which an agent is to move."""

    tables: Tables  # [n]
    states: States  # [n]
    histories: list[list[int]]  # [n]: every move from the start


class Choices(NamedTuple):
    moves: Moves  # [n]
    values: Floats | None = None  # [n]: the mover's estimates
    policies: list[dict[str, float] | None] | None = None  # [n]: as a replay holds them
    simulations: NDArray[np.int32] | None = None  # [n]


class Agent(ABC):
    @abstractmethod
    def choose(self, turn: Turn) -> Choices:
        """A legal move for each table."""

    def leave(self, tables: Tables) -> None:  # noqa: B027
        """The games at these tables are over."""

    def close(self) -> None:  # noqa: B027
        """Always called once the agent is no longer needed."""


class Player(ABC):
    name: str

    @abstractmethod
    def agent(self, game: Game, tables: int, rng: np.random.Generator) -> Agent: ...

    @property
    def identity(self) -> str | None:
        """Equal only for players that, given a seed, play the same. None where that cannot be promised."""
        return None

    @property
    def one_game_at_a_time(self) -> bool:
        """True for a player that is on a clock or outside this process."""
        return False
