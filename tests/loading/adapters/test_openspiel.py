import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

from gbdtbots.errors import UsageError
from gbdtbots.loading.checker import check_game
from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import follow

pytest.importorskip("pyspiel")


@pytest.mark.parametrize("name", ["othello", "breakthrough", "pig", "hearts", "goofspiel", "catch"])
def test_a_game_passes_the_checker(name):
    assert check_game(load_game(f"openspiel:{name}"), games=1).problems == ()


def test_parameters_have_one_spelling():
    game = load_game("OpenSpiel:Pig(winscore=20, players=3, piglet=False)")
    assert (game.name, game.seats) == ("openspiel:pig:players=3,winscore=20", 3)
    assert pickle.loads(pickle.dumps(game)) is load_game(game.name) is game


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("otello", "Did you mean 'othello'"),
        ("pig:winscore=many", "must be a whole number"),
        ("pig:winscor=1", "Did you mean 'winscore'"),
        ("mfg_crowd_modelling", "mean-field"),
        ("negotiation", "samples its chance"),
    ],
)
def test_a_refusal_names_its_reason(name, message):
    with pytest.raises(UsageError, match=message):
        load_game(f"openspiel:{name}")


def test_the_mover_sees_its_own_card_alone():
    game = load_game("openspiel:kuhn_poker")

    def view(*cards):
        state = follow(game, [f"Deal:{card}" for card in cards])[0]
        codes = game.position_features(state), game.move_features(state, game.legal_moves(state))
        return [part.tolist() for part in codes], game.text_board(state)

    assert view(0, 1) == view(0, 2) != view(1, 2)


def test_threads_that_share_a_game_get_their_own_positions_features(request):
    game = load_game("openspiel:tic_tac_toe")
    batches = [game.apply(game.start(500), np.full(500, move, np.int32)) for move in range(9)]
    request.addfinalizer(partial(sys.setswitchinterval, sys.getswitchinterval()))
    sys.setswitchinterval(1e-6)
    with ThreadPoolExecutor(3) as threads:
        together = list(threads.map(game.position_features, batches))
    assert np.array_equal(together, list(map(game.position_features, batches)))
