"""Outside records become one batch, which appears whole or not at all."""

import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, count
from pathlib import Path

import msgspec

from gbdtbots.errors import UsageError, unknown
from gbdtbots.importing.reading import Reader
from gbdtbots.importing.record import Record, Rejection, grouped, same_name, tidy_name
from gbdtbots.importing.referee import play_out
from gbdtbots.importing.results import DRAW, winner_of
from gbdtbots.importing.sources import require_sources
from gbdtbots.importing.verdicts import find_fault, game_key, make_replay
from gbdtbots.pipeline.generation import require_playable
from gbdtbots.pipeline.loop import adopt_settings
from gbdtbots.progress import Progress
from gbdtbots.store.atomic import staged_folder, write_file
from gbdtbots.store.manifests import write_manifest
from gbdtbots.store.records import BatchRecord
from gbdtbots.store.replays import Replay, encode_replays, read_replays, replay_files, replay_path
from gbdtbots.store.run import Run

MOST_LISTED = 10_000
MOST_NAMES = 50
NOTE_SECONDS = 10


class ImportReport(msgspec.Struct):
    batch: int | None = None
    """None if no game was new."""
    games: int = 0
    positions: int = 0
    draws: int = 0
    without_result: int = 0
    duplicates: int = 0
    rejected_count: int = 0
    rejected: list[Rejection] = []
    """The first `MOST_LISTED`."""
    seconds: float = 0.0


def import_records(run: Run, paths: Sequence[Path], player: str | None, progress: Progress) -> ImportReport:
    """With `player`, only that player's moves teach the policy."""
    started = time.perf_counter()
    require_playable(run)
    require_sources(paths)
    job = _Import(run, player, progress)
    usable = job.usable(Reader(run.game, progress).read(paths))
    # Files without one usable game leave no trace of a run.
    if first := next(usable, None):
        with run.writing():
            job.store(chain([first], usable), started)
    order = {file: rank for rank, file in enumerate(dict.fromkeys(r.file for r in job.report.rejected))}
    job.report.rejected.sort(key=lambda rejection: (order[rejection.file], rejection.line or 0))
    job.report.seconds = time.perf_counter() - started
    return job.report


class _Import:
    def __init__(self, run: Run, player: str | None, progress: Progress) -> None:
        self.run, self.player, self.progress = run, player, progress
        self.report = ImportReport()
        self._names: set[str] = set()
        self._met_player = False

    def usable(self, entries: Iterable[Record | Rejection]) -> Iterator[Replay]:
        game, report, player = self.run.game, self.report, self.player
        noted, read = time.monotonic(), 0
        for records in grouped(self._records(entries)):
            for record, playout in zip(records, play_out(game, records), strict=True):
                if fault := find_fault(game, record, playout, explain=len(report.rejected) < MOST_LISTED):
                    self._reject(fault)
                    continue
                if player is not None and not self._met_player:
                    self._met_player = any(same_name(name, player) for name in record.players)
                    if len(self._names) < MOST_NAMES:
                        self._names.update(filter(None, map(tidy_name, record.players)))
                yield make_replay(game, record, playout, player)
            read += len(records)
            if time.monotonic() - noted > NOTE_SECONDS:
                noted = time.monotonic()
                self.progress.note(f"Replayed {read:,} games, up to {records[-1].place.file}.")

    def store(self, replays: Iterable[Replay], started: float) -> None:
        run, report = self.run, self.report
        # An unnamed SQLite database spills to disk, so the games seen so far take no memory.
        with closing(sqlite3.connect("")) as seen:
            groups = grouped(self._new(replays, seen))
            if first := next(groups, None):
                # A folder that counts as no batch may still hold replays that were set aside.
                batch = next(n for n in count(run.next_batch()) if not run.batch_folder(n).exists())
                with staged_folder(run.batch_folder(batch)) as folder:
                    _write_groups(folder, chain([first], groups))
                    record = BatchRecord(
                        games=report.games,
                        positions=report.positions,
                        draws=report.draws,
                        seconds=time.perf_counter() - started,
                    )
                    write_manifest(folder / "batch.json", record)
                    adopt_settings(run, self.progress)
                report.batch = batch

    def _records(self, entries: Iterable[Record | Rejection]) -> Iterator[Record]:
        for entry in entries:
            if isinstance(entry, Rejection):
                self._reject(entry)
            else:
                yield entry

    def _reject(self, rejection: Rejection) -> None:
        self.report.rejected_count += 1
        if len(self.report.rejected) < MOST_LISTED:
            self.report.rejected.append(rejection)

    def _new(self, replays: Iterable[Replay], seen: sqlite3.Connection) -> Iterator[Replay]:
        """Those that are neither in the run nor earlier among `replays`."""
        run, report = self.run, self.report
        seen.execute("CREATE TABLE games (key BLOB PRIMARY KEY) WITHOUT ROWID")
        insert = "INSERT OR IGNORE INTO games VALUES (?)"
        for batch in run.batches():
            for path in replay_files(run.batch_folder(batch)):
                seen.executemany(insert, ([game_key(replay.moves)] for replay in read_replays(path)))
        for replay in replays:
            if not seen.execute(insert, [game_key(replay.moves)]).rowcount:
                report.duplicates += 1
                continue
            report.games += 1
            report.positions += len(replay.moves)
            report.without_result += replay.returns is None
            report.draws += replay.returns is not None and winner_of(replay.returns) == DRAW
            yield replay
        self._require_player()

    def _require_player(self) -> None:
        if self.player is None or self._met_player:
            return
        if self._names:
            raise unknown("player", self.player, self._names, "Nothing was imported.")
        raise UsageError(
            "These records name no players, so nothing was imported. Leave out --player, or give a table "
            "with the columns player1 and player2."
        )


def _write_groups(folder: Path, groups: Iterable[list[Replay]]) -> None:
    """A file's name holds the number of files, which is known only at the end."""
    files = 0
    for files, group in enumerate(groups, 1):
        write_file(folder / str(files), encode_replays(group))
    for file in range(1, files + 1):
        (folder / str(file)).rename(replay_path(folder, file, files))
