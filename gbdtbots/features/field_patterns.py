"""Patterns for a game without a grid: each number of the position, and runs of neighbours in its lists."""

from collections.abc import Sequence
from math import prod

from gbdtbots.features.groups import Family, Patterns
from gbdtbots.game import Codes, Feature

SEAT_TO_MOVE = "seat_to_move"
LARGEST_TABLE = 8000
MOST_PLACINGS = 160
"""Of one family."""
FEWEST_NUMBERS = 8
"""Trees need no help with fewer."""
RUNS = {
    "singles": "each number of the position",
    "pairs": "two neighbours in a list",
    "triples": "three neighbours in a list",
}


def field_patterns(
    fields: Sequence[Sequence[str]], columns: Sequence[Feature], sample: Codes
) -> Patterns | None:
    """`fields` holds the columns of each list, and `sample` is [columns, n]."""
    if sum(map(len, fields)) < FEWEST_NUMBERS:
        return None
    digits = {
        column.name: range(int(codes.min()), int(codes.max()) + 1)
        for column, codes in zip(columns, sample, strict=True)
    }
    families = []
    for length, (name, what) in enumerate(RUNS.items(), 1):
        runs = (
            (*field[start : start + length], SEAT_TO_MOVE)
            for field in fields
            for start in range(len(field) - length + 1)
        )
        shapes = [[run] for run in runs if 1 < prod(len(digits[column]) for column in run) <= LARGEST_TABLE]
        if shapes:
            families.append(Family(name, f"What has been learned of {what}.", shapes[:MOST_PLACINGS]))
    return Patterns(digits, families) if families else None
