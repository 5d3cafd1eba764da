"""The time that each side of a match takes by the wall clock, and whether the two were alike."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gbdtbots.game import Game
from gbdtbots.play.arena.games import Table, play_match_games
from gbdtbots.play.players.agent import OWN_LIMIT, Agent, Choices, Go, Player, Tables, Turn
from gbdtbots.store.replays import Replay

MOST_UNEQUAL = 1.5
"""How many times as long as the other a side may take. Forced moves and proofs cut some searches short."""


@dataclass
class Stopwatch:
    moves: int = 0
    seconds: float = 0.0
    clock_fault: str = ""

    def add(self, other: "Stopwatch") -> None:
        self.moves, self.seconds = self.moves + other.moves, self.seconds + other.seconds
        self.clock_fault = self.clock_fault or other.clock_fault

    @property
    def move_ms(self) -> float:
        return 1000 * self.seconds / max(self.moves, 1)


def play_watched(
    game: Game, players: Sequence[Player], tables: Sequence[Table], rng: np.random.Generator
) -> tuple[list[Replay], list[Stopwatch]]:
    """`play_match_games`, with each player's time."""
    watched = [_WatchedPlayer(player.name, player, Stopwatch()) for player in players]
    return play_match_games(game, watched, tables, rng), [player.watch for player in watched]


def clock_faults(names: Sequence[str], watches: Sequence[Stopwatch]) -> list[str]:
    """Each reason why the two sides were not on equal clocks."""
    faults = [
        f"{name} {watch.clock_fault}" for name, watch in zip(names, watches, strict=True) if watch.clock_fault
    ]
    times = [watch.move_ms for watch in watches]
    if min(times) and (ratio := max(times) / min(times)) > MOST_UNEQUAL:
        faults.append(f"{names[times.index(max(times))]} took {ratio:,.1f} times as long a move")
    return faults


@dataclass(frozen=True)
class _WatchedPlayer(Player):
    name: str
    player: Player
    watch: Stopwatch

    def agent(self, game: Game, tables: int, rng: np.random.Generator) -> Agent:
        return _WatchedAgent(game, self.player.agent(game, tables, rng), self.watch)


@dataclass
class _WatchedAgent(Agent):
    game: Game
    agent: Agent
    watch: Stopwatch

    def think(self, turn: Turn, go: Go = OWN_LIMIT) -> Choices:
        started = time.perf_counter()
        choices = self.agent.think(turn, go)
        self.watch.add(Stopwatch(len(turn.tables), time.perf_counter() - started, self.agent.clock_fault))
        return choices

    def leave(self, tables: Tables) -> None:
        self.agent.leave(tables)

    def close(self) -> None:
        self.agent.close()
