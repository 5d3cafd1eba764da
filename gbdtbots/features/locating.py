"""Which cell of the real board each of a row's columns was read from."""

from collections.abc import Mapping

import numpy as np

from gbdtbots.features.adapted import AdaptedGame
from gbdtbots.features.batch import Batch
from gbdtbots.features.grids.board import NOWHERE, GridBoard
from gbdtbots.features.grids.drawing import cell_texts
from gbdtbots.features.grids.features import CELL, SOURCE, TARGET, step_name
from gbdtbots.features.grids.geometry.planes import MARGIN
from gbdtbots.features.region_features import HOME, INSIDE, REPLY
from gbdtbots.game import Game, MoveLists, States

STEPS = [(down - MARGIN, right - MARGIN) for down, right in np.ndindex(2 * MARGIN + 1, 2 * MARGIN + 1)]


def picture(board: GridBoard, digits: Mapping[str, int]) -> list[str]:
    """One pattern as rows of text, as the mover sees it. Empty if it reads no cell."""
    grid, seats = board.grid, board.game.seats
    texts = cell_texts(grid, board.game.marks)
    by_seat = (texts[1 + seat + kind * seats] for seat in range(seats) for kind in range(grid.kinds))
    marks = [texts[0], *by_seat, *texts[1 + seats * grid.kinds :], "/"]
    places = {f"{CELL}{grid.name(cell)}": divmod(cell, grid.columns) for cell in range(grid.size)}
    places |= {name.replace(CELL, INSIDE): place for name, place in places.items()}
    shown = dict.fromkeys(places.values(), "-")
    if not places.keys() & digits.keys():
        places = {step_name(prefix, step): step for prefix in (TARGET, SOURCE) for step in STEPS}
        shown = {(0, 0): "@"}
    read = {
        places[name]: marks[digit]
        for name, digit in digits.items()
        if name in places and (len(shown) > 1 or places[name] != (0, 0))
    }
    if not read:
        return []
    shown |= read
    rows, columns = (range(min(numbers), max(numbers) + 1) for numbers in zip(*shown, strict=True))
    return [
        " " * (row - rows[0]) * (grid.shape == "hex")
        + " ".join(shown.get((row, column), "-") for column in columns)
        for row in rows
    ]


def cells_of_columns(game: Game, state: States, move: int | None = None) -> dict[str, int]:
    """Of a position's row, or of a move's. Empty for a game without a grid."""
    if not isinstance(game, AdaptedGame) or game.board is None:
        return {}
    grid, real = game.board.grid, np.argsort(game.view.images[game.movers(state)[0]]).tolist()
    if move is None:
        prefixes = [CELL, INSIDE] if game.board.traits.regions else [CELL]
        return {f"{prefix}{grid.name(seen)}": cell for prefix in prefixes for seen, cell in enumerate(real)}
    source, target = game.view.ends(Batch(state, MoveLists.of([[move]])))[0][:, 0].tolist()
    found = {
        step_name(prefix, step): real[seen]
        for prefix, end in ((SOURCE, source), (TARGET, target))
        for step in STEPS
        if end != NOWHERE and (seen := grid.step(end, *step)) < grid.size
    }
    if regions := game.board.traits.regions:
        child = game.apply(state, np.array([move], np.int32))
        replies = game.board.ends(child, game.moves_if_any(child))[1].tolist()
        for prefix, landed in (
            (HOME, {target}),
            (REPLY, {real.index(cell) for cell in replies if cell != NOWHERE}),
        ):
            cells = next((sorted(cells) for cells in regions if landed and landed <= set(cells)), [])
            found |= {f"{prefix}{place}": real[cell] for place, cell in enumerate(cells)}
    return found | ({"spot": real[target]} if target != NOWHERE else {})
