"""A score's reasons on the board: the cells and the patterns that carried it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from gbdtbots.features.grids.drawing import box
from gbdtbots.game import EMPTY, Codes, Grid
from gbdtbots.models.inputs import Inputs

PATTERNS_SHOWN = 5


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


def locate(
    inputs: Inputs, codes: Codes, contributions: Mapping[str, float], grid: Grid, cells: Mapping[str, int]
) -> tuple[list[Place], list[Pattern]]:
    """For one row's `codes` [columns], whose `cells` say where each column was read.

    A pattern's weight goes to the pieces in it, or to all its cells if it has none. What the trees make of
    the sums is spread evenly, so the places add up to what the patterns' and the cells' features contribute.
    """
    info, patterns = inputs.info, []
    shares: dict[int, float] = defaultdict(float)
    if inputs.tables:
        row, names = codes[inputs.table_columns].tolist(), [feature.name for feature in info.table_features]
        for family, read, weight in inputs.tables.parts(row):
            held = {cells[names[digit]]: row[digit] for digit in read if names[digit] in cells}
            bearers = [cell for cell, code in held.items() if code != EMPTY] or list(held)
            for cell in held:
                shares[cell] += weight / len(bearers) if cell in bearers else 0
            if held:
                patterns.append(
                    Pattern(info.features[family].name, list(map(grid.name, sorted(held))), weight)
                )
        rest = sum(contributions[feature.name] for feature in info.features[: info.table_sums]) - sum(
            shares.values()
        )
        for cell in shares:
            shares[cell] += rest / len(shares)
    for name in contributions.keys() & cells.keys() - {"spot"}:
        shares[cells[name]] += contributions[name]
    places = [Place(grid.name(cell), share, *box(grid, cell)) for cell, share in sorted(shares.items())]
    places.sort(key=lambda place: -abs(place.contribution))
    return places, sorted(patterns, key=lambda pattern: -abs(pattern.contribution))[:PATTERNS_SHOWN]
