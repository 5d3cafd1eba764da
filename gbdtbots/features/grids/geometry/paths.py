"""How far a side is from joining two opposite edges: the fewest empty cells on a path through its own."""

from typing import Any, NamedTuple

import numpy as np

from gbdtbots.features.grids.geometry.byte_vectors import (
    WIDTH,
    any_set,
    at_most,
    equal,
    load,
    minimum,
    minus,
    plus,
    store,
    unequal,
)
from gbdtbots.features.grids.geometry.planes import ALL, FREE, Places, Plane
from gbdtbots.game import Codes
from gbdtbots.kernels.compiling import lean_kernel

COST, TAKEN, FROM_FIRST, FROM_SECOND, SCRATCH_PLANES = range(5)
MOST_SLACK = 8


class Ways(NamedTuple):
    places: Places
    edges: Places  # [2, n]: the margin's places along each edge
    steps: Places  # two to four, in ascending order: to the neighbours that come earlier in memory
    links: (
        Places  # [0 or 3, 3]: likewise a step over two empty cells, of which the other side can take only one
    )


@lean_kernel
def measure_paths(sides: Plane, ways: Ways, side: int, scratch: Plane, figures: Codes, slack: Plane) -> None:
    """`figures` gets the distance, and how many empty cells lie on a best path and on one a cell longer.

    `slack` gets how much longer the best path through each cell is.
    """
    cost, first, second = scratch[COST], scratch[FROM_FIRST], scratch[FROM_SECOND]
    for block in range(len(sides)):
        for place in ways.places:
            cell = load(sides[block], place)
            store(scratch[TAKEN], place, unequal(cell, FREE))
            store(cost, place, unequal(cell, side) & (unequal(cell, FREE) | 1))
        for edge in range(2):
            _spread(ways, edge, cost, scratch[TAKEN], scratch[FROM_FIRST + edge])
        best = minimum(ALL, ALL)
        for place in ways.places:
            through = plus(load(first, place), minus(load(second, place), load(cost, place)))
            store(first, place, through)
            best = minimum(best, through)
        on_best = near_best = minimum(0, 0)
        for place in ways.places:
            extra = minimum(load(first, place) - best | equal(best, ALL), MOST_SLACK)
            store(slack[block], place, extra)
            empty = equal(load(cost, place), 1) & 1
            on_best, near_best = (
                plus(on_best, empty & equal(extra, 0)),
                plus(near_best, empty & at_most(extra, 1)),
            )
        store(figures[0], WIDTH * block, best)
        store(figures[1], WIDTH * block, on_best)
        store(figures[2], WIDTH * block, near_best)


@lean_kernel
def _spread(ways: Ways, edge: int, cost: Codes, taken: Codes, distances: Codes) -> None:
    """Sweep the board from either end in turn, until no distance falls."""
    for place in ways.places:
        store(distances, place, ALL)
    for place in ways.edges[edge]:
        store(distances, place, 0)
    direction, count, sweeps, changed = 1 - 2 * edge, len(ways.places), 0, True
    steps, links, has_links = ways.steps, ways.links, len(ways.links) > 0
    while changed or sweeps < 2:
        # In locals, the offsets are not read again after each store. The cell to the left comes last, since
        # its distance has only just been stored.
        a, b = direction * steps[0], direction * steps[max(len(steps) - 3, 0)]
        c, beside = direction * steps[max(len(steps) - 2, 0)], direction * steps[-1]
        first = second = third = 0, 0, 0
        if has_links:
            first, second, third = (
                _link(links, 0, direction),
                _link(links, 1, direction),
                _link(links, 2, direction),
            )
        fallen = minimum(0, 0)
        for index in range(count):
            place = ways.places[np.uint64(index if direction > 0 else count - 1 - index)]
            nearest = minimum(load(distances, place + a), load(distances, place + b))
            nearest = minimum(nearest, load(distances, place + c))
            if has_links:
                nearest = minimum(nearest, _over(first, place, taken, distances))
                nearest = minimum(nearest, _over(second, place, taken, distances))
                nearest = minimum(nearest, _over(third, place, taken, distances))
            old, own = load(distances, place), load(cost, place)
            new = minimum(minimum(old, plus(nearest, own)), plus(load(distances, place + beside), own))
            store(distances, place, new)
            fallen = fallen | old - new
        direction, sweeps, changed = -direction, sweeps + 1, any_set(fallen)


@lean_kernel
def _link(links: Places, number: int, direction: int) -> tuple[int, int, int]:
    return direction * links[number, 0], direction * links[number, 1], direction * links[number, 2]


@lean_kernel
def _over(link: tuple[int, int, int], place: int, taken: Codes, distances: Codes) -> Any:
    """The distance at the link's other end, or ALL if one of the cells between is taken."""
    return load(distances, place + link[0]) | load(taken, place + link[1]) | load(taken, place + link[2])
