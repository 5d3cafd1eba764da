"""The folder that `--data-dir` names: it finds, opens and lists runs, and holds matches and tournaments."""

import os
import re
import shlex
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gbdtbots.errors import GbdtbotsError, UsageError
from gbdtbots.game import Game
from gbdtbots.loading.discovery import is_namesake, title_of
from gbdtbots.settings.schema import Settings
from gbdtbots.settings.species import is_species_file, load_species, species_name, species_names
from gbdtbots.store.older import is_of_built_in_game
from gbdtbots.store.records import RunRecord
from gbdtbots.store.replays import SUFFIX, read_replays
from gbdtbots.store.run import RECORD, Run, read_run_record
from gbdtbots.suggestions import command_line

DEFAULT_SPECIES = "gbdt"


def game_slug(game: Game) -> str:
    """The game's name as part of a file name."""
    return re.sub(r"[^\w.-]+", "_", game.name.replace("=", "")).strip("_")


@dataclass(frozen=True)
class DataFolder:
    given: Path | str | None = None
    """What the user named, if anything."""

    @property
    def path(self) -> Path:
        return Path(self.given or os.environ.get("GBDTBOTS_DATA") or "data").expanduser()

    @property
    def option(self) -> tuple[str, ...]:
        """The words that lead a command to this folder. The usual folder needs none."""
        return () if self.path == USUAL_DATA.path else ("--data-dir", str(self.path))

    def command(self, *words: object) -> str:
        """A command that reads this folder, ready to paste."""
        return command_line(*words, *self.option)

    @property
    def matches(self) -> Path:
        """Where the games of a match go if it breaks off."""
        return self.path / "matches"

    def tournaments(self, game: Game) -> Path:
        return self.path / "tournaments" / game_slug(game)

    def run_folders(self) -> list[Path]:
        """The runs of every game, by name."""
        return sorted(record.parent for record in self.path.glob(f"*/{RECORD}"))

    def species_with_runs(self, game: Game) -> list[str]:
        prefix = f"{game_slug(game)}_"
        folders = {folder.name.removeprefix(prefix): folder for folder in self.path.glob(f"{prefix}*/")}
        return sorted(species for species, folder in folders.items() if _holds_run(folder, game, species))

    def default_species(self, game: Game) -> str:
        """What a call means that names no species: that of the game's only run, and else `gbdt`."""
        species = self.species_with_runs(game)
        return species[0] if len(species) == 1 else DEFAULT_SPECIES

    def open_run(self, game: Game, species: str | None = None) -> Run:
        """The run as it was left, or as a new one would begin. Nothing is written."""
        run, record = self._find(game, species or self.default_species(game))
        if record is None:
            return self.configure_run(game, run.species_source)
        return replace(
            run,
            species=record.species,
            settings=Settings.from_keys(record.settings, f"in {run.folder / RECORD}"),
            seed=record.seed,
            overrides=record.overrides,
            from_own_file=record.from_own_file,
        )

    def configure_run(
        self, game: Game, species: str, seed: int | None = None, overrides: dict[str, Any] | None = None
    ) -> Run:
        """The run for new work: the species as it is today, under the stored and the given overrides."""
        run, record = self._find(game, species)
        if record is None and (batch := run.newest_played()):
            return _recovered(run, batch, seed, overrides or {})
        overrides = _merged(record.overrides if record else {}, overrides or {})
        try:
            recipe = load_species(species)
            settings, from_own_file = recipe.settings(game, overrides), recipe.own_keys(game)
        except UsageError:
            if record is None or is_species_file(species):
                raise
            # A run that began from a user's file goes on under its bare name.
            kept = {k: v for k, v in record.settings.items() if k not in record.overrides}
            settings = Settings.from_keys(kept | record.from_own_file | overrides, "given with --set")
            from_own_file = record.from_own_file
        if seed is None:
            seed = record.seed if record else 0
        return replace(run, settings=settings, seed=seed, overrides=overrides, from_own_file=from_own_file)

    def _find(self, game: Game, species: str) -> tuple[Run, RunRecord | None]:
        """The run in its place, still without its seed and settings, and its stored record."""
        name = species_name(species)
        folder = self.path / f"{game_slug(game)}_{name}"
        if not folder.exists():
            self._refuse_inside_a_run()
        record = read_run_record(folder)
        if mismatch := _mismatch(folder, record, game):
            raise UsageError(f"{folder} holds a run of {mismatch}")
        run = Run(game, name, folder, species_source=species, data_option=self.option)
        if record and record.description and record.code == game.fingerprint:
            run = run.described_as(record.description)
        return run, record

    def _refuse_inside_a_run(self) -> None:
        for folder in (self.path, *self.path.parents):
            if (folder / RECORD).is_file() and (folder / "self_play").is_dir():
                right = folder.parent if folder.name not in ("", "..") else folder.resolve().parent
                raise UsageError(
                    f"{folder} is a run's own folder. --data-dir names the folder that holds the runs, "
                    f"so give --data-dir {shlex.quote(str(right))}"
                )


USUAL_DATA = DataFolder()
"""`$GBDTBOTS_DATA`, or else `./data`."""


def _holds_run(folder: Path, game: Game, species: str) -> bool:
    """The folder's name does not settle it, since another game's name may begin like this one's."""
    try:
        record = read_run_record(folder)
    except GbdtbotsError:
        return True  # whoever opens the run reports the damage
    return bool(record or species in species_names()) and not _mismatch(folder, record, game)


def _mismatch(folder: Path, record: RunRecord | None, game: Game) -> str:
    """Whose run it is and what to do about that, or nothing if it is the game's."""
    if record and record.game != game.name:
        return f"{record.game}, not {game.name}. Choose another --data-dir."
    built_in = is_of_built_in_game(record) if record else _built_in_by_replays(folder)
    if is_namesake(game, built_in):
        return (
            f"{title_of(game.name, bool(built_in))}, and this is {title_of(game.name, not built_in)}. "
            "Name that game instead, or choose another --data-dir."
        )
    return ""


def _built_in_by_replays(folder: Path) -> bool | None:
    """What a run that has lost its record still says of its game."""
    with suppress(GbdtbotsError):  # whoever needs that file reports the damage
        if path := min(folder.glob(f"self_play/*/replays_*{SUFFIX}"), default=None):
            return read_replays(path)[0].built_in
    return None


def _recovered(run: Run, batch: int, seed: int | None, given: dict[str, Any]) -> Run:
    """Whatever the batch's settings have that neither the species nor a plan gave, the user had set."""
    record, source = run.batch(batch), run.species_source
    is_known = is_species_file(source) or run.species in species_names()
    recipe = load_species(source if is_known else DEFAULT_SPECIES)
    usual = recipe.settings(run.game).keys()
    plans = filter(None, map(run.plan, run.planned()))
    decided = {key for plan in plans if plan.head_batch == batch for key in plan.settings}
    stored = {k: v for k, v in record.settings.items() if k not in decided and usual.get(k, v) != v}
    overrides = _merged(stored, given)
    return replace(
        run,
        settings=recipe.settings(run.game, overrides),
        seed=record.seed if seed is None else seed,
        overrides=overrides,
        from_own_file=recipe.own_keys(run.game),
        recovered_from=batch,
    )


def _merged(stored: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """The stored overrides with the given ones on top. The value `default` drops an override."""
    dropped = {key for key, value in given.items() if str(value).lower() == "default"}
    known = Settings().keys()
    return {key: value for key, value in (stored | given).items() if key not in dropped or key not in known}
