"""Columns from the fields of a position, as one seat sees them."""

from collections.abc import Iterator, Mapping
from math import prod
from typing import NamedTuple

import numpy as np

from gbdtbots.features.formulas import Formula, Source
from gbdtbots.game.description import SEAT, Description, FieldReading


class Column(NamedTuple):
    name: str
    text: str
    formula: Formula
    field: str = ""
    """The field that it is an entry of."""


def seat_name(later: int) -> str:
    return f"next{later}" if later else "own"


def field_columns(
    description: Description, starts: Mapping[str, int], words: Source, seat: Formula
) -> Iterator[Column]:
    for field in description.fields:
        if field.name in starts:
            yield from _entries(field, description.seats, starts[field.name], words, seat)


def _entries(field: FieldReading, seats: int, start: int, words: Source, seat: Formula) -> Iterator[Column]:
    """A list with an entry for each seat is read from the mover's on."""
    shape, by_seat = field.shape or (), field.per[:1] == (SEAT,)
    for number, place in enumerate(np.ndindex(shape)):
        labels = list(map(str, place))
        if by_seat:
            stride, labels[0] = prod(shape[1:]), seat_name(place[0])
            row = seat.look_up((mover + place[0]) % seats * stride for mover in range(seats))
            formula = words.at(start + number % stride, row)
        else:
            formula = words.at(start + number)
        yield Column("_".join([field.name, *labels]), field.means, formula, field.name)
