"""What a board is. Notation, pictures, symmetries and features all follow from it."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from numbers import Integral
from string import ascii_lowercase
from typing import Literal

from gbdtbots.errors import UsageError

EMPTY = 0
"""A cell without a piece."""
PASS = -1
"""The move that is written `pass`. In a game whose moves are pairs, it is `(PASS, PASS)`."""
OFF_BOARD = 1_000_000
"""What `Grid.step` gives past an edge. Used as an index by mistake, it fails, where -1 would not."""

LONGEST_SIDE = len(ascii_lowercase)
MOST_KINDS = 8

Step = tuple[int, int]
"""Rows down, and columns to the right."""
_SIDES: dict[str, tuple[Step, ...]] = {
    "square": ((-1, 0), (0, -1), (0, 1), (1, 0)),
    "hex": ((-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0)),
}
_CORNERS: tuple[Step, ...] = ((-1, -1), (-1, 1), (1, -1), (1, 1))


@dataclass(frozen=True)
class Grid:
    """A board of `rows` by `columns` cells, numbered from 0, row by row from the top left.

    A cell holds EMPTY, or `seat + 1` for that seat's piece. With several `kinds` of piece it holds
    `seat + 1 + kind * seats`. The next `neutral` numbers are for things that belong to nobody.
    """

    rows: int
    columns: int
    shape: Literal["square", "hex"] = "square"
    """With `hex`, each row lies half a cell further right than the one above, as in the game of Hex."""
    _: KW_ONLY
    kinds: int = 1
    neutral: int = 0
    first_row: Literal["top", "bottom"] = "top"
    """Which row is called 1. It changes the cells' names, and not their numbers."""
    regions: Sequence[Sequence[int]] = ()
    """Parts of the board that count as wholes, each as a list of its cells."""

    def __post_init__(self) -> None:
        for name, least, most in (
            ("rows", 1, LONGEST_SIDE),
            ("columns", 1, LONGEST_SIDE),
            ("kinds", 1, MOST_KINDS),
            ("neutral", 0, MOST_KINDS),
        ):
            if not isinstance(value := getattr(self, name), int) or not least <= value <= most:
                raise UsageError(
                    f"A Grid cannot have {name}={value!r}. Give a number from {least} to {most}."
                )
        for name, choices in (("shape", tuple(_SIDES)), ("first_row", ("top", "bottom"))):
            if (value := getattr(self, name)) not in choices:
                raise UsageError(
                    f"A Grid cannot have {name}={value!r}. Write {' or '.join(map(repr, choices))}."
                )
        object.__setattr__(self, "regions", self._checked_regions())

    def _checked_regions(self) -> tuple[tuple[int, ...], ...]:
        try:
            regions = tuple(map(tuple, self.regions))
        except TypeError:
            regions = ((),)
        cells = [cell for region in regions for cell in region]
        if not all(regions) or not all(
            isinstance(cell, Integral) and 0 <= cell < self.size for cell in cells
        ):
            raise UsageError(
                f"A Grid's regions are lists of cells from 0 to {self.size - 1}, as in [[0, 1], [2, 3]]."
            )
        if len(set(cells)) < len(cells):
            raise UsageError(
                f"Cell {max(cells, key=cells.count)} is in two regions of the Grid. Put it in one."
            )
        return tuple(tuple(map(int, region)) for region in regions)

    @property
    def size(self) -> int:
        """How many cells there are."""
        return self.rows * self.columns

    @property
    def directions(self) -> tuple[Step, ...]:
        """The (down, right) steps along which cells line up: eight on squares, six on hexagons."""
        return tuple(sorted(_SIDES[self.shape] + _CORNERS * (self.shape == "square")))

    @property
    def sides(self) -> tuple[Step, ...]:
        """The steps to the cells that share a side: four on squares, six on hexagons."""
        return _SIDES[self.shape]

    def cell(self, row: int, column: int) -> int:
        """Its number, or OFF_BOARD."""
        if 0 <= row < self.rows and 0 <= column < self.columns:
            return row * self.columns + column
        return OFF_BOARD

    def row(self, cell: int) -> int:
        return cell // self.columns

    def column(self, cell: int) -> int:
        return cell % self.columns

    def step(self, cell: int, down: int, right: int) -> int:
        """The cell so many rows down and columns to the right, or OFF_BOARD."""
        return self.cell(self.row(cell) + down, self.column(cell) + right)

    def neighbours(self, cell: int) -> tuple[int, ...]:
        """The cells that share a side with this one."""
        return self._neighbours[cell]

    def name(self, cell: int) -> str:
        """Such as `a1`: the column's letter and the row's number."""
        row = self.row(cell) + 1 if self.first_row == "top" else self.rows - self.row(cell)
        return f"{ascii_lowercase[self.column(cell)]}{row}"

    @cached_property
    def _neighbours(self) -> tuple[tuple[int, ...], ...]:
        around = ([self.step(cell, *side) for side in self.sides] for cell in range(self.size))
        return tuple(tuple(cell for cell in cells if cell != OFF_BOARD) for cells in around)
