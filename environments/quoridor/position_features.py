"""What the value model sees. The mover always heads north, and delays count only while they can be caused."""

import numpy as np

from gbdtbots.environments.quoridor.columns import OPPONENT, OWN, SIGNED, Columns
from gbdtbots.environments.quoridor.paths import (
    SEALED,
    Squares,
    both,
    count_squares,
    either,
    exits,
    first_square,
    flip_square,
    flip_squares,
    length_avoiding,
    only,
    reachable,
    seen_by,
    slots_around,
    walls_across,
)
from gbdtbots.environments.quoridor.routes import (
    Route,
    Surveys,
    Tables,
    Threats,
    corridor_at,
    expect,
    expect_next,
    find_route,
    find_threats,
    recall,
    steps_from,
    surveyed,
    with_worst,
    within,
)
from gbdtbots.environments.quoridor.rules import MOST_PAWN_MOVES, list_pawn_moves
from gbdtbots.environments.quoridor.state import LAST, MAX_PLIES, SIZE
from gbdtbots.environments.quoridor.walls import NONE, any_wall, common, fitting, frame, margin_of, without
from gbdtbots.game import Codes, States, count_bits, kernel
from gbdtbots.kernels.compiling import lean_kernel

PLIES_LEFT_CAP = 40
NO_DETOUR = 60
LARGEST_CODE = 255

_columns = Columns()
_add, _pair = _columns.add, _columns.add_pair
PATH = _pair("path", "Steps that {} needs to finish")
LEAD = _add("lead", "Steps by which the mover leads the race", SIGNED)
STOCK = _pair("stock", "Walls that {} has left")
STOCK_LEAD = _add("stock_lead", "How many more walls the mover has than the opponent", SIGNED)
MATERIAL_LEAD = _add("material_lead", "The mover's lead in steps, counting each spare wall as two", SIGNED)
USABLE_LEAD = _add(
    "usable_lead", "The mover's lead in steps, counting each wall that can still block as two", SIGNED
)
LEAD_IF_WALLED = _add("lead_if_walled", "The mover's lead in steps after the opponent's best wall", SIGNED)
LEAD_IF_WALLING = _add("lead_if_walling", "The mover's lead in steps after placing the best wall", SIGNED)
LEAD_AFTER_WALLS = _add(
    "lead_after_walls", "The mover's lead in steps if both place their two best walls", SIGNED
)
LEAD_IF_LATE = _add("lead_if_late", "The mover's lead in steps if both wall at the last moment", SIGNED)
ROW = _pair("row", "Rows that {} has advanced")
COLUMN = _pair("column", "The column that {} stands in (0 is a)")
WINDING = _pair("winding", "Steps that {} must waste in going round walls")
WALLS_AHEAD = _pair("walls_ahead", "Walls lying across the board ahead of {}")
FENCES_AHEAD = _pair("fences_ahead", "Walls running along the board ahead of {}")
ROWS_APART = _add("rows_apart", "Rows until the pawns pass each other", SIGNED)
COLUMNS_APART = _add("columns_apart", "Columns between the pawns")
PAWN_DISTANCE = _add("pawn_distance", "Steps between the pawns, walls aside")
JUMP_PARITY = _add("jump_parity", "Whether the mover gets the jump if the pawns meet (1 is yes)")
SHARED_SQUARES = _add("shared_squares", "Squares that both pawns may want to cross")
STRIDE = _pair("stride", "Steps that {} gains with the best pawn move", SIGNED)
FIRST_STEPS = _pair("first_steps", "Pawn moves that take {} nearer the goal")
CORRIDOR = _pair("corridor", "Squares on the shortest routes of {}")
NARROWS = _pair("narrows", "Squares that {} must cross to lose no time")
AREA = _pair("area", "Squares that {} can still reach")
EXITS = _pair("exits", "Goal squares open to {}")
DETOUR = _pair("detour", f"Extra steps for {{}} to go another way round ({NO_DETOUR} if there is none)")
SEALING_WALLS = _pair("sealing_walls", "Walls that are illegal because they would shut {} in")
CUTTING_WALLS = _pair("cutting_walls", "Walls that could be put across a shortest route of {}")
BLOCKABLE_STEPS = _pair("blockable_steps", "Steps ahead of {} that a wall can still block")
WORST_DELAY = _pair("worst_delay", "The most steps that one wall can cost {}")
SECOND_DELAY = _pair("second_delay", "Steps that the second worst wall would cost {}")
TWO_WALL_DELAY = _pair("two_wall_delay", "Steps that two walls in a row can cost {}")
LATE_DELAY = _pair("late_delay", "Steps that a wall at the last moment can cost {}")
DELAYING_WALLS = _pair("delaying_walls", "Places where a wall would slow {} down")
TOTAL_DELAY = _pair("total_delay", "Steps that all possible walls would cost {}, added up")
WORST_LOSS = _pair("worst_loss", "Steps of lead that {} can lose to one wall")
STEPS_TO_WORST = _pair("steps_to_worst", "Steps until {} reaches the most dangerous place for a wall")
EXPOSED_STEPS = _pair("exposed_steps", "Steps until no wall can slow {} down")
PLIES_LEFT = _add("plies_left", f"Moves until the game is drawn, up to {PLIES_LEFT_CAP}")
POSITION_COLUMNS = tuple(_columns.features)


@lean_kernel
def _write_ways(surveys: Surveys, tables: Tables, route: Route, side: int, codes: Codes, index: int) -> None:
    survey = recall(surveys, route.walls, route.pawn)
    if not survey.area:
        area = reachable(route.gaps, route.pawn)
        far_half = both(route.corridor, within(tables, route.length // 2))
        detour = length_avoiding(route.gaps, only(route.pawn), far_half)
        survey.area, survey.exits = count_squares(area), count_squares(both(area, exits(route.gaps)))
        survey.detour = NO_DETOUR if detour == SEALED else detour - route.length
    codes[PATH + side, index] = route.length
    row, margin = route.pawn // SIZE, margin_of(route.walls)
    codes[ROW + side, index] = row - margin
    codes[COLUMN + side, index] = route.pawn % SIZE - margin // 2
    codes[CORRIDOR + side, index] = count_squares(route.corridor)
    codes[AREA + side, index] = survey.area
    codes[EXITS + side, index] = survey.exits
    codes[DETOUR + side, index] = survey.detour
    cutting = common(walls_across(route.corridor, route.gaps), fitting(route.walls))
    codes[WINDING + side, index] = route.length + row - LAST
    codes[WALLS_AHEAD + side, index] = count_bits(route.walls.horizontal >> LAST * row)
    codes[FENCES_AHEAD + side, index] = count_bits(without(route.walls, frame(margin)).vertical >> LAST * row)
    codes[CUTTING_WALLS + side, index] = count_bits(cutting.horizontal) + count_bits(cutting.vertical)
    codes[SEALING_WALLS + side, index] = count_bits(route.sealing[0]) + count_bits(route.sealing[1])


@lean_kernel
def _write_steps(
    tables: Tables, route: Route, threats: Threats, side: int, armed: int, codes: Codes, index: int
) -> int:
    """Returns the last square of the way from which a wall can still delay the pawn, or else its own."""
    worst_slots = threats.worst_walls.horizontal | threats.worst_walls.vertical
    delaying_slots = route.delaying.horizontal | route.delaying.vertical
    placeable = without(fitting(route.walls), route.sealing)
    narrows = steps_to_worst = exposed_steps = blockable = 0
    last_chance, nearer = route.pawn, Squares(NONE, NONE)
    for steps in range(1, route.length + 1):
        squares = corridor_at(tables, route, steps)
        corners = slots_around(squares)
        across = common(walls_across(either(squares, nearer), route.gaps), placeable)
        narrows += count_squares(squares) == 1
        blockable += any_wall(across)
        steps_to_worst = route.length - steps if corners & worst_slots else steps_to_worst
        exposed_steps = max(exposed_steps, route.length - steps + 1 if corners & delaying_slots else 0)
        if last_chance == route.pawn and any_wall(common(across, route.delaying)):
            last_chance = first_square(squares)
        nearer = squares
    codes[NARROWS + side, index] = narrows
    codes[BLOCKABLE_STEPS + side, index] = blockable
    codes[STEPS_TO_WORST + side, index] = armed * steps_to_worst
    codes[EXPOSED_STEPS + side, index] = armed * exposed_steps
    return last_chance


@lean_kernel
def _write_threats(
    surveys: Surveys, scratch: Tables, route: Route, side: int, enemy_stock: int, codes: Codes, index: int
) -> None:
    tables, spare, armed = scratch[side], scratch[2], min(enemy_stock, 1)
    threats = find_threats(tables, route, scratch[1 - side])
    expect(surveys, with_worst(route, threats), route.pawn)
    last_chance = _write_steps(tables, route, threats, side, armed, codes, index)
    expect(surveys, route.walls, last_chance)
    two_wall_delay = late_delay = threats.worst
    if enemy_stock > 1 and threats.worst:
        two_wall_delay += surveyed(surveys, spare, with_worst(route, threats), route.pawn).longest_delay
    if armed and last_chance != route.pawn:
        late_delay = max(late_delay, surveyed(surveys, spare, route.walls, last_chance).longest_delay)
    codes[WORST_DELAY + side, index] = armed * threats.worst
    codes[SECOND_DELAY + side, index] = armed * threats.second
    codes[TWO_WALL_DELAY + side, index] = armed * two_wall_delay
    codes[LATE_DELAY + side, index] = armed * late_delay
    codes[DELAYING_WALLS + side, index] = armed * threats.walls
    codes[TOTAL_DELAY + side, index] = armed * min(threats.total, LARGEST_CODE)
    codes[WORST_LOSS + side, index] = armed * threats.best_gain


@lean_kernel
def _write_leads(codes: Codes, index: int) -> None:
    """Trees cannot add, so they are given the sums that matter, made from the other columns."""
    code = codes[:, index]
    lead = SIGNED + code[PATH + OPPONENT] - code[PATH + OWN]
    stock_lead = np.int64(code[STOCK + OWN]) - code[STOCK + OPPONENT]
    own_usable = min(code[STOCK + OWN], 2 * code[BLOCKABLE_STEPS + OPPONENT])
    opponent_usable = min(code[STOCK + OPPONENT], 2 * code[BLOCKABLE_STEPS + OWN])
    code[LEAD] = lead
    code[STOCK_LEAD] = SIGNED + stock_lead
    code[MATERIAL_LEAD] = lead + 2 * stock_lead
    code[USABLE_LEAD] = lead + 2 * (own_usable - opponent_usable)
    code[LEAD_IF_WALLED] = lead - code[WORST_LOSS + OWN]
    code[LEAD_IF_WALLING] = lead + code[WORST_LOSS + OPPONENT]
    code[LEAD_AFTER_WALLS] = lead + code[TWO_WALL_DELAY + OPPONENT] - code[TWO_WALL_DELAY + OWN]
    code[LEAD_IF_LATE] = lead + code[LATE_DELAY + OPPONENT] - code[LATE_DELAY + OWN]


@kernel
def write_position_features(states: States, surveys: Surveys, scratch: Tables, codes: Codes) -> None:
    """`scratch` holds three records of tables."""
    destinations = np.empty(MOST_PAWN_MOVES, np.int32)
    for index in range(len(states)):
        expect_next(surveys, states, index)
        state = states[index]
        mover = state.ply & 1
        stocks = int(np.int64(state.stocks[mover])), int(np.int64(state.stocks[1 - mover]))
        walls, pawn = seen_by(state, mover)
        opponent_walls, opponent_pawn = seen_by(state, 1 - mover)
        margin = margin_of(walls)
        own = find_route(surveys, scratch[OWN], walls, pawn, stocks[OWN] + stocks[OPPONENT] > 0)
        opponent = find_route(
            surveys, scratch[OPPONENT], opponent_walls, opponent_pawn, stocks[OWN] + stocks[OPPONENT] > 0
        )

        for side in range(2):
            route, other = (own, opponent) if side == OWN else (opponent, own)
            _write_ways(surveys, scratch[side], route, side, codes, index)
            _write_threats(surveys, scratch, route, side, stocks[1 - side], codes, index)

            stride, first_steps = -2, 0
            for move in range(
                list_pawn_moves(route.walls, route.pawn, flip_square(other.pawn, margin), destinations, 0)
            ):
                saved = route.length - steps_from(scratch[side], route, int(np.int64(destinations[move])))
                stride, first_steps = max(stride, saved), first_steps + (saved > 0)
            codes[STRIDE + side, index] = SIGNED + stride
            codes[FIRST_STEPS + side, index] = first_steps
            codes[STOCK + side, index] = stocks[side]

        rows_apart = LAST + margin - opponent_pawn // SIZE - pawn // SIZE
        columns_apart = abs(opponent_pawn % SIZE - pawn % SIZE)
        _write_leads(codes, index)
        codes[ROWS_APART, index] = SIGNED + rows_apart
        codes[COLUMNS_APART, index] = columns_apart
        codes[PAWN_DISTANCE, index] = abs(rows_apart) + columns_apart
        codes[JUMP_PARITY, index] = rows_apart + columns_apart & 1
        codes[SHARED_SQUARES, index] = count_squares(
            both(own.corridor, flip_squares(opponent.corridor, margin))
        )
        codes[PLIES_LEFT, index] = min(MAX_PLIES - state.ply, PLIES_LEFT_CAP)
