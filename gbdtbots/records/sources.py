"""Which files hold records, and their text, a bounded piece at a time."""

import gzip
import io
import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple, TextIO, cast

from gbdtbots.errors import UsageError
from gbdtbots.store import replays

LONGEST_RECORD = 16 << 20
"""Characters of a line, or of a .json file. A long game with all its search figures has a sixteenth."""
TOO_LONG = f"The record is longer than the limit of {LONGEST_RECORD >> 20} MB. Put one game on each line."
TEXT, TABLES, DOCUMENT, DOCUMENT_LINES = ".txt", (".csv", ".tsv"), ".json", ".jsonl"
PDN, PSQ, WTHOR = ".pdn", ".psq", ".wtb"
PGN, SGF = (".pgn", PDN), (".sgf", ".hsgf", ".ggf")
KINDS = (TEXT, *TABLES, DOCUMENT, DOCUMENT_LINES, *PGN, *SGF, PSQ, WTHOR)

Lines = Iterable[tuple[int, str | None]]
"""Each with its number. One that is too long is None."""


class UnreadableError(Exception):
    """The rest of a file cannot be read. The message says why."""


class Source(NamedTuple):
    path: Path
    named: bool
    """Whether the user named this very file, rather than a folder around it."""

    @property
    def kind(self) -> str:
        return kind_of(self.path.name)


def kind_of(name: str) -> str:
    return Path(name.lower().removesuffix(".gz")).suffix


def require_sources(paths: Sequence[Path]) -> None:
    for path in paths:
        if not path.exists():
            raise UsageError(f"There is no file or folder {path}. Check the path.")


def find_sources(paths: Sequence[Path]) -> Iterator[Source]:
    """Each path in turn, and a folder's files in order of name. Of a run, only its batches' replays."""
    for path in paths:
        if not path.is_dir():
            yield Source(path, named=True)
            continue
        runs: list[Path] = []
        unlisted: list[OSError] = []
        for root, folders, files in os.walk(path, onerror=unlisted.append):
            folder = Path(root)
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            if "run.json" in files and "matches" in folders:
                folders.remove("matches")
            if "run.json" in files or "batch.json" in files:
                runs.append(folder)
            in_run = any(map(folder.is_relative_to, runs))
            for name in sorted(files):
                if not name.startswith(".") and (name.endswith(replays.SUFFIX) or not in_run):
                    yield Source(folder / name, named=False)
        # Opening one of these fails too, and so it is listed with the reason.
        yield from (Source(Path(error.filename), named=True) for error in unlisted)


@contextmanager
def opened(path: Path) -> Iterator[TextIO]:
    with opened_bytes(path) as file, io.TextIOWrapper(file, encoding="utf-8-sig") as text:
        yield text


@contextmanager
def opened_bytes(path: Path) -> Iterator[BinaryIO]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield cast(BinaryIO, file)
    except UnicodeError:
        raise UnreadableError("The file is not UTF-8 text. Save it as UTF-8 text or CSV.") from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise UnreadableError(f"The gzip file is damaged or cut short ({error}).") from None
    except OSError as error:
        raise UnreadableError(f"Cannot read it: {error.strerror or error}.") from None


def numbered_lines(file: TextIO) -> Iterator[tuple[int, str | None]]:
    """A line that is too long comes as None."""
    number = 0
    while line := file.readline(LONGEST_RECORD + 1):
        number += 1
        if len(line) <= LONGEST_RECORD or line.endswith("\n"):
            yield number, line.lstrip("\ufeff")  # files that were joined keep their byte order marks
            continue
        yield number, None
        while line and not line.endswith("\n"):
            line = file.readline(LONGEST_RECORD)
