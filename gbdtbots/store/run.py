"""Where everything of one game and species lives."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from gbdtbots.errors import GbdtbotsError, UsageError
from gbdtbots.game import Game
from gbdtbots.recipes import is_species_file, load_species, species_name
from gbdtbots.settings import Settings
from gbdtbots.store.atomic import cannot_write, recover
from gbdtbots.store.generations import GenerationFolder
from gbdtbots.store.manifests import DamagedFileError, read_manifest, write_manifest
from gbdtbots.store.records import BatchRecord, GateRecord, GenerationPlan, RunRecord
from gbdtbots.store.replays import replay_files
from gbdtbots.store.shards import MODEL_KINDS
from gbdtbots.suggestions import command_line

UNTRAINED = 1
"""The generation that needs no files."""


def data_folder(given: Path | str | None = None) -> Path:
    return Path(given or os.environ.get("GBDTBOTS_DATA") or "data").expanduser()


def game_slug(game: Game) -> str:
    """The game's name as part of a file name."""
    return re.sub(r"[^\w.-]+", "_", game.name.replace("=", "")).strip("_")


@dataclass(frozen=True)
class Run:
    game: Game
    species: str
    folder: Path
    settings: Settings
    seed: int
    overrides: dict[str, Any]
    from_own_file: dict[str, Any] = field(default_factory=dict)
    species_source: str = ""
    """The species as the user named it, which may be a path."""

    @classmethod
    def open(cls, game: Game, species: str, data_dir: Path | str | None = None) -> "Run":
        """The run as it was left, or as a new one would begin. Nothing is written."""
        folder, record = _find(game, species, data_dir)
        if record is None:
            return cls.configure(game, species, data_dir)
        settings = Settings.from_keys(record.settings, f"in {folder / 'run.json'}")
        return cls(
            game,
            record.species,
            folder,
            settings,
            record.seed,
            record.overrides,
            record.from_own_file,
            species,
        )

    @classmethod
    def configure(
        cls,
        game: Game,
        species: str,
        data_dir: Path | str | None = None,
        seed: int | None = None,
        overrides: dict[str, Any] | None = None,
    ) -> "Run":
        """The run for new work: the species as it is today, under the stored and the given overrides."""
        folder, record = _find(game, species, data_dir)
        overrides = (record.overrides if record else {}) | (overrides or {})
        try:
            recipe = load_species(species)
            settings, from_own_file = recipe.settings(game, overrides), recipe.own_keys(game)
        except UsageError:
            if record is None or is_species_file(species):
                raise
            # A run that began from a user's file goes on under its bare name.
            settings = Settings.from_keys(record.settings | overrides, "given with --set")
            from_own_file = record.from_own_file
        if seed is None:
            seed = record.seed if record else 0
        return cls(game, species_name(species), folder, settings, seed, overrides, from_own_file, species)

    @property
    def data_dir(self) -> Path | None:
        """What a command needs as `--data-dir` to find this run. None if it needs none."""
        return None if self.folder.parent == data_folder() else self.folder.parent

    def command(self, name: str, *words: object) -> str:
        """A command on this run that takes ENV and SPECIES, ready to paste."""
        env, species = self.game.source or self.game.name, self.species_source or self.species
        return command_line(name, env, species, *words, data_dir=self.data_dir)

    @property
    def chosen(self) -> set[str]:
        """The keys that the user set."""
        return {*self.overrides, *self.from_own_file}

    def under(self, plan: GenerationPlan | None) -> "Run":
        """The run with the settings that a plan decided, except where the user has set one."""
        if plan is None or not plan.settings:
            return self
        decided = {key: value for key, value in plan.settings.items() if key not in self.chosen}
        origin = f"in a plan in {self.folder / 'history'}"
        return replace(self, settings=Settings.from_keys(self.settings.keys() | decided, origin))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the run's lock. Readers need none, because files only ever appear whole."""
        lock = FileLock(self.folder / ".lock", blocking=False)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise GbdtbotsError(
                f"Another gbdtbots command is writing to {self.folder}. "
                "Wait for it, stop it, or choose another --data-dir."
            ) from None
        except OSError as error:
            raise cannot_write(self.folder, error) from None
        try:
            recover(self.folder)
            yield
        finally:
            lock.release()

    def save_settings(self) -> list[str]:
        """Store the seed and settings, and say what differs from the stored ones."""
        path = self.folder / "run.json"
        old = read_manifest(path, RunRecord)
        new = RunRecord(
            game=self.game.name,
            species=self.species,
            seed=self.seed,
            overrides=self.overrides,
            settings=self.settings.keys(),
            from_own_file=self.from_own_file,
        )
        if new != old:
            write_manifest(path, new)
        if old is None:
            return []
        before, after = (record.settings | {"seed": record.seed} for record in (old, new))
        return [
            f"{key} {before[key]} → {after[key]}"
            for key in after
            if before.get(key, after[key]) != after[key]
        ]

    # Batches

    def batch_folder(self, batch: int) -> Path:
        return self.folder / "self_play" / f"batch_{batch:06d}"

    def batches(self) -> list[int]:
        """Finished or not. A folder with neither a record nor a replay is no batch."""
        numbers = _numbers(self.folder / "self_play", "batch_", "")
        return [n for n in numbers if self._batch_path(n).exists() or replay_files(self.batch_folder(n))]

    def unfinished_batches(self) -> list[int]:
        return [batch for batch in self.batches() if not self.batch(batch).finished]

    def next_batch(self) -> int:
        return max(self.batches(), default=0) + 1

    def batch(self, batch: int) -> BatchRecord:
        """A folder of replays that was copied in without a record counts as an import."""
        fix = "Restore it from a backup, or delete it to have the batch's replays count as imported."
        return read_manifest(self._batch_path(batch), BatchRecord, fix) or BatchRecord()

    def save_batch(self, batch: int, record: BatchRecord) -> None:
        write_manifest(self._batch_path(batch), record)

    def _batch_path(self, batch: int) -> Path:
        return self.batch_folder(batch) / "batch.json"

    # Generations

    def player_name(self, generation: int) -> str:
        return f"{self.species}-{generation}"

    def generation(self, generation: int) -> GenerationFolder:
        return GenerationFolder(self.folder / "models" / f"generation_{generation:06d}", generation)

    def generations(self) -> list[int]:
        return [UNTRAINED, *_numbers(self.folder / "models", "generation_", "")]

    def champions(self) -> Iterator[int]:
        """Every generation that passed the gate, the newest first."""
        for generation in reversed(self.generations()):
            if generation == UNTRAINED or ((gate := self.gate(generation)) and gate.promoted):
                yield generation

    def champion(self) -> int:
        return next(self.champions())

    def planned(self) -> list[int]:
        return _numbers(self.folder / "history", "plan_", ".json")

    def plan(self, generation: int) -> GenerationPlan | None:
        return read_manifest(self.history_path("plan", generation), GenerationPlan, _DELETE_AND_TRAIN)

    def save_plan(self, generation: int, plan: GenerationPlan) -> None:
        write_manifest(self.history_path("plan", generation), plan)

    def model_checksums(self, generation: int) -> list[str]:
        return [self.generation(generation).info(kind).model_checksum for kind in MODEL_KINDS]

    def gate(self, generation: int) -> GateRecord | None:
        """None until the generation's present models have been gated."""
        record = read_manifest(self.history_path("gate", generation), GateRecord, _DELETE_AND_TRAIN)
        if record is None or not self.generation(generation).path.exists():
            return None
        try:
            return record if record.models == self.model_checksums(generation) else None
        except DamagedFileError:
            return record  # whoever loads the models reports the damage

    def save_gate(self, generation: int, record: GateRecord) -> None:
        write_manifest(self.history_path("gate", generation), record)

    def history_path(self, stage: str, generation: int) -> Path:
        return self.folder / "history" / f"{stage}_{generation:06d}.json"


_DELETE_AND_TRAIN = "Restore it from a backup, or delete it and train again."


def _find(game: Game, species: str, data_dir: Path | str | None) -> tuple[Path, RunRecord | None]:
    folder = data_folder(data_dir) / f"{game_slug(game)}_{species_name(species)}"
    fix = "Restore it from a backup, or delete it and give the run's --seed and --set options again."
    record = read_manifest(folder / "run.json", RunRecord, fix)
    if record and record.game != game.name:
        raise UsageError(
            f"{folder} holds a run of {record.game}, not {game.name}. Choose another --data-dir."
        )
    return folder, record


def _numbers(folder: Path, prefix: str, suffix: str) -> list[int]:
    names = (
        path.name.removeprefix(prefix).removesuffix(suffix) for path in folder.glob(f"{prefix}*{suffix}")
    )
    return sorted(int(name) for name in names if name.isdecimal() and name == f"{int(name):06d}")
