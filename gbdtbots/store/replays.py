"""Recorded games: one JSON object a line, gzipped. They hold moves and search results, never features."""

import gzip
import io
import re
import shlex
import zlib
from collections.abc import Iterable
from pathlib import Path

import msgspec

from gbdtbots.store.manifests import DamagedFileError, Versioned, refuse_newer

SUFFIX = ".jsonl.gz"
ASIDE = ".aside"
MAX_UNPACKED_BYTES = 1 << 30
"""One worker parses a file whole."""


class Replay(Versioned, kw_only=True):
    id: str
    game: str
    built_in: bool | None = None
    """Whether the game is built in, and not a user's of that name. None is unknown."""
    players: list[str]
    """By seat."""
    generation: int | None = None
    """The champion that played it. None for an imported game."""
    parent: str | None = None
    """The id of the game that this one branched from."""
    opening: int = 0
    """How many leading moves were random, prescribed or copied from the parent. They teach nothing."""
    returns: list[float] | None
    """By seat, or None for a game with no result."""
    ending: str = ""
    simulations: int = 0
    moves: list[str]
    seats: list[int]
    """Who made each move; -1 is chance."""
    values: list[float | None]
    """For each move, the mover's estimate before it, from -1 to 1."""
    policies: list[dict[str, float] | None]
    """For each move, weights over the legal moves; one left out has none. None teaches no policy."""
    seat_values: list[list[float] | None] | msgspec.UnsetType = msgspec.UNSET
    """In self-play with chance or other than two rivals: for each move, every seat's estimate before it."""
    luck: list[list[float] | None] | msgspec.UnsetType = msgspec.UNSET
    """In self-play with chance: for each of chance's moves, what it gave every seat beyond the expected."""
    tries: list[dict[str, float] | None] | msgspec.UnsetType = msgspec.UNSET
    """For each move, what its mover got in the end when each of some moves was tried in its place."""

    def __post_init__(self) -> None:
        if not len(self.moves) == len(self.seats) == len(self.values) == len(self.policies):
            raise ValueError("moves, seats, values and policies differ in length")
        if any(
            extra and len(extra) != len(self.moves) for extra in (self.seat_values, self.luck, self.tries)
        ):
            raise ValueError("seat_values, luck or tries differs in length from moves")

    def was_stopped_at(self, max_plies: int) -> bool:
        """Whether that limit ended it. A game that its rules end on the last ply needs no `ending`."""
        return len(self.moves) >= max_plies and bool(self.ending)


_OWN_NAME = re.compile(rf"replays_\d+of\d+{re.escape(SUFFIX)}")
_decoder = msgspec.json.Decoder(Replay)


def encode_replays(replays: Iterable[Replay]) -> bytes:
    return gzip.compress(msgspec.json.Encoder().encode_lines(replays), compresslevel=4, mtime=0)


def decode_replays(content: bytes, name: str) -> list[Replay]:
    """`name` stands for the file in messages."""
    try:
        lines = _unpack(content, name)
        try:
            replays = _decoder.decode_lines(lines)
        except msgspec.ValidationError:
            for record in msgspec.json.Decoder(Versioned).decode_lines(lines):
                refuse_newer(record.version, name)
            raise
    except (OSError, EOFError, zlib.error, msgspec.DecodeError, UnicodeError) as error:
        raise unusable(name, f"is damaged ({error})") from None
    if not replays:
        raise unusable(name, "is damaged (it holds no game)")
    refuse_newer(max(replay.version for replay in replays), name)
    return replays


def _unpack(content: bytes, name: str) -> bytearray:
    lines = bytearray()
    with gzip.open(io.BytesIO(content)) as file:
        while block := file.read(1 << 20):
            lines += block
            if len(lines) > MAX_UNPACKED_BYTES:
                raise unusable(name, "unpacks to more than 1 GB, so it must be split into smaller files")
    return lines


def read_replays(path: Path) -> list[Replay]:
    return decode_replays(path.read_bytes(), str(path))


def unusable(name: str, fault: str) -> DamagedFileError:
    return DamagedFileError(
        f"The replay file {name} {fault}. It was left as it is. Restore it from a backup, or go on "
        f"without its games by setting it aside: mv {shlex.quote(name)} {shlex.quote(name + ASIDE)}"
    )


def replay_path(folder: Path, chunk: int, chunks: int) -> Path:
    """`chunk` counts from 1."""
    return folder / f"replays_{chunk:04d}of{chunks:04d}{SUFFIX}"


def copies_in(folder: Path) -> list[Path]:
    """The files that hold the same games as another, whose name is the product's own or shorter."""
    paths = _all_in(folder)
    if all(_OWN_NAME.fullmatch(path.name) for path in paths):
        return []
    seen: set[bytes] = set()
    copies = []
    for path in sorted(paths, key=lambda path: (not _OWN_NAME.fullmatch(path.name), len(path.name), path)):
        with path.open("rb") as file:
            # A gzip file ends with the checksum and the length of its content, however it was packed.
            file.seek(max(path.stat().st_size - 8, 0))
            ending = file.read()
        if ending in seen and not _OWN_NAME.fullmatch(path.name):
            copies.append(path)
        seen.add(ending)
    return copies


def _all_in(folder: Path) -> list[Path]:
    return [path for path in folder.glob(f"*{SUFFIX}") if not path.name.startswith(".")]


def replay_files(folder: Path) -> list[Path]:
    """Every replay file of a batch, those added by hand too, in numeric order. Copies are left out."""
    paths = set(_all_in(folder)) - set(copies_in(folder))
    return sorted(paths, key=lambda path: (re.sub(r"\d+", lambda run: run[0].zfill(20), path.name), path))
