import inspect
from dataclasses import replace

import numpy as np
import pytest

from gbdtbots.loading.checker import check_game
from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import follow


def altered(method, change):
    """Tic-tac-toe in which `change(answer, *arguments)` replaces one method's answer."""
    sound = load_game("tictactoe")
    game = object.__new__(type(sound))
    vars(game).update(vars(sound))
    vars(game).update(inspect.getmembers(sound, inspect.ismethod))
    setattr(game, method, lambda *arguments: change(getattr(sound, method)(*arguments), *arguments))
    return game


def in_place(children, states, moves):
    states[:] = children
    return children


@pytest.mark.parametrize(
    ("invariant", "method", "change"),
    [
        ("mutation", "apply", in_place),
        ("legality", "legal_moves", lambda legal, _: legal._replace(moves=legal.moves * 0)),
        ("outcomes", "returns", lambda returns, _: np.abs(returns)),
        ("notation", "find_moves", lambda moves, *_: moves * 0),
        ("features", "position_features", lambda codes, _: np.asfortranarray(codes)),
        ("features", "heuristic", lambda guesses, _: guesses * np.nan),
        ("batches", "position_features", lambda codes, states: codes + np.uint8(len(states))),
        ("symmetries", "transform_moves", lambda _, states, moves, symmetry: moves),
        ("solve", "solve", lambda solution, _: solution._replace(values=-solution.values)),
        (
            "display",
            "draw",
            lambda board, _: replace(board, targets=tuple(replace(t, move="z9") for t in board.targets[:1])),
        ),
    ],
)
def test_a_broken_invariant_is_found_with_moves_that_replay(invariant, method, change):
    report = check_game(altered(method, change), games=4)
    found = {problem.invariant: problem for problem in report.problems}
    follow(load_game("tictactoe"), found[invariant].moves)
    assert not report.ok


def test_a_game_longer_than_its_limit_is_found():
    game = altered("ending", lambda text, _: text)
    game.max_plies = 3
    (problem,) = check_game(game, games=2).problems
    assert (problem.invariant, len(problem.moves)) == ("termination", 3)


def test_constant_features_are_only_a_warning():
    report = check_game(altered("position_features", lambda codes, _: codes * 0), games=2)
    assert report.ok
    assert "position features never changed" in report.warnings[0].message
