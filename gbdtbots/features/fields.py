"""The fields of a position as one seat sees them: itself first, and the board turned its way."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gbdtbots.features.formulas import Formula, Source
from gbdtbots.game.description import CELL, MARK, REGION, SEAT, Description, FieldReading

NONE = -1
OTHER_MARKS = 3
"""Marks beyond the seats' own that are told apart, such as one for a draw."""
MOST_CARDS_LISTED = 12
"""Of a longer list with an entry for each card, and none for each seat, only totals say much."""

Thing = tuple[str, int]
"""One of the things that lists count, such as the second colour."""


class Column(NamedTuple):
    name: str
    text: str
    formula: Formula
    field: str = ""
    """The list that it is an entry of."""
    thing: Thing | None = None
    """What it is about, where other columns may be about the same."""
    later: int | None = None
    """Whose it is, in seats after the mover."""


def seat_name(later: int) -> str:
    return f"next{later}" if later else "own"


def seat_words(later: int, seats: int) -> str:
    if later == 0:
        return "the mover"
    return "the opponent" if seats == 2 else "the next seat" if later == 1 else f"the seat {later} turns on"


def about(field: FieldReading) -> str:
    """Opens a column's text."""
    return field.means.rstrip(". ") or field.name.replace("_", " ").capitalize()


class Fields:
    def __init__(
        self,
        description: Description,
        starts: Mapping[str, int],
        words: Source,
        seat: Formula,
        images: Mapping[str, np.ndarray],
    ) -> None:
        """`images` [seats, things] say where each seat sees each cell and each region."""
        self.description, self.seats, self.seat = description, description.seats, seat
        self.readings = [field for field in description.fields if field.name in starts]
        self.tables = {table.word: table for table in description.cards}
        self._starts, self._words = starts, words
        seats = np.arange(self.seats)
        self._images = {SEAT: (seats - seats[:, None]) % self.seats, **images}
        self._sources = {word: np.argsort(seen, axis=1) for word, seen in self._images.items()}

    def size_of(self, word: str) -> int:
        """How many of these things there are, or 0 if no list counts them."""
        if word in self.tables:
            return len(self.tables[word].rows)
        lists = *self.readings, *(each for table in self.tables.values() for each in table.attributes)
        return next(
            (each.shape[each.per.index(word)] for each in lists if word in each.per and each.shape), 0
        )

    def entry(self, field: FieldReading, place: Sequence[int] = ()) -> Formula:
        """The number at a place of the seat's view."""
        first, *others = (self._offset(field, place, seat) for seat in range(self.seats))
        further = [0, *(other - first for other in others)]
        raw = self._words.at(first, self.seat.look_up(further) if any(further) else None)
        return self.seen(raw, field.holds)

    def entry_at(self, field: FieldReading, level: int, real: Formula, place: Sequence[int]) -> Formula:
        """As `entry`, where one level's index is a `real` cell or region that varies from row to row."""
        assert field.shape is not None
        stride = int(np.prod(field.shape[level + 1 :]))
        offsets = [self._offset(field, place, seat, level) for seat in range(self.seats)]
        return self.seen(self._words.at(0, self.seat.look_up(offsets) + real * stride), field.holds)

    def _offset(self, field: FieldReading, place: Sequence[int], seat: int, skipped: int = -1) -> int:
        real = list(place)
        for level, word in enumerate(field.per):
            if level == skipped:
                real[level] = 0
            elif word in self._sources:
                real[level] = self._sources[word][seat, place[level]]
        return self._starts[field.name] + (int(np.ravel_multi_index(real, field.shape)) if field.shape else 0)

    def seen(self, raw: Formula, holds: str) -> Formula:
        """A seat, a mark, a cell or a region, as this seat would call it."""
        if holds == MARK:
            others = list(range(self.seats + 1, self.seats + 1 + OTHER_MARKS))
            rows = [[0, 0, *(seen + 1), *others] for seen in self._images[SEAT]]
        elif holds in self._images:
            rows = [[NONE, *seen, NONE] for seen in self._images[holds]]
        else:
            return raw
        place = (raw + 1).at_least(0).at_most(len(rows[0]) - 1)
        return (place + self.seat * len(rows[0])).look_up(np.ravel(rows))

    def by_seat(self, field: FieldReading) -> list[list[Formula]]:
        """[seats, entries] from this seat on, or one row for a list that is not per seat."""
        places = list(np.ndindex(field.shape or ()))
        if SEAT not in field.per:
            return [[self.entry(field, place) for place in places]]
        level = field.per.index(SEAT)
        return [[self.entry(field, at) for at in places if at[level] == later] for later in range(self.seats)]

    def entries(self) -> Iterator[Column]:
        for field in self.readings:
            lists_cards = field.per[:1] in [(word,) for word in self.tables] and SEAT not in field.per
            if not (lists_cards and self.size_of(field.per[0]) > MOST_CARDS_LISTED):
                yield from (self._entry_column(field, place) for place in np.ndindex(field.shape or ()))

    def _entry_column(self, field: FieldReading, place: tuple[int, ...]) -> Column:
        labels, where, things = list(map(str, place)), [f"place {index}" for index in place], []
        for level, (word, index) in enumerate(zip(field.per, place, strict=False)):
            if word == SEAT:
                labels[level], where[level] = seat_name(index), seat_words(index, self.seats)
            else:
                where[level] = f"{word} {index}"
                things.append((word, index))
        text = f"{about(field)}{': ' if where else ''}{', '.join(where)}.{_CODES.get(field.holds, '')}"
        name = "_".join([field.name, *labels])
        on_board = [thing for thing in things if thing[0] in (CELL, REGION)]
        # A mirror would change such a number as well as its place.
        thing = None if on_board and field.holds in (CELL, REGION) else next(iter(on_board + things), None)
        later = place[field.per.index(SEAT)] if SEAT in field.per else None
        return Column(name, text, self.entry(field, place), field.name, thing, later)


_CODES = {
    SEAT: " 0 is the mover, 1 the next seat, and -1 nobody.",
    MARK: " 1 is the mover's mark, and 2 the next seat's.",
    CELL: " A cell, as the mover sees the board.",
    REGION: " A region, as the mover sees the board.",
}
