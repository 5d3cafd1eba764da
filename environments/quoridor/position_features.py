"""What the value model sees. The mover always heads north, and delays count only while they can be caused."""

import numpy as np

from gbdtbots.environments.quoridor.columns import OPPONENT, OWN, SIGNED, Columns
from gbdtbots.environments.quoridor.paths import (
    SEALED,
    both,
    count_squares,
    exits,
    flip_square,
    flip_squares,
    length_avoiding,
    reachable,
    seen_by,
    slots_around,
)
from gbdtbots.environments.quoridor.routes import (
    Route,
    Tables,
    corridor_at,
    find_threats,
    steps_from,
    survey,
    survey_after_worst,
    within,
)
from gbdtbots.environments.quoridor.rules import MOST_PAWN_MOVES, list_pawn_moves
from gbdtbots.environments.quoridor.state import LAST, MAX_PLIES, SIZE, SLOTS
from gbdtbots.environments.quoridor.walls import ONE, any_wall, take_wall
from gbdtbots.game import Codes, States, count_bits, kernel
from gbdtbots.game.compiled import lean_kernel

PLIES_LEFT_CAP = 40
NO_DETOUR = 60
LARGEST_CODE = 255

_columns = Columns()
_add, _pair = _columns.add, _columns.add_pair
PATH = _pair("path", "Steps on the shortest path of {}")
LEAD = _add("lead", "The opponent's path less the mover's", SIGNED)
STOCK = _pair("stock", "Walls that {} has left")
STOCK_LEAD = _add("stock_lead", "The mover's walls less the opponent's", SIGNED)
MATERIAL_LEAD = _add("material_lead", "The lead, with each wall in stock worth two steps", SIGNED)
LEAD_IF_WALLED = _add("lead_if_walled", "The lead after the opponent's best wall", SIGNED)
LEAD_IF_WALLING = _add("lead_if_walling", "The lead after the mover's best wall", SIGNED)
LEAD_AFTER_WALLS = _add("lead_after_walls", "The lead after both sides' two-wall delays", SIGNED)
ROW = _pair("row", "Rows that {} has advanced")
COLUMN = _pair("column", "The column of {}, from a")
ROWS_APART = _add("rows_apart", "Rows by which the opponent's pawn is ahead of the mover's", SIGNED)
COLUMNS_APART = _add("columns_apart", "Columns between the pawns")
PAWN_DISTANCE = _add("pawn_distance", "Rows plus columns between the pawns")
JUMP_PARITY = _add("jump_parity", "1 if the mover gets the jump when the pawns walk into each other")
SHARED_SQUARES = _add("shared_squares", "Squares on shortest paths of both pawns")
STRIDE = _pair("stride", "Steps saved by the best pawn move of {}, jumps included", SIGNED)
FIRST_STEPS = _pair("first_steps", "Pawn moves of {} that shorten its path")
CORRIDOR = _pair("corridor", "Squares on any shortest path of {}")
NARROWS = _pair("narrows", "Squares on every shortest path of {}")
AREA = _pair("area", "Squares that {} can reach short of its goal")
EXITS = _pair("exits", "Goal squares that {} can enter")
DETOUR = _pair("detour", f"Extra steps for {{}} to avoid the far half of its paths; {NO_DETOUR} if it cannot")
SEALING_WALLS = _pair("sealing_walls", "Walls that fit but would leave {} no path")
WORST_DELAY = _pair("worst_delay", "The most steps that one wall can add for {}")
SECOND_DELAY = _pair("second_delay", "Steps that the second worst wall adds for {}")
TWO_WALL_DELAY = _pair("two_wall_delay", "Steps added for {} by the worst wall and the worst that can follow")
DELAYING_WALLS = _pair("delaying_walls", "How many walls can delay {}")
TOTAL_DELAY = _pair("total_delay", "The delays of all those walls for {}, summed")
WORST_LOSS = _pair("worst_loss", "The most that one wall can delay {} beyond what it delays the other pawn")
STEPS_TO_WORST = _pair("steps_to_worst", "Steps until {} stands beside its worst wall")
EXPOSED_STEPS = _pair("exposed_steps", "Steps until {} has passed every wall that can delay it")
PLIES_LEFT = _add("plies_left", f"Plies until the draw, up to {PLIES_LEFT_CAP}")
WALL_BITS = len(_columns.features)
for _letter, _orientation in ("h", "horizontal"), ("v", "vertical"):
    for _slot in range(SLOTS):
        _place = f"{'abcdefgh'[_slot % LAST]}{_slot // LAST + 1}"
        _add(f"wall_{_place}{_letter}", f"A {_orientation} wall at {_place}, counting rows from the mover")
POSITION_COLUMNS = tuple(_columns.features)


@kernel
def _longest_delay(tables: Tables, route: Route) -> int:
    longest, remaining = 0, route.delaying
    while any_wall(remaining):
        wall, remaining = take_wall(remaining)
        longest = max(longest, int(np.int64(tables.delays[wall])))
    return longest


@lean_kernel
def _write_ways(tables: Tables, route: Route, side: int, codes: Codes, index: int) -> None:
    area = reachable(route.gaps, route.pawn)
    far_half = both(route.corridor, within(tables, route.length // 2))
    detour = length_avoiding(route.gaps, route.pawn, far_half)
    codes[PATH + side, index] = route.length
    codes[ROW + side, index] = route.pawn // SIZE
    codes[COLUMN + side, index] = route.pawn % SIZE
    codes[CORRIDOR + side, index] = count_squares(route.corridor)
    codes[AREA + side, index] = count_squares(area)
    codes[EXITS + side, index] = count_squares(both(area, exits(route.gaps)))
    codes[DETOUR + side, index] = NO_DETOUR if detour == SEALED else detour - route.length
    codes[SEALING_WALLS + side, index] = count_bits(route.sealing[0]) + count_bits(route.sealing[1])


@lean_kernel
def _write_threats(
    scratch: Tables, route: Route, side: int, enemy_stock: int, codes: Codes, index: int
) -> tuple[int, int]:
    """Returns the worst loss to one wall, and the delay by two."""
    tables, spare = scratch[side], scratch[2]
    threats = find_threats(tables, route, scratch[1 - side])
    two_wall_delay = threats.worst
    if enemy_stock > 1 and threats.worst:
        two_wall_delay += _longest_delay(spare, survey_after_worst(spare, route, threats))

    worst_slots = threats.worst_walls.horizontal | threats.worst_walls.vertical
    delaying_slots = route.delaying.horizontal | route.delaying.vertical
    narrows = steps_to_worst = exposed_steps = 0
    for steps in range(1, route.length + 1):
        squares = corridor_at(tables, route, steps)
        corners = slots_around(squares)
        narrows += count_squares(squares) == 1
        steps_to_worst = route.length - steps if corners & worst_slots else steps_to_worst
        exposed_steps = max(exposed_steps, route.length - steps + 1 if corners & delaying_slots else 0)

    armed = min(enemy_stock, 1)
    codes[NARROWS + side, index] = narrows
    codes[WORST_DELAY + side, index] = armed * threats.worst
    codes[SECOND_DELAY + side, index] = armed * threats.second
    codes[TWO_WALL_DELAY + side, index] = armed * two_wall_delay
    codes[DELAYING_WALLS + side, index] = armed * threats.walls
    codes[TOTAL_DELAY + side, index] = armed * min(threats.total, LARGEST_CODE)
    codes[WORST_LOSS + side, index] = armed * threats.best_gain
    codes[STEPS_TO_WORST + side, index] = armed * steps_to_worst
    codes[EXPOSED_STEPS + side, index] = armed * exposed_steps
    return armed * threats.best_gain, armed * two_wall_delay


@kernel
def write_position_features(states: States, scratch: Tables, codes: Codes) -> None:
    """`scratch` holds three records of tables."""
    destinations = np.empty(MOST_PAWN_MOVES, np.int32)
    mover_walls = np.empty((2, len(states)), np.uint64)
    for index in range(len(states)):
        state = states[index]
        mover = state.ply & 1
        stocks = int(np.int64(state.stocks[mover])), int(np.int64(state.stocks[1 - mover]))
        walls, pawn = seen_by(state, mover)
        opponent_walls, opponent_pawn = seen_by(state, 1 - mover)
        own = survey(scratch[OWN], walls, pawn, stocks[OWN] + stocks[OPPONENT] > 0)
        opponent = survey(
            scratch[OPPONENT], opponent_walls, opponent_pawn, stocks[OWN] + stocks[OPPONENT] > 0
        )
        mover_walls[0, index], mover_walls[1, index] = walls

        lead = lead_after_walls = opponent.length - own.length
        for side in range(2):
            route, other = (own, opponent) if side == OWN else (opponent, own)
            _write_ways(scratch[side], route, side, codes, index)
            loss, two_wall_delay = _write_threats(scratch, route, side, stocks[1 - side], codes, index)
            sign = -1 if side == OWN else 1
            codes[LEAD_IF_WALLED if side == OWN else LEAD_IF_WALLING, index] = SIGNED + lead + sign * loss
            lead_after_walls += sign * two_wall_delay

            stride, first_steps = -2, 0
            for move in range(
                list_pawn_moves(route.walls, route.pawn, flip_square(other.pawn), destinations, 0)
            ):
                saved = route.length - steps_from(scratch[side], route, int(np.int64(destinations[move])))
                stride, first_steps = max(stride, saved), first_steps + (saved > 0)
            codes[STRIDE + side, index] = SIGNED + stride
            codes[FIRST_STEPS + side, index] = first_steps
            codes[STOCK + side, index] = stocks[side]

        rows_apart = LAST - opponent_pawn // SIZE - pawn // SIZE
        columns_apart = abs(opponent_pawn % SIZE - pawn % SIZE)
        stock_lead = stocks[OWN] - stocks[OPPONENT]
        codes[LEAD, index] = SIGNED + lead
        codes[STOCK_LEAD, index] = SIGNED + stock_lead
        codes[MATERIAL_LEAD, index] = SIGNED + lead + 2 * stock_lead
        codes[LEAD_AFTER_WALLS, index] = SIGNED + lead_after_walls
        codes[ROWS_APART, index] = SIGNED + rows_apart
        codes[COLUMNS_APART, index] = columns_apart
        codes[PAWN_DISTANCE, index] = abs(rows_apart) + columns_apart
        codes[JUMP_PARITY, index] = rows_apart + columns_apart & 1
        codes[SHARED_SQUARES, index] = count_squares(both(own.corridor, flip_squares(opponent.corridor)))
        codes[PLIES_LEFT, index] = min(MAX_PLIES - state.ply, PLIES_LEFT_CAP)

    for wall in range(2 * SLOTS):
        column, slots, slot = codes[WALL_BITS + wall], mover_walls[wall // SLOTS], wall % SLOTS
        for index in range(len(states)):
            column[index] = slots[index] >> slot & ONE
