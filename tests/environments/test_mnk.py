"""The m,n,k games against OpenSpiel, known counts and a slow version of their features."""

import random
from collections import Counter
from itertools import product

import numpy as np
import pytest

from gbdtbots.game import OVER, IllegalMoveError, UsageError
from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import follow

SIZES = [(3, 3, 3), (9, 9, 5), (7, 4, 4), (2, 8, 3), (8, 8, 6), (19, 19, 5), (1, 1, 1), (4, 3, 1), (3, 3, 2)]


def mnk(m, n, k):
    return load_game(f"mnk:m={m},n={n},k={k}")


def children(game, states):
    legal = game.legal_moves(states)
    return game.apply(states[legal.owners()], legal.moves)


@pytest.mark.parametrize("size", [*SIZES, None])
def test_rules_agree_with_openspiel(size):
    pyspiel = pytest.importorskip("pyspiel")
    if size:
        game, other = mnk(*size), pyspiel.load_game("mnk", dict(zip("mnk", size, strict=True)))
    else:
        game, other = load_game("tictactoe"), pyspiel.load_game("tic_tac_toe")
    chance = random.Random(5)
    for _ in range(30):
        reference, state = other.new_initial_state(), game.start(1)
        while not reference.is_terminal():
            assert game.movers(state)[0] == reference.current_player()
            assert game.legal_moves(state).moves.tolist() == reference.legal_actions()
            move = chance.choice(reference.legal_actions())
            reference.apply_action(move)
            state = game.apply(state, np.array([move], np.int32))
            assert game.returns(state)[0].tolist() == reference.returns()
        assert game.movers(state)[0] == OVER


def test_tictactoe_has_the_known_numbers_of_games_and_positions():
    game = load_game("tictactoe")
    states, results, positions = game.start(1), Counter(), 1
    while len(states):
        states = children(game, states)
        positions += len({state.tobytes() for state in states})
        over = game.movers(states) == OVER
        results.update(game.returns(states[over])[:, 0].tolist())
        states = states[~over]
    assert (results.total(), positions) == (255_168, 5_478)
    assert results == {1: 131_184, -1: 77_904, 0: 46_080}


def test_tictactoe_features_tell_apart_all_moves_and_positions_of_different_value():
    game = load_game("tictactoe")
    layers = [game.start(1)]
    for _ in range(9):
        states = children(game, layers[-1][game.movers(layers[-1]) != OVER])
        layers.append(states[list({state.tobytes(): i for i, state in enumerate(states)}.values())])
    values, by_position, by_move = {}, {}, {}
    for layer in reversed(layers):
        for state in layer[:, None]:
            if game.movers(state)[0] == OVER:
                values[state.tobytes()] = -abs(game.returns(state)[0, 0])
                continue
            results = [-values[child.tobytes()] for child in children(game, state)]
            best = values[state.tobytes()] = max(results)
            assert by_position.setdefault(game.position_features(state).tobytes(), best) == best
            for row, result in zip(
                game.move_features(state, game.legal_moves(state)).T, results, strict=True
            ):
                assert by_move.setdefault((state.tobytes(), row.tobytes()), result) == result
    assert values[game.start(1).tobytes()] == 0


def slow_side(m, n, k, stones, hostile):
    """One side's position columns, and its move columns by cell."""
    grid = set(product(range(m), range(n)))
    steps = [(1, -1), (1, 1), (0, 1), (1, 0)]  # A window of one cell counts once, as the last.
    lines = {
        frozenset((x + dx * i, y + dy * i) for i in range(k)): (dx, dy) for x, y in grid for dx, dy in steps
    }
    gaps = [(line - stones, step) for line, step in lines.items() if line <= grid - hostile]

    def by_lack(prefix, windows):
        counts = Counter(min(len(gap), 5) for gap, _ in windows)
        return {f"{prefix}_lacking_{lack}{'_or_more' * (lack == 5)}": counts[lack] for lack in range(1, 6)}

    def weigh(windows):
        return sum(32 >> min(len(gap), 5) for gap, _ in windows)

    cells = {}
    for x, y in grid - stones - hostile:
        here = [(gap, step) for gap, step in gaps if (x, y) in gap]
        distances = [max(abs(x - a), abs(y - b)) for a, b in stones]
        cells[x, y] = by_lack("through", here) | {
            "threats_made": min(2, len({gap for gap, _ in here if len(gap) == 2})),
            "directions": len({step for gap, step in here if len(gap) <= 3}),
            "diagonals": len({step for gap, step in here if len(gap) <= 3 and all(step)}),
            "promise": weigh(here),
            "new_threats": {other for gap, _ in here if len(gap) == 2 for other in gap - {(x, y)}},
            "neighbours": distances.count(1),
            "near_stones": distances.count(1) + distances.count(2),
        }
    whole = by_lack("windows", gaps) | {
        "threats": len({gap for gap, _ in gaps if len(gap) == 1}),
        "forcing_cells": sum(cell["threats_made"] > 0 for cell in cells.values()),
        "fork_cells": sum(cell["threats_made"] > 1 for cell in cells.values()),
        "crossings": sum(cell["directions"] > 1 for cell in cells.values()),
        "forcing_crossings": sum(
            cell["directions"] > 1 and cell["threats_made"] > 0 for cell in cells.values()
        ),
        "best_promise": max(cell["promise"] for cell in cells.values()),
        "score": weigh(gaps),
    }
    return whole, cells


def assert_row(columns, codes, own, opponent, shared):
    numbers = {f"own_{name}": n for name, n in own.items()} | shared
    numbers |= {f"opponent_{name}": n for name, n in opponent.items()}
    expected = {column.name: max(0, min(255, numbers[column.name] + column.offset)) for column in columns}
    assert dict(zip(expected, codes.tolist(), strict=True)) == expected


@pytest.mark.parametrize(("m", "n", "k"), SIZES)
def test_features_match_the_slow_version(m, n, k):
    game, chance = mnk(m, n, k), random.Random(2)
    for _ in range(1 + 100 // (m * n)):
        state, own, opponent, ply = game.start(1), set(), set(), 0
        while game.movers(state)[0] != OVER:
            legal = game.legal_moves(state)
            if m * n < 100 or ply % 41 == 0:
                mine, my_cells = slow_side(m, n, k, own, opponent)
                theirs, their_cells = slow_side(m, n, k, opponent, own)
                shared = {"seat": ply % 2, "ply": ply, "window_lead": mine["score"] - theirs["score"]}
                for x, y in product(range(m), range(n)):
                    shared[f"cell_{chr(97 + x)}{y + 1}"] = ((x, y) in own) - ((x, y) in opponent)
                assert_row(game.position_columns, game.position_features(state)[:, 0], mine, theirs, shared)
                promise = {
                    cell: my_cells[cell]["promise"] + their_cells[cell]["promise"] for cell in my_cells
                }
                for move, codes in zip(legal.moves.tolist(), game.move_features(state, legal).T, strict=True):
                    x, y = cell = move % m, move // m
                    shared["promise_shortfall"] = max(promise.values()) - promise[cell]
                    shared["centre_distance"] = 2 * (abs(x - (m - 1) / 2) + abs(y - (n - 1) / 2))
                    blocks = my_cells[cell]["new_threats"]
                    reply = their_cells[min(blocks)] if len(blocks) == 1 else Counter()
                    shared |= {"reply_promise": reply["promise"], "reply_threats": reply["threats_made"]}
                    shared["edge_distance"] = min(x, y, m - 1 - x, n - 1 - y)
                    assert_row(
                        game.move_columns, codes, mine | my_cells[cell], theirs | their_cells[cell], shared
                    )
            move = chance.choice(legal.moves.tolist())
            state = game.apply(state, np.array([move], np.int32))
            own, opponent, ply = opponent, own | {(move % m, move // m)}, ply + 1


@pytest.mark.parametrize(
    ("size", "images"), [((9, 9, 5), "b1 h1 b9 h9 a2 a8 i2 i8"), ((5, 4, 3), "b1 d1 b4 d4")]
)
def test_symmetries_map_stones_and_moves_alike(size, images):
    game = mnk(*size)
    state, moves = follow(game, ["b1", "c2", "e4"])
    found = []
    for symmetry in range(game.symmetries):
        mapped = game.transform_moves(game.start(3), np.array(moves, np.int32), symmetry)
        texts = game.move_texts(game.start(3), mapped)
        assert follow(game, texts)[0].tobytes() == game.transform(state, symmetry).tobytes()
        found.append(texts[0])
    assert sorted(found) == sorted(images.split())


def test_a_game_has_one_name():
    assert load_game("mnk").name == load_game("MNK: k=5, n=9").name == "mnk:m=9,n=9,k=5"
    assert load_game("tictactoe").name == "tictactoe"


@pytest.mark.parametrize(
    ("parameters", "fix"),
    [
        ("m=20", "m from 1 to 19"),
        ("n=0", "n from 1 to 19"),
        ("m=3,n=4", "k from 1 to 4"),
        ("k=-1", "k from 1 to 9"),
    ],
)
def test_an_impossible_size_is_refused_with_the_fix(parameters, fix):
    with pytest.raises(UsageError, match=fix):
        load_game(f"mnk:{parameters}")


def test_a_taken_cell_is_explained():
    with pytest.raises(IllegalMoveError, match="taken"):
        follow(load_game("tictactoe"), ["b2", "B2"])


def test_text_and_shapes_put_a1_at_the_bottom_left():
    game = mnk(3, 2, 3)
    state, _ = follow(game, ["a1", "c2"])
    assert game.text_board(state) == " 2 . . O\n 1 X . .\n   a b c"
    board = game.draw(state)
    pieces = {shape.seat: shape for shape in board.shapes if shape.kind == "piece"}
    assert pieces[0].x < pieces[1].x
    assert pieces[0].y > pieces[1].y
    assert [target.move for target in board.targets] == ["b1", "c1", "a2", "b2"]


def test_the_heuristic_prefers_the_centre():
    game = load_game("tictactoe")
    assert game.move_names[game.heuristic(children(game, game.start(1))).argmin()] == "b2"
