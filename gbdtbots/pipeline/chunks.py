"""How the games of one replay file are played."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from gbdtbots.arena.agent import Limit
from gbdtbots.arena.games import Table, play_games
from gbdtbots.arena.openings import random_openings
from gbdtbots.arena.searching import BotPlayer
from gbdtbots.game.notation import follow
from gbdtbots.models.bot import Bot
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


def chunk_tasks(
    run: Run, batch: int, record: BatchRecord, settings: Settings
) -> Callable[[int, int], ChunkTask]:
    """From a chunk's number and its count of games to the task that plays it, as the batch's record prescribes."""
    assert record.generation is not None
    bot, name = Bot.of(run, record.generation), run.player_name(record.generation)
    return lambda chunk, games: _Chunk(name, bot, settings, record, batch, chunk, games)


@dataclass(frozen=True)
class _Chunk:
    name: str
    bot: Bot
    settings: Settings
    record: BatchRecord
    batch: int
    chunk: int
    games: int

    def __call__(self) -> tuple[bytes, Tally]:
        game, self_play = self.bot.game, self.settings.self_play
        rng = seeded(self.record.seed, "self-play", self.batch, self.chunk)
        player = BotPlayer(self.name, self.bot, self.settings.search, Limit(), exploring=self_play)
        ids = (f"{self.record.seed}-{self.batch}-{self.chunk}-{number}" for number in range(self.games))
        seating = [0] * game.seats
        branches = int(self.games * self_play.branch_share)

        openings = random_openings(game, self.games - branches, self_play.random_opening_plies, rng)
        replays = play_games(game, [player], [Table(next(ids), seating, line) for line in openings], rng)
        if branches:
            surprises = sorted(
                ((self._surprise(replay), replay) for replay in replays), key=lambda item: item[0]
            )
            tables = [
                Table(next(ids), seating, follow(game, parent.moves[:ply])[1], parent.id)
                for (_, ply), parent in surprises[-branches:]
            ]
            replays += play_games(game, [player], tables, rng)
        for replay in replays:
            replay.generation = self.record.generation
        return encode_replays(replays), Tally.of(replays)

    def _surprise(self, replay: Replay) -> tuple[float, int]:
        """How far the result fell from the estimate that it contradicted most, and that estimate's ply."""
        results = self.bot.game.scaled(np.array(replay.returns, np.float32))[replay.seats]
        gaps = np.nan_to_num(np.abs(np.array(replay.values, np.float32) - results), nan=-1)
        return float(gaps.max()), int(gaps.argmax())
