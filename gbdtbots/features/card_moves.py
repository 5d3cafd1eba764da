"""Columns of a move that is a card: what it is, and how it compares with the cards that the mover sees."""

from collections.abc import Iterator

from gbdtbots.features.cards import Slot, card_attributes, slot_names, slots_of, values_of
from gbdtbots.features.fields import NONE, Column, Fields, about
from gbdtbots.features.formulas import Formula, constant, total
from gbdtbots.game.description import NUMBER, CardTable, FieldReading

MOST_COMPARED = 4
"""The cards of a field with no more places than this are each compared with the move's."""
MOST_COUNTED = 128
MOST_KINDS = MOST_AMOUNTS = 2


def card_move_columns(fields: Fields, name: str, card: Formula, table: CardTable) -> Iterator[Column]:
    """A number that is no row of the table is another kind of move, such as a bid."""
    played = Slot(table, card, (card + 1).look_up([0, *[1] * len(table.rows), 0]))
    yield from card_attributes(name, "The move", played)
    lists = []
    for field in fields.readings:
        rows = slots_of(fields, field)
        if not rows or rows[0][0].table != table:
            continue
        if len(rows) * len(rows[0]) <= MOST_COMPARED and field.holds in fields.tables:
            for later, row in enumerate(rows):
                for place, slot in enumerate(row):
                    stem, text = slot_names(fields, field, rows, later, place)
                    yield from _compared(played, slot, f"{name}_against_{stem}", text)
        elif len(slots := [slot for row in rows for slot in row]) <= MOST_COUNTED:
            lists.append(list(_counted(played, slots, f"{name}_among_{field.name}", about(field))))
            yield from lists[-1]
    if lists and len(table.rows) <= MOST_COUNTED:
        deck = [Slot(table, card, constant(1)) for card in range(len(table.rows))]
        for whole, *seen in zip(
            _counted(played, deck, f"{name}_among_unseen", "In no list"), *lists, strict=True
        ):
            yield whole._replace(formula=whole.formula - total([column.formula for column in seen]))


def _attributes(table: CardTable) -> tuple[list[FieldReading], list[FieldReading]]:
    """Those that are kinds, such as a suit, and those that are amounts, such as a rank."""
    single = [each for each in table.attributes if not each.shape]
    kinds, amounts = (
        [each for each in single if (each.holds == NUMBER) == wanted] for wanted in (False, True)
    )
    return kinds[:MOST_KINDS], amounts[:MOST_AMOUNTS]


def _value(slot: Slot, attribute: FieldReading) -> Formula:
    """Whatever it is for an empty place."""
    by_card = values_of(slot.table, attribute)[:, 0].tolist()
    return constant(by_card[slot.card]) if isinstance(slot.card, int) else slot.value(by_card, NONE)


def _compared(played: Slot, other: Slot, name: str, text: str) -> Iterator[Column]:
    (kinds, amounts), both = _attributes(played.table), played.is_there * other.is_there
    for kind in kinds:
        alike = _value(played, kind).equals(_value(other, kind)) * both
        yield Column(f"{name}_same_{kind.name}", f"{text}: whether the move has its {kind.name}.", alike)
    for amount in amounts:
        gap = (_value(played, amount) - _value(other, amount)) * both
        yield Column(f"{name}_{amount.name}_gap", f"{text}: the move's {amount.name}, less its.", gap)


def _counted(played: Slot, slots: list[Slot], name: str, text: str) -> Iterator[Column]:
    kinds, amounts = _attributes(played.table)
    rivals, among = [slot.is_there for slot in slots], ""
    for kind in reversed(kinds):  # the first kind is left, for the amounts to be compared within
        own, among = _value(played, kind), f" of the move's {kind.name}"
        rivals = [own.equals(_value(slot, kind)) * slot.is_there for slot in slots]
        yield Column(f"{name}_same_{kind.name}", f"{text}: the cards{among}.", total(rivals))
    for amount in amounts:
        own, values = _value(played, amount), [_value(slot, amount) for slot in slots]
        for side, flags in (
            ("higher", [own.is_below(value) for value in values]),
            ("lower", [value.is_below(own) for value in values]),
        ):
            count = total([flag * rival for flag, rival in zip(flags, rivals, strict=True)])
            what = f"{text}: the cards{among} with a {side} {amount.name} than the move's."
            yield Column(f"{name}_{side}_{amount.name}", what, count)
