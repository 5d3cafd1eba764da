"""The groups of features that measure a board's geometry, for the mover and for the other side."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from gbdtbots.features.batch import Batch
from gbdtbots.features.grids.geometry import lines, paths, pieces
from gbdtbots.features.grids.geometry.byte_vectors import WIDTH
from gbdtbots.features.grids.geometry.planes import ALL, FREE, OTHER, OWN, Plane
from gbdtbots.features.grids.view import BoardView
from gbdtbots.features.groups import Group
from gbdtbots.game import Codes, States
from gbdtbots.game.grid import Step

SIDES = {OWN: ("own", "the mover"), OTHER: ("other", "the opponent")}
PRICE = 0.003


class Measure(NamedTuple):
    """One kernel's results for one side. In each text, `{}` stands for that side."""

    figures: dict[str, str]
    """Of a board."""
    maps: dict[str, str]
    """Of the cell that a move lands on."""
    run: Callable[[Plane, int, Codes, Codes], None]
    """From the plane of sides and a side, into figures [figures, boards] and maps [maps, blocks, size]."""
    price: float = PRICE
    depends_on: object = None


def geometry_groups(view: BoardView, of_moves: bool) -> list[Group]:
    groups = [_material(view)] if view.levels > 3 and not of_moves else []
    for measure in (_reach(view), _groups(view), _lines(view), *_paths(view)):
        if measure.maps or not of_moves:
            groups += [_group(view, measure, side, of_moves) for side in SIDES]
    return groups


def _group(view: BoardView, measure: Measure, side: int, of_moves: bool) -> Group:
    prefix, who = SIDES[side]
    texts = (
        [*measure.maps.items(), *list(measure.figures.items())[:1]]
        if of_moves
        else [*measure.figures.items()]
    )
    columns = tuple(
        view.feature(f"{prefix}_{name}", text.format(who), measure.depends_on) for name, text in texts
    )
    count = len(measure.maps)

    def fill(batch: Batch, out: Codes) -> None:
        sides = batch.once(view.sides)
        figures, maps = _take(view, measure, sides, side)
        if of_moves:
            view.read_at(batch, maps, np.arange(count) * sides.size, out[:count])
        view.for_rows(batch, figures[:1] if of_moves else figures, out[count:] if of_moves else out)

    return Group(columns, fill, "geometry", measure.price)


def _take(view: BoardView, measure: Measure, sides: Plane, side: int) -> tuple[Codes, Codes]:
    """The figures and the maps."""
    figures = np.zeros((len(measure.figures), WIDTH * len(sides)), np.uint8)
    maps = view.frame.new_planes(len(measure.maps), len(sides))
    measure.run(sides, side, figures, maps)
    return figures, maps


def cells_on_paths(view: BoardView, state: States) -> Iterator[tuple[str, int, list[int]]]:
    """For each feature of a way between two edges: its name, its side's seat, and the empty cells on it."""
    sides, game = view.sides(Batch(state)), view.board.game
    mover = int(game.movers(state)[0])
    places = view.frame.places[view.images[mover]]
    for measure, (side, (prefix, _)) in product(_paths(view), SIDES.items()):
        detours = _take(view, measure, sides, side)[1][0, 0, places]
        for name, longest in zip(measure.figures, (0, 0, 1), strict=True):
            cells = np.flatnonzero((detours <= longest) & (sides[0, places] == FREE))
            yield f"{prefix}_{name}", (mover + (side != OWN)) % game.seats, cells.tolist()


def _material(view: BoardView) -> Group:
    def fill(batch: Batch, out: Codes) -> None:
        plane = batch.once(view.pieces)
        figures = np.empty((5, WIDTH * len(plane)), np.uint8)
        for code in range(1, view.levels):
            pieces.measure_reach(plane, view.frame.places, view.grid.columns, code, figures)
            view.for_rows(batch, figures[:1], out[code - 1 : code])

    text = "How many pieces of sort {} there are. The mover's kinds come first, then those of the next seats."
    return Group(
        tuple(view.feature(f"pieces_{code}", text.format(code)) for code in range(1, view.levels)),
        fill,
        "geometry",
        PRICE,
    )


def _reach(view: BoardView) -> Measure:
    edges = {
        f"gap_{edge}": f"How far {{}} is from the {edge} edge, as the mover sees the board."
        for edge in ("top", "bottom", "left", "right")
    }

    def run(sides: Plane, side: int, figures: Codes, maps: Codes) -> None:
        pieces.measure_reach(sides, view.frame.places, view.grid.columns, side, figures)

    return Measure({"pieces": "How many pieces {} has."} | edges, {}, run, price=0)


def _groups(view: BoardView) -> Measure:
    frame = view.frame
    steps = np.array([frame.step(*side) for side in view.grid.sides])

    def run(sides: Plane, side: int, figures: Codes, maps: Codes) -> None:
        scratch = frame.new_planes(pieces.SPREAD_PLANES, fill=ALL)
        pieces.measure_groups(sides, frame.places, steps, side, scratch, figures, maps[0])

    figures = {
        "groups": "Into how many connected groups the pieces of {} fall.",
        "liberties": "How many empty cells lie beside the pieces of {}.",
        "hemmed_in": "How many pieces of {} are in groups with one empty cell beside them.",
    }
    return Measure(
        figures, {"hemmed_in_beside": "How many hemmed-in pieces of {} lie beside this move."}, run, 2 * PRICE
    )


def _lines(view: BoardView) -> Measure:
    grid, frame, length = view.grid, view.frame, view.traits.line_length
    found = [
        (frame.places[cell], frame.step(down, right))
        for cell, (down, right) in product(range(grid.size), grid.directions)
        if (down, right) > (0, 0) and grid.step(cell, down * (length - 1), right * (length - 1)) < grid.size
    ]
    starts, steps = np.array(found, np.int64).reshape(-1, 2).T.copy()
    runs = lines.Runs(
        length, starts, steps, frame.places, (grid.rows - np.arange(grid.size) // grid.columns) % 2
    )
    short = range(1, lines.MOST_LACKING + 1)
    figures = {f"lines_lacking_{n}": f"Open lines of {length} in which {{}} lacks {n}." for n in short} | {
        "threats": f"Empty cells that would give {{}} a line of {length}.",
        "odd_threats": f"Empty cells in odd rows, from the bottom, that would give {{}} a line of {length}.",
        "forks": "Empty cells that would bring two lines of {} within one piece of being whole.",
    }
    maps = {
        f"lines_here_lacking_{n}": f"Open lines of {length} through this move in which {{}} lacks {n}."
        for n in short
    }
    return Measure(
        figures, maps, lambda sides, side, *out: lines.count_lines(sides, runs, side, *out), 2 * PRICE, length
    )


def _paths(view: BoardView) -> Iterator[Measure]:
    grid = view.grid
    linked = "linked" if grid.shape == "hex" else "diagonal"
    for axis in ("down", "across"):
        yield _path(view, axis, "path", "", grid.sides, links=False)
        if grid.shape == "hex":
            yield _path(
                view,
                axis,
                linked,
                ", with bridges as joined",
                grid.sides,
                links=True,
            )
        else:
            yield _path(view, axis, linked, ", also by way of corners", grid.directions, links=False)


def _path(view: BoardView, axis: str, kind: str, how: str, steps: Sequence[Step], links: bool) -> Measure:
    grid, frame = view.grid, view.frame
    if axis == "down":
        edges = [
            [frame.place(row, column) for column in range(-1, grid.columns + 1)] for row in (-1, grid.rows)
        ]
    else:
        edges = [
            [frame.place(row, column) for row in range(-1, grid.rows + 1)] for column in (-1, grid.columns)
        ]
    offsets = [frame.step(*step) for step in steps]
    bridges = [
        (a + b, a, b)
        for a, b in product(offsets, offsets)
        if links and a < b and b - a in offsets and a + b < 0
    ]
    ways = paths.Ways(
        frame.places,
        np.array(edges),
        np.array(sorted(step for step in offsets if step < 0)),
        np.array(bridges, np.int64).reshape(-1, 3),
    )

    def run(sides: Plane, side: int, figures: Codes, maps: Codes) -> None:
        paths.measure_paths(
            sides, ways, side, frame.new_planes(paths.SCRATCH_PLANES, fill=ALL), figures, maps[0]
        )

    name, way = f"{kind}_{axis}", "top and bottom" if axis == "down" else "left and right"
    # The mover's view turns every seat's own edges into the first seat's.
    own_axis = ("down", "across")[view.board.traits.goals[0]] if view.board.traits.goals else None
    if own_axis:
        way = f"{'the mover' if axis == own_axis else 'the opponent'}'s edges"
    elif len(set(view.traits.views)) > 1:
        way += ", as the mover sees the board"
    figures = {
        name: f"Empty cells that {{}} still needs to join {way}{how}.",
        f"{name}_cells": f"Empty cells on the shortest ways for {{}} to join {way}{how}.",
        f"{name}_near": f"Empty cells on ways for {{}} to join {way} that are at most one longer{how}.",
    }
    maps = {f"{name}_detour": f"How much longer the way for {{}} to join {way} is through this move{how}."}
    return Measure(figures, maps, run, (4 if links else 2) * PRICE)
