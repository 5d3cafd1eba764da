"""How the games of one replay file are played."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from gbdtbots.arena.games import Table, play_games
from gbdtbots.arena.openings import even_openings
from gbdtbots.game.notation import follow
from gbdtbots.models.bot import Models
from gbdtbots.pipeline.learners.sparring import Sparring, decayed_epsilon, earlier_champions
from gbdtbots.players.agent import Limit
from gbdtbots.players.searching import BotPlayer
from gbdtbots.seeds import seeded
from gbdtbots.settings import Settings
from gbdtbots.store.records import BatchRecord
from gbdtbots.store.replays import Replay, encode_replays
from gbdtbots.store.run import Run


class Tally(NamedTuple):
    games: int
    positions: int
    draws: int
    simulations: int

    @classmethod
    def of(cls, replays: list[Replay]) -> Self:
        return cls(
            len(replays),
            sum(len(replay.moves) for replay in replays),
            sum(len(replay.returns or []) > 1 and len(set(replay.returns or [])) == 1 for replay in replays),
            sum(replay.simulations for replay in replays),
        )


ChunkTask = Callable[[], tuple[bytes, Tally]]


def batch_record(run: Run, batch: int, generation: int) -> BatchRecord:
    """All that decides the games of a batch that `generation` is about to play."""
    record = BatchRecord(generation=generation, seed=run.seed, settings=run.settings.keys(), finished=False)
    if run.settings.q.enabled:
        played = sum(run.batch(other).generation is not None for other in run.batches() if other < batch)
        record.epsilon = decayed_epsilon(run.settings.q, played)
        record.earlier_champions = earlier_champions(run, generation)
    return record


def chunk_tasks(
    run: Run, batch: int, record: BatchRecord, settings: Settings
) -> Callable[[int, int], ChunkTask]:
    """From a chunk's number and its count of games to the task that plays it, as the record prescribes."""
    assert record.generation is not None
    players: Sparring | _Searching
    if settings.q.enabled:
        players = Sparring.of(run, record, settings.q)
    else:
        players = _Searching(run.player_name(record.generation), Models.of(run, record.generation), settings)
    opening_plies = settings.self_play.random_opening_plies
    return lambda chunk, games: _Chunk(players, opening_plies, record, batch, chunk, games)


@dataclass(frozen=True)
class _Chunk:
    players: "Sparring | _Searching"
    opening_plies: int
    record: BatchRecord
    batch: int
    chunk: int
    games: int

    def __call__(self) -> tuple[bytes, Tally]:
        rng = seeded(self.record.seed, "self-play", self.batch, self.chunk)
        ids = [f"{self.record.seed}-{self.batch}-{self.chunk}-{number}" for number in range(self.games)]
        replays = self.players.play(ids, self.opening_plies, rng)
        for replay in replays:
            replay.generation = self.record.generation
        return encode_replays(replays), Tally.of(replays)


@dataclass(frozen=True)
class _Searching:
    """The champion in every seat."""

    name: str
    bot: Models
    settings: Settings

    def play(self, ids: list[str], opening_plies: int, rng: np.random.Generator) -> list[Replay]:
        game, self_play = self.bot.game, self.settings.self_play
        player = BotPlayer(self.name, self.bot, self.settings.search, Limit(), exploring=self_play)
        seating, unused = [0] * game.seats, iter(ids)
        branches = int(len(ids) * self_play.branch_share)

        openings = even_openings(
            game, self.bot, len(ids) - branches, opening_plies, self_play.opening_draws, rng
        )
        replays = play_games(game, [player], [Table(next(unused), seating, line) for line in openings], rng)
        if branches:
            surprises = sorted(
                ((self._surprise(replay), replay) for replay in replays), key=lambda item: item[0]
            )
            tables = [
                Table(next(unused), seating, follow(game, parent.moves[:ply])[1], parent.id)
                for (_, ply), parent in surprises[-branches:]
            ]
            replays += play_games(game, [player], tables, rng)
        return replays

    def _surprise(self, replay: Replay) -> tuple[float, int]:
        """How far the result fell from the estimate that it contradicted most, and that estimate's ply."""
        results = self.bot.game.scaled(np.array(replay.returns, np.float32))[replay.seats]
        gaps = np.nan_to_num(np.abs(np.array(replay.values, np.float32) - results), nan=-1)
        return float(gaps.max()), int(gaps.argmax())
