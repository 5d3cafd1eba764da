"""What an author says about the fields of a position, which no random play could show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from gbdtbots.game.description import MARK, SEAT, FieldReading

Values = dict[str, Any]
"""By a field's name, a number or nested lists of them. None stands for a number that is hidden."""


class Cards:
    """A table with a row for each card, tile or goal. A card's number is its place in `rows`.

    The rows are `NamedTuple`s, dataclasses or dicts, whose attributes are whole numbers or tuples of them.
    A keyword says more about one attribute, as in `Cards(CARDS, cost=Field(per="colour"))`.
    """

    def __init__(self, rows: Sequence[Any], /, **attributes: "Field") -> None:
        self.rows, self.attributes = rows, attributes


@dataclass(frozen=True, kw_only=True)
class Field:
    """One entry of a class's `fields`, as in `fields = {"points": Field(per="seat")}`."""

    per: str | Cards | Sequence[str | Cards] | None = None
    """What a list has an entry for: "seat", "cell", "region", a `Cards`, or a word of your own.

    Lists with the same word count the same things. A list of lists takes one for each level.
    """
    holds: str | Cards = "number"
    """What each number is: a "seat", a seat's "mark", a "cell", a "region", a `Cards`, or a word of `per`."""
    seen_by: Literal["all", "owner", "nobody"] = "all"
    """With "owner", each seat sees only its own entry of a list that is per seat."""
    means: str = ""
    """A few words for `inspect`, the report and the page."""
    names: Sequence[str] = ()
    """What the page calls 0, 1, 2 and so on, as in `"colour": Field(names=["red", "blue"])`."""


def owner_of(field: FieldReading, number: int | None, seats: int) -> int | None:
    """The seat that a number of this field stands for, if any."""
    if number is None or field.holds not in (SEAT, MARK):
        return None
    seat = number - 1 if field.holds == MARK else number
    return seat if 0 <= seat < seats else None
