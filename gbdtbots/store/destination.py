"""Every file that a user names is written here, so that no command replaces what it cannot make again."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from gbdtbots.errors import GbdtbotsError, UsageError, advice_on
from gbdtbots.store.atomic import staged_file
from gbdtbots.store.manifests import checksum
from gbdtbots.store.replays import SUFFIX

_SEAL = re.compile(rb"(?:#|<!--) Written by gbdtbots from ([^\n]*), checksum (\w+)(?: -->)?\n")
MOST_SEALED_BYTES = 512 << 20


@dataclass(frozen=True)
class Destination:
    path: Path
    force: bool = False
    can_remake: Callable[[Path], bool] = lambda path: False
    """Whether the file that is there now could be written again, so that replacing it loses nothing."""
    holds_replays: bool = False
    how_to_force: str = "add --force"

    @property
    def target(self) -> Path:
        return Path(os.path.realpath(self.path.expanduser()))

    def check(self) -> None:
        """Call this before the work too, so that a refusal costs none."""
        path, target = self.path, self.target
        if self.holds_replays:
            if not path.name.endswith(SUFFIX):
                raise UsageError(f"A replay file's name ends in {SUFFIX}. Name it, say, games{SUFFIX}")
            if target.exists():
                raise UsageError(f"{path} exists, and replays are never overwritten. Choose another name.")
        elif SUFFIX in target.name.lower():
            raise UsageError(
                f"{path} is named like a replay file, and replays are never overwritten. Choose another name."
            )
        elif target.exists() and not target.is_file():
            raise UsageError(f"{path} is {'a folder' if target.is_dir() else 'no plain file'}. Name a file.")
        elif target.exists() and target.stat().st_size and not (self.force or self.can_remake(target)):
            raise UsageError(
                f"{path} exists and may hold work that gbdtbots cannot make again, so it was left as it is. "
                f"Choose another name, or {self.how_to_force} to replace it."
            )

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """The file appears whole when the block ends, or not at all."""
        self.check()
        try:
            with staged_file(self.target) as file:
                yield file
                self.check()  # a file may have appeared meanwhile
        except OSError as error:
            raise GbdtbotsError(f"Cannot write {self.path}: {error.strerror}. {advice_on(error)}") from error

    def write(self, content: bytes) -> None:
        with self.open() as file:
            file.write(content)


def sealed(text: str, origin: str, markup: bool = False) -> bytes:
    """The text, and a last line by which `seal_of` can tell that nobody has edited it."""
    body = f"{text.rstrip()}\n".encode()
    seal = f"Written by gbdtbots from {origin}, checksum {checksum(body)}"
    return body + (f"<!-- {seal} -->\n" if markup else f"# {seal}\n").encode()


def seal_of(path: Path) -> str | None:
    """The origin that `sealed` was given, or None for a file that is not as it was written."""
    if path.stat().st_size > MOST_SEALED_BYTES:
        return None
    content = path.read_bytes()
    last_line = content.rfind(b"\n", 0, -1) + 1
    found = _SEAL.fullmatch(content, last_line)
    if found and found[2].decode() == checksum(content[:last_line]):
        return found[1].decode(errors="replace")
    return None
