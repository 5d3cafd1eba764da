"""What the growth rule needs to know, from a run's records."""

from collections.abc import Mapping

from gbdtbots.models.memory import fit_bytes, spare_bytes
from gbdtbots.pipeline.history.rows import Row, work_rows
from gbdtbots.pipeline.learners import learner_for
from gbdtbots.pipeline.schedule import Situation, Timing
from gbdtbots.settings.pace import pace_of
from gbdtbots.settings.schema import Settings
from gbdtbots.store.run import UNTRAINED, Run
from gbdtbots.store.shards import shards_of

RECENT_GENERATIONS = 6
MAX_WINDOW_POSITIONS = 12_000_000
MAX_WINDOW_BYTES = 6e9
"""Of shards. It leaves room under the default `storage.max_gb`, which itself must not change the trees."""


def situation_of(run: Run, workers: int, seconds_left: float, clocked: Mapping[int, float]) -> Situation:
    """`clocked` holds the seconds, measuring aside, of each generation that this command has made."""
    batches = {batch: run.batch(batch) for batch in run.batches()}
    played = {batch: record for batch, record in batches.items() if record.generation and record.games}
    rows = work_rows(run, RECENT_GENERATIONS)
    timings = {
        row["generation"]: _timing(run, row, workers, clocked)
        for row in rows
        if row.get("head_batch") in played and row.get("self_play_seconds")
    }
    # A run's first generation waits for the compiler, and a command's first for its workers to start.
    newest = list(timings)[-1:]
    if newest == list(clocked):
        newest = list(timings)[-2:]
    timing = min((timings[g] for g in newest), key=lambda t: t.play_seconds / t.games, default=None)
    length, window = Situation.game_length, Situation.largest_window
    if played:
        record = played[max(played)]
        length = max(record.positions / record.games, 1)
        window = _largest_window(run, max(played), length)
    keys = run.settings.keys()
    working = sum(row.get(f"{stage}_seconds") or 0 for row in rows for stage in ("self_play", "fit", "gate"))
    measuring = sum(row.get(f"{kind}_seconds") or 0 for row in rows for kind in ("baseline", "rating"))
    return Situation(
        species=run.settings,
        fixed={key: keys[key] for key in run.chosen if key in keys},
        pace=pace_of(run.game),
        learner=learner_for(run.settings),
        workers=workers,
        seconds_left=seconds_left,
        games_played=sum(record.games for record in played.values()),
        has_imports=any(record.generation is None for record in batches.values()),
        game_length=length,
        largest_window=window,
        timing=timing,
        timing_is_cold=list(timings) == [UNTRAINED + 1],
        measuring_share=measuring / (measuring + working) if working else 1.0,
    )


def _timing(run: Run, row: Row, workers: int, clocked: Mapping[int, float]) -> Timing:
    batch, generation = run.batch(row["head_batch"]), row["generation"]
    slower = batch.worker_seconds / (batch.seconds * workers) or 1
    other = row["fit_seconds"] + row["samples_seconds"] / workers + row.get("gate_seconds", 0) * slower
    if generation in clocked:
        other = max(clocked[generation] - batch.seconds, row["fit_seconds"])
    settings = Settings.from_keys(batch.settings, f"in {run.batch_folder(row['head_batch'])}")
    return Timing(
        batch.games, row["window_games"], settings, batch.seconds * slower, other, row["fit_seconds"]
    )


def _largest_window(run: Run, batch: int, game_length: float) -> int:
    copies = min(run.settings.samples.symmetries, run.game.symmetries)
    rows = round(1000 * game_length * copies)
    memory = fit_bytes(rows, len(run.game.position_columns), run.settings.value.row_fraction) / 1000
    files = (path for shard in shards_of(run.batch_folder(batch)) for path in shard.files())
    disk = sum(path.stat().st_size for path in files if path.exists()) / run.batch(batch).games
    limits = MAX_WINDOW_POSITIONS / game_length, MAX_WINDOW_BYTES / max(disk, 1), spare_bytes() / 2 / memory
    return max(int(min(limits)), 100)
