"""All that a request may name. A request's text is only ever looked up here, never loaded."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from gbdtbots.errors import GbdtbotsError, UsageError, unknown
from gbdtbots.game import Game
from gbdtbots.loading.discovery import game_names, is_namesake, load_game
from gbdtbots.play.arena.recorded import (
    Summary,
    batch_files,
    load_stored_game,
    numbered,
    recorded_batches,
    summary_of,
)
from gbdtbots.roster.names import pretrained_folder, split_level
from gbdtbots.roster.opponents import analysts, opponents
from gbdtbots.roster.packed import names_packed, unpack
from gbdtbots.store.data_folder import USUAL_DATA, DataFolder
from gbdtbots.store.older import is_of_built_in_game
from gbdtbots.store.run import Run, read_run_record
from gbdtbots.suggestions import command_line


class Catalog:
    """The games are fixed at the start. Players and replays are read anew, so a run may go on growing."""

    def __init__(self, sources: Sequence[str] = (), data: DataFolder = USUAL_DATA) -> None:
        """`sources` names games, each of which may be followed by the files of packed bots."""
        self.data = data
        self.left_out: list[str] = []
        """A sentence on each run or installed game that cannot be served."""
        self.games: dict[str, Game] = {}
        """The given games, those with a run (the latest first), then the others."""
        self._packed: defaultdict[str, list[str]] = defaultdict(list)
        self._add_given(sources)
        self._add_runs(data.command("serve", "my_game.py"))
        installed = filter(None, (self._load(name, name) for name in game_names()))
        for game in sorted(installed, key=lambda game: not pretrained_folder(game)):
            self.games.setdefault(game.name, game)

    def _add_given(self, sources: Sequence[str]) -> None:
        game = None
        for source in sources:
            if not names_packed(source):
                game = load_game(source)
                if self.games.setdefault(game.name, game) is not game:
                    raise UsageError(f"Two of the games are called {game.name}. Rename one of the files.")
            elif game is None:
                raise UsageError(f"Name the game before its bot: {command_line('serve', 'ENV', source)}")
            else:
                unpack(game, source)  # one that cannot play it is refused now
                self._packed[game.name].append(source)

    def _add_runs(self, serve_own_game: str) -> None:
        advice = f" To serve a game of your own, name its file: {serve_own_game}"
        for folder in sorted(self.data.run_folders(), key=_last_trained, reverse=True):
            try:
                record = read_run_record(folder)
            except GbdtbotsError as error:
                self.left_out.append(str(error))
                continue
            is_new = record and record.game not in self.games
            if record and is_new and (game := self._load(record.game, str(folder), advice)):
                if is_namesake(game, is_of_built_in_game(record)):
                    self.left_out.append(f"Left out {folder}: it is not of the built-in game.{advice}")
                else:
                    self.games.setdefault(game.name, game)

    def _load(self, name: str, where: str, advice: str = "") -> Game | None:
        try:
            return load_stored_game(name)
        except GbdtbotsError as error:
            self.left_out.append(f"Left out {where}: {error}{advice}")
            return None

    def game(self, name: str) -> Game:
        if name not in self.games:
            raise unknown("game", name, self.games, "Other games are named when the server starts.")
        return self.games[name]

    def players(self, game: Game) -> list[str]:
        return [*self._packed.get(game.name, ()), *opponents(game, self.data)]

    def require_player(self, game: Game, name: str) -> None:
        names, (bot, level) = self.players(game), split_level(name)
        if bot not in (names if level is None else analysts(names)):
            raise unknown("player", name, names)

    def runs(self, game: Game) -> dict[str, Run]:
        """By species."""
        runs = {}
        for species in self.data.species_with_runs(game):
            with suppress(GbdtbotsError):  # damaged, as `left_out` says
                runs[species] = self.data.open_run(game, species)
        return runs

    def batches(self, game: Game) -> list[dict[str, Any]]:
        return [
            {"species": species, "batch": batch}
            for species, run in self.runs(game).items()
            for batch in reversed(recorded_batches(run))
        ]

    def files(self, game: Game, species: str, batch: int) -> list[Path]:
        runs = self.runs(game)
        if species not in runs:
            raise UsageError(
                f"There is no run '{species}' of {game.name}. Its runs: {', '.join(runs) or 'none so far'}."
            )
        return batch_files(runs[species], batch)

    def summaries(self, game: Game, species: str, batch: int) -> list[Summary]:
        files = self.files(game, species, batch)
        return _summaries(tuple(files), max(path.stat().st_mtime_ns for path in files))


@lru_cache(maxsize=4)
def _summaries(files: tuple[Path, ...], written: int) -> list[Summary]:
    return [summary_of(number, replay) for number, replay in numbered(files)]


def _last_trained(run: Path) -> float:
    models = run / "models"
    return (models if models.exists() else run / "run.json").stat().st_mtime
