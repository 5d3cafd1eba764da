"""Which cell of the real board each of a row's columns was read from."""

import numpy as np

from gbdtbots.game import Game, MoveLists, States
from gbdtbots.game.groups import Batch
from gbdtbots.grids.board import NOWHERE
from gbdtbots.grids.features import CELL, SOURCE, TARGET, step_name
from gbdtbots.grids.game import GridGame
from gbdtbots.grids.geometry.planes import MARGIN


def cells_of_columns(game: Game, state: States, move: int | None = None) -> dict[str, int]:
    """Of a position's row, or of a move's. Empty for a game without a grid."""
    if not isinstance(game, GridGame) or game.board is None:
        return {}
    grid, real = game.board.grid, np.argsort(game.sight.images[game.movers(state)[0]]).tolist()
    if move is None:
        return {f"{CELL}{grid.name(seen)}": cell for seen, cell in enumerate(real)}
    source, target = game.sight.ends(Batch(state, MoveLists.of([[move]])))[0][:, 0].tolist()
    steps = [(down - MARGIN, right - MARGIN) for down, right in np.ndindex(2 * MARGIN + 1, 2 * MARGIN + 1)]
    found = {
        step_name(prefix, step): real[seen]
        for prefix, end in ((SOURCE, source), (TARGET, target))
        for step in steps
        if end != NOWHERE and (seen := grid.step(end, *step)) < grid.size
    }
    return found | ({"spot": real[target]} if target != NOWHERE else {})
