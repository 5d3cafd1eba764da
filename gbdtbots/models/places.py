"""Where a score comes from: the tables' total, shared out over the columns that they read."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from gbdtbots.features.grids.drawing import box
from gbdtbots.game import Codes, Grid
from gbdtbots.models.inputs import Inputs

PATTERNS_SHOWN = 5
CONTEXT = frozenset({"seat", "seat_to_move", "for_seat", "phase", "step"})
"""Columns that only choose among a model's weights, and say nothing to a player."""


@dataclass(frozen=True)
class Place:
    """One cell, with its box in the game's `Board`."""

    name: str
    contribution: float
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class Pattern:
    family: str
    """The feature that its weight is a part of."""
    cells: list[str]
    contribution: float


def shared_out(
    inputs: Inputs, codes: Codes, contributions: Mapping[str, float], cells: Collection[str]
) -> dict[str, float]:
    """One row's `contributions`, with those of the tables' sums given to the columns that the tables read.

    A pattern on `cells` gives its weight to those that hold a piece, or to all if none does. What the trees
    make of the sums is spread evenly, so the shares add up to the contributions.
    """
    info, shares = inputs.info, defaultdict[str, float](float)
    sums = {feature.name for feature in info.features[: info.table_sums]}
    if inputs.tables:
        row, features = codes[inputs.table_columns].tolist(), info.table_features
        for _, read, weight in inputs.tables.parts(row):
            numbers = {features[digit].name: row[digit] - features[digit].offset for digit in read}
            telling = [name for name in numbers if name in cells] or list(numbers.keys() - CONTEXT or numbers)
            bearers = [name for name in telling if numbers[name] or name not in cells] or telling
            for name in sorted(telling):
                shares[name] += weight / len(bearers) if name in bearers else 0
        rest = sum(contributions.get(name, 0) for name in sums) - sum(shares.values())
        for name in shares:
            shares[name] += rest / len(shares)
    for name, contribution in contributions.items():
        if name not in sums:
            shares[name] += contribution
    return shares


def places_of(shares: Mapping[str, float], grid: Grid, cells: Mapping[str, int]) -> list[Place]:
    """The largest first. `cells` says where each column was read."""
    totals = defaultdict[int, float](float)
    for name in sorted(shares.keys() & cells.keys()):
        totals[cells[name]] += shares[name]
    places = [Place(grid.name(cell), share, *box(grid, cell)) for cell, share in sorted(totals.items())]
    return sorted(places, key=lambda place: -abs(place.contribution))


def strongest_patterns(inputs: Inputs, codes: Codes, grid: Grid, cells: Mapping[str, int]) -> list[Pattern]:
    info, patterns = inputs.info, []
    for family, read, weight in (
        inputs.tables.parts(codes[inputs.table_columns].tolist()) if inputs.tables else ()
    ):
        names = (info.table_features[digit].name for digit in read)
        if held := sorted({cells[name] for name in names if name in cells}):
            patterns.append(Pattern(info.features[family].name, list(map(grid.name, held)), weight))
    return sorted(patterns, key=lambda pattern: -abs(pattern.contribution))[:PATTERNS_SHOWN]
