"""A grid's regions, and what its fields say about its cells, as shapes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from math import hypot

import numpy as np

from gbdtbots.features.grids.drawing import box, centre
from gbdtbots.game import OFF_BOARD, Board, Grid, Shape
from gbdtbots.game.description import CELL, REGION, SEAT, Description
from gbdtbots.game.fields import Values, owner_of

RING = 0.92
HEX_SIDE = 1 / 3**0.5


def with_fields(picture: Board, grid: Grid, description: Description, values: Values, mover: int) -> Board:
    """Regions get borders and their owner's tint. A cell that a field holds gets a ring, a region an outline.

    The first shapes of `picture` are the cells, in their order.
    """
    shapes, marks = list(picture.shapes), list[Shape]()
    for field in description.fields:
        if field.name not in values or field.seen_by != "all":
            continue
        numbers = np.ravel(values[field.name]).tolist()
        if field.per in ((REGION,), (CELL,)):
            for place, number in enumerate(numbers):
                if (owner := owner_of(field, number, description.seats)) is not None:
                    for cell in grid.regions[place] if field.per == (REGION,) else [place]:
                        shapes[cell] = replace(shapes[cell], seat=owner)
        for place, number in enumerate(numbers):
            seat = place * description.seats // len(numbers) if field.per[:1] == (SEAT,) else None
            if field.holds == CELL and 0 <= number < grid.size:
                marks.append(Shape("ring", *box(grid, number, RING, RING), seat=seat))
            elif field.holds == REGION and 0 <= number < len(grid.regions) and mover >= 0:
                marks += _outline(grid, grid.regions[number], mover if seat is None else seat)
    return replace(picture, shapes=(*shapes, *_borders(grid), *marks))


@lru_cache(maxsize=16)
def _borders(grid: Grid) -> tuple[Shape, ...]:
    return tuple(dict.fromkeys(line for region in grid.regions for line in _outline(grid, region, None)))


def _outline(grid: Grid, region: Sequence[int], seat: int | None) -> Iterator[Shape]:
    half = HEX_SIDE / 2 if grid.shape == "hex" else 0.5
    for cell in region:
        row, column = divmod(cell, grid.columns)
        x, y = centre(grid, row, column)
        for down, right in grid.sides:
            if (beside := grid.step(cell, down, right)) == OFF_BOARD or beside not in region:
                u, v = centre(grid, row + down, column + right)
                reach = half / hypot(u - x, v - y)
                across, along = (y - v) * reach, (u - x) * reach
                first, last = sorted(
                    (round((x + u) / 2 + way * across, 3), round((y + v) / 2 + way * along, 3))
                    for way in (-1, 1)
                )
                yield Shape("line", *first, last[0] - first[0], last[1] - first[1], seat)
