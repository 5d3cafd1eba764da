"""Stage one: the champion plays itself, into a batch of replays."""

import time
from dataclasses import dataclass
from typing import NamedTuple, Self

import msgspec
import numpy as np

from gbdtbots.arena.agent import Limit
from gbdtbots.arena.games import Table, play_games
from gbdtbots.arena.openings import random_openings
from gbdtbots.arena.searching import BotPlayer
from gbdtbots.game.notation import follow
from gbdtbots.models.bot import Bot
from gbdtbots.progress import Progress
from gbdtbots.seeds import seeded
from gbdtbots.settings import Settings
from gbdtbots.store.atomic import write_file
from gbdtbots.store.records import BatchRecord
from gbdtbots.store.replays import Replay, encode_replays, read_replays, replay_path
from gbdtbots.store.run import Run
from gbdtbots.workers import Workers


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


def begin_batch(run: Run, batch: int, generation: int) -> None:
    """Fix who plays the batch and how. From here on, neither a crash nor a new setting changes its games."""
    record = BatchRecord(generation=generation, seed=run.seed, settings=run.settings.keys(), finished=False)
    run.save_batch(batch, record)


def finish_batch(run: Run, batch: int, workers: Workers, progress: Progress) -> BatchRecord:
    """Play the chunks that the batch still lacks."""
    record = run.batch(batch)
    if record.finished or record.generation is None:
        return record
    started = time.perf_counter()
    settings = Settings.from_keys(record.settings, f"in {run.batch_folder(batch)}")
    games, size = settings.self_play.games, settings.self_play.chunk_games
    chunks = range(1, -(-games // size) + 1)
    paths = {chunk: replay_path(run.batch_folder(batch), chunk, len(chunks)) for chunk in chunks}
    tallies = {chunk: Tally.of(read_replays(path)) for chunk, path in paths.items() if path.exists()}
    if tallies:
        progress.note(f"Batch {batch}: resuming, with {len(tallies)} of {len(chunks)} chunks already played.")
    bot, name = Bot.of(run, record.generation), run.player_name(record.generation)

    def task(chunk: int) -> _Chunk:
        return _Chunk(name, bot, settings, record, batch, chunk, min(size, games - (chunk - 1) * size))

    remaining = games - sum(tally.games for tally in tallies.values())
    with progress.task(f"Batch {batch}: self-play by {name}", remaining, "games") as advance:
        for chunk, (content, tally) in workers.run([chunk for chunk in chunks if chunk not in tallies], task):
            write_file(paths[chunk], content)
            tallies[chunk] = tally
            advance(tally.games)
    total = Tally(*map(sum, zip(*tallies.values(), strict=True)))
    record = msgspec.structs.replace(record, finished=True, seconds=time.perf_counter() - started, **total._asdict())
    run.save_batch(batch, record)
    return record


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
            surprises = sorted(((self._surprise(replay), replay) for replay in replays), key=lambda item: item[0])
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
