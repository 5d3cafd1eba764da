"""Two players over paired openings, with the seats swapped and the same dice."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from gbdtbots.errors import UsageError
from gbdtbots.game import Game
from gbdtbots.play.arena.games import Table
from gbdtbots.play.arena.openings import distinct_openings
from gbdtbots.play.arena.scoring import Outcome, outcomes_of, summarise
from gbdtbots.play.arena.stopwatch import Stopwatch, clock_faults, play_watched
from gbdtbots.play.players.agent import Player
from gbdtbots.progress import SILENT, Progress
from gbdtbots.seeds import derive_seed, seeded
from gbdtbots.settings.pace import pace_of
from gbdtbots.settings.schema import MAX_GAMES
from gbdtbots.store.atomic import write_file
from gbdtbots.store.manifests import DamagedFileError, file_checksum
from gbdtbots.store.records import MatchResult
from gbdtbots.store.replays import SUFFIX, Replay, encode_replays, read_replays
from gbdtbots.version import __version__
from gbdtbots.workers import Workers

MAX_CHUNK_GAMES = 128
CHUNKS = 16
"""A long match has larger chunks, which cost less a move, as long as there are this many."""


@dataclass(frozen=True)
class Match:
    game: Game
    first: Player
    second: Player
    """It fills every seat but one."""
    games: int
    seed: int = 0
    opening_plies: int = 2

    def __post_init__(self) -> None:
        if not 1 <= self.games <= MAX_GAMES:
            raise UsageError(
                f"Cannot play {self.games} games. Give --games a number from 1 to {MAX_GAMES:,}."
            )

    @property
    def repeatable(self) -> bool:
        """Whether playing it again gives the same games."""
        return bool(self.first.identity and self.second.identity)

    @property
    def is_timed(self) -> bool:
        """Whether a clock or an outside engine takes part."""
        return self.first.is_timed or self.second.is_timed

    def play(
        self,
        workers: Workers,
        progress: Progress = SILENT,
        store: Path | None = None,
        on_games: Callable[[list[Replay]], None] | None = None,
    ) -> MatchResult:
        outcomes, watches = self._play(workers, progress, store, on_games)
        if not self.is_timed:
            return summarise(outcomes)
        faults, times = self._clock_faults(watches), [watch.move_ms for watch in watches]
        return replace(summarise(outcomes), move_ms=times, equal_clocks=not faults, clock_faults=faults)

    def outcomes(
        self,
        workers: Workers,
        progress: Progress = SILENT,
        store: Path | None = None,
        on_games: Callable[[list[Replay]], None] | None = None,
    ) -> list[Outcome]:
        """Games between repeatable players are kept in the folder `store`, and read back instead of replayed.

        `on_games` gets each chunk of games as it finishes.
        """
        outcomes, watches = self._play(workers, progress, store, on_games)
        if self.is_timed and (faults := self._clock_faults(watches)):
            progress.note(
                f"{self.first.name} and {self.second.name} were not on equal clocks: {'; '.join(faults)}."
            )
        return outcomes

    def _clock_faults(self, watches: list[Stopwatch]) -> list[str]:
        return clock_faults((self.first.name, self.second.name), watches)

    def _play(
        self,
        workers: Workers,
        progress: Progress,
        store: Path | None,
        on_games: Callable[[list[Replay]], None] | None,
    ) -> tuple[list[Outcome], list[Stopwatch]]:
        seats = self.game.seats
        openings = distinct_openings(
            self.game, -(-self.games // seats), self.opening_plies, seeded(self.seed, "openings")
        )
        size = max(pace_of(self.game).match_chunk_games, min(MAX_CHUNK_GAMES, self.games // CHUNKS))
        if self.first.one_game_at_a_time or self.second.one_game_at_a_time:
            size = 1
        folder = store / f"match_{self.digest}" if store and self.repeatable else None
        outcomes: dict[int, list[Outcome]] = {}
        totals = [Stopwatch(), Stopwatch()]

        def tables(start: int) -> list[Table]:
            return [
                Table(
                    f"{self.seed}-{n}",
                    [int(seat != n % seats) for seat in range(seats)],
                    openings[n // seats],
                    dice=derive_seed(self.seed, "dice", n // seats),
                )
                for n in range(start, min(start + size, self.games))
            ]

        def task(start: int) -> Callable[[], tuple[list[Replay], list[Stopwatch]]]:
            players = self.first, self.second
            return partial(play_watched, self.game, players, tables(start), seeded(self.seed, "match", start))

        with progress.task(f"{self.first.name} against {self.second.name}", self.games, "games") as advance:

            def count(start: int, replays: list[Replay]) -> None:
                outcomes[start] = outcomes_of(replays, start)
                if on_games:
                    on_games(replays)
                advance(len(outcomes[start]))

            starts = range(0, self.games, size)
            for start in starts:
                if folder and (stored := _stored(_chunk_path(folder, start), tables(start), progress)):
                    count(start, stored)
            unplayed = [start for start in starts if start not in outcomes]
            for start, (replays, watches) in workers.run(unplayed, task):
                for total, watch in zip(totals, watches, strict=True):
                    total.add(watch)
                if folder:
                    write_file(_chunk_path(folder, start), encode_replays(replays))
                count(start, replays)
        return [outcome for start in starts for outcome in outcomes[start]], totals

    @property
    def digest(self) -> str:
        """Of all that decides the games of a repeatable match."""
        players = [f"{player.name} {player.identity}" for player in (self.first, self.second)]
        parts: tuple[int | str, ...] = (
            __version__,
            self.game.name,
            self.game.fingerprint,
            *players,
            self.games,
            self.seed,
            self.opening_plies,
        )
        return f"{derive_seed(*parts):016x}"


def game_number(replay: Replay) -> int:
    """Its place in the match that played it, from 0. An id is SEED-NUMBER, and for a lone seat -PLAYER."""
    return int(replay.id.removeprefix("-").split("-")[1])


def _stored(path: Path, tables: list[Table], progress: Progress) -> list[Replay] | None:
    """These tables' games, or None if they must be played. A file with anything else is set aside."""
    if not path.exists():
        return None
    with suppress(DamagedFileError):
        replays = read_replays(path)
        seats = len(tables[0].seating)
        suffixes = ["-0", "-1"] if seats == 1 else [""]
        found = [(replay.id, len(replay.players), len(replay.returns or ())) for replay in replays]
        if found == [(table.id + suffix, seats, seats) for table in tables for suffix in suffixes]:
            return replays
    aside = path.replace(path.with_name(f"{path.name}.{file_checksum(path)}.damaged"))
    progress.note(f"{path} is damaged, so its games are played again. It is kept as {aside.name}.")
    return None


def _chunk_path(folder: Path, start: int) -> Path:
    return folder / f"games_from_{start:06d}{SUFFIX}"
