"""Columns from cards: what each one is, what a hand adds up to, and what a seat lacks to pay for one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gbdtbots.features.fields import MOST_CARDS_LISTED, NONE, Column, Fields, about, seat_name, seat_words
from gbdtbots.features.formulas import Formula, constant, highest, lowest, total
from gbdtbots.features.summaries import for_seats
from gbdtbots.game.description import NUMBER, SEAT, CardTable, FieldReading

MOST_SLOTS = 16
"""The cards of a longer list are only added up."""
MOST_ENTRIES = 8
"""Of an attribute that is a list, such as a cost. A longer one is only added up."""
OUT_OF_REACH = 15
NEAR = 2


class Slot(NamedTuple):
    """A place that may hold a card."""

    table: CardTable
    card: Formula | int
    """A list with an entry for each card has the same card in each place, if it is there."""
    is_there: Formula

    def value(self, by_card: Sequence[float], none: float = 0) -> Formula:
        if isinstance(self.card, int):
            return self.is_there * (by_card[self.card] - none) + none
        return (self.card + 1).look_up([none, *by_card, none])


def values_of(table: CardTable, attribute: FieldReading) -> np.ndarray:
    """[cards, entries]"""
    return np.array([row[table.attributes.index(attribute)] for row in table.rows])


def _amounts_of(table: CardTable) -> dict[str, list[float]]:
    """Each attribute that can be added up, by card."""
    numbers = (each for each in table.attributes if each.holds == NUMBER)
    return {each.name: values_of(table, each).sum(axis=1).tolist() for each in numbers}


def card_columns(fields: Fields) -> Iterator[Column]:
    for field in fields.readings:
        if rows := slots_of(fields, field):
            if field.holds in fields.tables and len(rows) * len(rows[0]) <= MOST_SLOTS:
                yield from _each_card(fields, field, rows)
            yield from _added_up(fields, field, rows)
            if len(rows[0]) <= (MOST_SLOTS if field.holds in fields.tables else MOST_CARDS_LISTED):
                yield from _prices(fields, field, rows)


def slots_of(fields: Fields, field: FieldReading) -> list[list[Slot]]:
    """[seats or 1, places], or nothing for a field that holds no cards."""
    if table := fields.tables.get(field.holds):
        there = [0, *[1] * len(table.rows), 0]
        return [
            [Slot(table, card, (card + 1).look_up(there)) for card in row] for row in fields.by_seat(field)
        ]
    words = [word for word in field.per if word != SEAT]
    if field.holds != NUMBER or len(words) != 1 or len(field.per) != len(field.shape or ()):
        return []
    if not (table := fields.tables.get(words[0])):
        return []
    return [[Slot(table, *place) for place in enumerate(row)] for row in fields.by_seat(field)]


def slot_names(
    fields: Fields, field: FieldReading, rows: list[list[Slot]], later: int, place: int
) -> tuple[str, str]:
    """The stem of a name, and of a text."""
    name, text = field.name, about(field)
    if len(rows) > 1:
        name, text = f"{name}_{seat_name(later)}", f"{text}, of {seat_words(later, fields.seats)}"
    return (f"{name}_{place}", f"{text}, place {place}") if len(rows[0]) > 1 else (name, text)


def card_attributes(name: str, text: str, slot: Slot) -> Iterator[Column]:
    for attribute in slot.table.attributes:
        values, what = values_of(slot.table, attribute), f"{text}: the card's {about(attribute).lower()}"
        none = 0 if attribute.holds == NUMBER else NONE
        if not attribute.shape:
            yield Column(f"{name}_{attribute.name}", f"{what}.", slot.value(values[:, 0].tolist(), none))
        elif attribute.holds == NUMBER:
            yield Column(
                f"{name}_{attribute.name}", f"{what}, in all.", slot.value(values.sum(axis=1).tolist())
            )


def _each_card(fields: Fields, field: FieldReading, rows: list[list[Slot]]) -> Iterator[Column]:
    for later, row in enumerate(rows):
        for place, slot in enumerate(row):
            for column in card_attributes(*slot_names(fields, field, rows, later, place), slot):
                yield column._replace(thing=(f"{field.name} {later}", place))


def _added_up(fields: Fields, field: FieldReading, rows: list[list[Slot]]) -> Iterator[Column]:
    table, what = rows[0][0].table, about(field)
    if len(rows[0]) == 1:
        return
    if field.holds in fields.tables:
        counts = [total([slot.is_there for slot in row]) for row in rows]
        yield from for_seats(f"{field.name}_cards", f"{what}: the cards of {{}}.", counts, fields.seats)
    for name, by_card in _amounts_of(table).items():
        sums = [total([slot.value(by_card) for slot in row if _may_be(slot, by_card)]) for row in rows]
        text = f"{what}: the {name} on the cards of {{}}, added up."
        yield from for_seats(f"{field.name}_{name}_total", text, sums, fields.seats)
    for attribute in table.attributes:
        if attribute.holds != NUMBER and not attribute.shape:
            kinds = values_of(table, attribute)[:, 0]
            for thing in np.unique(kinds).tolist()[:MOST_ENTRIES]:
                of_kind = (kinds == thing).tolist()
                counts = [
                    total([slot.value(of_kind) for slot in row if _may_be(slot, of_kind)]) for row in rows
                ]
                name, text = (
                    f"{field.name}_of_{attribute.name}_{thing}",
                    f"{what}: the cards of {{}} with {attribute.name} {thing}.",
                )
                yield from for_seats(name, text, counts, fields.seats)


def _may_be(slot: Slot, by_card: Sequence[float]) -> bool:
    return not isinstance(slot.card, int) or bool(by_card[slot.card])


def _prices(fields: Fields, field: FieldReading, rows: list[list[Slot]]) -> Iterator[Column]:
    """An attribute that counts the same things as the seats' lists may be a price, paid from those."""
    table = rows[0][0].table
    for price in table.attributes:
        if price.holds != NUMBER or len(price.per) != 1:
            continue
        purses = [
            purse
            for purse in fields.readings
            if purse.holds == NUMBER and len(purse.shape or ()) == 2 and {*purse.per} == {SEAT, *price.per}
        ]
        # Which of several lists may be spent is not known, so all together and each alone are tried.
        for spent in [purses, *([purse] for purse in purses if len(purses) > 1)] if purses else ():
            yield from _lacks(fields, field, rows, price, spent, in_detail=spent is purses)


def _lacks(
    fields: Fields,
    field: FieldReading,
    rows: list[list[Slot]],
    price: FieldReading,
    purses: list[FieldReading],
    in_detail: bool,
) -> Iterator[Column]:
    table, seats = rows[0][0].table, fields.seats
    prices, held = values_of(table, price), [fields.by_seat(purse) for purse in purses]
    offers = [rows[later % len(rows)] for later in range(seats)]

    def lack(later: int, slot: Slot) -> Formula:
        short = [
            (slot.value(column.tolist()) - total([purse[later][thing] for purse in held])).at_least(0)
            for thing, column in enumerate(prices.T)
            if _may_be(slot, column != 0)
        ]
        return (total(short) + (constant(1) - slot.is_there.at_most(1)) * OUT_OF_REACH).at_most(OUT_OF_REACH)

    lacks = [[lack(later, slot) for slot in row] for later, row in enumerate(offers)]
    name = f"{field.name}_{price.name}" + ("" if in_detail else f"_from_{purses[0].name}")
    what = f"{about(field)}, with their {price.name} paid from {' and '.join(each.name for each in purses)}"
    yield from for_seats(
        f"{name}_least_lack", f"{what}: the least that {{}} lacks.", list(map(lowest, lacks)), seats
    )
    yield from for_seats(f"{name}_lack", f"{what}: all that {{}} lacks.", list(map(total, lacks)), seats)
    if not in_detail:
        return
    for later, row in enumerate(lacks):
        for place, each in enumerate(row):
            text = f"{what}: what {seat_words(later, seats)} lacks for place {place}."
            thing = f"{field.name} {later % len(rows)}", place
            yield Column(f"{name}_lack_{seat_name(later)}_{place}", text, each, thing=thing, later=later)
    within = [[[each.is_below(most + 1) for each in row] for row in lacks] for most in (0, NEAR)]
    yield from for_seats(
        f"{name}_in_reach", f"{what}: how many {{}} can pay for.", list(map(total, within[0])), seats
    )
    for worth in table.attributes:
        if worth.holds == NUMBER and not worth.shape:
            by_card = values_of(table, worth)[:, 0].tolist()
            now, near = (
                [
                    [flag * slot.value(by_card) for flag, slot in zip(*both, strict=True)]
                    for both in zip(flags, offers, strict=True)
                ]
                for flags in within
            )
            text = f"{what}: the most {worth.name} that {{}} can pay for."
            yield from for_seats(f"{name}_best_{worth.name}", text, list(map(highest, now)), seats)
            text = f"{what}: the {worth.name} for which {{}} lacks at most {NEAR}."
            yield from for_seats(f"{name}_near_{worth.name}", text, list(map(total, near)), seats)
