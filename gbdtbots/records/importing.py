"""Outside records become one batch, which appears whole or not at all."""

import pickle
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryFile

import msgspec

from gbdtbots.errors import UsageError, unknown
from gbdtbots.game.results import is_draw
from gbdtbots.pipeline.generation import require_playable
from gbdtbots.pipeline.loop import adopt_settings
from gbdtbots.records.job import Job
from gbdtbots.records.reading import Reader
from gbdtbots.records.record import Layout, Place, Record, Rejection, grouped, same_name, tidy_name
from gbdtbots.records.referee import Playout, play_out
from gbdtbots.records.sources import require_sources
from gbdtbots.records.trust import Trust
from gbdtbots.records.verdicts import bad_move, game_key, make_replay, settle_result
from gbdtbots.records.winners import Winners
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
    held_back: int = 0
    """Legal games of files that are not to be trusted. Each such file is one entry of `rejected`."""
    unclear: int = 0
    """Legal games whose winner or first player an option must settle. Each question is one entry too."""
    questions: list[str] = []
    rejected_count: int = 0
    rejected: list[Rejection] = []
    """The first `MOST_LISTED`, and every file that was held back."""
    notes: list[str] = []
    """What was ignored or taken for granted."""
    seconds: float = 0.0


def import_records(run: Run, paths: Sequence[Path], player: str | None, job: Job) -> ImportReport:
    """With `player`, only that player's moves teach the policy."""
    started = time.perf_counter()
    require_playable(run)
    require_sources(paths)
    work = _Import(run, player, job)
    usable = work.usable(Reader(job).read(paths))
    # Files without one usable game leave no trace of a run.
    if first := next(usable, None):
        with run.writing():
            work.store(chain([first], usable), started)
    report = work.report
    order = {file: rank for rank, file in enumerate(dict.fromkeys(r.file for r in report.rejected))}
    report.rejected.sort(key=lambda rejection: (order[rejection.file], rejection.line or 0))
    report.notes, report.seconds = job.notes, time.perf_counter() - started
    return report


class _Import:
    def __init__(self, run: Run, player: str | None, job: Job) -> None:
        self.run, self.player, self.progress = run, player, job.progress
        self._job, self._trust = job, Trust(run.game)
        self._winners: dict[Layout, Winners] = {}
        self._questions: dict[str, tuple[Place, int]] = {}
        """With the first game that waits for the answer, and the number of such games."""
        self.report = ImportReport()
        self._names: set[str] = set()
        self._met_player = False

    def usable(self, entries: Iterable[Record | Rejection]) -> Iterator[Replay]:
        """A game is judged only when its whole file has been played out, and waits on disk until then."""
        with TemporaryFile() as file:
            groups = 0
            for group in self._played_out(entries):
                pickle.dump(zlib.compress(pickle.dumps(group), 1), file)
                groups += 1
            for winners in self._winners.values():
                winners.decide()
                for stated, real, games in winners.checked():
                    self._trust.count_result(winners.layout.table.file, stated, real, games)
            file.seek(0)
            for _ in range(groups):
                for record, playout in pickle.loads(zlib.decompress(pickle.load(file))):
                    if replay := self._judge(record, playout):
                        yield replay
        for question, (place, games) in self._questions.items():
            waiting = f"{games:,} games wait" if games > 1 else "1 game waits"
            self._reject(Rejection(*place, f"{question} {waiting} for that."))
            self.report.questions += [question] if len(self.report.questions) < MOST_NAMES else []
        for rejection in self._trust.refusals():
            self.report.rejected.append(rejection)
            self.report.rejected_count += 1

    def _played_out(self, entries: Iterable[Record | Rejection]) -> Iterator[list[tuple[Record, Playout]]]:
        """The games whose moves are all legal."""
        game, noted, read = self.run.game, time.monotonic(), 0
        for records in grouped(self._records(entries)):
            legal = []
            for record, playout in zip(records, play_out(game, records, self._job.colours), strict=True):
                self._trust.count(record, playout)
                if playout.stuck_at is not None:
                    self._reject(bad_move(game, record, playout, len(self.report.rejected) < MOST_LISTED))
                    continue
                if layout := record.layout:
                    if layout not in self._winners:
                        self._winners[layout] = Winners(self._job, layout)
                    self._winners[layout].count(record, playout)
                legal.append((record, playout))
            yield legal
            read += len(records)
            if time.monotonic() - noted > NOTE_SECONDS:
                noted = time.monotonic()
                self.progress.note(f"Replayed {read:,} games, up to {records[-1].place.file}.")

    def _judge(self, record: Record, playout: Playout) -> Replay | None:
        game, player = self.run.game, self.player
        is_known = playout.returns is not None or not record.moves
        if record.layout and (question := self._winners[record.layout].settle(record, is_known)):
            place, games = self._questions.get(question, (record.place, 0))
            self._questions[question] = place, games + 1
            self.report.unclear += 1
            return None
        if fault := settle_result(game, record, playout):
            self._reject(fault)
            return None
        if not self._job.keep_legal and self._trust.holds_back(record):
            self.report.held_back += 1
            return None
        if player is not None and not self._met_player:
            self._met_player = any(same_name(name, player) for name in record.players)
            if len(self._names) < MOST_NAMES:
                self._names.update(filter(None, map(tidy_name, record.players)))
        return make_replay(game, record, playout, player)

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
            report.draws += is_draw(replay.returns or [])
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
