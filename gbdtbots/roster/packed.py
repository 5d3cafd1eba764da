"""A bot as one file: a zip archive of its models and a few facts, with no code and no pickle."""

import io
import zipfile
import zlib
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import msgspec
import numpy as np

from gbdtbots.errors import GbdtbotsError, UsageError
from gbdtbots.game import Game
from gbdtbots.loading.signature import rules_signature
from gbdtbots.models.bot import Models
from gbdtbots.models.forest import Forest
from gbdtbots.models.growth import WORDS
from gbdtbots.models.inputs import StaleModelError
from gbdtbots.pipeline.generation import Generation
from gbdtbots.play.players.levels import LEVELS
from gbdtbots.roster.held import HeldModels
from gbdtbots.settings.schema import Settings
from gbdtbots.store.destination import Destination
from gbdtbots.store.generations import ModelName, StoredModel, TrainingInfo
from gbdtbots.store.manifests import DamagedFileError, Versioned, checksum, encode, refuse_newer
from gbdtbots.store.shards import MODEL_KINDS, ModelKind

SUFFIX = ".gbdtbot"
MANIFEST = "bot.json"
MOST_BYTES = 256 << 20
PLAYING_SETTINGS = ("search.", "q.enabled")


class Manifest(Versioned, kw_only=True):
    game: str
    rules: str
    """The game's `rules_signature`."""
    player: str
    generation: int
    level: int | None
    settings: dict[str, Any]
    """Those that decide how it plays."""


class Unpacked(NamedTuple):
    generation: Generation
    level: int | None
    player: str
    """The name under which it was packed."""


def names_packed(name: str) -> bool:
    return name.lower().endswith(SUFFIX)


def write_packed(destination: Destination, game: Game, generation: Generation, level: int | None) -> None:
    if not names_packed((path := destination.path).name):
        raise UsageError(
            f"A packed bot's file name ends in {SUFFIX}. Name it, say, {path.stem or 'bot'}{SUFFIX}"
        )
    destination.write(pack(game, generation, level))


def origin_of(generation: Generation, name: str = "") -> str:
    """The bot's name and a digest of its models, by which a file can be traced to a run."""
    folder = generation.folder
    infos = [folder.info(kind) for kind in MODEL_KINDS] if folder else []
    digest = checksum("".join(f"{info.model_checksum}{info.tables_checksum}" for info in infos).encode())
    return f"{quote(name or Path(generation.name).name)} {digest}"


def packed_origin(game: Game, path: Path) -> str:
    unpacked = unpack(game, str(path))
    return origin_of(unpacked.generation, unpacked.player)


def models_to_pack(game: Game, generation: Generation) -> Models:
    if generation.folder is None:
        raise UsageError(f"{generation.name} is untrained, so it has no models to pack. Train it first.")
    return Models.load(game, generation.folder)


def pack(game: Game, generation: Generation, level: int | None) -> bytes:
    """The same bot gives the same bytes."""
    models_to_pack(game, generation)
    assert generation.folder is not None
    settings = generation.settings.keys()
    manifest = Manifest(
        game=game.name,
        rules=rules_signature(game),
        player=Path(generation.name).name,
        generation=generation.folder.number,
        level=level,
        settings={key: value for key, value in settings.items() if key.startswith(PLAYING_SETTINGS)},
    )
    members = {MANIFEST: encode(manifest)}
    for kind in MODEL_KINDS:
        model = generation.folder.read(kind)
        members |= {f"{kind}_model.txt": model.text.encode(), f"{kind}_info.json": encode(model.info)}
        members |= {f"{kind}_tables.npz": model.tables} if model.tables else {}
    if sum(map(len, members.values())) > MOST_BYTES:
        raise UsageError(f"{generation.name} exceeds the {MOST_BYTES >> 20} MB that a packed bot may hold.")
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo(name), member, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def unpack(game: Game, name: str) -> Unpacked:
    """The player is called `name`, which is the file's path."""
    path = Path(name).expanduser()
    if not path.is_file():
        raise UsageError(f"There is no file {path}. Check the path, or write one with gbdtbots pack.")
    try:
        with zipfile.ZipFile(path) as archive:
            _require_small(archive, path)
            manifest = _read_manifest(archive, path)
            _require_same_rules(game, manifest, path)
            models: dict[ModelName, StoredModel] = {
                kind: _read_model(archive, kind, path) for kind in MODEL_KINDS
            }
        folder = HeldModels(path, manifest.generation, models)
        bot = Models.load(game, folder)
        for scorer in filter(None, (bot.value, bot.policy)):
            _require_whole(scorer.forest)
    except StaleModelError:
        raise UsageError(
            f"{path} was trained on features that this version of {game.name} has changed or lacks. "
            "Name the game's file as it was when the bot was packed."
        ) from None
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        ValueError,
        RuntimeError,
        OverflowError,
        MemoryError,
        msgspec.DecodeError,
    ):
        raise DamagedFileError(
            f"{path} is not a packed bot, or it was cut or altered. Get the file again, "
            "or write it anew with gbdtbots pack."
        ) from None
    settings = Settings.from_keys(manifest.settings, f"in {path}")
    return Unpacked(Generation(name, folder, settings), manifest.level, manifest.player)


def _require_whole(forest: Forest) -> None:
    """The kernels check no bounds, and a checksum says nothing about a file that someone else wrote."""
    counts = np.diff(forest.first_splits)
    earlier = np.arange(len(forest.splits)) - forest.first_splits[:-1].repeat(counts)
    if (
        len(forest.leaf_values) != len(forest.splits) + len(counts)
        or (forest.splits["leaf"] > WORDS * earlier).any()
    ):
        raise ValueError("the trees' parts do not fit together")


def _require_small(archive: zipfile.ZipFile, path: Path) -> None:
    if any(
        member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        for member in archive.infolist()
    ):
        raise ValueError("other methods unpack without a bound")
    if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
        raise GbdtbotsError(
            f"{path} would unpack to over {MOST_BYTES >> 20} MB, more than a packed bot may hold. "
            "Check where it came from."
        )


def _read(archive: zipfile.ZipFile, name: str) -> bytes:
    """Never unpacks more than the size that the archive states."""
    member = archive.getinfo(name)
    with archive.open(member) as file:
        return file.read(member.file_size)


def _read_manifest(archive: zipfile.ZipFile, path: Path) -> Manifest:
    content = _read(archive, MANIFEST)
    refuse_newer(msgspec.json.decode(content, type=Versioned).version, path)
    manifest = msgspec.json.decode(content, type=Manifest)
    if manifest.level not in (None, *LEVELS):
        raise ValueError("no such level")
    return manifest


def _require_same_rules(game: Game, manifest: Manifest, path: Path) -> None:
    if manifest.rules == rules_signature(game):
        return
    if manifest.game == game.name:
        raise UsageError(
            f"{path} was made for other rules of {game.name}. "
            "Name the game's file as it was when the bot was packed."
        )
    raise UsageError(
        f"{path} plays {manifest.game!r:.80}, whose rules are not those of {game.name}. Name that game."
    )


def _read_model(archive: zipfile.ZipFile, kind: ModelKind, path: Path) -> StoredModel:
    text = _read(archive, f"{kind}_model.txt")
    info = msgspec.json.decode(_read(archive, f"{kind}_info.json"), type=TrainingInfo)
    if (checksum(text), kind) != (info.model_checksum, info.model):
        raise ValueError("the model is not the one that its info describes")
    if not info.table_sums:
        return StoredModel(text.decode(), info)
    if checksum(tables := _read(archive, f"{kind}_tables.npz")) != info.tables_checksum:
        raise ValueError("the tables are not those that the info describes")
    with zipfile.ZipFile(io.BytesIO(tables)) as arrays:
        _require_small(arrays, path)
    return StoredModel(text.decode(), info, tables)
