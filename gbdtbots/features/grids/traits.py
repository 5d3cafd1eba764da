"""What seeded random games show of a grid game. Features' versions, and so stored bots, depend on it."""

from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import numpy as np

from gbdtbots.features.grids.board import NOWHERE, UNKNOWN, GridBoard, one_each
from gbdtbots.features.grids.lattice import IDENTITY, Cells, Turn, images_of
from gbdtbots.game import CHANCE, OVER, Codes, Game, Grid, MoveLists, Moves, States
from gbdtbots.game.results import winners

GAMES = 24
MOST_PLIES = 8000
"""Of all the games together."""
FOLLOWED_GAMES = 8
MOVES_TRIED = 3000
LINE_LENGTHS = range(3, 7)
USUAL_LINE = 4
NEARLY_ALL = 0.9


class Walk(NamedTuple):
    states: States  # [plies + 1]
    moves: Moves  # [plies]


@dataclass(frozen=True)
class Traits:
    symmetries: list[Turn]
    """Those under which the rules play alike. The first changes nothing."""
    whole_symmetries: list[Turn]
    """Those of them that `with_cells` and `mapped_moves` carry out exactly."""
    views: list[Turn]
    """For each seat, the turn of the board that makes its aims look like seat 0's."""
    line_length: int
    pieces_move: bool


def random_walks(game: Game) -> list[Walk]:
    random, walks, plies = Random(0), list[Walk](), 0
    while len(walks) < GAMES and plies < MOST_PLIES:
        states, moves = [game.start(1)], []
        while game.movers(states[-1])[0] != OVER:
            legal = game.legal_moves(states[-1]).moves
            moves.append(legal[int(random.random() * len(legal))])
            states.append(game.apply(states[-1], np.array(moves[-1:], np.int32)))
        walks.append(Walk(np.concatenate(states), np.array(moves, np.int32)))
        plies += len(moves)
    return walks


def decisions(game: Game, walks: list[Walk]) -> tuple[States, MoveLists]:
    """The positions in which a seat moves, each with the move that it made."""
    states = np.concatenate([walk.states[:-1] for walk in walks])
    chosen = game.movers(states) != CHANCE
    return states[chosen], one_each(np.concatenate([walk.moves for walk in walks])[chosen])


def find_traits(board: GridBoard, walks: list[Walk]) -> Traits:
    """Also tells the board what random play shows of its moves, its goals and its other fields."""
    game = board.game
    states, (_, moves) = decisions(game, walks)
    board.moves_are_cells = _claims_hold(board, states[:MOVES_TRIED], moves[:MOVES_TRIED])
    board.cell_parts = _cell_parts(board, states[:MOVES_TRIED], moves[:MOVES_TRIED])
    board.chance_has_cells = board.moves_are_cells and _claims_hold(board, *_chance_moves(game, walks))
    board.unseen = board.other_fields(states)

    proposed = list(images_of(board.grid).items())[1:]
    followed = {turn: _follow_all(board, walks[:FOLLOWED_GAMES], image) for turn, image in proposed}
    ends = [(winners(game.returns(walk.states[-1:])[0].tolist()), walk.states[-1:]) for walk in walks]
    wins = [(seats[0], board.cells(end)[0]) for seats, end in ends if len(seats) == 1]
    axes = [
        np.flatnonzero(_joined(board, wins, seat, images_of(board.grid)[IDENTITY])).tolist()
        for seat in range(game.seats)
    ]
    board.goals = [axis for found in axes for axis in found] if sorted(axes) == [[0], [1]] else ()
    return Traits(
        symmetries=[IDENTITY, *(turn for turn, whole in followed.items() if whole is not None)],
        whole_symmetries=[IDENTITY, *(turn for turn, whole in followed.items() if whole)],
        views=_views(board, board.cells(states), wins),
        line_length=_line_length(board, wins),
        pieces_move=bool(
            (board.ends(states[:MOVES_TRIED], one_each(moves[:MOVES_TRIED]))[0] != NOWHERE).any()
        ),
    )


def _chance_moves(game: Game, walks: list[Walk]) -> tuple[States, Moves]:
    states = np.concatenate([walk.states[:-1] for walk in walks])
    rolled = game.movers(states) == CHANCE
    return states[rolled], np.concatenate([walk.moves for walk in walks])[rolled]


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


def _cell_parts(board: GridBoard, states: States, moves: Moves) -> list[int]:
    if not (parts := board.parts(moves)):
        return []
    changed = _changed(board, states, moves)
    return [
        place
        for place, part in enumerate(parts)
        if (board.moves_are_cells and place < 2)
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


def mapped(cells: Codes, image: Cells) -> Codes:
    return np.ascontiguousarray(cells[:, np.argsort(image)])


def _follow_all(board: GridBoard, walks: list[Walk], image: Cells) -> bool | None:
    """None unless each game can be played again on the mapped board. Then, whether the mapping is exact."""
    for from_image in (True, False):
        try:
            if all(_follow(board, walk, image, from_image) for walk in walks):
                return from_image
        except Exception:  # the rules owe nothing to a position that cannot arise
            continue
    return None


def _follow(board: GridBoard, walk: Walk, image: Cells, from_image: bool) -> bool:
    """By mapping each position, or else by finding from the start the moves that give the mapped boards."""
    game = board.game
    wanted = mapped(board.cells(walk.states), image)
    if from_image:
        images, moves = (
            board.with_cells(walk.states, wanted),
            board.mapped_moves(walk.states[:-1], walk.moves, image),
        )
        if images is None or moves is None:
            return False
        legal, others = game.legal_moves(walk.states[:-1]), game.legal_moves(images[:-1])
        expected = board.mapped_moves(walk.states[legal.owners()], legal.moves, image)
        if expected is None or not _same_lists(MoveLists(legal.offsets, expected), others):
            return False
        reached = np.concatenate([images[:1], game.apply(images[:-1], moves)])
        if not board.same(reached, images):
            return False
    else:
        found = [walk.states[:1]]
        for cells, move in zip(wanted[1:], walk.moves, strict=True):
            if game.movers(found[-1])[0] == OVER:
                return False
            options = game.legal_moves(found[-1]).moves
            options = options[np.argsort(options != move, kind="stable")]
            children = game.apply(found[-1].repeat(len(options)), options)
            if not len(children := children[(board.cells(children) == cells).all(axis=1)]):
                return False
            found.append(children[:1])
        reached = np.concatenate(found)
    return bool(
        np.array_equal(game.movers(reached), game.movers(walk.states))
        and np.array_equal(game.returns(reached[-1:]), game.returns(walk.states[-1:]))
        and np.array_equal(game.legal_moves(reached[:-1]).offsets, game.legal_moves(walk.states[:-1]).offsets)
    )


def _same_lists(lists: MoveLists, others: MoveLists) -> bool:
    """In any order."""
    first, second = [np.sort(each.owners().astype(np.int64) * 2**32 + each.moves) for each in (lists, others)]
    return np.array_equal(first, second)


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
