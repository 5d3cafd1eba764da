"""How many pieces a side has, how far they have come, and how they hang together."""

from gbdtbots.features.grids.geometry.byte_vectors import (
    WIDTH,
    any_set,
    equal,
    load,
    maximum,
    minimum,
    minus,
    plus,
    store,
    unequal,
)
from gbdtbots.features.grids.geometry.planes import ALL, FREE, Places, Plane
from gbdtbots.game import Codes
from gbdtbots.kernels.compiling import lean_kernel

LABEL, LOWEST_LIBERTY, HIGHEST_LIBERTY, SPREAD_PLANES = range(4)


@lean_kernel
def measure_reach(plane: Plane, places: Places, columns: int, code: int, figures: Codes) -> None:
    """The count of `code`, and how many cells lie between its pieces and the top, bottom, left and right."""
    rows = len(places) // columns
    for block in range(len(plane)):
        count = minimum(0, 0)
        top = bottom = left = right = minimum(max(rows, columns), ALL)
        for row in range(rows):
            for column in range(columns):
                absent = unequal(load(plane[block], places[row * columns + column]), code)
                count = plus(count, minus(1, absent))
                top, bottom = minimum(top, absent | row), minimum(bottom, absent | rows - 1 - row)
                left, right = minimum(left, absent | column), minimum(right, absent | columns - 1 - column)
        store(figures[0], WIDTH * block, count)
        store(figures[1], WIDTH * block, top)
        store(figures[2], WIDTH * block, bottom)
        store(figures[3], WIDTH * block, left)
        store(figures[4], WIDTH * block, right)


@lean_kernel
def measure_groups(
    sides: Plane,
    places: Places,
    steps: Places,
    side: int,
    scratch: Plane,
    figures: Codes,
    last_liberty: Plane,
) -> None:
    """`figures` gets the groups, the liberties (empty cells beside them) and the pieces with only one.

    `last_liberty` gets, at each cell, how many of its neighbours are such pieces. `scratch` starts at ALL.
    """
    # Each group finds its lowest cell and its lowest and highest liberty. The highest is held inverted.
    # Past 250 cells the numbers repeat, which seldom changes a figure.
    for block in range(len(sides)):
        cells, liberties = sides[block], minimum(0, 0)
        for cell, place in enumerate(places):
            store(last_liberty[block], place, unequal(load(cells, place), FREE) | 1 + cell % 251)
        for cell, place in enumerate(places):
            absent, lowest, highest, beside = (
                unequal(load(cells, place), side),
                minimum(ALL, ALL),
                minimum(0, 0),
                minimum(0, 0),
            )
            for step in steps:
                near = load(cells, place + step)
                number = load(last_liberty[block], place + step) & equal(near, FREE)
                lowest, highest = minimum(lowest, number | unequal(near, FREE)), maximum(highest, number)
                beside = beside | equal(near, side)
            liberties = plus(liberties, beside & equal(load(cells, place), FREE) & 1)
            store(scratch[LABEL], place, absent | cell % 251)
            store(scratch[LOWEST_LIBERTY], place, absent | lowest)
            store(scratch[HIGHEST_LIBERTY], place, absent | ALL - highest)
        for plane in range(SPREAD_PLANES):
            _share_lowest(cells, places, steps, side, scratch[plane])
        groups = short = minimum(0, 0)
        for cell, place in enumerate(places):
            groups = plus(groups, equal(load(scratch[LABEL], place), cell % 251) & 1)
            only_one = equal(
                load(scratch[LOWEST_LIBERTY], place), ALL - load(scratch[HIGHEST_LIBERTY], place)
            )
            short = plus(short, only_one & 1)
            store(scratch[LABEL], place, ALL - (only_one & 1))
        for place in places:
            count = minimum(0, 0)
            for step in steps:
                count = count + (ALL - load(scratch[LABEL], place + step))
            store(last_liberty[block], place, count)
        store(figures[0], WIDTH * block, groups)
        store(figures[1], WIDTH * block, liberties)
        store(figures[2], WIDTH * block, short)


@lean_kernel
def _share_lowest(cells: Codes, places: Places, steps: Places, side: int, numbers: Codes) -> None:
    """Give each of the side's pieces the lowest number in its group."""
    forwards, changed = True, True
    while changed:
        fallen = minimum(0, 0)
        for index in range(len(places)):
            place = places[index if forwards else len(places) - 1 - index]
            old = new = load(numbers, place)
            for step in steps:
                new = minimum(new, load(numbers, place + step))
            new = new | unequal(load(cells, place), side)
            store(numbers, place, new)
            fallen = fallen | old - new
        forwards, changed = not forwards, any_set(fallen)
