"""Holds symmetries to played games: the mirrored game must be legal, and end in the same way."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gbdtbots.features.grids.board import UNKNOWN, GridBoard
from gbdtbots.features.grids.lattice import IDENTITY, Cells, images_of, mapped
from gbdtbots.game import OVER, Game, Grid, MoveLists, Moves, States
from gbdtbots.game.description import GridTraits, Turn
from gbdtbots.game.played import Positions, Rows, one_each

Flags = NDArray[np.bool_]
Breaks = dict[Turn, int]
"""For each symmetry that fails, the row of a move at which it does."""

MOST_MOVES_COMPARED = 30_000


def holding(
    board: GridBoard, games: Positions, turns: Sequence[Turn], whole: Collection[Turn]
) -> tuple[list[Turn], Breaks]:
    """Of `turns`, those among `whole` that move nothing but the cells, and those that fail altogether."""
    images = images_of(board.grid)
    exact = [turn for turn in turns if turn in whole and _maps_positions(board, games, images[turn])]
    others = [turn for turn in turns if turn not in exact]
    rows = _replay_mapped(board, games, [images[turn] for turn in others]) if others else []
    return exact, {turn: row for turn, row in zip(others, rows, strict=True) if row >= 0}


def tested(board: GridBoard, games: Positions) -> tuple[GridTraits, Breaks]:
    """The board's traits, without the symmetries that these games speak against."""
    traits = board.traits
    exact, breaks = holding(board, games, traits.symmetries[1:], traits.whole_symmetries)
    symmetries = _group_within(board.grid, [turn for turn in traits.symmetries if turn not in breaks])
    whole = _group_within(board.grid, [IDENTITY, *(turn for turn in exact if turn in symmetries)])
    return replace(traits, symmetries=symmetries, whole_symmetries=whole), breaks


def _group_within(grid: Grid, turns: list[Turn]) -> tuple[Turn, ...]:
    """A true symmetry, done after a turn that passed, gives a turn that passed too."""
    images = [images_of(grid)[turn] for turn in turns]
    passed = {image.tobytes() for image in images}
    closed = (all(image[other].tobytes() in passed for other in images) for image in images)
    return tuple(turn for turn, is_closed in zip(turns, closed, strict=True) if is_closed)


def generated(grid: Grid, turns: Collection[Turn]) -> tuple[Turn, ...]:
    """All that follow from doing these one after another."""
    images = images_of(grid)
    found = [images[IDENTITY]]
    for image in found:
        for turn in turns:
            if not any(np.array_equal(images[turn][image], known) for known in found):
                found.append(images[turn][image])
    return tuple(turn for turn, image in images.items() if any(np.array_equal(image, each) for each in found))


def _maps_positions(board: GridBoard, games: Positions, image: Cells) -> bool:
    def transform(states: States) -> States:
        images = board.with_cells(states, mapped(board.cells(states), image))
        if images is None:
            raise NotImplementedError
        return images

    def transform_moves(states: States, moves: Moves) -> Moves:
        if (images := board.mapped_moves(states, moves, image)) is None:
            raise NotImplementedError
        return images

    try:
        return first_break(board.game, games, transform, transform_moves, board.same) is None
    except Exception:  # the rules owe nothing to a position that cannot arise
        return False


def first_break(
    game: Game,
    games: Positions,
    transform: Callable[[States], States],
    transform_moves: Callable[[States, Moves], Moves],
    same: Callable[[States, States], Flags],
) -> int | None:
    """The first row whose image has other moves, or does not lead to the image of the next position."""
    states, after, images = games.states, games.successors(), transform(games.states)
    if (wrong := game.movers(images) != games.seats).any():
        return int(wrong.argmax())
    legal, others = game.legal_moves(states), game.legal_moves(images)
    moves = transform_moves(states, games.played)
    wrong = (np.diff(legal.offsets) != np.diff(others.offsets)) | ~_are_listed(others, moves)
    if wrong.any():
        return int(wrong.argmax())
    owners = legal.owners()
    kept = owners % (1 + len(owners) // MOST_MOVES_COMPARED) == 0
    owners = owners[kept]
    expected = transform_moves(states.take(owners), legal.moves[kept])
    keys = [np.sort(owners * 2**32 + each) for each in (expected, others.moves[kept])]
    wrong[owners[keys[0] != keys[1]]] = True
    reached = game.apply(images, moves)
    wrong |= ~_end_alike(game, reached, after) | ~same(reached, transform(after))
    return int(wrong.argmax()) if wrong.any() else None


def _are_listed(legal: MoveLists, moves: Moves) -> Flags:
    listed: Flags = np.logical_or.reduceat(
        legal.moves == moves.repeat(np.diff(legal.offsets)), legal.offsets[:-1]
    )
    return listed


def _end_alike(game: Game, states: States, others: States) -> Flags:
    movers = game.movers(states)
    alike: Flags = movers == game.movers(others)
    if (over := alike & (movers == OVER)).any():
        alike[over] = (game.returns(states.compress(over)) == game.returns(others.compress(over))).all(axis=1)
    return alike


def _replay_mapped(board: GridBoard, games: Positions, images: Sequence[Cells]) -> list[int]:
    """For each image, a row whose board cannot be reached on the mapped board in the same way, or -1.

    The mapped games are played from the start, so that the rules bring their other fields along.
    """
    game, after, breaks = board.game, games.successors(), np.full(len(images), -1)
    counts = np.diff(game.legal_moves(games.states).offsets)
    cells, moved, sources = board.cells(after), np.array(images), np.argsort(images, axis=1)
    ends = board.claimed_ends(games.states, one_each(games.played))
    firsts = games.offsets[:-1][np.diff(games.offsets) > 0]
    kinds, rows = np.arange(len(images)).repeat(len(firsts)), np.tile(firsts, len(images))
    states = game.start(len(rows))
    while len(rows):
        legal = game.legal_moves(states)
        wanted_ends = np.where(ends[:, rows] < 0, ends[:, rows], moved[kinds, ends[:, rows].clip(0)])
        options = _options(board, states, legal, wanted_ends)
        owners, moves = legal.owners()[options], legal.moves[options]
        children = game.apply(states.take(owners), moves)
        wanted = np.take_along_axis(cells[rows], sources[kinds], axis=1)
        fitting = np.flatnonzero((board.cells(children) == wanted[owners]).all(axis=1))
        # Where several moves fit, as rolls of the dice do, the one that was played comes last and stays.
        fitting = fitting[::-1][
            np.argsort(moves[fitting[::-1]] == games.played[rows[owners[fitting[::-1]]]], kind="stable")
        ]
        chosen = np.full(len(rows), -1)
        chosen[owners[fitting]] = fitting
        alike = (chosen >= 0) & (np.diff(legal.offsets) == counts[rows])
        alike[alike] = _end_alike(game, children.take(chosen[alike]), after.take(rows[alike]))
        breaks[kinds[~alike]] = rows[~alike]
        going = (breaks[kinds] < 0) & (rows + 1 < games.offsets[games.games[rows] + 1])
        kinds, rows, states = kinds[going], rows[going] + 1, children.take(chosen[going])
    return breaks.tolist()  # type: ignore[no-any-return]


def _options(board: GridBoard, states: States, legal: MoveLists, wanted_ends: Rows) -> Flags:
    """Where moves are cells, only those with the mapped cells need to be tried."""
    if not board.traits.moves_are_cells:
        return np.ones(len(legal.moves), bool)
    ends, counts = board.claimed_ends(states, legal), np.diff(legal.offsets)
    open_to_all = board.are_rolls(states) | (wanted_ends[1] == UNKNOWN)
    options: Flags = (ends == wanted_ends.repeat(counts, axis=1)).all(axis=0)
    options |= (ends[1] == UNKNOWN) | open_to_all.repeat(counts)
    return options
