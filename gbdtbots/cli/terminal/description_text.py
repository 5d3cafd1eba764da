"""A game's description in words."""

import textwrap
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from gbdtbots.features.grids.lattice import TURN_NAMES
from gbdtbots.game.description import MARK, NUMBER, Description, FieldReading
from gbdtbots.loading.advice import advice_on

ADVICE_WIDTH = 100
AUDIENCES = {"all": "", "owner": ", seen only by its own seat", "nobody": ", seen by nobody"}


def reading_text(field: FieldReading) -> str:
    if field.shape is None:
        return f"no whole numbers, so it gives no feature{AUDIENCES[field.seen_by]}"
    one = {NUMBER: "a plain number", MARK: "a seat's mark"}.get(field.holds, f"a {field.holds}")
    levels = [f"each {word}" for word in field.per]
    levels += [f"each of {length} places" for length in field.shape[len(field.per) :]]
    text = f"{one} for {' and '.join(levels)}" if levels else one
    why = " (by its length)" if field.per and not field.declared else ""
    return f"{text}{why}{AUDIENCES[field.seen_by]}"


def symmetry_names(description: Description) -> list[str]:
    return [TURN_NAMES[turn] for turn in description.grid.symmetries[1:]] if description.grid else []


def description_json(description: Description) -> dict[str, Any]:
    fields = {field.name: asdict(field) | {"read_as": reading_text(field)} for field in description.fields}
    return asdict(description) | {
        "fields": fields,
        "symmetry_names": symmetry_names(description),
        "advice": advice_on(description),
    }


def description_lines(description: Description) -> Iterator[str]:
    (worst, best), grid = description.return_range, description.grid
    balance = "zero-sum" if description.zero_sum else "not zero-sum"
    yield f"Seats: {description.seats}. Results: {worst:g} to {best:g}, {balance}."
    yield f"Chance: {'yes' if description.has_chance else 'no'}."
    yield f"Hidden information: {'yes' if description.has_hidden_information else 'no'}."
    count = "none" if description.symmetries == 1 else f"{description.symmetries}, with the unchanged board"
    names = f" ({', '.join(symmetry_names(description))})" if symmetry_names(description) else ""
    origin = " Declared." if grid and grid.declared_symmetries else " Found by random play." if names else ""
    yield f"Symmetries: {count}{names}.{origin}"
    if grid:
        regions = f" in {len(grid.regions)} regions" if grid.regions else ""
        moves = "Moves name their cells." if grid.moves_are_cells else "A move's cell is found by playing it."
        yield f"Grid: {grid.rows} by {grid.columns}{regions}. {moves}"
    if description.fields:
        yield "Fields:"
        width = max(len(field.name) for field in description.fields)
        yield from (f"  {field.name:{width}}  {reading_text(field)}" for field in description.fields)
    for table in description.cards:
        attributes = "; ".join(f"{each.name} is {reading_text(each)}" for each in table.attributes)
        yield f"There are {len(table.rows)} of {table.word}: {attributes or 'no attribute is read'}."
    for advice in advice_on(description):
        yield textwrap.fill(advice, ADVICE_WIDTH)
