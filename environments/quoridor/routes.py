"""One pawn's way to its goal: its shortest paths, and what each wall would do to them."""

import threading
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gbdtbots.environments.quoridor.paths import (
    SEALED,
    Gaps,
    Squares,
    both,
    byte_at,
    either,
    exits,
    find_gaps,
    lowest_square,
    meet,
    only,
    outside,
    seen_by,
    spread,
    take_trials,
    trial_lengths,
    walls_across,
)
from gbdtbots.environments.quoridor.state import FIRST_WALL, LAST, SIZE, SLOTS, WALLS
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
from gbdtbots.game import States, kernel
from gbdtbots.kernels.bit_vectors import bytes_above, load, store
from gbdtbots.kernels.compiling import lean_kernel, prefetch

TABLES = np.dtype(
    [
        ("even", np.uint64, FIRST_WALL),  # [k]: the squares at most k steps from the goal
        ("odd", np.uint64, FIRST_WALL),
        ("delays", np.uint8, WALLS),  # by wall: the steps that it adds, or SEALED
    ],
    align=True,
)
Tables: TypeAlias = Any
"""One record of `TABLES`: scratch space for `find_route`. Unlike an array, it needs no reference count."""

SURVEY = np.dtype(
    [
        ("horizontal", np.uint64),
        ("vertical", np.uint64),
        ("corridor", np.uint64, 2),
        ("pawn", np.uint8),
        ("length", np.uint8),  # 0 until it is surveyed
        ("longest_delay", np.uint8),
        ("area", np.uint8),  # 0 until a position's features have needed it, and the next two
        ("exits", np.uint8),
        ("detour", np.uint8),
        ("delays", np.uint8, WALLS),
    ],
    align=True,
)
Survey: TypeAlias = Any
"""One record of `SURVEY`: all that is dear to find out about a pawn among these walls."""
Surveys = NDArray[Any]
"""A cache of them, by hash. A pawn move leaves the other pawn's way as it was, and a position's moves are
described from the same ways as the position."""
SURVEY_BITS = 15
MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)


class Workspace(threading.local):
    """What the features' kernels write in. Each thread gets its own."""

    def __init__(self) -> None:
        self.scratch = np.zeros(3, TABLES)
        self.surveys = np.zeros(1 << SURVEY_BITS, SURVEY)


class Route(NamedTuple):
    """On a board turned so that the pawn heads north."""

    walls: Walls
    gaps: Gaps
    pawn: int
    length: int
    corridor: Squares
    """Every square on a shortest path."""
    delaying: Walls
    """The walls that fit and lengthen the path, without sealing it."""
    sealing: Walls


class Threats(NamedTuple):
    """What one legal wall can do to a route."""

    worst: int
    second: int
    walls: int
    total: int
    best_gain: int
    """The most that a wall delays this pawn beyond what it delays the other."""
    worst_walls: Walls


@kernel
def within(tables: Tables, steps: int) -> Squares:
    return Squares(tables.even[np.uint64(steps)], tables.odd[np.uint64(steps)])


@kernel
def _measure(tables: Tables, gaps: Gaps, pawn: Squares) -> int:
    """The pawn's distance. Floods from the goal until two steps past it, as far as a jump goes."""
    reached, steps, length = exits(gaps), 1, 1
    while steps <= length + 2 and steps < FIRST_WALL:
        tables.even[np.uint64(steps)], tables.odd[np.uint64(steps)] = reached
        length += not meet(reached, pawn)
        reached, steps = spread(reached, gaps), steps + 1
    return length


@kernel
def _place(walls: Walls, pawn: int) -> int:
    mixed = (walls.horizontal ^ walls.horizontal >> 29) * MIXERS[0] + np.uint64(pawn) ^ walls.vertical
    return int(np.int64((mixed ^ mixed >> 32) * MIXERS[1] >> 64 - SURVEY_BITS))


@lean_kernel
def expect(surveys: Surveys, walls: Walls, pawn: int) -> None:
    """Start to fetch a survey that will soon be wanted."""
    prefetch(surveys, _place(walls, pawn))


@lean_kernel
def expect_next(surveys: Surveys, states: States, index: int) -> None:
    for seat in range(2):
        walls, pawn = seen_by(states[min(index + 1, len(states) - 1)], seat)
        expect(surveys, walls, pawn)


@lean_kernel
def recall(surveys: Surveys, walls: Walls, pawn: int) -> Survey:
    """It is blank if the cache had another in its place, and the next call may take that place again."""
    survey = surveys[np.uint64(_place(walls, pawn))]
    if (
        survey.horizontal ^ walls.horizontal
        | survey.vertical ^ walls.vertical
        | np.uint64(survey.pawn != pawn)
    ):
        survey.horizontal, survey.vertical, survey.pawn = walls.horizontal, walls.vertical, pawn
        survey.length = survey.area = 0
    return survey


@kernel
def _fill(survey: Survey, tables: Tables, length: int) -> None:
    """`tables` holds the distances among the survey's walls."""
    walls, pawn = Walls(survey.horizontal, survey.vertical), int(np.int64(survey.pawn))
    gaps = find_gaps(walls.horizontal, walls.vertical)
    corridor = front = path = tip = only(pawn)
    for steps in range(length - 1, 0, -1):
        nearer = within(tables, steps)
        front = both(spread(front, gaps), nearer)
        tip = lowest_square(both(spread(tip, gaps), nearer))
        corridor, path = either(corridor, front), either(path, tip)

    store(survey.delays, 0, 0)
    store(survey.delays, SLOTS, 0)
    # A wall that delays cuts every shortest path, so only the walls across one of them need a trial.
    untried, longest = common(walls_across(path, gaps), fitting(walls)), 0
    while any_wall(untried):
        trials, count, untried = take_trials(untried)
        lengths = trial_lengths(walls, only(pawn), trials)
        for element in range(count):
            new_length = byte_at(lengths, element)
            sealed = -(new_length == SEALED) & SEALED
            survey.delays[np.uint64(byte_at(trials, element))] = new_length - length | sealed
            longest = max(longest, new_length - length & ~sealed)
    survey.corridor[0], survey.corridor[1] = corridor
    survey.length, survey.longest_delay = length, longest


@lean_kernel
def surveyed(surveys: Surveys, spare: Tables, walls: Walls, pawn: int) -> Survey:
    survey = recall(surveys, walls, pawn)
    if not survey.length:
        _fill(survey, spare, _measure(spare, find_gaps(walls.horizontal, walls.vertical), only(pawn)))
    return survey


@lean_kernel
def delaying_more(delays: NDArray[np.uint8], steps: int) -> Walls:
    return Walls(bytes_above(load(delays, 0), steps), bytes_above(load(delays, SLOTS), steps))


@lean_kernel
def find_route(surveys: Surveys, tables: Tables, walls: Walls, pawn: int, try_walls: bool) -> Route:
    gaps, survey = find_gaps(walls.horizontal, walls.vertical), recall(surveys, walls, pawn)
    length = _measure(tables, gaps, only(pawn))
    if not survey.length:
        _fill(survey, tables, length)
    for first in (0, SLOTS):
        store(tables.delays, first, load(survey.delays, first) & -np.int64(try_walls))
    sealing = delaying_more(tables.delays, SEALED - 1)
    delaying = without(delaying_more(tables.delays, 0), sealing)
    return Route(
        walls, gaps, pawn, length, Squares(survey.corridor[0], survey.corridor[1]), delaying, sealing
    )


@kernel
def corridor_at(tables: Tables, route: Route, steps: int) -> Squares:
    """The squares on shortest paths that lie exactly `steps` from the goal."""
    return both(route.corridor, outside(within(tables, steps), within(tables, steps - 1)))


@kernel
def steps_from(tables: Tables, route: Route, square: int) -> int:
    """The distance to the goal from a square that the pawn can move to."""
    if square >= LAST * SIZE:
        return 0
    steps, target = max(route.length - 2, 1), only(square)
    while steps < route.length + 2 and not meet(within(tables, steps), target):
        steps += 1
    return steps


@kernel
def find_threats(tables: Tables, route: Route, other_tables: Tables) -> Threats:
    worst = second = count = total = best_gain = 0
    worst_walls, remaining, margin = Walls(NONE, NONE), route.delaying, margin_of(route.walls)
    while any_wall(remaining):
        wall, remaining = take_wall(remaining)
        delay = np.int64(tables.delays[wall])
        other_delay = np.int64(other_tables.delays[wall_seen_by(wall, 1, margin)])
        if other_delay == SEALED:
            continue
        count, total = count + 1, total + int(delay)
        best_gain = max(best_gain, int(delay - other_delay))
        if delay >= worst:
            worst_walls = with_wall(worst_walls if delay == worst else Walls(NONE, NONE), wall)
        worst, second = max(worst, int(delay)), max(second, min(worst, int(delay)))
    return Threats(worst, second, count, total, best_gain, worst_walls)


@kernel
def with_worst(route: Route, threats: Threats) -> Walls:
    """The walls once the first of the most delaying ones stands. There must be one."""
    return with_wall(route.walls, take_wall(threats.worst_walls)[0])
