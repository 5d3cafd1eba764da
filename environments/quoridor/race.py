"""Results that are certain: finished games, and races that the loser can neither wall nor obstruct."""

import numpy as np
from numpy.typing import NDArray

from gbdtbots.environments.quoridor.paths import (
    TOP_ROW_SHIFT,
    both,
    exits,
    find_gaps,
    flip_squares,
    only,
    outside,
    seen_by,
    spread,
)
from gbdtbots.environments.quoridor.state import MAX_PLIES, State
from gbdtbots.game import OVER, Floats, States, kernel

LONGEST_STRIDE = 2
"""The most steps that one move, a jump, can save."""


@kernel
def runs_clear(state: State, runner: int) -> bool:
    """Whether some shortest path stays out of the other pawn's reach, wherever that pawn goes.

    Then neither pawn can ever jump or block the other. The other must be too far from its goal to finish.
    """
    walls, pawn = seen_by(state, runner)
    chaser_walls, chaser_pawn = seen_by(state, 1 - runner)
    gaps = find_gaps(walls.horizontal, walls.vertical)
    chaser_gaps = find_gaps(chaser_walls.horizontal, chaser_walls.vertical)
    safe, chaser = only(pawn), only(chaser_pawn)
    if state.mover != runner:
        chaser = spread(chaser, chaser_gaps)
        safe = outside(safe, flip_squares(chaser))
    for _ in range(state.paths[runner] - 1):
        chaser = spread(chaser, chaser_gaps)
        safe = outside(spread(safe, gaps), flip_squares(chaser))
    # The runner's goal row is the chaser's first.
    return bool(both(safe, exits(gaps)).odd >> TOP_ROW_SHIFT & ~chaser.even)


@kernel
def solve_states(states: States, values: Floats, plies: NDArray[np.int16]) -> None:
    for index in range(len(states)):
        state = states[index]
        values[index], plies[index] = np.nan, 0
        if state.mover == OVER:
            values[index] = (state.paths[0] == 0) - (state.paths[1] == 0)
            continue
        mover = state.ply & 1
        own, other = int(np.int64(state.paths[mover])), int(np.int64(state.paths[1 - mover]))
        plies_left = MAX_PLIES - state.ply
        leader, race_plies = (mover, 2 * own - 1) if own <= other else (1 - mover, 2 * other)
        cannot_be_walled = state.stocks[1 - leader] == 0 or race_plies == 1
        if cannot_be_walled and race_plies <= plies_left and runs_clear(state, leader):
            values[index], plies[index] = 1 - 2 * leader, race_plies
        elif own > LONGEST_STRIDE * ((plies_left + 1) // 2) and other > LONGEST_STRIDE * (plies_left // 2):
            values[index], plies[index] = 0, plies_left
