import json

import numpy as np
import pytest

from gbdtbots import UsageError
from gbdtbots.game import OVER
from gbdtbots.loading.diagrams import read_diagram
from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import follow
from gbdtbots.play.players.random_moves import random_moves


def test_analyze_takes_a_board(cli):
    found = json.loads(cli("analyze", "tictactoe", "gbdt-1", "--board", "X.O/.X./...", "--json").out)
    assert found["best_move"] == "c1"


@pytest.mark.parametrize(
    "diagram",
    [
        "X.O/.X./...",
        "\ufeffx-o / -x- / ---/",
        "X . O\r\n. X .\r\n\r\n. . .\r\n",
        " 3 X . O\n 2 . X .\n 1 . . .\n   a b c",
        "+---+\n|X_O|\n|_X_|\n|___|\n+---+",
        "X.O.X....",
        "1,0,2\n0,1,0\n0,0,0",
        ["X.O", ".X.", "..."],
        [1, 0, 2, 0, 1, 0, 0, 0, 0],
        np.array([[1, 0, 2], [0, 1, 0], [0, 0, 0]]),
    ],
)
def test_a_board_is_read_as_people_write_it(diagram):
    game = load_game("tictactoe")
    assert read_diagram(game, diagram, "o") == follow(game, ["a3", "c3", "b2"])[0]


@pytest.mark.parametrize("name", ["connect_four", "mnk:m=5,n=4,k=4"])
def test_every_printed_board_of_a_random_game_is_read_back(name):
    game, rng = load_game(name), np.random.default_rng(0)
    for _ in range(8):
        state = game.start(1)
        while (mover := game.movers(state)[0]) != OVER:
            found = read_diagram(game, game.text_board(state))
            assert (game.text_board(found), game.movers(found)[0]) == (game.text_board(state), mover)
            state = game.apply(state, random_moves(game, state, rng))


@pytest.mark.parametrize(
    ("name", "diagram", "mover", "message"),
    [
        ("tictactoe", "X.O/.X/...", None, "2 cells in row 2"),
        ("tictactoe", "X.O/.X.", None, "has 2 rows"),
        ("tictactoe", "X.Q/.X./...", None, "Cannot read 'q'"),
        ("tictactoe", "XX./.X./...", None, "Found no moves"),
        ("tictactoe", "X.O/.X./...", 0, "with X to move"),
        ("tictactoe", "X.O/.X./...", 2, "Seats count from 0"),
        ("tictactoe", "." * 30_000, None, "over 20,000 characters"),
        ("quoridor", "...", None, "has no grid"),
    ],
)
def test_a_wrong_board_names_its_cause(name, diagram, mover, message):
    with pytest.raises(UsageError, match=message):
        read_diagram(load_game(name), diagram, mover)
