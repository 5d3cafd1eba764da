"""What an author says about the fields of a position, which no random play could show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal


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
