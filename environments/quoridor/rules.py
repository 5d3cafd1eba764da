"""Which moves are legal, and what they do."""

import numpy as np
from numpy.typing import NDArray

from gbdtbots.environments.quoridor.paths import (
    SEALED,
    byte_at,
    only,
    path_length,
    seen_by,
    take_trials,
    trial_lengths,
)
from gbdtbots.environments.quoridor.state import (
    FIRST_WALL,
    LAST,
    MAX_PLIES,
    SIZE,
    SLOTS,
    STATE,
    State,
)
from gbdtbots.environments.quoridor.walls import (
    NONE,
    ONE,
    SIDE_FRAMES,
    Walls,
    any_wall,
    closing,
    common,
    fitting,
    flip_walls,
    has_wall,
    margin_of,
    wall_seen_by,
    with_wall,
    without,
)
from gbdtbots.game import OVER, Moves, States, kernel, lowest_bit
from gbdtbots.kernels.compiling import lean_kernel

STEPS = (SIZE, 1, -SIZE, -1)
"""By direction: north, east, south, west."""
MOST_PAWN_MOVES = 5


def start_states(count: int, size: int, stock: int) -> States:
    states, margin = np.zeros(count, STATE), SIZE - size
    states["horizontal"], states["vertical"] = (1 << LAST * margin) - 1, SIDE_FRAMES[margin // 2]
    states["pawns"] = margin * SIZE + SIZE // 2, LAST * SIZE + SIZE // 2
    states["stocks"] = stock
    states["paths"] = size - 1
    return states


@kernel
def can_step(walls: Walls, square: int, direction: int) -> bool:
    """Whether neither a wall nor the rim is in the way."""
    row, column = square // SIZE, square % SIZE
    sideways = direction & 1
    line, place = (column, row) if sideways else (row, column)
    line -= direction >> 1
    if not 0 <= line < LAST:
        return False
    slot, along = (SLOTS + place * LAST + line, LAST) if sideways else (line * LAST + place, 1)
    return not ((place < LAST and has_wall(walls, slot)) or (place > 0 and has_wall(walls, slot - along)))


@lean_kernel
def list_pawn_moves(walls: Walls, pawn: int, other: int, moves: Moves, end: int) -> int:
    """Write the pawn's destinations from `moves[end]` on, and return the new end."""
    for direction in range(4):
        if not can_step(walls, pawn, direction):
            continue
        if pawn + STEPS[direction] != other:
            moves[end] = pawn + STEPS[direction]
            end += 1
        elif can_step(walls, other, direction):
            moves[end] = other + STEPS[direction]
            end += 1
        else:
            for aside in (direction + 1 & 3, direction + 3 & 3):
                if can_step(walls, other, aside):
                    moves[end] = other + STEPS[aside]
                    end += 1
    return end


@kernel
def legal_walls(state: State) -> Walls:
    """The walls that fit and leave both pawns a path."""
    legal = fitting(Walls(state.horizontal, state.vertical))
    for seat in range(2):
        walls, pawn = seen_by(state, seat)
        margin = margin_of(walls)
        doubtful, sealing = (
            common(flip_walls(legal, margin) if seat else legal, closing(walls)),
            Walls(NONE, NONE),
        )
        while any_wall(doubtful):
            trials, count, doubtful = take_trials(doubtful)
            lengths = trial_lengths(walls, only(pawn), trials)
            for element in range(count):
                if byte_at(lengths, element) == SEALED:
                    sealing = with_wall(sealing, wall_seen_by(byte_at(trials, element), seat, margin))
        legal = without(legal, sealing)
    return legal


@kernel
def list_moves(states: States, offsets: NDArray[np.int32], moves: Moves) -> None:
    end = 0
    for index in range(len(states)):
        state = states[index]
        seat = state.ply & 1
        pawn, other = int(np.int64(state.pawns[seat])), int(np.int64(state.pawns[1 - seat]))
        end = list_pawn_moves(Walls(state.horizontal, state.vertical), pawn, other, moves, end)
        if state.stocks[seat]:
            first_move = FIRST_WALL
            for slots in legal_walls(state):
                while slots:
                    moves[np.uint64(end)] = first_move + lowest_bit(slots)
                    slots &= slots - ONE
                    end += 1
                first_move += SLOTS
        offsets[index + 1] = end


@kernel
def play_moves(states: States, moves: Moves, children: States) -> None:
    for index in range(len(states)):
        children[index] = states[index]
        child, move = children[index], int(np.int64(moves[index]))
        mover = child.ply & 1
        if move < FIRST_WALL:
            child.pawns[mover] = move
        else:
            walls = with_wall(Walls(child.horizontal, child.vertical), move - FIRST_WALL)
            child.horizontal, child.vertical = walls
            child.stocks[mover] -= 1
        for seat in range(2):
            if seat == mover or move >= FIRST_WALL:
                walls, pawn = seen_by(child, seat)
                child.paths[seat] = path_length(walls, pawn)
        child.ply += 1
        child.mover = OVER if child.paths[mover] == 0 or child.ply >= MAX_PLIES else 1 - mover
