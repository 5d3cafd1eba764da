"""What the first few random games show of a grid game.

Models that keep no description get their features by these traits, so the same games must give the same.
"""

from dataclasses import replace

import numpy as np

from gbdtbots.features.grids.board import NOWHERE, UNKNOWN, GridBoard
from gbdtbots.features.grids.lattice import IDENTITY, Cells, images_of, mapped
from gbdtbots.game import CHANCE, Codes, Grid, Moves, States
from gbdtbots.game.description import GridTraits, Turn
from gbdtbots.game.played import Positions, one_each
from gbdtbots.game.results import winners
from gbdtbots.loading.probing.symmetries import holding

FOLLOWED_GAMES = 8
MOVES_TRIED = 3000
LINE_LENGTHS = range(3, 7)
USUAL_LINE = 4
NEARLY_ALL = 0.9


def first_traits(board: GridBoard, games: Positions) -> GridTraits:
    """The board is left with them too."""
    game, grid = board.game, board.grid
    states, (_, moves) = games.decisions()
    tried, rolled = (states[:MOVES_TRIED], moves[:MOVES_TRIED]), games.seats == CHANCE
    are_cells = _claims_hold(board, *tried)
    ends = zip(map(winners, game.returns(games.finals).tolist()), board.cells(games.finals), strict=True)
    wins = [(seats[0], cells) for seats, cells in ends if len(seats) == 1]
    unturned = images_of(grid)[IDENTITY]
    axes = [np.flatnonzero(_joined(board, wins, seat, unturned)).tolist() for seat in range(game.seats)]
    board.traits = GridTraits(
        rows=grid.rows,
        columns=grid.columns,
        symmetries=(IDENTITY,),
        whole_symmetries=(IDENTITY,),
        views=tuple(_views(board, board.cells(states), wins)),
        line_length=_line_length(board, wins),
        pieces_move=False,
        moves_are_cells=are_cells,
        cell_parts=tuple(_cell_parts(board, *tried, are_cells)),
        chance_has_cells=are_cells and _claims_hold(board, games.states[rolled], games.played[rolled]),
        goals=tuple(axis for found in axes for axis in found) if sorted(axes) == [[0], [1]] else (),
        unseen=tuple(board.other_fields(states)),
    )
    turns = list(images_of(grid))[1:]
    followed = games.only(game, np.arange(min(FOLLOWED_GAMES, len(games.finals))))
    whole, breaks = holding(board, followed, turns, turns)
    board.traits = replace(
        board.traits,
        symmetries=(IDENTITY, *(turn for turn in turns if turn not in breaks)),
        whole_symmetries=(IDENTITY, *whole),
        pieces_move=bool((board.ends(tried[0], one_each(tried[1]))[0] != NOWHERE).any()),
    )
    return board.traits


def _claims_hold(board: GridBoard, states: States, moves: Moves) -> bool:
    """A number may as well be a column or a card. It is a cell if that cell is the one that changes."""
    if not len(moves):
        return False
    source, target = ends = board.claimed_ends(states, one_each(moves))
    changed, rows = _changed(board, states, moves), np.arange(len(moves))
    changes = changed[rows, target] | ((source >= 0) & changed[rows, source])
    return bool(
        ((target >= 0) & changes).any()
        and (changes | ~changed.any(axis=1) | (target == UNKNOWN)).all()
        and all(_are_cells(board, states, changed, end) for end in ends)
    )


def _cell_parts(board: GridBoard, states: States, moves: Moves, are_cells: bool) -> list[int]:
    if not (parts := board.parts(moves)):
        return []
    changed = _changed(board, states, moves)
    return [
        place
        for place, part in enumerate(parts)
        if (are_cells and place < 2)
        or (0 < part.max() < board.grid.size and _are_cells(board, states, changed, part))
    ]


def _changed(board: GridBoard, states: States, moves: Moves) -> np.ndarray:
    """[moves, cells]"""
    return board.cells(states) != board.cells(board.game.apply(states, moves))  # type: ignore[no-any-return]


def _are_cells(board: GridBoard, states: States, changed: np.ndarray, numbers: np.ndarray) -> bool:
    """Unlike a direction or a kind of piece, a move's cell changes, or holds a piece that takes part."""
    rows = np.flatnonzero((numbers >= 0) & changed.any(axis=1))
    cells = numbers[rows]
    takes_part = board.owners[board.cells(states)[rows, cells]] == board.game.movers(states)[rows]
    moved = changed[rows, cells]
    return not len(rows) or bool((moved | takes_part).mean() >= NEARLY_ALL and moved.mean() > 1 - NEARLY_ALL)


def _views(board: GridBoard, cells: Codes, wins: list[tuple[int, Codes]]) -> list[Turn]:
    """By where each seat's pieces tend to stand, and by the edges that it has joined whenever it wins."""
    grid, held = board.grid, board.owners[cells]

    def portrait(seat: int, image: Cells) -> tuple[np.ndarray, np.ndarray]:
        return mapped(held == seat, image).mean(axis=0), _joined(board, wins, seat, image)

    views, first = [IDENTITY], portrait(0, images_of(grid)[IDENTITY])
    for seat in range(1, board.game.seats):
        unlike = {}
        for turn, image in images_of(grid).items():
            pieces, joined = portrait(seat, image)
            unlike[turn] = np.abs(pieces - first[0]).mean() + (joined != first[1]).sum()
        best = min(unlike, key=unlike.__getitem__)
        views.append(best if unlike[best] < unlike[IDENTITY] / 2 else IDENTITY)
    return views


def _joined(board: GridBoard, wins: list[tuple[int, Codes]], seat: int, image: Cells) -> np.ndarray:
    """For top to bottom and for left to right, whether the seat has a chain there in each of its wins."""
    won = [mapped((board.owners[final] == seat)[None], image)[0] for winner, final in wins if winner == seat]
    return np.array([len(won) > 2 and all(_joins(board.grid, own, axis) for own in won) for axis in range(2)])


def _joins(grid: Grid, own: np.ndarray, axis: int) -> bool:
    reached = [cell for cell in np.flatnonzero(own).tolist() if divmod(cell, grid.columns)[axis] == 0]
    seen = set(reached)
    for cell in reached:
        for step in grid.directions:
            if (near := grid.step(cell, *step)) < grid.size and own[near] and near not in seen:
                seen.add(near)
                reached.append(near)
    return any(divmod(cell, grid.columns)[axis] == (grid.rows, grid.columns)[axis] - 1 for cell in reached)


def _line_length(board: GridBoard, wins: list[tuple[int, Codes]]) -> int:
    """The line that every winner has and no other seat, where there is one."""
    grid = board.grid

    def longest(own: np.ndarray) -> int:
        def run(cell: int, step: tuple[int, int]) -> int:
            return 1 + run(grid.step(cell, *step), step) if cell < grid.size and own[cell] else 0

        return max(
            (run(cell, step) for cell in np.flatnonzero(own).tolist() for step in grid.directions), default=0
        )

    shortest = min((longest(board.owners[final] == seat) for seat, final in wins), default=0)
    others = max(
        (longest(board.owners[final] == (seat + 1) % board.game.seats) for seat, final in wins), default=0
    )
    return (
        shortest
        if shortest in LINE_LENGTHS and others < shortest
        else min(USUAL_LINE, max(grid.rows, grid.columns, 2))
    )
