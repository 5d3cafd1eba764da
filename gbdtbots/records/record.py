"""A game as a file tells it, before the rules have been asked."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, Protocol, TypeVar

import msgspec

GROUP_MOVES = 8000
"""Games are replayed and stored in groups of about this many moves, which bounds the memory."""
LONGEST_NAME = 200


class Place(NamedTuple):
    file: str
    line: int | None = None
    """From 1. None where the whole file is meant."""


class Rejection(msgspec.Struct, frozen=True):
    file: str
    line: int | None
    reason: str
    move_number: int | None = None
    """From 1, counting the moves of all seats."""
    move: str | None = None

    def __str__(self) -> str:
        line = f", line {self.line}" if self.line else ""
        return f"{self.file}{line}: {self.reason}"


class Layout(NamedTuple):
    """How some rows of a table name their players and their winner."""

    table: Place
    heading: str
    """That of the winner's column in its plain form, or empty."""
    written: str
    """The same, as the file has it."""
    players: tuple[str, ...] = ()
    """The players' headings by seat, where those say who moves first."""
    colours: tuple[str, ...] = ()
    """Otherwise their colours, from left to right."""
    first_colour: str = ""
    """That which moves first, where an option or the format says so."""


@dataclass(slots=True)
class Record:
    place: Place
    moves: list[str]
    """Until the game is played out, also colours, marks, a result and the like."""
    returns: Sequence[float] | None = None
    """The result that the file states."""
    doubt: str = ""
    """Why the stated result cannot be read. That matters only if the moves leave the game unfinished."""
    layout: Layout | None = None
    winner: str = ""
    """A cell that names the winner. What it means is known only when its whole table has been read."""
    players: Sequence[str] = ()
    """By seat or, until the record is settled, in the order of its layout's colours."""
    values: list[float | None] = field(default_factory=list)
    policies: list[dict[str, float] | None] = field(default_factory=list)
    """Both as in a replay, or empty where there are no search figures."""
    opening: int = 0
    id: str = ""
    parent: str | None = None


def tidy_name(name: str) -> str:
    """One line without control characters, since names are shown in terminals."""
    return _tidy(name[:LONGEST_NAME])


@lru_cache(maxsize=1024)
def _tidy(name: str) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", unicodedata.normalize("NFKC", name)).strip()


def printable(text: str) -> str:
    """A record's own characters must not steer the terminal."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)


def same_name(one: str, other: str) -> bool:
    return bool(one) and tidy_name(one).casefold() == tidy_name(other).casefold()


class _HasMoves(Protocol):
    moves: list[str]


Item = TypeVar("Item", bound=_HasMoves)


def grouped(games: Iterable[Item]) -> Iterator[list[Item]]:
    group: list[Item] = []
    moves = 0
    for game in games:
        group.append(game)
        moves += len(game.moves) + 1
        if moves >= GROUP_MOVES:
            yield group
            group, moves = [], 0
    if group:
        yield group
