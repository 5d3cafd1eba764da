"""Every Connect Four column against a slow version on sets of (column, row), both counted from 1."""

from itertools import product

import numpy as np

from gbdtbots.game import OVER, MoveLists
from gbdtbots.loading.discovery import load_game

GAME = load_game("connect_four")
GRID = set(product(range(1, 8), range(1, 7)))
ODD = {cell for cell in GRID if cell[1] % 2}
EVEN = GRID - ODD


def lines_along(*steps):
    lines = ({(x + dx * i, y + dy * i) for i in range(4)} for x, y in GRID for dx, dy in steps)
    return [line for line in lines if line <= GRID]


HORIZONTAL, DIAGONAL, VERTICAL = lines_along((1, 0)), lines_along((1, 1), (1, -1)), lines_along((0, 1))


def shifted(cells, rows):
    return {(x, y + rows) for x, y in cells} & GRID


def above(cells):
    return {(x, higher) for x, y in cells for higher in range(y + 1, 7)}


def threats(stones, empty):
    return {min(gaps) for line in HORIZONTAL + DIAGONAL + VERTICAL if len(gaps := line - stones) == 1} & empty


def open_lines(hostile):
    return [line for line in HORIZONTAL + DIAGONAL if not line & hostile]


def side_columns(stones, hostile, good, moves_next):
    empty = GRID - stones - hostile
    playable = empty - above(empty)
    mine, theirs = threats(stones, empty), threats(hostile, empty)
    blocked = above(theirs - good)
    alive = mine - shifted(theirs, 1) - blocked
    clear = mine - theirs - above(theirs)
    poisoned = playable & shifted(theirs, -1)
    safe = {cell for cell in playable - poisoned if not (theirs & playable) - {cell}}
    lines = open_lines(hostile)
    singles, pairs = ([line for line in lines if len(line & stones) == count] for count in (1, 2))
    good_lines = [line for line in lines if line - stones <= good]
    their_gaps = {
        cell for line in open_lines(stones) if not (line - hostile) & good for cell in line - hostile
    }
    vertical = {min(line - stones) for line in VERTICAL if len(line & stones) == 2 and not line & hostile}
    makers = vertical.union(*(line - stones for line in pairs))
    alternate = {(x, row) for x, y in playable for row in range(y + (not moves_next), 7, 2)}
    traps = shifted(theirs, -1) & empty
    columns = {
        "threats": mine,
        "odd_threats": mine & ODD,
        "even_threats": mine & EVEN,
        "playable_threats": mine & playable,
        "clear_odd_threats": clear & ODD,
        "clear_even_threats": clear & EVEN,
        "smothered_threats": mine & shifted(theirs, 1),
        "stacked_threats": (mine & shifted(mine, -1)) - above(theirs),
        "good_threat_columns": {x for x, _ in alive & good},
        "bad_threat_columns": {x for x, _ in alive - good},
        "safe_moves": safe,
        "poisoned_columns": poisoned,
        "spare_cells": empty - traps - above(traps),
        "vertical_pairs": vertical,
        "lines": lines,
        "horizontal_singles": [line for line in singles if line in HORIZONTAL],
        "diagonal_singles": [line for line in singles if line in DIAGONAL],
        "pairs": pairs,
        "horizontal_pairs": [line for line in pairs if line in HORIZONTAL],
        "diagonal_pairs": [line for line in pairs if line in DIAGONAL],
        "good_pairs": [line for line in pairs if line in good_lines],
        "good_diagonal_pairs": [line for line in pairs if line in good_lines and line in DIAGONAL],
        "bad_pairs": [line for line in pairs if not (line - stones) & good],
        "ready_pairs": [line for line in pairs if line & playable],
        "clear_pairs": [line for line in pairs if not line & above(theirs)],
        "threat_makers": makers,
        "threat_moves": makers & safe,
        "good_threat_moves": {
            cell for line in pairs for cell in line & safe if line - stones - {cell} <= good
        },
        "good_lines": good_lines,
        "low_good_lines": [line for line in good_lines if {y for _, y in line} <= {2, 3}],
        "clear_good_lines": [line for line in good_lines if not line & blocked],
        "unrefuted_lines": [line for line in good_lines if not line & above(their_gaps)],
        "contested_lines": [line for line in lines if line - stones <= (good | playable) - blocked],
        "follow_up_lines": [line for line in lines if line - stones <= alternate],
        "centre_stones": [x for x, _ in stones if x == 4],
        "inner_stones": [x for x, _ in stones if 3 <= x <= 5],
    }
    lowest = {f"lowest_threat_{x}": min((y for at, y in mine if at == x), default=7) - 1 for x in range(1, 8)}
    return {name: len(found) for name, found in columns.items()} | lowest


def both_sides(own, opponent):
    return {f"own_{name}": n for name, n in own.items()} | {
        f"opponent_{name}": n for name, n in opponent.items()
    }


def board_columns(own, opponent, seat, own_moves_next):
    good = EVEN if seat else ODD
    mine = side_columns(own, opponent, good, own_moves_next)
    theirs = side_columns(opponent, own, GRID - good, not own_moves_next)
    lead = {name: mine[name] - theirs[name] for name in mine}
    empty = GRID - own - opponent
    shared = threats(own, empty) & threats(opponent, empty)
    traps = shifted(threats(own, empty) | threats(opponent, empty), -1) & empty
    neutral = len(empty - traps - above(traps))
    heights = {f"height_{x}": sum(at == x for at, _ in own | opponent) for x in range(1, 8)}
    return {
        **both_sides(mine, theirs),
        **heights,
        **{
            f"stack_{x}": sum(2**y for at, y in own if at == x)
            + sum(2 ** (y - 1) for at, y in opponent if at == x)
            for x in range(1, 8)
        },
        **{f"lead_in_{name}": value for name, value in lead.items()},
        **{f"cell_{x}_{y}": ((x, y) in own) - ((x, y) in opponent) for x, y in GRID},
        "lead_in_open_lines": lead["lines"],
        "line_lead": lead["horizontal_singles"] + lead["diagonal_singles"] + 2 * lead["pairs"],
        "seat": seat,
        "ply": 42 - len(empty),
        "odd_columns": sum(height % 2 for height in heights.values()),
        "neutral_cells": neutral,
        "neutral_parity": neutral % 2,
        "shared_odd_threats": len(shared & ODD),
        "shared_even_threats": len(shared & EVEN),
        "safe_replies": theirs["safe_moves"],
    }


def move_columns(own, opponent, seat, cell):
    empty, good = GRID - own - opponent, EVEN if seat else ODD
    on_top = shifted({cell}, 1)

    def at_cell(stones, hostile, good, stones_after, hostile_after):
        lines = [line for line in open_lines(hostile) if cell in line]
        return {
            "threat_taken": cell in threats(stones, empty),
            "threat_above": len(on_top & threats(stones_after, empty)),
            "lines_here": len(lines),
            "started_lines_here": sum(len(line & stones) >= 1 for line in lines),
            "strong_lines_here": sum(len(line & stones) >= 2 for line in lines),
            "good_lines_here": sum(line - stones - {cell} <= good for line in lines if line & stones),
            "pairs_above": sum(
                len(line & stones_after) == 2 for line in open_lines(hostile_after) if line & on_top
            ),
        }

    after = own | {cell}
    return {
        **board_columns(after, opponent, seat, own_moves_next=False),
        **both_sides(
            at_cell(own, opponent, good, after, opponent),
            at_cell(opponent, own, GRID - good, opponent, after),
        ),
        "column": cell[0],
        "row": cell[1],
        "odd_row": cell[1] % 2,
        "centre_distance": abs(cell[0] - 4),
    }


def landing(column, filled):
    return column + 1, 1 + sum(x == column + 1 for x, _ in filled)


def random_positions(games):
    """States with (own, opponent, seat), from games that put off their end."""
    chance, states, boards = np.random.default_rng(7), [], []
    for _ in range(games):
        state, own, opponent, seat = GAME.start(1), set(), set(), 0
        while GAME.movers(state)[0] != OVER:
            states.append(state)
            boards.append((own, opponent, seat))
            moves = GAME.legal_moves(state).moves
            options = GAME.apply(state.repeat(len(moves)), moves)
            choice = np.argmax(chance.random(len(moves)) + (GAME.movers(options) != OVER))
            own, opponent, seat = opponent, own | {landing(moves[choice], own | opponent)}, 1 - seat
            state = options[choice : choice + 1]
    return np.concatenate(states), boards


def assert_columns(columns, codes, expected):
    for feature, row in zip(columns, codes, strict=True):
        assert (row.astype(int) - feature.offset).tolist() == [slow[feature.name] for slow in expected], (
            feature
        )
        assert len(set(row)) > 1, f"{feature.name} was never put to the test"


def test_position_columns_match_the_slow_version():
    states, boards = random_positions(25)
    expected = [board_columns(*board, own_moves_next=True) for board in boards]
    assert_columns(GAME.position_columns, GAME.position_features(states), expected)


def test_patterns_tell_every_code_apart_and_mirror_as_the_board_does():
    states, patterns = random_positions(25)[0], GAME.of_positions.patterns
    names = [column.name for column in GAME.position_columns]
    plain, mirrored = (
        dict(zip(names, GAME.position_features(GAME.transform(states, side)).tolist(), strict=True))
        for side in (0, 1)
    )
    for name, codes in patterns.digits.items():
        assert set(plain[name]) <= set(codes), name
        assert mirrored[name] == plain[patterns.symmetries[0].get(name, name)], name


def test_move_columns_match_the_slow_version_for_any_choice_and_order_of_moves():
    states, boards = random_positions(20)
    legal, chance = GAME.legal_moves(states), np.random.default_rng(3)
    lists = [chance.permutation(legal.moves[legal.span(i)])[: chance.integers(8)] for i in range(len(states))]
    expected = [
        move_columns(own, opponent, seat, landing(int(move), own | opponent))
        for (own, opponent, seat), moves in zip(boards, lists, strict=True)
        for move in moves
    ]
    assert_columns(GAME.move_columns, GAME.move_features(states, MoveLists.of(lists)), expected)
