"""Find a recorded game, and read its search figures."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from gbdtbots.errors import GbdtbotsError, IllegalMoveError, UsageError
from gbdtbots.game import Game
from gbdtbots.loading.discovery import OPENSPIEL, game_names, is_namesake, load_game, title_of
from gbdtbots.play.arena.line import Line
from gbdtbots.store.replays import Replay, read_replays, replay_files
from gbdtbots.store.run import Run

FIRST_MOVES = 6


@dataclass(frozen=True)
class Step:
    """One move of a recorded game."""

    move: str
    seat: int
    """-1 is chance."""
    value: float | None
    """The mover's estimate before the move, from -1 to 1."""
    policy: dict[str, float] | None
    """Each move's share of the search, the largest first."""
    opening: bool
    """Whether the move was made for the player."""


@dataclass(frozen=True)
class Summary:
    number: int
    id: str
    players: list[str]
    plies: int
    returns: list[float] | None
    first_moves: list[str]


def summary_of(number: int, replay: Replay) -> Summary:
    first_moves = replay.moves[:FIRST_MOVES]
    return Summary(number, replay.id, replay.players, len(replay.moves), replay.returns, first_moves)


def load_stored_game(name: str) -> Game:
    """The game that a run or a replay names. Those are shared, so their text may not reach a file."""
    family = name.partition(":")[0]
    is_plain = re.fullmatch(r"(?:[\w:=,()-]|\.\d)+", name) and "filename" not in name.lower()
    if not is_plain or family not in (*game_names(), OPENSPIEL):
        raise UsageError(f"{name[:80]!r} is not a built-in or installed game.")
    return load_game(name)


def recorded_batches(run: Run) -> list[int]:
    return [batch for batch in run.batches() if replay_files(run.batch_folder(batch))]


def batch_files(run: Run, batch: int | None) -> list[Path]:
    """The replay files of a batch, by default the newest."""
    batches = recorded_batches(run)
    if not batches:
        raise UsageError(
            f"There is no recorded game in {run.folder}. Check --data-dir, or play some: "
            f"{run.command('selfplay')}"
        )
    if batch is not None and batch not in batches:
        raise UsageError(
            f"{run.folder.name} has no games in batch {batch}. Choose from {batches[0]} to {batches[-1]}."
        )
    return replay_files(run.batch_folder(batch or batches[-1]))


def numbered(files: Iterable[Path]) -> Iterator[tuple[int, Replay]]:
    """The games of these files, counted from 1."""
    return enumerate((replay for path in files for replay in read_replays(path)), 1)


def find_replay(files: Iterable[Path], which: str) -> Replay:
    """`which` is a game's number or else its id."""
    number, with_id = 0, None
    for number, replay in numbered(files):
        if str(number) == which.lstrip("0"):
            return replay
        if with_id is None and replay.id == which:
            with_id = replay
    if with_id is None:
        raise UsageError(
            f"There is no game {which[:80]!r}. Give a number from 1 to {number}, or a game's id."
        )
    return with_id


def line_of(game: Game, replay: Replay) -> Line:
    if replay.game != game.name:
        raise UsageError(f"That is a game of {replay.game!r}, not of {game.name}. Name its own game.")
    if is_namesake(game, replay.built_in):
        raise UsageError(
            f"That is a game of {title_of(game.name, bool(replay.built_in))}, not of "
            f"{title_of(game.name, not replay.built_in)}. Name its own game before the file."
        )
    try:
        return Line(game, replay.moves)
    except IllegalMoveError as error:
        raise GbdtbotsError(
            f"Game {replay.id!r} does not fit the rules of {game.name}; have they changed? {error}"
        ) from None


def steps_of(replay: Replay) -> list[Step]:
    columns = zip(replay.moves, replay.seats, replay.values, replay.policies, strict=True)
    return [
        Step(move, seat, value, _shares(weights), ply < replay.opening)
        for ply, (move, seat, value, weights) in enumerate(columns)
    ]


def _shares(weights: dict[str, float] | None) -> dict[str, float] | None:
    if not weights or (total := sum(weights.values())) <= 0:
        return None
    return {move: weights[move] / total for move in sorted(weights, key=weights.__getitem__, reverse=True)}
