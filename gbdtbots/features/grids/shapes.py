"""The cells that pattern tables read: all over the board for a position, and around the cell for a move."""

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from math import log

from gbdtbots.features.grids.geometry.planes import MARGIN
from gbdtbots.features.grids.lattice import turned, turns_of
from gbdtbots.features.groups import Family, Placing
from gbdtbots.game import Grid
from gbdtbots.game.grid import Step

Shape = tuple[Step, ...]

LARGEST_TABLE = 1 << 16
LARGEST_BOARD_TABLE = 20_000
"""A board has many placings, each with a table of its own."""
MOST_WEIGHTS = 12_000_000
MOST_PLACINGS = 480
"""Each costs a look-up for every position of a search."""
PHASES = 6


def _block(rows: int, columns: int, shear: int = 0) -> Shape:
    return tuple((row, column + shear * row) for row in range(rows) for column in range(columns))


def _orientations(grid: Grid, shape: Shape, centred: bool = False) -> list[Shape]:
    """The different ways in which it can lie. A `centred` one turns about (0, 0)."""
    found = {}
    for turn in turns_of(grid):
        cells = sorted(turned(step, turn) for step in shape)
        top, left = (0, 0) if centred else cells[0]
        found[tuple((row - top, column - left) for row, column in cells)] = True
    return list(found)


def board_families(grid: Grid, levels: int, name: Callable[[int], str]) -> list[Family]:
    """The most telling first, for as long as the look-ups stay within bounds."""
    longest = int(log(min(LARGEST_BOARD_TABLE, MOST_WEIGHTS / (2 * grid.size)), levels))

    def placed(shapes: Iterable[Shape], *context: str) -> list[list[Placing]]:
        everywhere = (
            [[grid.step(cell, *step) for step in shape] for cell in range(grid.size)] for shape in shapes
        )
        inside = (
            [(*map(name, cells), *context) for cells in placings if max(cells) < grid.size]
            for placings in everywhere
        )
        return [placings for placings in inside if placings]

    def largest(*shapes: Shape, spare: int = 0) -> list[Shape]:
        fitting = (_orientations(grid, shape) for shape in shapes if len(shape) <= max(longest - spare, 1))
        return next((lying for lying in fitting if placed(lying)), [])

    def runs(length: int) -> list[Shape]:
        return [
            tuple((down * n, right * n) for n in range(length))
            for down, right in grid.directions
            if (down, right) > (0, 0)
        ]

    squares = [_block(*size) for size in ((3, 3), (2, 3), (2, 2), (1, 2), (1, 1))]
    rings = [((0, 0), *grid.sides), *squares[2:]] if grid.shape == "hex" else squares
    lines = _whole_lines(grid, longest, name) or placed(runs(min(longest, 6)))
    proposed = [
        Family("blocks", "Learned patterns of a cell and its neighbours.", placed(largest(*rings))),
        Family("lines", "Learned patterns of whole lines, or long stretches of them.", lines),
        Family(
            "phases",
            "Learned patterns of a few cells, for this stage of the game.",
            placed(largest(*squares[2:], spare=2), "phase"),
        ),
        Family(
            "strips",
            "Learned patterns of two rows of cells.",
            placed(largest(_block(2, 4), _block(2, 3), _block(1, 4), _block(1, 3))),
        ),
        Family(
            "runs",
            "Learned patterns of four cells in a line, for this seat.",
            placed(runs(min(longest - 1, 4)), "seat_to_move"),
        ),
    ]
    if grid.shape == "square":
        proposed.append(
            Family(
                "slants",
                "Learned patterns of two diagonals.",
                placed(largest(_block(4, 2, 1), _block(3, 2, 1))),
            )
        )
    families, room = list[Family](), MOST_PLACINGS
    for family in proposed:
        count = sum(map(len, family.shapes))
        if count and (count <= room or not families):
            families.append(family)
            room -= count
    return families


def _whole_lines(grid: Grid, longest: int, name: Callable[[int], str]) -> list[list[Placing]]:
    """None at all where a line is too long for a table."""
    lines = [
        [
            near
            for n in range(max(grid.rows, grid.columns))
            if (near := grid.step(cell, down * n, right * n)) < grid.size
        ]
        for cell, (down, right) in product(range(grid.size), grid.directions)
        if (down, right) > (0, 0) and grid.step(cell, -down, -right) >= grid.size
    ]
    return (
        [[tuple(map(name, line))] for line in lines if len(line) > 2]
        if max(map(len, lines)) <= longest
        else []
    )


def surroundings(grid: Grid, levels: int) -> dict[str, list[Shape]]:
    """Shapes around (0, 0), by family. `levels` counts the margin too."""
    longest = int(log(LARGEST_TABLE, levels) + 1e-9)

    def largest(*shapes: Sequence[Step]) -> list[Shape]:
        return _orientations(
            grid, tuple(next(shape for shape in shapes if len(shape) <= longest)), centred=True
        )

    reach = min(MARGIN, longest // 2, max(grid.rows, grid.columns, 2) - 1)
    lines = [
        tuple((down * n, right * n) for n in range(-reach, reach + 1) if n)
        for down, right in grid.directions
        if (down, right) > (0, 0)
    ]
    pair = [(0, 1), (1, 0)]
    corners = [_block(size, size)[1:] for size in (3, 2)]
    fronts = [[(row, column) for row in range(1, depth + 1) for column in (-1, 0, 1)] for depth in (2, 1)]
    return {
        "ring": largest(grid.directions, grid.sides, pair),
        "lines": lines,
        "corners": largest(*corners, pair),
    } | ({"fronts": largest([(0, -1), (0, 1), *fronts[0]], *fronts, pair)} if grid.shape == "square" else {})
