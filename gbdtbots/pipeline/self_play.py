"""Stage one: the champion plays itself, into a batch of replays."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, Self

import msgspec

from gbdtbots.errors import UsageError
from gbdtbots.game import Game
from gbdtbots.game.results import is_draw
from gbdtbots.notation.ply_limit import NOTABLE_SHARE
from gbdtbots.pipeline.learners import learner_for
from gbdtbots.pipeline.learners.learner import PlayGames
from gbdtbots.progress import Progress
from gbdtbots.seeds import seeded
from gbdtbots.settings.schema import Settings
from gbdtbots.store.atomic import write_file
from gbdtbots.store.records import BatchRecord
from gbdtbots.store.replays import Replay, encode_replays, read_replays, replay_files, replay_path
from gbdtbots.store.run import Run
from gbdtbots.workers import Workers

MAX_CHUNKS = 9_999
MAX_PLIES, MAX_SEATS, MAX_SYMMETRIES = 65_535, 127, 256  # what a shard's meta record can hold
CLOCK_SECONDS = 5
"""How often a batch's record is told the time spent so far, for a resumed batch to add to."""


class Tally(NamedTuple):
    games: int
    positions: int
    draws: int
    simulations: int
    stopped_at_limit: int
    stopped_game: str

    @classmethod
    def total(cls, tallies: list[Self]) -> dict[str, Any]:
        """As a batch's record holds it."""
        counts = {name: sum(getattr(tally, name) for tally in tallies) for name in cls._fields[:-1]}
        return counts | {
            "stopped_game": min(filter(None, (tally.stopped_game for tally in tallies)), default="")
        }

    @classmethod
    def of(cls, replays: list[Replay], max_plies: int) -> Self:
        stopped = [replay.id for replay in replays if replay.was_stopped_at(max_plies)]
        return cls(
            len(replays),
            sum(len(replay.moves) for replay in replays),
            sum(is_draw(replay.returns or []) for replay in replays),
            sum(replay.simulations for replay in replays),
            len(stopped),
            stopped[0] if stopped else "",
        )


def require_storable(game: Game) -> None:
    for name, most in (("max_plies", MAX_PLIES), ("seats", MAX_SEATS), ("symmetries", MAX_SYMMETRIES)):
        if getattr(game, name) > most:
            raise UsageError(
                f"{game.name} has {name} = {getattr(game, name):,}, and a run holds at most {most:,}. "
                "Lower it in the game's file."
            )


def require_within_limits(run: Run) -> None:
    require_storable(run.game)
    self_play = run.settings.self_play
    if self_play.games > MAX_CHUNKS * self_play.chunk_games:
        raise UsageError(
            f"{self_play.games:,} games in chunks of {self_play.chunk_games} would make more than "
            f"{MAX_CHUNKS:,} files in one batch. Lower self_play.games or raise self_play.chunk_games."
        )


def check_unfinished_replays(run: Run) -> None:
    """Raises if one is damaged. No window holds them yet, so nothing else would find it before a write."""
    for batch in run.unfinished_batches():
        for path in replay_files(run.batch_folder(batch)):
            read_replays(path)


def begin_batch(run: Run, batch: int, generation: int) -> None:
    """Fix who plays the batch and how. From here on, neither a crash nor a new setting changes its games."""
    record = BatchRecord(generation=generation, seed=run.seed, settings=run.settings.keys(), finished=False)
    learner_for(run.settings).plan_batch(run, batch, record)
    run.save_batch(batch, record)


def play_chunk(
    play: PlayGames, record: BatchRecord, batch: int, chunk: int, games: int, max_plies: int = MAX_PLIES
) -> tuple[bytes, Tally]:
    """One replay file."""
    ids = [f"{record.seed}-{batch}-{chunk}-{number}" for number in range(games)]
    replays = play(ids, seeded(record.seed, "self-play", batch, chunk))
    for replay in replays:
        replay.generation = record.generation
    return encode_replays(replays), Tally.of(replays, max_plies)


def finish_batch(run: Run, batch: int, workers: Workers, progress: Progress) -> BatchRecord:
    """Play the chunks that the batch still lacks."""
    record = run.batch(batch)
    if record.finished or record.generation is None:
        return record
    started = time.perf_counter() - record.seconds
    settings = Settings.from_keys(record.settings, f"in {run.batch_folder(batch)}")
    games, size = settings.self_play.games, settings.self_play.chunk_games
    chunks = range(1, -(-games // size) + 1)
    paths = {chunk: replay_path(run.batch_folder(batch), chunk, len(chunks)) for chunk in chunks}
    max_plies = run.game.max_plies
    tallies = {
        chunk: Tally.of(read_replays(path), max_plies) for chunk, path in paths.items() if path.exists()
    }
    if tallies:
        progress.note(f"Batch {batch}: resuming, with {len(tallies)} of {len(chunks)} chunks already played.")
    play, name = (
        learner_for(settings).self_play(run, record.generation, record),
        run.player_name(record.generation),
    )

    def task(chunk: int) -> Callable[[], tuple[bytes, Tally]]:
        return partial(
            play_chunk, play, record, batch, chunk, min(size, games - (chunk - 1) * size), max_plies
        )

    remaining = games - sum(tally.games for tally in tallies.values())
    with progress.task(f"Batch {batch}: self-play by {name}", remaining, "games") as advance:
        for chunk, (content, tally) in workers.run([chunk for chunk in chunks if chunk not in tallies], task):
            write_file(paths[chunk], content)
            tallies[chunk] = tally
            if (seconds := time.perf_counter() - started) > record.seconds + CLOCK_SECONDS:
                run.save_batch(batch, record := msgspec.structs.replace(record, seconds=seconds))
            advance(tally.games)
    total = Tally.total(list(tallies.values()))
    seconds = time.perf_counter() - started
    record = msgspec.structs.replace(
        record, finished=True, seconds=seconds, worker_seconds=seconds * workers.slots, **total
    )
    run.save_batch(batch, record)
    if (stopped := total["stopped_at_limit"]) >= NOTABLE_SHARE * record.games:
        progress.note(f"Batch {batch}: {stopped:,} of {record.games:,} games were stopped at max_plies.")
    return record
