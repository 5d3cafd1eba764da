"""One pawn's way to its goal: its shortest paths, and what each wall would do to them."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gbdtbots.environments.quoridor.paths import (
    SEALED,
    Gaps,
    Squares,
    both,
    byte_at,
    either,
    exits,
    find_gaps,
    meet,
    only,
    outside,
    spread,
    take_trials,
    trial_lengths,
    walls_across,
)
from gbdtbots.environments.quoridor.state import FIRST_WALL, FLIP_WALL, LAST, SIZE, WALLS
from gbdtbots.environments.quoridor.walls import (
    NONE,
    ONE,
    Walls,
    any_wall,
    common,
    fitting,
    take_wall,
    with_wall,
)
from gbdtbots.game import kernel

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
    return Squares(tables.even[steps], tables.odd[steps])


@kernel
def _measure(tables: Tables, gaps: Gaps, pawn: Squares) -> int:
    """The pawn's distance. Floods from the goal until two steps past it, as far as a jump goes."""
    reached, steps, length = exits(gaps), 1, 1
    while steps <= length + 2 and steps < FIRST_WALL:
        tables.even[steps], tables.odd[steps] = reached
        length += not meet(reached, pawn)
        reached, steps = spread(reached, gaps), steps + 1
    return length


@kernel
def find_route(tables: Tables, walls: Walls, pawn: int, try_walls: bool) -> Route:
    gaps = find_gaps(walls.horizontal, walls.vertical)
    corridor = front = path = tip = only(pawn)
    length = _measure(tables, gaps, tip)
    for steps in range(length - 1, 0, -1):
        nearer = within(tables, steps)
        front = both(spread(front, gaps), nearer)
        even, odd = both(spread(tip, gaps), nearer)
        tip = Squares(even & ~(even - ONE), NONE if even else odd & ~(odd - ONE))
        corridor, path = either(corridor, front), either(path, tip)

    for wall in range(WALLS):
        tables.delays[wall] = 0
    delaying = sealing = Walls(NONE, NONE)
    # A wall that delays cuts every shortest path, so only the walls across one of them need a trial.
    untried = common(walls_across(path, gaps), fitting(walls))
    while try_walls and any_wall(untried):
        trials, count, untried = take_trials(untried)
        lengths = trial_lengths(walls, pawn, trials)
        for element in range(count):
            wall, new_length = byte_at(trials, element), byte_at(lengths, element)
            if new_length == SEALED:
                tables.delays[wall], sealing = SEALED, with_wall(sealing, wall)
            elif new_length > length:
                tables.delays[wall], delaying = new_length - length, with_wall(delaying, wall)
    return Route(walls, gaps, pawn, length, corridor, delaying, sealing)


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
    worst_walls, remaining = Walls(NONE, NONE), route.delaying
    while any_wall(remaining):
        wall, remaining = take_wall(remaining)
        delay, other_delay = np.int64(tables.delays[wall]), np.int64(other_tables.delays[wall ^ FLIP_WALL])
        if other_delay == SEALED:
            continue
        count, total = count + 1, total + int(delay)
        best_gain = max(best_gain, int(delay - other_delay))
        if delay >= worst:
            worst_walls = with_wall(worst_walls if delay == worst else Walls(NONE, NONE), wall)
        worst, second = max(worst, int(delay)), max(second, min(worst, int(delay)))
    return Threats(worst, second, count, total, best_gain, worst_walls)


@kernel
def route_after_worst(tables: Tables, route: Route, threats: Threats) -> Route:
    """The route once the first of its most delaying walls stands, or as it is where no wall delays."""
    walls = with_wall(route.walls, take_wall(threats.worst_walls)[0]) if threats.worst else route.walls
    return find_route(tables, walls, route.pawn, threats.worst > 0)
