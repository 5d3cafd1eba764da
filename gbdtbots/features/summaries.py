"""What a player would count: totals, leads and majorities. Trees can neither add up nor compare."""

from collections.abc import Iterator, Sequence

from gbdtbots.features.fields import Column, Fields, about, seat_name, seat_words
from gbdtbots.features.formulas import Formula, highest, total
from gbdtbots.game.description import CELL, MARK, NUMBER, REGION, SEAT, FieldReading

MOST_LEADS = 16
"""Of the single entries of one list."""
MOST_TESTS = 400
"""For counting which things a list holds."""


def for_seats(name: str, text: str, figures: Sequence[Formula], seats: int) -> Iterator[Column]:
    """A figure of each seat with the mover's lead in it, or the one figure of all. `{}` stands for a seat."""
    if len(figures) < seats or seats == 1:
        yield Column(name, text.replace("{}", "all seats"), figures[0])
        return
    for later, figure in enumerate(figures):
        yield Column(
            f"{name}_{seat_name(later)}", text.replace("{}", seat_words(later, seats)), figure, later=later
        )
    yield Column(f"{name}_lead", text.replace("{}", "the mover") + _less(seats), lead(figures))


def lead(figures: Sequence[Formula]) -> Formula:
    return figures[0] - highest(figures[1:])


def _less(seats: int) -> str:
    return " Less the opponent's." if seats == 2 else " Less the highest of the other seats'."


def summaries(fields: Fields) -> Iterator[Column]:
    for field in fields.readings:
        if not field.shape:
            continue
        if field.holds in (SEAT, MARK):
            yield from _ownership(fields, field)
        elif field.holds == NUMBER:
            yield from _amounts(fields, field)
        elif field.holds not in (CELL, REGION, *fields.tables):
            yield from _counts_of_things(fields, field)


def _ownership(fields: Fields, field: FieldReading) -> Iterator[Column]:
    entries, first = [entry for row in fields.by_seat(field) for entry in row], int(field.holds == MARK)
    counts = [total([entry.equals(first + later) for entry in entries]) for later in range(fields.seats)]
    yield from for_seats(f"{field.name}_held", f"{about(field)}: how many go to {{}}.", counts, fields.seats)


def _amounts(fields: Fields, field: FieldReading) -> Iterator[Column]:
    rows, name, what, seats = fields.by_seat(field), field.name, about(field), fields.seats
    if len(rows[0]) > 1:
        yield from for_seats(f"{name}_total", f"{what}: the total of {{}}.", list(map(total, rows)), seats)
    if len(rows) == 1:
        return
    leads = list(map(lead, zip(*rows, strict=True)))
    if len(leads) == 1:
        yield Column(f"{name}_lead", f"{what}: the mover's.{_less(seats)}", leads[0])
        return
    yield from for_seats(
        f"{name}_most", f"{what}: the highest entry of {{}}.", list(map(highest, rows)), seats
    )
    filled = [total([entry.at_least(0).at_most(1) for entry in row]) for row in rows]
    yield from for_seats(f"{name}_kinds", f"{what}: how many entries of {{}} are above 0.", filled, seats)
    words = [word for word in field.per if word != SEAT]
    if words and words[0] not in fields.tables and len(field.per) == len(field.shape or ()) == 2:
        yield from majorities(name, what, words[0], leads, seats)


def majorities(name: str, what: str, word: str, leads: Sequence[Formula], seats: int) -> Iterator[Column]:
    for index, each in enumerate(leads if len(leads) <= MOST_LEADS else ()):
        yield Column(f"{name}_lead_{index}", f"{what}: the mover's, {word} {index}.{_less(seats)}", each)
    text = f"{what}: for how many the mover is ahead, less those for which it is behind."
    yield Column(f"{name}_majorities", text, total([each.at_least(-1).at_most(1) for each in leads]))


def _counts_of_things(fields: Fields, field: FieldReading) -> Iterator[Column]:
    """Of a list whose entries each hold one of the things that other lists count."""
    rows, things = fields.by_seat(field), fields.size_of(field.holds)
    for later, row in enumerate(rows if things * len(rows) * len(rows[0]) <= MOST_TESTS else ()):
        who = f", of {seat_words(later, fields.seats)}" if len(rows) > 1 else ""
        name = f"{field.name}_{seat_name(later)}" if len(rows) > 1 else field.name
        for thing in range(things if len(row) > 1 else 0):
            text = f"{about(field)}: how many are {field.holds} {thing}{who}."
            count = total([entry.equals(thing) for entry in row])
            yield Column(f"{name}_of_{field.holds}_{thing}", text, count, thing=(field.holds, thing))
