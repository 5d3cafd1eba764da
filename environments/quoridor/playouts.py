"""Quick games for `rollout`. Pawns that stepped at random would hardly ever arrive, so they walk ahead."""

import numpy as np

from gbdtbots.environments.quoridor.paths import SEALED
from gbdtbots.environments.quoridor.rules import MOST_PAWN_MOVES, list_pawn_moves, play_moves
from gbdtbots.environments.quoridor.state import FIRST_WALL, WALLS, State
from gbdtbots.environments.quoridor.walls import Walls, fitting, has_wall
from gbdtbots.game import OVER, Floats, Moves, States, kernel
from gbdtbots.kernels.compiling import lean_kernel

WALLS_TRIED = 6
"""In a turn. Were walls put blindly, each would waste a move, and a seat would be better off with none."""


@kernel
def play_out(states: States, seed: int) -> Floats:
    """Each seat puts a wall that gains, or takes its best step. With no wall left, the shorter path wins."""
    np.random.seed(seed)  # a kernel has a generator of its own
    returns = np.zeros((len(states), 2), np.float32)
    now, trial, moves = states[:1].copy(), states[:1].copy(), np.empty(MOST_PAWN_MOVES + 1, np.int32)
    for index in range(len(states)):
        now[0] = states[index]
        while now[0].mover != OVER and now[0].stocks[0] + now[0].stocks[1] > 0:
            if not _put_wall(now, trial, moves):
                _step_ahead(now, trial, moves)
        returns[index, 0] = _result(now[0])
        returns[index, 1] = -returns[index, 0]
    return returns


@lean_kernel
def _put_wall(now: States, trial: States, moves: Moves) -> bool:
    """Returns whether one of a few random walls cost the other pawn more steps than the mover's."""
    state = now[0]
    seat, free = state.ply & 1, fitting(Walls(state.horizontal, state.vertical))
    for _ in range(WALLS_TRIED if state.stocks[seat] else 0):
        wall = int(np.random.random() * WALLS)
        if not has_wall(free, wall):
            continue
        moves[0] = FIRST_WALL + wall
        play_moves(now, moves, trial)
        own, other = trial[0].paths[seat], trial[0].paths[1 - seat]
        if own != SEALED and other != SEALED and other + state.paths[seat] > own + state.paths[1 - seat]:
            now[0] = trial[0]
            return True
    return False


@lean_kernel
def _step_ahead(now: States, trial: States, moves: Moves) -> None:
    state = now[0]
    seat, best, shortest = state.ply & 1, 0, SEALED
    pawn, other = int(np.int64(state.pawns[seat])), int(np.int64(state.pawns[1 - seat]))
    for row in range(1, list_pawn_moves(Walls(state.horizontal, state.vertical), pawn, other, moves, 1)):
        moves[0] = moves[row]
        play_moves(now, moves, trial)
        if trial[0].paths[seat] < shortest:
            best, shortest = moves[0], trial[0].paths[seat]
    moves[0] = best
    play_moves(now, moves, now)


@lean_kernel
def _result(state: State) -> int:
    """For seat 0."""
    if state.mover == OVER:
        return int(state.paths[0] == 0) - int(state.paths[1] == 0)
    return 1 if state.paths[0] < state.paths[1] + (state.mover == 0) else -1
