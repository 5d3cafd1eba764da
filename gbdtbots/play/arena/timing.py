"""A match that measures each side's thinking in processor time, and may hold the sides to a time."""

import threading
import time
from dataclasses import dataclass, replace
from typing import Any, Self

import msgspec
import numpy as np

from gbdtbots.game import Game
from gbdtbots.play.arena.match import Match
from gbdtbots.play.players.agent import OWN_LIMIT, Agent, Choices, Go, Player, Tables, Turn
from gbdtbots.store.records import MatchResult
from gbdtbots.workers import Workers


class Thinking(msgspec.Struct, kw_only=True):
    """One side's totals over a match."""

    moves: int = 0
    seconds: float = 0.0
    """Of processor time."""
    wall_seconds: float = 0.0
    simulations: int = 0

    @property
    def move_seconds(self) -> float:
        return self.seconds / max(self.moves, 1)

    @property
    def move_simulations(self) -> float:
        return self.simulations / max(self.moves, 1)


class TimedResult(MatchResult, kw_only=True, frozen=True):
    thinking: list[Thinking] = []  # noqa: RUF012 (msgspec copies defaults)
    """The first-named player's, then its opponent's. Empty where it was not measured."""

    @property
    def slowness(self) -> float:
        """How many times its processor time the thinking took, because the machine was busy."""
        working = sum(side.seconds for side in self.thinking)
        return max(sum(side.wall_seconds for side in self.thinking) / working, 1) if working else 1

    @classmethod
    def of(cls, result: MatchResult, *thinking: Thinking) -> Self:
        """A result that is timed already keeps its own `thinking`."""
        fields: dict[str, Any] = {"thinking": list(thinking)} | msgspec.structs.asdict(result)
        return cls(**fields)


@dataclass(frozen=True)
class TimedMatch:
    """It is played in one process, on one thread."""

    match: Match
    move_seconds: tuple[float, float] = (0, 0)
    """For each side, if it searches a tree. At 0, a player keeps to its own limit."""

    @property
    def games(self) -> int:
        return self.match.games

    def play(self) -> TimedResult:
        first, second = (
            TimedPlayer(player.name, player, Thinking(), seconds)
            for player, seconds in zip((self.match.first, self.match.second), self.move_seconds, strict=True)
        )
        result = replace(self.match, first=first, second=second).play(Workers(1))
        return TimedResult.of(result, first.thinking, second.thinking)


@dataclass(frozen=True)
class TimedPlayer(Player):
    name: str
    player: Player
    thinking: Thinking
    move_seconds: float = 0

    def agent(self, game: Game, tables: int, rng: np.random.Generator) -> Agent:
        agent = self.player.agent(game, tables, rng)
        agent.warm_up()
        return _TimedAgent(agent, self.thinking, self.move_seconds)

    @property
    def is_timed(self) -> bool:
        return self.player.is_timed

    @property
    def one_game_at_a_time(self) -> bool:
        return self.player.one_game_at_a_time


class _Deadline(threading.Event):
    """Set once this thread has worked for so long, however busy the machine is."""

    def __init__(self, seconds: float) -> None:
        super().__init__()
        self._end = time.thread_time() + seconds

    def is_set(self) -> bool:
        return time.thread_time() >= self._end


class _TimedAgent(Agent):
    """The tables of a turn share their time. A search stops a little late, which later turns make up for."""

    def __init__(self, agent: Agent, thinking: Thinking, move_seconds: float) -> None:
        self.game, self._agent, self._thinking, self._move_seconds = agent.game, agent, thinking, move_seconds
        self._overrun = 0.0

    def think(self, turn: Turn, go: Go = OWN_LIMIT) -> Choices:
        started, began = time.thread_time(), time.perf_counter()
        allowed = self._move_seconds * len(turn.tables)
        if allowed:
            go = Go(infinite=True, stop=_Deadline(max(allowed - self._overrun, allowed / 2)))
        choices = self._agent.think(turn, go)
        spent = time.thread_time() - started
        self._overrun = max(self._overrun + spent - allowed, 0)
        self._thinking.moves += len(turn.tables)
        self._thinking.seconds += spent
        self._thinking.wall_seconds += time.perf_counter() - began
        self._thinking.simulations += 0 if choices.simulations is None else int(choices.simulations.sum())
        return choices

    def leave(self, tables: Tables) -> None:
        self._agent.leave(tables)

    def close(self) -> None:
        self._agent.close()
