"""Small JSON records, each with its format's version."""

from pathlib import Path
from typing import TypeVar

import msgspec
import xxhash

from gbdtbots.errors import GbdtbotsError
from gbdtbots.store.atomic import write_file

FORMAT_VERSION = 1


class Versioned(msgspec.Struct, kw_only=True):
    version: int = FORMAT_VERSION


Record = TypeVar("Record", bound=Versioned)


class DamagedFileError(GbdtbotsError):
    """A stored file cannot be read."""


def checksum(content: bytes) -> str:
    return xxhash.xxh3_64_hexdigest(content)


def file_checksum(path: Path) -> str:
    digest = xxhash.xxh3_64()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def refuse_newer(version: int, name: Path | str) -> None:
    if version > FORMAT_VERSION:
        raise GbdtbotsError(
            f"{name} has format version {version}, and this gbdtbots reads up to {FORMAT_VERSION}. "
            "Upgrade gbdtbots to open it."
        )


def encode(record: Versioned) -> bytes:
    return msgspec.json.format(msgspec.json.encode(record), indent=1) + b"\n"


def write_manifest(path: Path, record: Versioned) -> None:
    write_file(path, encode(record))


def read_manifest(path: Path, kind: type[Record], fix: str = "Restore it from a backup.") -> Record | None:
    """None if there is no such file. `fix` is the advice for a damaged one."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        refuse_newer(msgspec.json.decode(text, type=Versioned).version, path)
        return msgspec.json.decode(text, type=kind)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise DamagedFileError(f"{path} is damaged ({error}). {fix}") from None
