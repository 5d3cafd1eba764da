"""The grid of an OpenSpiel game, where its tensor has a plane for each content of a square."""

from dataclasses import replace

import numpy as np

from gbdtbots.features.grids.board import UNKNOWN, Ends, GridBoard
from gbdtbots.game import EMPTY, Codes, Floats, Game, Grid, MoveLists, States
from gbdtbots.game.grid import LONGEST_SIDE, MOST_KINDS
from gbdtbots.game.played import Positions
from gbdtbots.loading.adapters.openspiel.features import Observer
from gbdtbots.loading.probing.prober import first_games
from gbdtbots.loading.probing.traits import first_traits

HALF_TURN, DIAGONAL = (-1, 0, 0, -1), (0, 1, 1, 0)
MIRRORS = (1, 0, 0, -1), (-1, 0, 0, 1)


class TensorBoard(GridBoard):
    """Cells are as seat 0 observes them."""

    has_own_notation = True

    def __init__(
        self, game: Game, grid: Grid, observer: Observer, codes: Floats, blank: int, upside_down: bool
    ) -> None:
        """A cell holds `blank`, plus `codes` [planes] for the plane in which it is set."""
        super().__init__(game, grid)
        self._blank = blank
        self._observer, self._codes, self._rows = observer, codes, slice(None, None, -1 if upside_down else 1)
        self._ends = np.full((2, 1), UNKNOWN)

    def cells(self, states: States) -> Codes:
        planes = self._observer.read(states.tolist(), [0] * len(states)).reshape(
            len(states), len(self._codes), self.grid.size
        )
        cells = (
            (self._codes @ planes + self._blank)
            .astype(np.uint8)
            .reshape(-1, self.grid.rows, self.grid.columns)
        )
        return np.ascontiguousarray(cells[:, self._rows]).reshape(len(states), self.grid.size)

    def learn_ends(self, states: States, moves: MoveLists) -> None:
        """Of the actions that were seen, unless one of them lands now here and now there."""
        seen, self._ends = self.seen_ends(states, moves), np.full((2, moves.moves.max() + 2), UNKNOWN)
        self._ends[:, moves.moves] = seen
        if (self._ends[1, moves.moves] != seen[1]).any() or (self._ends[0, moves.moves] != seen[0]).any():
            self._ends[:] = UNKNOWN

    def claimed_ends(self, states: States, moves: MoveLists) -> Ends:
        return self._ends.take(moves.moves, axis=1, mode="clip")


def find_board(game: Game, observer: Observer) -> tuple[TensorBoard, Positions] | None:
    """The board, with the random games that showed it."""
    shape = observer.pieces[0].shape if len(observer.pieces) == 1 else ()
    if (
        len(shape) != 3
        or not 2 <= min(shape[1:]) <= max(shape[1:]) <= LONGEST_SIDE
        or game.has_hidden_information
    ):
        return None
    games = first_games(game)
    if (board := _read_planes(game, observer, games)) is None:
        return None
    board.learn_ends(*games.decisions())
    traits = first_traits(board, games)
    # The tensor does not say that its cells are hexagons. Such a board can be turned, but not mirrored.
    turns, starts_empty = set(traits.symmetries), (board.owners[board.cells(game.start(1))] < 0).all()
    if starts_empty and turns & {HALF_TURN, DIAGONAL} and not turns & set(MIRRORS):
        board.grid = replace(board.grid, shape="hex")
    return board, games


def _read_planes(game: Game, observer: Observer, games: Positions) -> TensorBoard | None:
    """A plane's pieces are those of the seat whose moves put them there."""
    planes, rows, columns = observer.pieces[0].shape
    states, moves = games.decisions()
    before, after = (
        observer.read(batch.tolist(), [0] * len(batch)).reshape(len(batch), planes, -1)
        for batch in (states, game.apply(states, moves.moves))
    )
    # A plane that is the same all over holds something else, such as whose turn it is.
    pieces = (after.min(axis=2) != after.max(axis=2)).any(axis=0) & np.isin(after, (0, 1)).all(axis=(0, 2))
    if pieces.sum() < 2 or after[:, pieces].sum(axis=1).max() > 1:
        return None
    gains = (after > before).sum(axis=2)
    by_seat = np.array([gains[game.movers(states) == seat].sum(axis=0) for seat in range(game.seats)])
    owners = np.where(pieces & (by_seat.max(axis=0) > 0.9 * by_seat.sum(axis=0)), by_seat.argmax(axis=0), -1)
    if set(owners.tolist()) - {-1} != set(range(game.seats)) or (
        game.seats == 1 and (owners == 0).sum() > MOST_KINDS
    ):
        return None

    shared = np.flatnonzero(pieces & (owners < 0))
    # Where a plane marks the empty cells, a cell that is in no plane at all is no part of the board.
    in_no_plane = after[:, pieces].sum(axis=1) == 0
    unused = in_no_plane.all(axis=0)
    has_empty_plane = len(shared) and (in_no_plane == unused).all()
    empty = shared[before.sum(axis=(0, 2))[shared].argmax()] if has_empty_plane else -1
    unused &= bool(has_empty_plane)
    neutral = [plane for plane in shared if plane != empty]
    # Where pieces never leave a cell, several planes of one seat hold what follows from the board.
    vacated = ((after[:, owners >= 0].sum(axis=1) == 0) & (before[:, owners >= 0].sum(axis=1) == 1)).any()
    kinds = min(int(np.bincount(owners[owners >= 0]).max()), MOST_KINDS) if vacated else 1
    codes = np.full(planes, EMPTY, np.float32)
    for seat in range(game.seats):
        codes[owners == seat] = 1 + seat + game.seats * np.arange((owners == seat).sum()).clip(max=kinds - 1)
    codes[neutral] = 1 + game.seats * kinds
    filled = ((codes @ after) != EMPTY).reshape(-1, rows, columns).mean(axis=(0, 2))
    blank = EMPTY
    upside_down = bool(filled[0] > 3 * filled[-1])  # pieces pile up from the first row
    if unused.any():
        blank = 1 + game.seats * kinds
        codes[pieces] -= blank
        upside_down = bool(unused[columns - 1])  # a hexagon is a rhombus without its acute corners
    grid = Grid(rows, columns, kinds=kinds, neutral=int(bool(neutral or blank)))
    return TensorBoard(game, grid, observer, codes, blank, upside_down)
