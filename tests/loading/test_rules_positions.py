from runpy import run_path

import pytest
from support.paths import EXAMPLES

import gbdtbots
from gbdtbots.game import OVER
from gbdtbots.loading.diagrams import read_diagram
from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import follow

FOUR = EXAMPLES / "connect_four_rules.py"
THREE_IN_A_COLUMN = "......./......./......./X....../X.....O/X.....O"


def test_a_rules_object_gets_one_of_its_own_moves():
    position = run_path(str(FOUR))["ConnectFour"]()
    position.cells, position.turn = [".XO".index(cell) for cell in THREE_IN_A_COLUMN.replace("/", "")], 1
    assert gbdtbots.load_bot(FOUR, "gbdt-1").choose(position) == 0
    position.cells = [0] * 9
    with pytest.raises(gbdtbots.UsageError, match="Cannot take this ConnectFour"):
        gbdtbots.analyze(FOUR, "gbdt-1", position)


def test_a_function_sees_a_rules_position():
    result = gbdtbots.match(FOUR, lambda turn: turn.position.legal_moves()[0], "gbdt-1", games=2)
    assert result.losses == 2


def test_the_mover_of_a_diagram_is_worked_out_or_given():
    game = load_game(str(FOUR))
    assert read_diagram(game, THREE_IN_A_COLUMN) == follow(game, "17171")[0]
    assert game.movers(read_diagram(game, THREE_IN_A_COLUMN, "X")).tolist() == [0]


@pytest.mark.parametrize("mover", [None, 1])
def test_a_diagram_of_a_finished_game_is_finished(mover):
    game = load_game(str(FOUR))
    state = read_diagram(game, "......./......./X....../X.....O/X.....O/X.....O", mover)
    assert (game.movers(state)[0], game.returns(state).tolist()) == (OVER, [[1, -1]])


def test_a_board_whose_pieces_change_needs_its_mover():
    game = load_game("othello")
    state = follow(game, ["f5", "d6", "c3"])[0]
    with pytest.raises(gbdtbots.UsageError, match="does not show who is to move"):
        read_diagram(game, game.text_board(state))
    found = read_diagram(game, game.text_board(state), 1)
    assert game.legal_moves(found).moves.tolist() == game.legal_moves(state).moves.tolist()
