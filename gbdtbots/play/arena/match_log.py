"""A match's games as a replay file: on request, and when one that cannot be repeated breaks off."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count, groupby
from pathlib import Path

from gbdtbots.errors import GbdtbotsError, UsageError
from gbdtbots.play.arena.match import Match, game_number
from gbdtbots.play.arena.scoring import outcomes_of, summarise
from gbdtbots.progress import SILENT, Progress
from gbdtbots.store.atomic import cannot_write, write_file
from gbdtbots.store.data_folder import DataFolder, game_slug
from gbdtbots.store.destination import Destination
from gbdtbots.store.replays import SUFFIX, Replay, encode_replays


@contextmanager
def kept_games(
    match: Match, save: Path | None, data: DataFolder, progress: Progress = SILENT
) -> Iterator[Callable[[list[Replay]], None] | None]:
    """Yields `on_games` for the match. If it breaks off, its games go to `save` or to the data folder."""
    if save is None and match.repeatable:
        yield None
        return
    if save is not None:
        _check_free(save := save.expanduser())
    finished: list[Replay] = []
    try:
        yield finished.extend
    except GbdtbotsError as error:
        if finished:
            error.args = (f"{error}\n{_rescue(match, finished, save, data)}",)
        raise
    except BaseException:
        if finished:
            progress.note(_rescue(match, finished, save, data))
        raise
    if save is not None:
        progress.note(f"The games are saved in {_save(match, finished, save, data)}")


def _check_free(path: Path) -> None:
    Destination(path, holds_replays=True).check()
    try:
        _claim(path)
        path.unlink()
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}. Give --save another path.") from None


def _rescue(match: Match, games: list[Replay], save: Path | None, data: DataFolder) -> str:
    numbered = groupby(games, game_number)
    result = summarise([outcomes_of(list(replays), number)[0] for number, replays in numbered])
    score = (
        f"After {result.games} of {match.games} games, {match.first.name} has {result.wins} wins, "
        f"{result.draws} draws and {result.losses} losses."
    )
    try:
        return f"{score}\nThe finished games are kept in {_save(match, games, save, data)}"
    except GbdtbotsError as error:
        return f"{score}\nThe finished games could not be saved: {error.__cause__}"


def _save(match: Match, games: list[Replay], wanted: Path | None, data: DataFolder) -> Path:
    """In `wanted` if that is still possible, and otherwise under a new name in the data folder."""
    content = encode_replays(sorted(games, key=game_number))
    if wanted is not None:
        with suppress(OSError, GbdtbotsError):
            return _write_new(wanted, content)
    folder = data.matches
    stem = f"{game_slug(match.game)}_{time.strftime('%Y%m%d_%H%M%S')}"
    paths = (folder / f"{stem}_{number}{SUFFIX}" for number in count(1))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        while True:
            with suppress(FileExistsError):
                return _write_new(next(paths), content)
    except OSError as error:
        raise cannot_write(folder, error) from error


def _write_new(path: Path, content: bytes) -> Path:
    _claim(path)
    try:
        write_file(path, content)
    except GbdtbotsError:
        path.unlink()
        raise
    return path


def _claim(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(exist_ok=False)
