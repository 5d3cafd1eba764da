"""Stage one: the champion plays itself, into a batch of replays."""

import time

import msgspec

from gbdtbots.pipeline.chunks import ChunkTask, Tally, chunk_tasks
from gbdtbots.progress import Progress
from gbdtbots.settings import Settings
from gbdtbots.store.atomic import write_file
from gbdtbots.store.records import BatchRecord
from gbdtbots.store.replays import read_replays, replay_path
from gbdtbots.store.run import Run
from gbdtbots.workers import Workers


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
    task_for, name = chunk_tasks(run, batch, record, settings), run.player_name(record.generation)

    def task(chunk: int) -> ChunkTask:
        return task_for(chunk, min(size, games - (chunk - 1) * size))

    remaining = games - sum(tally.games for tally in tallies.values())
    with progress.task(f"Batch {batch}: self-play by {name}", remaining, "games") as advance:
        for chunk, (content, tally) in workers.run([chunk for chunk in chunks if chunk not in tallies], task):
            write_file(paths[chunk], content)
            tallies[chunk] = tally
            advance(tally.games)
    total = Tally(*map(sum, zip(*tallies.values(), strict=True)))
    record = msgspec.structs.replace(
        record, finished=True, seconds=time.perf_counter() - started, **total._asdict()
    )
    run.save_batch(batch, record)
    return record
