"""Training samples: six `.npy` files and a manifest for each replay file."""

import io
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from gbdtbots.game import Codes, Floats
from gbdtbots.store.atomic import write_files
from gbdtbots.store.manifests import (
    DamagedFileError,
    Versioned,
    checksum,
    encode,
    file_checksum,
    read_manifest,
)
from gbdtbots.store.replays import SUFFIX, replay_files

ModelKind = Literal["value", "policy"]
MODEL_KINDS: tuple[ModelKind, ...] = ("value", "policy")

VALUE_META = np.dtype([("game", "<u4"), ("ply", "<u2"), ("seat", "i1"), ("symmetry", "u1")])
POLICY_META = np.dtype([*VALUE_META.descr, ("move", "<i4")])


class Samples(NamedTuple):
    meta: NDArray[Any]  # [rows] of VALUE_META or POLICY_META; `game` is the line of the replay file, from 0
    features: Codes  # [rows, columns]
    labels: Floats  # [rows]


class ShardManifest(Versioned, kw_only=True):
    replays_checksum: str
    recipe: str
    """A digest of the game's code, its features and the sample settings."""
    families: list[int]
    """For each game, a hash that it shares with its branches. The validation split goes by it."""
    columns: dict[ModelKind, list[str]]
    rows: dict[ModelKind, int]
    witnesses: list[str] = []  # noqa: RUF012 (msgspec copies defaults)
    """The moves of some of its games, those with the rarest positions first."""
    seconds: float = 0.0
    checksums: dict[str, str] = {}  # noqa: RUF012 (msgspec copies defaults)


@dataclass(frozen=True)
class Shard:
    replays: Path

    @property
    def tag(self) -> str:
        name = self.replays.name.removesuffix(SUFFIX)
        # Any other name is kept whole, so that no two replay files share a tag.
        return name.removeprefix("replays_") if re.fullmatch(r"replays_\d+of\d+", name) else f"from_{name}"

    @property
    def manifest_path(self) -> Path:
        return self.replays.with_name(f"samples_{self.tag}.json")

    def path(self, kind: ModelKind, part: str) -> Path:
        return self.replays.with_name(f"{kind}_{part}_samples_{self.tag}.npy")

    def files(self) -> list[Path]:
        return [self.path(kind, part) for kind in MODEL_KINDS for part in Samples._fields]

    def manifest(self) -> ShardManifest | None:
        try:
            return read_manifest(self.manifest_path, ShardManifest)
        except DamagedFileError:
            return None  # derived, so it is simply built again

    def fault(self, recipe: str) -> str | None:
        """Why this shard must be built, or None if it is current. Empty if it never was."""
        manifest = self.manifest()
        if manifest is None:
            return "its manifest is missing or damaged" if any(map(Path.exists, self.files())) else ""
        if manifest.recipe != recipe:
            return "the game, its features or the sample settings changed"
        if manifest.replays_checksum != file_checksum(self.replays):
            return "its replay file changed"
        if not any(map(Path.exists, self.files())):
            return "its arrays were deleted, as happens past storage.max_gb"
        for path in self.files():
            if not path.exists():
                return f"{path.name} is missing"
            if file_checksum(path) != manifest.checksums.get(path.name):
                return f"{path.name} was cut or altered"
        return None

    def write(self, samples: dict[ModelKind, Samples], manifest: ShardManifest) -> None:
        files = {}
        for kind, arrays in samples.items():
            for part, array in arrays._asdict().items():
                files[self.path(kind, part).name] = _as_npy(array)
        manifest.checksums = {name: checksum(content) for name, content in files.items()}
        write_files(self.replays.parent, files | {self.manifest_path.name: encode(manifest)})

    def read(self, kind: ModelKind) -> Samples:
        """As memory maps, with the row counts checked."""
        samples = Samples(*(np.load(self.path(kind, part), mmap_mode="r") for part in Samples._fields))
        if len({len(array) for array in samples}) != 1:
            raise DamagedFileError(
                f"The {kind} files of {self.manifest_path} differ in length. Run the command again."
            )
        return samples


def _as_npy(array: NDArray[Any]) -> bytes:
    """With one copy, where `np.save` into memory makes two."""
    header, array = io.BytesIO(), np.ascontiguousarray(array)
    npy.write_array_header_1_0(header, npy.header_data_from_array_1_0(array))
    return header.getvalue() + array.reshape(-1).view(np.uint8).data


def shards_of(folder: Path) -> list[Shard]:
    return [Shard(path) for path in replay_files(folder)]


def remove_orphans(folder: Path) -> None:
    """Delete the samples of replay files that are no longer in the batch."""
    wanted = {path for shard in shards_of(folder) for path in (shard.manifest_path, *shard.files())}
    for pattern in ("samples_*.json", *(f"{kind}_*_samples_*.npy" for kind in MODEL_KINDS)):
        for path in set(folder.glob(pattern)) - wanted:
            path.unlink()
