"""What it takes to play: a `Player` travels to a worker, and there starts an `Agent` for a set of tables."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbdtbots.errors import UsageError
from gbdtbots.game import CHANCE, Floats, Game, Moves, States
from gbdtbots.play.players.random_moves import random_moves
from gbdtbots.settings.schema import MAX_SIMULATIONS, MAX_THREADS

MAX_MOVE_TIME_MS = 86_400_000
Tables = NDArray[np.intp]
FIRST_TABLE = np.zeros(1, np.intp)


@dataclass(frozen=True)
class Limit:
    """How long a searching player thinks. With neither set, its own default holds."""

    simulations: int | None = None
    move_time_ms: int | None = None
    threads: int = field(default=1, repr=False)
    """For one game's search. With more than one, results do not repeat."""

    def __post_init__(self) -> None:
        if self.simulations is not None and self.move_time_ms is not None:
            raise UsageError("Give --simulations or --move-time, not both.")
        for flag, value, most in (
            ("--simulations", self.simulations, MAX_SIMULATIONS),
            ("--move-time", self.move_time_ms, MAX_MOVE_TIME_MS),
            ("--threads", self.threads, MAX_THREADS),
        ):
            if value is not None and not 1 <= value <= most:
                raise UsageError(f"{flag} {value} is out of range. Give a number from 1 to {most:,}.")

    def or_simulations(self, default: int) -> "Limit":
        return self if self.simulations or self.move_time_ms else replace(self, simulations=default)

    @property
    def repeatable(self) -> bool:
        return self.move_time_ms is None and self.threads == 1


@dataclass(frozen=True)
class MoveAnalysis:
    move: str
    visits: int
    prior: float
    value: float | None
    """For the mover, or None if the search never tried it."""
    probability: float = 0.0
    """How often the bot plays it."""


@dataclass(frozen=True)
class Analysis:
    best_move: str | None
    """None once the game is over."""
    value: float
    """From -1 to 1, for the mover. Once the game is over, for seat 0."""
    proven: bool
    simulations: int
    principal_variation: list[str]
    moves: list[MoveAnalysis]
    """Every legal move, the best first."""
    seat_values: list[float | None] = field(default_factory=list)
    """From -1 to 1, for each seat. None where a bot without a search knows only the mover's."""


@dataclass(frozen=True)
class Go:
    """The terms of one `think`. The first limit to be reached ends it. With none, the player's own holds."""

    simulations: int | None = None
    move_time_ms: int | None = None
    infinite: bool = False
    """A tree grows until `stop`. Players without a tree keep to their own limit."""
    stop: threading.Event = field(default_factory=threading.Event)
    """Set it from another thread to have the move now."""
    report: Callable[[list[Analysis], float], None] | None = None
    """Gets each table's analysis and the seconds spent, on the way and at the end, if the agent has any."""
    threads: int | None = None
    """In place of the player's own."""

    def one_limit(self, own: Limit) -> Limit:
        """For a player that can keep to only one. Of two, it gets the time."""
        if self.move_time_ms:
            return Limit(None, self.move_time_ms)
        return Limit(self.simulations) if self.simulations else own


OWN_LIMIT = Go()


class Turn(NamedTuple):
    """The tables at which an agent is to move."""

    tables: Tables  # [n]
    states: States  # [n]
    histories: list[list[int]]  # [n]: every move from the start

    @classmethod
    def alone(cls, state: States, history: list[int]) -> "Turn":
        return cls(FIRST_TABLE, state, [history.copy()])


class Choices(NamedTuple):
    moves: Moves  # [n]
    values: Floats | None = None  # [n]: the mover's estimates
    policies: list[dict[str, float] | None] | None = None  # [n]: as a replay holds them
    simulations: NDArray[np.int32] | None = None  # [n]
    seat_values: Floats | None = None  # [n, seats]: from self-play, where the game is no plain duel


class Agent(ABC):
    game: Game
    clock_fault = ""
    """Why an outside engine does not have the time that was asked for, as in: refused 'time_settings'."""

    @abstractmethod
    def think(self, turn: Turn, go: Go = OWN_LIMIT) -> Choices:
        """A legal move for each table."""

    def warm_up(self) -> None:
        """Load the kernels before a clock starts."""
        game, rng, history = self.game, np.random.default_rng(0), []
        state = game.start(1)
        game.apply(state, game.legal_moves(state).moves[:1])
        while game.movers(state)[0] == CHANCE:
            roll = random_moves(game, state, rng)
            state = game.apply(state, roll)
            history.append(int(roll[0]))
        if game.movers(state)[0] >= 0:
            self.think(Turn.alone(state, history), Go(simulations=8, report=lambda analyses, seconds: None))
            self.leave(FIRST_TABLE)

    def leave(self, tables: Tables) -> None:  # noqa: B027
        """The games at these tables are over."""

    def close(self) -> None:  # noqa: B027
        """Always called once the agent is no longer needed."""


class Player(ABC):
    name: str

    @abstractmethod
    def agent(self, game: Game, tables: int, rng: np.random.Generator) -> Agent: ...

    def analyst(self, game: Game, rng: np.random.Generator) -> tuple[Agent, int]:
        """An agent that reports, and whose tables do not affect each other, with its number of tables."""
        raise UsageError(f"{self.name} has no search to show. Name a generation, such as gbdt-best.")

    @property
    def identity(self) -> str | None:
        """Equal only for players that, given a seed, play the same. None where that cannot be promised."""
        return None

    @property
    def is_timed(self) -> bool:
        """True for a player that is on a clock or outside this process."""
        return False

    @property
    def one_game_at_a_time(self) -> bool:
        return self.is_timed
