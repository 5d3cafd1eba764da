"""Features that look further than one or two walls: the race played out, and where a pawn could end up.

In the playout each pawn keeps to one shortest path, and neither jumps. The seat that is behind places the
wall that gains it most, at the last moment before the other pawn passes the place.
"""

from typing import Any, TypeAlias

import numpy as np

from gbdtbots.environments.quoridor.columns import OPPONENT, OWN, SIGNED, Columns
from gbdtbots.environments.quoridor.paths import (
    ROW_BITS,
    SEALED,
    Gaps,
    Squares,
    beside,
    both,
    byte_at,
    count_squares,
    either,
    exits,
    find_gaps,
    length_avoiding,
    lowest_square,
    meet,
    only,
    outside,
    reachable,
    seen_by,
    spread,
    trial_lengths,
    walls_across,
)
from gbdtbots.environments.quoridor.state import FIRST_WALL, WALLS
from gbdtbots.environments.quoridor.walls import (
    NONE,
    Walls,
    any_wall,
    common,
    fitting,
    margin_of,
    take_wall,
    wall_seen_by,
    with_wall,
    without,
)
from gbdtbots.game import Codes, States, kernel
from gbdtbots.kernels.bit_vectors import VECTOR_WORDS, load
from gbdtbots.kernels.compiling import lean_kernel

MOST_WALLS_PLAYED_OUT = 12
"""With more walls in hand, the playout costs most and tells nothing. It then stops before the first."""
NEAR = 3
QUARTERS = 4

_columns = Columns()
_add, _pair = _columns.add, _columns.add_pair
PLAYOUT_LEAD = _add("playout_lead", "The mover's lead in steps if whoever is behind keeps walling", SIGNED)
PLAYOUT_MATERIAL = _add("playout_material", "That lead, counting each wall still in hand as two", SIGNED)
PLAYOUT_SPARE = _add(
    "playout_spare", "Walls that the winner of that race has to spare (from -1 down for the opponent)", SIGNED
)
PLAYOUT_PATH = _add("playout_path", "Steps that the mover needs after the last wall of that race")
FARTHEST = _pair("farthest", "Steps to the goal from the worst square that {} can reach")
USUAL_PATH = _pair("usual_path", "Quarter steps to the goal from an average square that {} can reach")
FARTHEST_NEAR = _pair("farthest_near", f"Steps to the goal from the worst square within {NEAR} of {{}}")
USUAL_NEAR = _pair("usual_near", f"Quarter steps to the goal from an average square within {NEAR} of {{}}")
LOOK_AHEAD_COLUMNS = tuple(_columns.features)

RUNNER = np.dtype(
    [
        ("horizontal", np.uint64),
        ("vertical", np.uint64),
        ("length", np.int64),
        ("stock", np.int64),
        ("even", np.uint64, FIRST_WALL),  # [k]: the square of its path that is k steps from the goal
        ("odd", np.uint64, FIRST_WALL),
        # A trial is a wall across that path, with the square from which the pawn would next cross it.
        ("trial_even", np.uint64, WALLS + VECTOR_WORDS),
        ("trial_odd", np.uint64, WALLS + VECTOR_WORDS),
        ("trial_walls", np.uint64, WALLS // VECTOR_WORDS + 1),  # one to a byte
        ("trial_steps", np.uint8, WALLS + VECTOR_WORDS),
        ("trial_delays", np.uint8, WALLS + VECTOR_WORDS),
    ],
    align=True,
)
Runner: TypeAlias = Any
"""One record of `RUNNER`: a seat in the playout, on a board turned so that it heads north."""


@kernel
def _square_at(runner: Runner, steps: int) -> Squares:
    return Squares(runner.even[np.uint64(steps)], runner.odd[np.uint64(steps)])


@kernel
def _trace_path(runner: Runner, walls: Walls, pawn: Squares) -> None:
    """Floods from the goal to the pawn, and then narrows each layer to one square, northward if it can."""
    gaps = find_gaps(walls.horizontal, walls.vertical)
    reached, length = exits(gaps), 1
    while not meet(reached, pawn):
        runner.even[np.uint64(length)], runner.odd[np.uint64(length)] = reached
        reached, length = spread(reached, gaps), length + 1
    runner.horizontal, runner.vertical, runner.length = walls.horizontal, walls.vertical, length
    for steps in range(length, 0, -1):
        runner.even[np.uint64(steps)], runner.odd[np.uint64(steps)] = pawn
        nearer = both(beside(pawn, gaps), _square_at(runner, steps - 1))
        north = both(nearer, Squares(pawn.odd << ROW_BITS, pawn.even))
        pawn = lowest_square(north if north.even | north.odd else nearer)


@lean_kernel
def _try_walls(runner: Runner) -> int:
    """Lists the trials with their delays, and counts them. A wall that would seal the pawn in has none."""
    walls = Walls(runner.horizontal, runner.vertical)
    untried, count, packed = fitting(walls), 0, NONE
    gaps = find_gaps(walls.horizontal, walls.vertical)
    short_of_goal = Gaps(outside(gaps.north, exits(gaps)), gaps.east)
    for steps in range(runner.length, 0, -1):
        square = _square_at(runner, steps)
        step = either(square, _square_at(runner, steps - 1))
        across = common(untried, walls_across(step, short_of_goal if steps > 1 else gaps))
        untried = without(untried, across)
        while any_wall(across):
            wall, across = take_wall(across)
            trial, element = np.uint64(count), count & VECTOR_WORDS - 1
            packed = (packed if element else NONE) | np.uint64(wall) << 8 * element
            runner.trial_walls[trial // np.uint64(VECTOR_WORDS)] = packed
            runner.trial_even[trial], runner.trial_odd[trial] = square
            runner.trial_steps[trial] = steps
            count += 1
    for first in range(0, count, VECTOR_WORDS):
        starts = Squares(load(runner.trial_even, first), load(runner.trial_odd, first))
        lengths = trial_lengths(walls, starts, runner.trial_walls[np.uint64(first // VECTOR_WORDS)])
        for element in range(VECTOR_WORDS):
            trial, length = np.uint64(first + element), byte_at(lengths, element)
            runner.trial_delays[trial] = 0 if length == SEALED else length - runner.trial_steps[trial]
    return count


@lean_kernel
def _place_best_wall(waller: Runner, victim: Runner, margin: int) -> bool:
    """Both walk on until it is due. Returns whether any wall gains a step."""
    count, own_walls = _try_walls(victim), Walls(waller.horizontal, waller.vertical)
    behind, best_gain, best_wall, best_steps = waller.length - victim.length, 0, 0, 0
    while True:
        # The longest delay, and of those the earliest. Only while it could be the best is its cost needed.
        top = 0
        for trial in range(count):
            top = max(top, int(np.int64(victim.trial_delays[np.uint64(trial)])) << 8 | 255 - trial)
        delay, trial = top >> 8, 255 - (top & 255)
        if delay <= best_gain:
            break
        victim.trial_delays[trial] = 0
        wall = byte_at(victim.trial_walls[trial // VECTOR_WORDS], trial % VECTOR_WORDS)
        steps = int(np.int64(victim.trial_steps[trial]))
        horizontal, vertical = with_wall(own_walls, wall_seen_by(wall, 1, margin))
        pawn = _square_at(waller, steps + behind)
        cost = length_avoiding(find_gaps(horizontal, vertical), pawn, Squares(NONE, NONE)) - steps - behind
        if delay - cost > best_gain:
            best_gain, best_wall, best_steps = delay - cost, wall, steps
    if best_gain:
        seen = with_wall(own_walls, wall_seen_by(best_wall, 1, margin))
        _trace_path(waller, seen, _square_at(waller, best_steps + behind))
        walled = with_wall(Walls(victim.horizontal, victim.vertical), best_wall)
        _trace_path(victim, walled, _square_at(victim, best_steps))
        waller.stock -= 1
    return best_gain > 0


@lean_kernel
def _play_out(runners: Runner, margin: int) -> int:
    """Until the seat that is behind has no wall that helps. Returns the side that is then to move."""
    turn = OWN
    while True:
        mover, other = runners[turn], runners[1 - turn]
        if mover.length <= other.length:
            if mover.length == 1 or not other.stock:
                return turn
            mover.length -= 1
        elif not mover.stock or not _place_best_wall(mover, other, margin):
            return turn
        turn = 1 - turn


@lean_kernel
def _write_surroundings(walls: Walls, pawn: int, side: int, codes: Codes, index: int) -> None:
    gaps, near = find_gaps(walls.horizontal, walls.vertical), only(pawn)
    for _ in range(NEAR):
        near = spread(near, find_gaps(NONE, NONE))
    area = reachable(gaps, pawn)
    near, reached = both(near, area), Squares(NONE, NONE)
    farthest = farthest_near = total = total_near = 0
    while count_squares(outside(area, reached)):
        unreached_near = count_squares(outside(near, reached))
        total, total_near = total + count_squares(outside(area, reached)), total_near + unreached_near
        farthest, farthest_near = farthest + 1, farthest_near + (unreached_near > 0)
        reached = either(exits(gaps), spread(reached, gaps))
    codes[FARTHEST + side, index], codes[FARTHEST_NEAR + side, index] = farthest, farthest_near
    codes[USUAL_PATH + side, index] = QUARTERS * total // count_squares(area)
    codes[USUAL_NEAR + side, index] = QUARTERS * total_near // count_squares(near)


@kernel
def write_look_ahead(states: States, codes: Codes) -> None:
    runners = np.zeros(2, RUNNER)
    own, opponent = runners[OWN], runners[OPPONENT]
    for index in range(len(states)):
        state = states[index]
        for side in range(2):
            seat = state.ply + side & 1
            walls, pawn = seen_by(state, seat)
            _write_surroundings(walls, pawn, side, codes, index)
            _trace_path(runners[side], walls, only(pawn))
            runners[side].stock = state.stocks[seat]
        turn = OWN
        if own.stock + opponent.stock <= MOST_WALLS_PLAYED_OUT:
            turn = _play_out(runners, margin_of(Walls(state.horizontal, state.vertical)))
        lead = opponent.length - own.length - turn
        codes[PLAYOUT_LEAD, index] = SIGNED + lead
        codes[PLAYOUT_MATERIAL, index] = SIGNED + lead + 2 * (own.stock - opponent.stock)
        codes[PLAYOUT_SPARE, index] = SIGNED + (own.stock if lead >= 0 else -1 - opponent.stock)
        codes[PLAYOUT_PATH, index] = own.length
