import re
from random import Random

import numpy as np
import pytest
from support.paths import EXAMPLES

from gbdtbots.game import OVER
from gbdtbots.loading.checker import check_game
from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import follow, legal_texts


@pytest.mark.parametrize("name", ["kalah", "kalah_with_captures", "bluff"])
def test_an_example_passes_the_checker_without_warnings(name):
    report = check_game(load_game(f"{EXAMPLES / name}.py"), games=8)
    assert (report.problems, report.warnings) == ((), ())


def test_kalah_plays_as_openspiels_mancala():
    mancala = pytest.importorskip("pyspiel").load_game("mancala")
    game, random = load_game(str(EXAMPLES / "kalah.py")), Random(0)
    for _ in range(100):
        ours, theirs = game.start(1), mancala.new_initial_state()
        while not theirs.is_terminal():
            legal, seat = legal_texts(game, ours), theirs.current_player()
            assert game.movers(ours)[0] == seat
            assert sorted(int(text) + 7 * seat for text in legal) == sorted(theirs.legal_actions())
            text = random.choice(list(legal))
            ours = game.apply(ours, np.array([legal[text]], np.int32))
            theirs.apply_action(int(text) + 7 * seat)
        assert game.movers(ours)[0] == OVER
        assert game.returns(ours)[0].tolist() == theirs.returns()


def test_added_features_leave_the_others_meaning_alone():
    few, more = (load_game(f"{EXAMPLES / name}.py") for name in ("kalah", "kalah_with_captures"))
    assert set(few.position_columns) < set(more.position_columns)
    assert set(few.move_columns) < set(more.move_columns)


def test_bluff_hides_the_other_hand():
    game = load_game(str(EXAMPLES / "bluff.py"))

    def view(*moves):
        state = follow(game, moves)[0]
        return game.move_features(state, game.legal_moves(state)).tolist(), game.text_board(state)

    assert view("roll12", "roll34") == view("roll12", "roll66") != view("roll13", "roll34")
    assert game.returns(follow(game, ["roll12", "roll22", "3x2", "call"])[0]).tolist() == [[1, -1]]


def test_the_tutorials_code_is_that_of_the_examples(tmp_path):
    page = (EXAMPLES.parent / "docs" / "your-own-game.md").read_text("utf-8")
    first, rules, helpers, features = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert (EXAMPLES / "connect_four_rules.py").read_text("utf-8").endswith(first)
    for name, source in (("kalah", rules), ("kalah_with_captures", helpers + rules + features)):
        (tmp_path / "typed.py").write_text(source)
        typed, example = load_game(str(tmp_path / "typed.py")), load_game(f"{EXAMPLES / name}.py")
        # A column's version is a digest of its values over seeded games, so this compares the rules too.
        assert (typed.position_columns, typed.move_columns) == (
            example.position_columns,
            example.move_columns,
        )


def test_ultimate_tictactoe_plays_as_openspiels():
    peer = pytest.importorskip("pyspiel").load_game("ultimate_tic_tac_toe")
    game, random = load_game(str(EXAMPLES / "ultimate_tictactoe.py")), Random(0)
    boards = game.board.grid.regions

    def ways(state, board):
        """Cells, with the actions that fill them. There, a free choice of board is a move of its own."""
        if board is not None:
            return {boards[board][square]: [square] for square in state.legal_actions()}
        return {
            cell: [board, *actions]
            for board in state.legal_actions()
            for cell, actions in ways(state.child(board), board).items()
        }

    for _ in range(40):
        ours, theirs, board = game.start(1), peer.new_initial_state(), None
        while not theirs.is_terminal():
            if theirs.action_to_string(theirs.legal_actions()[0]).startswith("Choose"):
                board = None
            legal = legal_texts(game, ours)
            cells = {game.board.grid.name(cell): actions for cell, actions in ways(theirs, board).items()}
            assert sorted(legal) == sorted(cells)
            text = random.choice(list(legal))
            ours = game.apply(ours, np.array([legal[text]], np.int32))
            for board in cells[text]:
                theirs.apply_action(board)
        assert game.returns(ours)[0].tolist() == theirs.returns()
