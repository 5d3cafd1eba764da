"""Results that are certain: finished games, and races that the loser cannot wall."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gbdtbots.environments.quoridor.paths import (
    ALL_SQUARES,
    ROW_BITS,
    TOP_ROW_SHIFT,
    Gaps,
    Squares,
    beside,
    both,
    either,
    exits,
    find_gaps,
    flip_square,
    flip_squares,
    meet,
    only,
    outside,
    seen_by,
    spread,
)
from gbdtbots.environments.quoridor.rules import STEPS, can_step
from gbdtbots.environments.quoridor.state import FIRST_WALL, LAST, MAX_PLIES, SIZE, State
from gbdtbots.environments.quoridor.walls import NONE, margin_of
from gbdtbots.game import OVER, Floats, States, kernel

RACE = np.dtype(
    [
        ("won_even", np.uint64, FIRST_WALL),  # the chaser's squares with which the runner, to move, wins
        ("won_odd", np.uint64, FIRST_WALL),
        ("lost_even", np.uint64, FIRST_WALL),  # the chaser's squares on which it loses, being to move
        ("lost_odd", np.uint64, FIRST_WALL),
        ("ways", np.uint8, FIRST_WALL),  # a bit for each direction that no wall bars
        ("won_grew", np.uint8, FIRST_WALL),
        ("lost_grew", np.uint8, FIRST_WALL),
    ],
    align=True,
)
Race: TypeAlias = Any
"""One record of `RACE`. Each field goes by the runner's square, on a board turned the chaser's way."""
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
    safe, chaser, margin = only(pawn), only(chaser_pawn), margin_of(walls)
    if state.mover != runner:
        chaser = spread(chaser, chaser_gaps)
        safe = outside(safe, flip_squares(chaser, margin))
    for _ in range(state.paths[runner] - 1):
        chaser = spread(chaser, chaser_gaps)
        safe = outside(spread(safe, gaps), flip_squares(chaser, margin))
    # The runner's goal row is the chaser's first.
    return bool(both(safe, exits(gaps)).odd >> TOP_ROW_SHIFT & ~(chaser.even >> margin * ROW_BITS // 2))


@kernel
def _may_land(ways: int, heading: int, direction: int) -> bool:
    """Whether a jump onto a square with these ways may leave it in this direction."""
    is_allowed = direction == heading if ways >> heading & 1 else direction != heading ^ 2
    return is_allowed and bool(ways >> direction & 1)


@kernel
def _add_won(race: Race, square: int, chasers: Squares) -> None:
    at = np.uint64(square)
    race.won_grew[at] |= bool(chasers.even & ~race.won_even[at] | chasers.odd & ~race.won_odd[at])
    race.won_even[at] |= chasers.even
    race.won_odd[at] |= chasers.odd


@kernel
def _take_back_runner(race: Race, square: int) -> None:
    """The runner wins wherever a step or a jump to this square leaves the chaser lost."""
    lost = Squares(race.lost_even[square], race.lost_odd[square])
    for back in range(4):
        if race.ways[square] >> back & 1:
            near = square + STEPS[back]
            _add_won(race, near, outside(lost, only(near)))
            if meet(lost, only(near)):
                ways = int(np.int64(race.ways[near]))
                for further in range(4):
                    if ways >> further & 1 and _may_land(ways, further ^ 2, back ^ 2):
                        _add_won(race, near + STEPS[further], only(near))


@kernel
def _take_back_chaser(race: Race, square: int, gaps: Gaps) -> None:
    """With the runner on this square, the chaser is lost wherever no step or jump escapes."""
    others = outside(Squares(ALL_SQUARES, ALL_SQUARES), only(square))
    safe, ways = outside(others, Squares(race.won_even[square], race.won_odd[square])), race.ways[square]
    finishing = outside(exits(gaps), only(square - SIZE)) if square >= LAST * SIZE else exits(gaps)
    escaping = either(beside(safe, gaps), finishing)
    for direction in range(4):
        landing = square + STEPS[direction]
        if ways >> direction & 1 and (landing >= LAST * SIZE or meet(safe, only(landing))):
            for back in range(4):
                if ways >> back & 1 and _may_land(int(np.int64(ways)), back ^ 2, direction):
                    escaping = either(escaping, only(square + STEPS[back]))
    even, odd = outside(others, escaping)
    race.lost_grew[square] = even != race.lost_even[square] or odd != race.lost_odd[square]
    race.lost_even[square], race.lost_odd[square] = even, odd


@kernel
def plies_to_win(state: State, runner: int, race: Race) -> int:
    """How soon the runner can force a win by pawn moves on both sides, or 0 if it cannot in the plies left.

    It works back from the goal, one move of each pawn a round, for all the chaser's squares at once.
    """
    walls, chaser = seen_by(state, 1 - runner)
    gaps, margin = find_gaps(walls.horizontal, walls.vertical), margin_of(walls)
    start, runs_first = flip_square(seen_by(state, runner)[1], margin), state.mover == runner
    for square in range(FIRST_WALL):
        race.ways[square] = 0
        for direction in range(4):
            race.ways[square] |= can_step(walls, square, direction) << direction
        has_arrived = square // SIZE == margin
        race.won_even[square] = race.won_odd[square] = ALL_SQUARES if has_arrived else NONE
        lost = outside(Squares(race.won_even[square], race.won_odd[square]), only(square))
        race.lost_even[square], race.lost_odd[square] = lost
        race.won_grew[square], race.lost_grew[square] = False, has_arrived
    for plies in range(2 - runs_first, MAX_PLIES - state.ply + 1, 2):
        for square in range(FIRST_WALL):
            if race.lost_grew[square]:
                race.lost_grew[square] = False
                _take_back_runner(race, square)
        if runs_first and meet(Squares(race.won_even[start], race.won_odd[start]), only(chaser)):
            return plies
        grew = False
        for square in range(FIRST_WALL):
            if race.won_grew[square]:
                race.won_grew[square], grew = False, True
                _take_back_chaser(race, square, gaps)
        if not runs_first and meet(Squares(race.lost_even[start], race.lost_odd[start]), only(chaser)):
            return plies
        if not grew:
            break
    return 0


@kernel
def solve_states(states: States, values: Floats, plies: NDArray[np.int16]) -> None:
    races = np.empty(1, RACE)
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
        elif state.stocks[0] + state.stocks[1] == 0:
            values[index], plies[index] = 0, plies_left
            for runner in (leader, 1 - leader):
                needed = plies_to_win(state, runner, races[0])
                if needed:
                    values[index], plies[index] = 1 - 2 * runner, needed
                    break
        elif own > LONGEST_STRIDE * ((plies_left + 1) // 2) and other > LONGEST_STRIDE * (plies_left // 2):
            values[index], plies[index] = 0, plies_left
