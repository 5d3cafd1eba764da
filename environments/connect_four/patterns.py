"""The patterns that the value model learns tables for, beside its hand-written features."""

from collections.abc import Iterable, Sequence

from gbdtbots.environments.connect_four.bitboards import COLUMNS, ROWS
from gbdtbots.features.groups import Family, Patterns, Placing

Shape = Sequence[tuple[int, int]]
"""Steps to the right and up."""
EVERY_COLUMN = range(1, COLUMNS + 1)
CELLS = {(column, row): f"cell_{column}_{row}" for column in EVERY_COLUMN for row in range(1, ROWS + 1)}
STACKS = {column: f"stack_{column}" for column in EVERY_COLUMN}


def _block(width: int, height: int, slope: int = 0) -> Shape:
    return [(right, up + slope * right) for right in range(width) for up in range(height)]


def _placed(shapes: Iterable[Shape]) -> list[list[Placing]]:
    """Each pattern knows the seat, since that decides which rows are lucky."""
    everywhere = ([[(x + right, y + up) for right, up in shape] for x, y in CELLS] for shape in shapes)
    return [
        [(*map(CELLS.__getitem__, cells), "seat") for cells in placings if CELLS.keys() >= set(cells)]
        for placings in everywhere
    ]


def _column_pairs() -> list[list[Placing]]:
    return [[(STACKS[left], STACKS[left + gap], "seat") for left in EVERY_COLUMN[:-gap]] for gap in (1, 2, 3)]


MIRROR = {STACKS[column]: STACKS[COLUMNS + 1 - column] for column in STACKS} | {
    name: CELLS[COLUMNS + 1 - column, row] for (column, row), name in CELLS.items()
}
PATTERNS = Patterns(
    {"seat": range(2)}
    | dict.fromkeys(CELLS.values(), range(3))
    | dict.fromkeys(STACKS.values(), range(2 ** (ROWS + 1) - 1)),
    [
        Family("blocks", "Learned patterns of a cell and its neighbours.", _placed([_block(3, 3)])),
        Family(
            "strips", "Learned patterns of a four across and the cells under it.", _placed([_block(4, 2)])
        ),
        Family(
            "slants",
            "Learned patterns of a diagonal four and the cells under it.",
            _placed([_block(4, 2, 1), _block(4, 2, -1)]),
        ),
        Family("rows", "Learned patterns of whole rows.", _placed([_block(COLUMNS, 1)])),
        Family(
            "fours",
            "Learned patterns of four cells in a line.",
            _placed(_block(4, 1, slope) for slope in (-1, 0, 1)),
        ),
        Family("columns", "Learned patterns of two whole columns.", _column_pairs()),
    ],
    [MIRROR],
)
