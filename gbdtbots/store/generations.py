"""A generation's folder: each model with its training info and its dump."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from gbdtbots.game import Feature
from gbdtbots.game.description import Description
from gbdtbots.loading.witnesses import Witnesses
from gbdtbots.store.atomic import staged_folder, write_files
from gbdtbots.store.manifests import DamagedFileError, Versioned, checksum, encode, read_manifest
from gbdtbots.store.shards import ModelKind

ModelName = Literal["value", "policy", "advantage"]
"""Only self-play of a mixed strategy has the last, which reads the policy's columns and has no dump."""


class TrainingInfo(Versioned, kw_only=True):
    game: str
    species: str
    generation: int
    model: ModelKind
    model_checksum: str
    objective: str
    features: list[Feature]
    settings: dict[str, Any]
    seed: int
    head_batch: int
    batches: list[int]
    games: int
    training_rows: int
    validation_rows: int
    trees: int
    training_loss: list[float]
    """After each tree, those that early stopping dropped included."""
    validation_loss: list[float]
    importance_gain: dict[str, float]
    importance_splits: dict[str, int]
    device: str
    seconds: float
    libraries: dict[str, str]
    table_sums: int = 0
    """How many of the first `features` are sums of pattern tables. The first of all is their total."""
    table_features: list[Feature] = []  # noqa: RUF012 (msgspec copies defaults)
    """What the tables read."""
    tables_checksum: str = ""
    description: Description | None = None
    """The game as it was read when the model was fitted."""
    witnesses: Witnesses | None = None

    @property
    def first_own_tree(self) -> int:
        """With pattern tables, tree 0 only passes their total on."""
        return int(self.table_sums > 0 and self.trees > 1)


class StoredModel(NamedTuple):
    text: str
    """LightGBM's own format."""
    info: TrainingInfo
    tables: bytes = b""


@dataclass(frozen=True)
class GenerationFolder:
    path: Path
    number: int
    refit: str = field(default="", kw_only=True, compare=False)
    """The command that would fit it again."""

    def model_path(self, kind: ModelName) -> Path:
        return self.path / f"{kind}_model_{self.number:06d}.txt"

    def tables_path(self, kind: ModelName) -> Path:
        return self.path / f"{kind}_tables_{self.number:06d}.npz"

    def info_path(self, kind: ModelName) -> Path:
        return self.path / f"{kind}_model_training_info_{self.number:06d}.json"

    def dump_path(self, kind: ModelName) -> Path:
        return self.path / f"{kind}_model_lightgbm_dump_{self.number:06d}.json"

    @property
    def _fix(self) -> str:
        refit = self.refit or f"train generation {self.number} with --force."
        return f"Restore it from a backup, or refit it: {refit}"

    def info(self, kind: ModelName) -> TrainingInfo:
        info = read_manifest(self.info_path(kind), TrainingInfo, self._fix)
        if info is None:
            raise DamagedFileError(f"{self.info_path(kind)} is missing. {self._fix}")
        return info

    def read(self, kind: ModelName) -> StoredModel:
        """Checked against its checksum, because LightGBM aborts the process on a cut file."""
        info, path = self.info(kind), self.model_path(kind)
        if not path.exists():
            raise DamagedFileError(f"The model file {path} is missing. {self._fix}")
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        if checksum(text.encode()) != info.model_checksum:
            raise DamagedFileError(f"The model file {path} was cut or altered. {self._fix}")
        path = self.tables_path(kind)
        tables = path.read_bytes() if info.table_sums and path.exists() else b""
        if info.table_sums and checksum(tables) != info.tables_checksum:
            raise DamagedFileError(f"The file of tables {path} is missing, cut or altered. {self._fix}")
        return StoredModel(text, info, tables)

    def write(self, models: Mapping[ModelName, StoredModel], dumps: Mapping[ModelName, Any]) -> None:
        files = {}
        for kind, model in models.items():
            files[self.model_path(kind).name] = model.text.encode()
            if model.tables:
                files[self.tables_path(kind).name] = model.tables
            if kind in dumps:
                files[self.dump_path(kind).name] = msgspec.json.encode(dumps[kind])
            files[self.info_path(kind).name] = encode(model.info)
        with staged_folder(self.path) as folder:
            write_files(folder, files)
