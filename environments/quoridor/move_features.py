"""What the policy model sees of each legal move. The mover always heads north."""

import numpy as np
from numpy.typing import NDArray

from gbdtbots.environments.quoridor.columns import OPPONENT, OWN, SIGNED, Columns
from gbdtbots.environments.quoridor.paths import SEALED, flip_square, seen_by, slots_around, walls_across
from gbdtbots.environments.quoridor.routes import (
    Route,
    Surveys,
    Tables,
    Threats,
    delaying_more,
    expect,
    expect_next,
    find_route,
    find_threats,
    steps_from,
    surveyed,
    with_worst,
)
from gbdtbots.environments.quoridor.state import FIRST_WALL, LAST, MOVE_COUNT, SIZE, SLOTS, WALLS
from gbdtbots.environments.quoridor.walls import (
    NONE,
    Walls,
    any_wall,
    clashing,
    common,
    contacts,
    flip_walls,
    heighten,
    margin_of,
    take_wall,
    wall_seen_by,
    widen,
    with_wall,
    without,
)
from gbdtbots.game import Codes, Moves, States, kernel
from gbdtbots.kernels.bit_vectors import PICK_WIDTH, load, pick, shift_in, store
from gbdtbots.kernels.compiling import lean_kernel

FARTHEST = 3
FORBIDS = 60

_columns = Columns()
_add, _pair = _columns.add, _columns.add_pair
# The same for every move of a position.
PATH = _pair("path", "Steps that {} needs to finish")
STOCK = _pair("stock", "Walls that {} has left")
WORST_DELAY = _pair("worst_delay", "The most steps that one wall can cost {}")
LEAD = _add("lead", "Steps by which the mover leads the race", SIGNED)
BEST_GAIN = _add("best_gain", "Steps of lead that the mover's best wall would gain")
ROWS_APART = _add("rows_apart", "Rows until the pawns pass each other", SIGNED)
JUMP_PARITY = _add("jump_parity", "Whether the mover gets the jump if the pawns meet (1 is yes)")
CONTEXT_COLUMNS = len(_columns.features)
# Where the move goes.
KIND = _add("kind", "The kind of move (0 pawn, 1 wall across, 2 wall along)")
ROW = _add("row", "How far up the board it is, in half squares")
OFF_CENTRE = _add("off_centre", "How far from the middle column it is, in half squares")
AHEAD = _pair("ahead", "How far ahead of {} it is, in half squares", SIGNED)
ASIDE = _pair("aside", "How far to the side of {} it is, in half squares")
PLACE_COLUMNS = len(_columns.features)
# What it does. For a pawn move, all but the changes and the gain are zero.
PATH_CHANGE = _pair("path_change", "Steps that it adds to the route of {}", SIGNED)
GAIN = _add("gain", "Steps of lead that it gains", SIGNED)
CUTS = _pair("cuts", "Whether it cuts a shortest route of {} (1 is yes)")
NEARNESS = _pair("nearness", f"How close it is to the route of {{}} ({FARTHEST} is touching)")
PREVENTS = _pair("prevents", "Steps that it saves {} by taking the place of another wall")
PREVENTS_WORST = _add("prevents_worst", "Whether it rules out the mover's worst threat (1 is yes)")
FOLLOW_UP = _pair(
    "follow_up", f"Steps that it costs {{}} together with the worst wall ({FORBIDS} if it makes that illegal)"
)
TOUCHES = _add("touches", "Points at which it touches a wall or the edge")
EXTENDS = _add("extends", "Whether it lengthens a wall (1 is yes)")
MOVE_COLUMNS = tuple(_columns.features)
COLUMN_COUNT = len(MOVE_COLUMNS)

WALLS_AT = 96
"""A table has the squares, a gap, and then the walls, so that two rows of slots fill one `pick`."""
TABLE_WIDTH = WALLS_AT + WALLS


def _places() -> NDArray[np.uint8]:
    """[3, move]: each move's kind, and its row and column in half squares."""
    squares, walls = np.arange(WALLS_AT), np.arange(WALLS)
    of_pawns = [0 * squares, 2 * (squares // SIZE), 2 * (squares % SIZE)]
    of_walls = [1 + walls // SLOTS, 2 * (walls % SLOTS // LAST) + 1, 2 * (walls % LAST) + 1]
    return np.hstack([of_pawns, of_walls]).astype(np.uint8)


PLACES = _places()


@lean_kernel
def _mark(table: Codes, column: int, walls: Walls) -> None:
    """Add one for each of these walls."""
    codes = table[column]
    for start, slots in ((WALLS_AT, walls.horizontal), (WALLS_AT + SLOTS, walls.vertical)):
        store(codes, start, load(codes, start) + shift_in(0, slots))  # no code is large enough to carry


@lean_kernel
def _tabulate_route(
    surveys: Surveys, scratch: Tables, route: Route, threats: Threats, side: int, table: Codes
) -> None:
    tables, spare, margin = scratch[side], scratch[2], margin_of(route.walls)
    across, near = walls_across(route.corridor, route.gaps), slots_around(route.corridor)
    _mark(table, CUTS + side, flip_walls(across, margin) if side else across)
    for _ in range(FARTHEST):
        _mark(table, NEARNESS + side, flip_walls(Walls(near, near), margin) if side else Walls(near, near))
        near = widen(near) | heighten(near)

    remaining = route.delaying
    while any_wall(remaining):
        wall, remaining = take_wall(remaining)
        delay, move = tables.delays[wall], WALLS_AT + wall_seen_by(wall, side, margin)
        table[PATH_CHANGE + side, move] += delay
        table[GAIN, move] += delay if side else -delay
        rivals = clashing(with_wall(Walls(NONE, NONE), wall))
        while any_wall(rivals):
            rival, rivals = take_wall(rivals)
            move = WALLS_AT + wall_seen_by(rival, side, margin)
            table[PREVENTS + side, move] = max(table[PREVENTS + side, move], delay * (rival != wall))

    if threats.worst:
        delays = surveyed(surveys, spare, with_worst(route, threats), route.pawn).delays
        remaining = delaying_more(delays, 0)
        while any_wall(remaining):
            wall, remaining = take_wall(remaining)
            delay, move = delays[wall], WALLS_AT + wall_seen_by(wall, side, margin)
            table[FOLLOW_UP + side, move] = FORBIDS if delay == SEALED else delay


@lean_kernel
def _tabulate_shapes(walls: Walls, worst_walls: Walls, table: Codes) -> None:
    for touching in contacts(walls):
        _mark(table, TOUCHES, touching)
    _mark(table, EXTENDS, Walls(widen(widen(walls.horizontal)), heighten(heighten(walls.vertical))))
    preventing = without(clashing(worst_walls), worst_walls)
    while any_wall(worst_walls):
        wall, worst_walls = take_wall(worst_walls)
        preventing = common(preventing, clashing(with_wall(Walls(NONE, NONE), wall)))
    _mark(table, PREVENTS_WORST, preventing)


@lean_kernel
def _tabulate_places(pawn: int, other: int, table: Codes) -> None:
    rows, columns = PLACES[1], PLACES[2]
    for side in range(2):
        square = other if side else pawn
        ahead, aside = table[AHEAD + side], table[ASIDE + side]
        row, column, heading = rows[square], columns[square], 1 - 2 * side
        for move in range(TABLE_WIDTH):
            ahead[move] = SIGNED + heading * (rows[move] - row)
        for move in range(TABLE_WIDTH):
            aside[move] = max(columns[move], column) - min(columns[move], column)


@lean_kernel
def _copy_out(table: Codes, seen_moves: Codes, count: int, codes: Codes, start: int) -> None:
    for column in range(CONTEXT_COLUMNS):
        codes[column, start : start + count] = table[column, 0]
    listed, rows = 0, codes.shape[1]
    while listed < count:
        first, end = seen_moves[listed] // PICK_WIDTH * PICK_WIDTH, listed + 1
        if start + listed + PICK_WIDTH > rows:
            for column in range(CONTEXT_COLUMNS, COLUMN_COUNT):
                codes[column, start + listed] = table[column, seen_moves[listed]]
        else:
            # Moves that lie together in the table go at once. Later moves overwrite what spills over.
            while end < min(count, listed + PICK_WIDTH) and seen_moves[end] ^ first < PICK_WIDTH:
                end += 1
            for column in range(CONTEXT_COLUMNS, COLUMN_COUNT):
                pick(
                    table,
                    column * TABLE_WIDTH + first,
                    seen_moves,
                    listed,
                    codes,
                    column * rows + start + listed,
                )
        listed = end


@kernel
def write_move_features(
    states: States,
    offsets: NDArray[np.int32],
    moves: Moves,
    surveys: Surveys,
    scratch: Tables,
    table: Codes,
    codes: Codes,
) -> None:
    """Works out every move's codes in `table`, which `blank_table` gives, and copies the listed ones."""
    seen_moves = np.zeros(MOVE_COUNT + PICK_WIDTH, np.uint8)
    effects = table[PLACE_COLUMNS:].reshape(-1)
    for index in range(len(states)):
        expect_next(surveys, states, index)
        state = states[index]
        mover = state.ply & 1
        stock, opponent_stock = state.stocks[mover], state.stocks[1 - mover]
        walls, pawn = seen_by(state, mover)
        opponent_walls, opponent_pawn = seen_by(state, 1 - mover)
        margin = margin_of(walls)
        other = flip_square(opponent_pawn, margin)
        own = find_route(surveys, scratch[OWN], walls, pawn, stock + opponent_stock > 0)
        opponent = find_route(
            surveys, scratch[OPPONENT], opponent_walls, opponent_pawn, stock + opponent_stock > 0
        )
        dangers = find_threats(scratch[OWN], own, scratch[OPPONENT])
        chances = find_threats(scratch[OPPONENT], opponent, scratch[OWN])
        expect(surveys, with_worst(own, dangers), pawn)
        expect(surveys, with_worst(opponent, chances), opponent_pawn)

        table[PATH + OWN, 0], table[PATH + OPPONENT, 0] = own.length, opponent.length
        table[STOCK + OWN, 0], table[STOCK + OPPONENT, 0] = stock, opponent_stock
        table[WORST_DELAY + OWN, 0] = dangers.worst if opponent_stock else 0
        table[WORST_DELAY + OPPONENT, 0] = chances.worst if stock else 0
        table[LEAD, 0] = SIGNED + opponent.length - own.length
        table[BEST_GAIN, 0] = chances.best_gain if stock else 0
        table[ROWS_APART, 0] = SIGNED + other // SIZE - pawn // SIZE
        table[JUMP_PARITY, 0] = pawn + other & 1
        _tabulate_places(pawn, other, table)
        effects[:] = 0
        effects[: (GAIN + 1 - PATH_CHANGE) * TABLE_WIDTH] = SIGNED
        if stock:
            for side, (route, threats) in enumerate(((own, dangers), (opponent, chances))):
                _tabulate_route(surveys, scratch, route, threats, side, table)
            _tabulate_shapes(walls, dangers.worst_walls, table)

        for start in range(offsets[index], offsets[index + 1], MOVE_COUNT):
            count = min(offsets[index + 1] - start, MOVE_COUNT)
            for listed in range(count):
                move = int(np.int64(moves[start + listed]))
                if move >= FIRST_WALL:
                    seen_moves[listed] = WALLS_AT + wall_seen_by(move - FIRST_WALL, mover, margin)
                    continue
                seen_moves[listed] = square = flip_square(move, margin) if mover else move
                change = steps_from(scratch[OWN], own, square) - own.length
                table[PATH_CHANGE + OWN, square], table[GAIN, square] = SIGNED + change, SIGNED - change
            _copy_out(table, seen_moves, count, codes, start)


def blank_table(margin: int) -> Codes:
    """[column, move], with the columns that no position changes filled in."""
    table = np.zeros((COLUMN_COUNT, TABLE_WIDTH), np.uint8)
    table[KIND], table[ROW] = PLACES[0], PLACES[1] - 2 * margin
    table[OFF_CENTRE] = abs(PLACES[2].astype(int) - LAST)
    return table
