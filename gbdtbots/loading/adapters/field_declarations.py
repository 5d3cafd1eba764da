"""A class's `fields`, checked against its position and turned into the description's readings."""

import dataclasses
from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches
from numbers import Integral
from typing import Any, NamedTuple

from gbdtbots.game import Cards, Field, Grid
from gbdtbots.game.description import CELL, MARK, NUMBER, REGION, SEAT, CardTable, FieldReading
from gbdtbots.loading.adapters.faults import MisuseError
from gbdtbots.loading.probing.prober import proposed_reading

Shape = tuple[int, ...] | None
AUDIENCES = "all", "owner", "nobody"
SYNONYMS = {"player": SEAT, "side": SEAT, "owner": SEAT, "square": CELL}
"""As words of the author's own, these would be taken without complaint, and mean nothing."""
MOST_CARDS = 10_000


class Declared(NamedTuple):
    fields: tuple[FieldReading, ...] = ()
    cards: tuple[CardTable, ...] = ()
    meanings: tuple[tuple[str, str], ...] = ()
    names: tuple[tuple[str, tuple[str, ...]], ...] = ()


def declared_fields(owner: Any) -> dict[str, Field]:
    """A game may also have a constant or a field called `fields`, which holds no `Field` and names none."""
    given = getattr(owner, "fields", None)
    if not isinstance(given, Mapping) or not any(
        isinstance(each, Field) or (isinstance(each, str) and hasattr(owner, str(name)))
        for name, each in given.items()
    ):
        return {}
    for name, field in given.items():
        if not isinstance(name, str) or not isinstance(field, Field):
            raise MisuseError(
                f"fields has {name!r:.40}: {field!r:.40}. Give each name a Field, as in "
                '"points": Field(per="seat", means="The points so far.").'
            )
    return dict(given)


def read_fields(
    given: Mapping[str, Field],
    shapes: Mapping[str, Shape],
    features: Collection[str],
    seats: int,
    grid: Grid | None,
    may_grow: bool = False,
) -> Declared:
    """With `may_grow`, a list may be shorter than the things that it has an entry for."""
    for name, field in given.items():
        if not isinstance(field.names, Sequence):
            raise MisuseError(f'The names of {name} must be a list, as in Field(names=["red", "blue"]).')
        is_only_named = bool(field.names) and field == Field(names=field.names)
        if not (name in shapes or is_only_named or (name in features and field == Field(means=field.means))):
            _refuse_name(name, shapes, features)
    words = _Words(seats, grid, may_grow)
    fields = tuple(
        words.reading(name, shape, given[name]) if name in given else proposed_reading(name, shape, seats)
        for name, shape in shapes.items()
    )
    words.require_counted(fields)
    meanings = tuple((name, field.means) for name, field in given.items() if name in features)
    for name, field in given.items():
        if field.names and name not in shapes:
            words.name_things(name, field.names)
    return Declared(fields, tuple(words.tables.values()), meanings, tuple(words.names.items()))


def _refuse_name(name: str, fields: Collection[str], features: Collection[str]) -> None:
    if name in features:
        raise MisuseError(f"'{name}' is a feature, so its Field can say only what it `means`.")
    known = [*fields, *features]
    hint = "".join(f" Did you mean '{close}'?" for close in get_close_matches(name, known, 1))
    raise MisuseError(
        f"fields names '{name}', which is no field or feature that you have added.{hint} "
        f"The game has: {', '.join(known[:30]) or 'none'}."
    )


class _Words:
    """The things that lists count, each with how many there are."""

    def __init__(self, seats: int, grid: Grid | None, may_grow: bool) -> None:
        self._seats, self._may_grow = seats, may_grow
        self._sizes = {SEAT: seats} | ({CELL: grid.size} if grid else {})
        self._sizes |= {REGION: len(grid.regions)} if grid and grid.regions else {}
        self.tables: dict[Cards, CardTable] = {}
        self.names: dict[str, tuple[str, ...]] = {}

    def reading(self, name: str, shape: Shape, field: Field) -> FieldReading:
        given = [field.per] if isinstance(field.per, str | Cards) else field.per
        if not isinstance(given, list | tuple | None) or not isinstance(field.means, str):
            raise MisuseError(f'The Field of {name} takes words, as in Field(per="seat", means="Points.").')
        proposed = proposed_reading(name, shape, self._seats).per
        per = proposed if given is None else tuple(self._word(name, word) for word in given)
        if shape is not None:
            if len(per) > len(shape):
                levels = ("one number", "a list of numbers", "a list of lists")[min(len(shape), 2)]
                raise MisuseError(
                    f"{name} is {levels}, and `per` names {len(per)} levels of lists. Name fewer."
                )
            shape = (
                *(self._length(name, *level) for level in zip(per, shape, strict=False)),
                *shape[len(per) :],
            )
        if field.seen_by not in AUDIENCES:
            raise MisuseError(f"{name} cannot be seen_by {field.seen_by!r}. Write one of {AUDIENCES}.")
        if field.seen_by == "owner" and (given is None or per[:1] != (SEAT,)):
            raise MisuseError(f'{name} is seen by its owner, so it needs an entry for each: add per="seat".')
        holds = self._word(name, field.holds)
        if field.names:
            self.names[name if holds == NUMBER else holds] = tuple(map(str, field.names))
        return FieldReading(name, shape, per, holds, field.seen_by, field.means, True)

    def name_things(self, word: str, names: Collection[str]) -> None:
        if word not in self._sizes:
            raise MisuseError(f"fields gives names to '{word}', but no field is called that or is per that.")
        if len(names) != self._sizes[word]:
            raise MisuseError(f"'{word}' has {len(names)} names, and there are {self._sizes[word]} of those.")
        self.names[word] = tuple(map(str, names))

    def _length(self, name: str, word: str, length: int) -> int:
        size = self._sizes.setdefault(word, length)
        if length != size and not (self._may_grow and length < size):
            raise MisuseError(
                f"{name} has {length} entries where it is per {word}, and there are {size} of those."
            )
        return size

    def _word(self, name: str, word: Any) -> str:
        if isinstance(word, Cards):
            return self._table(word).word
        if not isinstance(word, str) or not word.isidentifier():
            raise MisuseError(
                f"The Field of {name} has {word!r:.40} where it takes one word, or Cards(CARDS)."
            )
        word = word.lower()
        single = word.removesuffix("s")
        if (meant := SYNONYMS.get(single, single)) != word and meant in (SEAT, MARK, CELL, REGION):
            raise MisuseError(
                f'The Field of {name} says "{word}". Write "{meant}", or another word if it is none.'
            )
        if word in (CELL, REGION) and word not in self._sizes:
            fix = "regions, as in Grid(9, 9, regions=BOARDS)" if word == REGION else "a grid"
            raise MisuseError(f"The Field of {name} speaks of a {word}, so the game needs {fix}.")
        return str(word)

    def _table(self, cards: Cards) -> CardTable:
        if cards not in self.tables:
            rows = list(map(_attributes, cards.rows)) if 0 < len(cards.rows) <= MOST_CARDS else []
            if not rows or any(row.keys() != rows[0].keys() for row in rows):
                raise MisuseError(f"Cards takes a list of 1 to {MOST_CARDS:,} rows with the same attributes.")
            kind = type(cards.rows[0])
            word = "card" if kind is dict else kind.__name__.lower()
            while word in (*self._sizes, MARK, CELL, REGION, NUMBER):
                word += "_"
            self._sizes[word] = len(rows)
            names = [name for name in rows[0] if all(_numbers(row[name]) for row in rows)]
            for name in cards.attributes.keys() - set(names):
                raise MisuseError(
                    f"Cards names '{name}'. Its attributes of whole numbers are: {', '.join(names)}."
                )
            attributes = tuple(self._attribute(name, rows, cards.attributes.get(name)) for name in names)
            values = tuple(tuple(_numbers(row[name]) for name in names) for row in rows)
            self.tables[cards] = CardTable(word, attributes, values)
            if isinstance(rows[0].get("name"), str):
                self.names[word] = tuple(str(row["name"]) for row in rows)
        return self.tables[cards]

    def _attribute(self, name: str, rows: list[dict[str, Any]], field: Any) -> FieldReading:
        shapes = {() if isinstance(row[name], Integral) else (len(row[name]),) for row in rows}
        if len(shapes) > 1:
            raise MisuseError(f"The cards' {name} must be one number on each, or equally many.")
        if not isinstance(field, Field | None):
            raise MisuseError(
                f'Give the cards\' {name} a Field, as in Cards(CARDS, {name}=Field(per="colour")).'
            )
        field = field or Field()
        return self.reading(name, shapes.pop(), dataclasses.replace(field, per=field.per or ()))

    def require_counted(self, fields: tuple[FieldReading, ...]) -> None:
        for field in fields:
            if field.holds not in (NUMBER, MARK, *self._sizes):
                raise MisuseError(
                    f'{field.name} holds a "{field.holds}", but no list is per "{field.holds}". '
                    'A number may hold a "seat", "mark", "cell" or "region", a row of Cards(...), '
                    "or what another list is per."
                )


def _attributes(row: Any) -> dict[str, Any]:
    if dataclasses.is_dataclass(row) and not isinstance(row, type):
        return dataclasses.asdict(row)
    if not isinstance(row, Mapping) and not hasattr(row, "_asdict"):
        raise MisuseError(
            f"A row of Cards needs named attributes. Use a NamedTuple or a dict for {row!r:.40}."
        )
    return dict(row if isinstance(row, Mapping) else row._asdict())


def _numbers(value: Any) -> tuple[int, ...]:
    """Empty for anything else, such as a card's name."""
    items = value if isinstance(value, list | tuple) else [value]
    return tuple(map(int, items)) if all(isinstance(item, Integral) for item in items) else ()
