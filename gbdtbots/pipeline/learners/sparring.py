"""Who sits at the tables when a species without search plays a batch."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np

from gbdtbots.errors import UsageError
from gbdtbots.game import CHANCE, Game
from gbdtbots.models.bot import Models
from gbdtbots.models.inputs import StaleModelError
from gbdtbots.play.arena.games import Table, play_games
from gbdtbots.play.arena.openings import random_openings
from gbdtbots.play.players.agent import Limit, Player
from gbdtbots.play.players.baselines import BASELINES
from gbdtbots.play.players.greedy import GreedyPlayer
from gbdtbots.settings.schema import QSettings
from gbdtbots.store.records import BatchRecord
from gbdtbots.store.replays import Replay
from gbdtbots.store.run import UNTRAINED, Run

LEARNER = 0


def earlier_champions(run: Run, generation: int) -> list[int]:
    """The newest trained ones before `generation` whose features the game still has."""
    found: list[int] = []
    for champion in run.champions():
        if UNTRAINED < champion < generation and len(found) < run.settings.q.champions:
            with suppress(StaleModelError):
                Models.of(run, champion)
                found.append(champion)
    return found


@dataclass(frozen=True)
class Sparring:
    game: Game
    players: list[Player]
    """The learner first."""
    shares: list[float]
    """How likely each player is to fill a seat beside the learner's own."""

    @classmethod
    def of(cls, run: Run, champion: int, record: BatchRecord, settings: QSettings) -> Self:
        def player(generation: int, epsilon: float | None = None) -> Player:
            return GreedyPlayer(run.player_name(generation), Models.of(run, generation), epsilon)

        baselines = []
        for name in settings.baselines:
            with suppress(UsageError):  # it cannot play this game
                baselines.append(BASELINES[name](run.game, Limit()))
        players, weights = [player(champion, record.epsilon)], [settings.self_weight]
        for group, weight in (
            (list(map(player, record.earlier_champions)), settings.champions_weight),
            (baselines, settings.baselines_weight),
        ):
            if group and weight:
                players += group
                weights += [weight / len(group)] * len(group)
            else:
                weights[LEARNER] += weight
        total = sum(weights)
        return cls(run.game, players, [weight / total for weight in weights] if total else [1.0])

    def play(self, opening_plies: int, ids: list[str], rng: np.random.Generator) -> list[Replay]:
        seating = rng.choice(len(self.players), (len(ids), self.game.seats), p=self.shares)
        own_seats = (np.arange(len(ids)) + rng.integers(self.game.seats)) % self.game.seats
        seating[np.arange(len(ids)), own_seats] = LEARNER
        openings = random_openings(self.game, len(ids), opening_plies, rng)
        tables = list(map(Table, ids, seating.tolist(), openings))
        replays = play_games(self.game, self.players, tables, rng)
        # An opponent's returns say what its own play is worth, so its moves teach nothing.
        for table, replay in zip(tables, replays, strict=True):
            replay.policies = [
                policy if seat != CHANCE and table.seating[seat] == LEARNER else None
                for seat, policy in zip(replay.seats, replay.policies, strict=True)
            ]
        return replays
