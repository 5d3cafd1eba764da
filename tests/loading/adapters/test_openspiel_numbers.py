"""What is read from OpenSpiel's tensors beyond their cells."""

import numpy as np

from gbdtbots.loading.adapters.openspiel.tensor_numbers import TensorNumbers
from gbdtbots.loading.adapters.openspiel.tensor_view import Piece
from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import follow


def test_pigs_scores_are_numbers_from_the_movers_side():
    game = load_game("openspiel:pig")
    line = "roll Roll_6 roll Roll_5 stop roll Roll_4 stop stop roll Roll_3"
    state = follow(game, line.split())[0]
    assert "Scores: 11 4, Turn total: 3\nCurrent player: 1" in game.text_board(state)
    codes = zip(game.position_columns, game.position_features(state)[:, 0].tolist(), strict=True)
    numbers = {column.name: code - column.offset for column, code in codes}
    wanted = {"own_number": 4, "next1_number": 11, "own_lead": -7, "own_number_with_row0": 7}
    assert numbers.items() >= wanted.items()


def test_one_hot_stretches_of_a_flat_tensor_become_numbers():
    rng = np.random.default_rng(0)
    die, card = rng.integers(6, size=200), rng.integers(13, size=200)
    flags = rng.integers(2, size=(200, 3))
    sample = np.hstack([flags, np.eye(6)[die], np.eye(13)[card], flags]).astype(np.float32)
    numbers = TensorNumbers([Piece("observation", 0, (25,))], sample, 2)
    assert numbers.names == ["number_at_3", "number_at_9"]
    assert np.hstack(numbers.read(sample, np.zeros(200, np.int8))).T.tolist() == [die.tolist(), card.tolist()]


def test_tiles_that_random_play_never_reaches_are_told_apart():
    tiles = np.zeros((3, 16), np.float32)
    tiles[:, 0] = 512, 1024, 2048
    features = load_game("openspiel:2048")._features._numbers
    column = next(
        column for column in load_game("openspiel:2048").position_columns if column.name == "log_cell_0_0"
    )
    codes = np.hstack(features.read(tiles, np.zeros(3, np.int8)))[:, 0] + column.offset
    assert not column.bins
    assert codes[0] < codes[1] < codes[2] < 255
