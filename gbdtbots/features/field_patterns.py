"""Patterns of a position's numbers: each alone, neighbours in a list, and all that is about one thing."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from math import prod

from gbdtbots.features.fields import Column
from gbdtbots.features.groups import Family, Patterns, Placing

SEAT_TO_MOVE = "seat_to_move"
LARGEST_TABLE = 8000
MOST_PLACINGS = 160
"""Of one family."""
FEWEST_NUMBERS = 8
"""Trees need no help with fewer entries of fields."""
RUNS = {"pairs": "two neighbours in a list", "triples": "three neighbours in a list"}

Images = Mapping[str, Sequence[int]]
"""Where one symmetry sends each cell and each region."""


def field_patterns(
    columns: Sequence[Column],
    digits: Mapping[str, range],
    offsets: Mapping[str, int],
    symmetries: Sequence[Images],
) -> Patterns:
    """`digits` holds the codes that random play gave each column, and the seat's."""
    lists = [
        [each.name for each in entries]
        for field, entries in groupby(columns, lambda each: each.field)
        if field
    ]
    digits, things = dict(digits), _by_thing(columns)
    if sum(map(len, lists)) < FEWEST_NUMBERS and not things:
        return Patterns(digits, [], [{} for _ in symmetries])
    for rows in things.values():  # tables can be shared only where their digits are alike
        for alike in zip(*rows, strict=True):
            names = [column.name for column in alike]
            low = min(digits[name].start - offsets[name] for name in names)
            high = max(digits[name].stop - offsets[name] for name in names)
            for name in names:
                first = min(max(low + offsets[name], 0), max(256 - (high - low), 0))
                digits[name] = range(first, first + min(high - low, 256))

    def own_tables(placings: Iterator[Placing]) -> list[list[Placing]]:
        fitting = (
            each for each in placings if len(digits[SEAT_TO_MOVE]) < _size(each, digits) <= LARGEST_TABLE
        )
        return [[placing] for placing in fitting][:MOST_PLACINGS]

    singles = own_tables((column.name, SEAT_TO_MOVE) for column in columns if column.name != SEAT_TO_MOVE)
    families = [Family("singles", "What has been learned of each number of the position.", singles)]
    for length, (name, what) in enumerate(RUNS.items(), 2):
        runs = (
            (*names[at : at + length], SEAT_TO_MOVE)
            for names in lists
            for at in range(len(names) - length + 1)
        )
        families.append(Family(name, f"What has been learned of {what}.", own_tables(runs)))
    shapes = [
        [tuple(row[place].name for place in places) for row in rows]
        for rows in things.values()
        for places in _read_together(rows[0], digits)
    ]
    families.append(
        Family("things", "What has been learned of the numbers that are about one thing.", shapes)
    )
    return Patterns(digits, families, [_moved(things, images) for images in symmetries])


def _by_thing(columns: Sequence[Column]) -> dict[str, list[list[Column]]]:
    """For each word, [things, columns]."""
    found: dict[str, dict[int, list[Column]]] = defaultdict(lambda: defaultdict(list))
    for column in columns:
        if column.thing:
            found[column.thing[0]][column.thing[1]].append(column)
    rows = {word: [by_index[index] for index in sorted(by_index)] for word, by_index in found.items()}
    return {
        word: each
        for word, each in rows.items()
        if len(set(map(len, each))) == 1 and len(each) <= MOST_PLACINGS
    }


def _size(names: Sequence[str], digits: Mapping[str, range]) -> int:
    return prod(len(digits[name]) for name in names)


def _read_together(row: Sequence[Column], digits: Mapping[str, range]) -> list[tuple[int, ...]]:
    """Places in a thing's row: all, or else each seat's with the shared ones, cut into tables that fit."""
    varying = [place for place, column in enumerate(row) if len(digits[column.name]) > 1]
    seats = sorted({column.later for column in row if column.later is not None})
    choices = [varying]
    if _size([row[place].name for place in varying], digits) > LARGEST_TABLE:
        choices += [[place for place in varying if row[place].later in (None, later)] for later in seats]
    found: list[tuple[int, ...]] = []
    for places in choices:
        table: list[int] = []
        for place in places:
            if _size([row[at].name for at in (*table, place)], digits) > LARGEST_TABLE:
                found.append(tuple(table))
                table = []
            table.append(place)
        found.append(tuple(table))
    return list(filter(None, dict.fromkeys(found)))


def _moved(things: Mapping[str, list[list[Column]]], images: Images) -> dict[str, str]:
    return {
        column.name: other.name
        for word, image in images.items()
        if len(rows := things.get(word, ())) == len(image)
        for row, moved in zip(rows, image, strict=True)
        for column, other in zip(row, rows[moved], strict=True)
    }
