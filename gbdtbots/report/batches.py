"""What a bounded sample of a run's replays says about its games."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from gbdtbots.errors import GbdtbotsError
from gbdtbots.game import Game
from gbdtbots.store.replays import Replay, read_replays, replay_files
from gbdtbots.store.run import Run

MOST_BATCHES = 24
GAMES_PER_BATCH = 1024
OPENING_LENGTHS = (2, 4, 8)
OPENINGS_LISTED = 8
LISTED_LENGTH = 4
FEWEST_UNFORCED = 10

Item = TypeVar("Item")


@dataclass(frozen=True)
class BatchSample:
    batch: int
    lengths: list[int]
    """In moves, those of chance left out."""
    openings: list[tuple[str, ...]]
    unforced: bool
    """Whether `openings` leaves out the games that began with random or prescribed moves."""


class Opening(NamedTuple):
    moves: tuple[str, ...]
    games: int
    share: float


class Games(NamedTuple):
    samples: list[BatchSample]
    newest: list[Replay]
    """Of the last of `samples`."""
    extremes: list[Replay]
    """The shortest and the longest game of that whole batch."""


def evenly(items: Sequence[Item], most: int) -> list[Item]:
    """At most `most` of them, the first and the last included."""
    return [items[round(place)] for place in np.linspace(0, len(items) - 1, min(most, len(items)))]


def read_games(run: Run, notes: list[str]) -> Games:
    """A file that cannot be used is passed over, with a note."""
    filled = [batch for batch in run.batches() if replay_files(run.batch_folder(batch))]
    samples: list[BatchSample] = []
    newest: list[Replay] = []
    for batch in evenly(filled, MOST_BATCHES):
        if replays := _read_batch(run, batch, notes):
            newest = replays
            samples.append(_sample(batch, replays))
    return Games(samples, newest, _extremes(run, samples[-1].batch) if samples else [])


def _extremes(run: Run, batch: int) -> list[Replay]:
    found: list[Replay] = []
    for path in replay_files(run.batch_folder(batch)):
        with suppress(GbdtbotsError):
            found += (replay for replay in read_replays(path) if _belongs(replay, run.game))
        found = found and [min(found, key=length), max(found, key=length)]
    return found


def length(replay: Replay) -> int:
    """The one count of a game's moves: those of chance are left out."""
    return sum(seat >= 0 for seat in replay.seats)


def _read_batch(run: Run, batch: int, notes: list[str]) -> list[Replay]:
    replays: list[Replay] = []
    damaged = []
    for path in replay_files(run.batch_folder(batch)):
        try:
            replays += (replay for replay in read_replays(path) if _belongs(replay, run.game))
        except GbdtbotsError:
            damaged.append(path.name)
        if len(replays) >= GAMES_PER_BATCH:
            break
    if damaged:
        others = f" and {len(damaged) - 1} more" * (len(damaged) > 1)
        notes.append(f"Batch {batch} is shown without {damaged[0]}{others}, which cannot be read.")
    return replays[:GAMES_PER_BATCH]


def _belongs(replay: Replay, game: Game) -> bool:
    seated = replay.returns is None or len(replay.returns) == game.seats
    return replay.game == game.name and seated and bool(replay.moves)


def _sample(batch: int, replays: list[Replay]) -> BatchSample:
    opened = _free_to_open(replays)
    return BatchSample(
        batch,
        list(map(length, replays)),
        [chosen_moves(replay)[: max(OPENING_LENGTHS)] for replay in opened],
        unforced=not any(replay.opening for replay in opened),
    )


def _free_to_open(replays: list[Replay]) -> list[Replay]:
    """Random openings would hide how the players themselves open, so they count only for want of others."""
    unforced = [replay for replay in replays if not replay.opening]
    return unforced if len(unforced) >= FEWEST_UNFORCED else replays


def chosen_moves(replay: Replay) -> tuple[str, ...]:
    return tuple(move for move, seat in zip(replay.moves, replay.seats, strict=True) if seat >= 0)


def common_openings(replays: list[Replay]) -> list[Opening]:
    opened = _free_to_open(replays)
    counts = Counter(chosen_moves(replay)[:LISTED_LENGTH] for replay in opened)
    return [
        Opening(moves, games, games / len(opened)) for moves, games in counts.most_common(OPENINGS_LISTED)
    ]
