"""The card games play as OpenSpiel's do."""

import numpy as np
import pyspiel
import pytest
from support.paths import EXAMPLES

from gbdtbots.game import OVER
from gbdtbots.loading.checker import check_game
from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import legal_texts


def play_side_by_side(game, start, name, deals):
    rng = np.random.default_rng(0)
    for _ in range(deals):
        theirs, ours = start.clone(), game.start(1)
        while not theirs.is_terminal():
            actions = {name(theirs, action): action for action in theirs.legal_actions()}
            legal = legal_texts(game, ours)
            assert (game.movers(ours)[0], sorted(legal)) == (theirs.current_player(), sorted(actions))
            text = rng.choice(list(actions))
            theirs.apply_action(actions[text])
            ours = game.apply(ours, np.array([legal[text]], np.int32))
        assert game.movers(ours)[0] == OVER
        assert game.returns(ours)[0].tolist() == theirs.returns()


def test_leduc_has_openspiels_moves_and_returns():
    def name(state, action):
        return str(action) if state.is_chance_node() else state.action_to_string(action).lower()

    start = pyspiel.load_game("leduc_poker").new_initial_state()
    play_side_by_side(load_game(str(EXAMPLES / "leduc.py")), start, name, 300)


@pytest.mark.parametrize(("parameters", "seats", "tricks"), [("", 3, 9), (":seats=4", 4, 6)])
def test_oh_hell_has_openspiels_moves_and_returns(parameters, seats, tricks):
    terms = {"players": seats, "num_tricks_fixed": tricks, "num_cards_per_suit": 7}
    start = pyspiel.load_game("oh_hell", terms).new_initial_state()
    start.apply_action(tricks)
    start.apply_action(seats - 1)  # the dealer
    game = load_game(f"{EXAMPLES / 'oh_hell.py'}{parameters}")
    play_side_by_side(game, start, lambda state, action: state.action_to_string(action), 25)


@pytest.mark.parametrize("name", ["leduc.py", "oh_hell.py", "bluff.py"])
def test_no_seat_of_an_example_peeks(name):
    report = check_game(load_game(str(EXAMPLES / name)), games=4)
    assert report.ok, "\n".join(map(str, report.problems))
    assert "peeking" not in [warning.invariant for warning in report.warnings]
