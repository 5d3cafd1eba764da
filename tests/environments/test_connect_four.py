"""Connect Four's rules, notation and exact results, against OpenSpiel, solved positions and brute force."""

import csv
import random

import numpy as np
import pytest

from gbdtbots.game import OVER, IllegalMoveError
from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import follow

GAME = load_game("connect_four")
SOLVED_SETS = ["begin_easy", "begin_medium", "begin_hard", "middle_easy", "middle_medium", "end_easy"]


def after(line):
    state = GAME.start(1)
    for digit in line:
        state = GAME.apply(state, np.array([int(digit) - 1], np.int32))
    return state


def children(state):
    moves = GAME.legal_moves(state).moves
    return moves, GAME.apply(state.repeat(len(moves)), moves)


def reference_game():
    return pytest.importorskip("pyspiel").load_game("connect_four")


def long_game(seed):
    """OpenSpiel's states along a random game that puts off winning, so that boards fill up."""
    chance, state = random.Random(seed), reference_game().new_initial_state()
    states = [state]
    while not state.is_terminal():
        options = [state.child(action) for action in state.legal_actions()]
        state = chance.choice([option for option in options if not option.is_terminal()] or options)
        states.append(state)
    return states


def test_rules_agree_with_openspiel():
    chance, results = random.Random(1), set()
    for number in range(400):
        script = long_game(number)[-1].history() if number % 2 else None
        reference, state = reference_game().new_initial_state(), GAME.start(1)
        while not reference.is_terminal():
            assert GAME.movers(state)[0] == reference.current_player()
            assert GAME.legal_moves(state).moves.tolist() == reference.legal_actions()
            assert not GAME.returns(state).any()
            move = script.pop(0) if script else chance.choice(reference.legal_actions())
            reference.apply_action(move)
            state = GAME.apply(state, np.array([move], np.int32))
        assert GAME.movers(state)[0] == OVER
        assert GAME.returns(state)[0].tolist() == reference.returns()
        assert GAME.text_board(state).replace(" ", "").lower().split()[:6] == str(reference).split()
        assert [array[0] for array in GAME.solve(state)] == [reference.returns()[0], 0]
        results.add(reference.returns()[0])
    assert results == {-1, 0, 1}


def test_solve_agrees_with_brute_force():
    start = reference_game().new_initial_state()
    known = {}

    def brute_force(state, depth):
        """1 or -1 where seat 0 or 1 forces a win within `depth` plies, else 0."""
        if state.is_terminal() or not depth:
            return state.returns()[0]
        key = str(state), depth
        if key not in known:
            wanted, values = 1 - 2 * state.current_player(), []
            for action in state.legal_actions():
                values.append(brute_force(state.child(action), depth - 1))
                if values[-1] == wanted:
                    break
            known[key] = wanted * max(wanted * value for value in values)
        return known[key]

    seen = set()
    for seed in range(60):
        state = after("")
        reference = start.clone()
        for move in long_game(seed)[-1].history():
            reference.apply_action(move)
            state = GAME.apply(state, np.array([move], np.int32))
            (value,), (plies,) = GAME.solve(state)
            if not np.isnan(value):
                depth = int(plies) if value else 42
                assert brute_force(reference, depth) == value
                seen.add((abs(value), min(plies, 5)))
    assert seen >= {(0, 1), (0, 2), *((1, plies) for plies in range(6))}


def test_the_winner_can_always_lower_the_plies():
    wins = 0
    for seed in range(100):
        line = "".join(str(move + 1) for move in long_game(seed)[-1].history())
        for length in range(len(line)):
            state = after(line[:length])
            (value,), (plies,) = GAME.solve(state)
            if value == 1 - 2 * (length % 2):
                solution = GAME.solve(children(state)[1])
                assert solution.plies[solution.values == value].min() == plies - 1
                wins += 1
    assert wins > 500


def solved_positions(folder, name):
    with (folder / "connect_four" / f"{name}.tsv").open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def test_solve_never_contradicts_the_solved_positions(outside_data):
    settled = 0
    for row in (row for name in SOLVED_SETS for row in solved_positions(outside_data, name)):
        state, sign = after(row["moves"]), 1 - 2 * (len(row["moves"]) % 2)
        value = sign * GAME.solve(state).values[0]
        assert np.isnan(value) or value == int(row["result"])
        settled += not np.isnan(value)
        moves, states = children(state)
        for move, value in zip(moves, sign * GAME.solve(states).values, strict=True):
            if not np.isnan(value):
                is_best = str(move + 1) in row["best_columns"]
                assert value == int(row["result"]) if is_best else value < int(row["result"])
    assert settled > 300


@pytest.mark.parametrize("line", ["4453", "4 4 5 3", "4,4, 5,3", "1. 4 4 2. 5 3", "1.44 2.53", " 44\t53\n"])
def test_every_spelling_of_a_game_gives_the_same_moves(line):
    assert GAME.split_moves(line) == ["4", "4", "5", "3"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("4444444", "Move 7: .*column is full"),
        ("48", "Move 2: '8'"),
        ("4 e2", "'e2'"),
        ("12121212", "after the end"),
    ],
)
def test_an_illegal_move_is_explained(line, message):
    with pytest.raises(IllegalMoveError, match=message):
        follow(GAME, GAME.split_moves(line))


def test_the_mirror_image_is_the_mirrored_game():
    assert GAME.transform(after("1123574"), 1) == after("7765314")
    assert GAME.transform_moves(GAME.start(2), np.array([0, 3], np.int32), 1).tolist() == [6, 3]


def test_an_open_column_is_one_target_that_previews_the_landing_cell():
    targets = {target.move: target for target in GAME.draw(after("4444443")).targets}
    assert list(targets) == ["1", "2", "3", "5", "6", "7"]
    assert (targets["3"].x, targets["3"].y, targets["3"].width) == (2, 0, 1)
    assert targets["3"].height >= 6
    assert (int(targets["3"].preview.y), targets["3"].preview.seat) == (4, 1)
    assert not GAME.draw(after("1212121")).targets


def test_the_heuristic_prefers_the_centre():
    assert GAME.heuristic(children(GAME.start(1))[1]).argmin() == 3
