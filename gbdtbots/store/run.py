"""Where everything of one game and species lives."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from gbdtbots.errors import GbdtbotsError
from gbdtbots.features.adapted import AdaptedGame, description_of
from gbdtbots.game import Game
from gbdtbots.game.description import Description
from gbdtbots.loading.discovery import is_built_in
from gbdtbots.settings.schema import Settings
from gbdtbots.store.atomic import cannot_write, recover
from gbdtbots.store.generations import GenerationFolder
from gbdtbots.store.manifests import DamagedFileError, read_manifest, write_manifest
from gbdtbots.store.records import BatchRecord, GateRecord, GenerationPlan, RunRecord
from gbdtbots.store.replays import replay_files
from gbdtbots.store.shards import MODEL_KINDS
from gbdtbots.suggestions import command_line

UNTRAINED = 1
"""The generation that needs no files."""
RECORD = "run.json"


@dataclass(frozen=True)
class Run:
    """`DataFolder` opens one."""

    game: Game
    species: str
    folder: Path
    settings: Settings = field(default_factory=Settings)
    seed: int = 0
    overrides: dict[str, Any] = field(default_factory=dict)
    from_own_file: dict[str, Any] = field(default_factory=dict)
    species_source: str = ""
    """The species as the user named it, which may be a path."""
    recovered_from: int = 0
    """The batch that gave the seed and the settings, if `run.json` is lost."""
    data_option: tuple[str, ...] = ()
    """The words that lead a command to this run's data folder."""

    def command(self, name: str, *words: object) -> str:
        """A command on this run that takes ENV and SPECIES, ready to paste."""
        env, species = self.game.source or self.game.name, self.species_source or self.species
        return command_line(name, env, species, *words, *self.data_option)

    @property
    def chosen(self) -> set[str]:
        """The keys that the user set."""
        return {*self.overrides, *self.from_own_file}

    def described_as(self, description: Description) -> "Run":
        game = self.game
        return replace(self, game=game.read_as(description)) if isinstance(game, AdaptedGame) else self

    def under(self, plan: GenerationPlan | None) -> "Run":
        """The run with the settings that a plan decided, except where the user has set one."""
        return self.sized(plan.settings) if plan else self

    def sized(self, sizes: dict[str, Any]) -> "Run":
        """As `under`, for settings that no plan holds yet."""
        if not sizes:
            return self
        decided = {key: value for key, value in sizes.items() if key not in self.chosen}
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
            if (record := read_run_record(self.folder)) and record.newest_batch < self.next_batch() - 1:
                record.newest_batch = self.next_batch() - 1
                write_manifest(self.folder / RECORD, record)
        finally:
            lock.release()

    def save_description(self) -> None:
        if record := read_run_record(self.folder):
            record.description, record.code = description_of(self.game), self.game.fingerprint
            write_manifest(self.folder / RECORD, record)

    def save_settings(self) -> list[str]:
        """Store the seed and settings, and say what differs from the stored ones."""
        path = self.folder / RECORD
        old = read_run_record(self.folder)
        new = RunRecord(
            game=self.game.name,
            species=self.species,
            seed=self.seed,
            overrides=self.overrides,
            settings=self.settings.keys(),
            from_own_file=self.from_own_file,
            built_in=is_built_in(self.game),
            description=description_of(self.game),
            code=self.game.fingerprint,
            newest_batch=old.newest_batch if old else 0,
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

    def newest_played(self) -> int:
        """The newest batch of self-play, or 0."""
        return next((n for n in reversed(self.batches()) if self.batch(n).generation is not None), 0)

    def next_batch(self) -> int:
        """A number that no batch has had, whether it is still there or not."""
        record, plans = read_run_record(self.folder), map(self.plan, self.planned()[-1:])
        used = [record.newest_batch if record else 0, *(plan.head_batch for plan in plans if plan)]
        return max(used + self.batches()) + 1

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
        path = self.folder / "models" / f"generation_{generation:06d}"
        return GenerationFolder(path, generation, refit=self.command("train", generation, "--force"))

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
        kinds = () if generation == UNTRAINED else MODEL_KINDS
        return [self.generation(generation).info(kind).model_checksum for kind in kinds]

    def has_models(self, generation: int, checksums: list[str]) -> bool:
        """False once a refit has changed them."""
        try:
            return checksums == self.model_checksums(generation)
        except DamagedFileError:
            return True  # whoever loads the models reports the damage

    def gate(self, generation: int) -> GateRecord | None:
        """None until the generation's present models have been gated, against its opponent's present ones."""
        record = read_manifest(self.history_path("gate", generation), GateRecord, _DELETE_AND_TRAIN)
        if record is None or not self.generation(generation).path.exists():
            return None
        if record.opponent_models and not self.has_models(record.opponent, record.opponent_models):
            return None
        return record if self.has_models(generation, record.models) else None

    def save_gate(self, generation: int, record: GateRecord) -> None:
        write_manifest(self.history_path("gate", generation), record)

    def history_path(self, stage: str, generation: int) -> Path:
        return self.folder / "history" / f"{stage}_{generation:06d}.json"


_DELETE_AND_TRAIN = "Restore it from a backup, or delete it and train again."


def read_run_record(folder: Path) -> RunRecord | None:
    fix = "Restore it from a backup, or delete it to go on with the newest batch's seed and settings."
    return read_manifest(folder / RECORD, RunRecord, fix)


def _numbers(folder: Path, prefix: str, suffix: str) -> list[int]:
    names = (
        path.name.removeprefix(prefix).removesuffix(suffix) for path in folder.glob(f"{prefix}*{suffix}")
    )
    return sorted(int(name) for name in names if name.isdecimal() and name == f"{int(name):06d}")
