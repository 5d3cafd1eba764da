"""What a game draws for a feature is what that feature counts."""

import numpy as np
import pytest

from gbdtbots.features.grids.drawing import dot
from gbdtbots.game import OVER
from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import follow
from gbdtbots.play.arena.line import Line


def positions(game):
    line, rng = Line(game), np.random.default_rng(3)
    for _ in range(150):
        if line.mover == OVER:
            line.cut(0)
        yield line.state
        line.push(line.roll(rng))


@pytest.mark.parametrize(
    ("env", "counted"),
    [("quoridor", ["path"]), ("connect_four", ["threats", "odd_threats", "even_threats"])],
)
def test_a_feature_gets_one_shape_for_each_step_or_threat(env, counted):
    game = load_game(env)
    names = [feature.name for feature in game.position_columns]
    known, drawn = {*names, *(feature.name for feature in game.move_columns)}, 0
    for state in positions(game):
        reasons, codes = game.draw(state).reasons, game.position_features(state)[:, 0]
        assert set(reasons) <= known
        for name in (f"{side}_{name}" for side in ("own", "opponent") for name in counted):
            assert len(reasons[name]) == codes[names.index(name)]
            drawn += len(reasons[name])
    assert drawn > 50


def test_a_connection_game_shows_the_empty_cells_of_each_shortest_way():
    game = load_game("hex:size=7")
    names = [feature.name for feature in game.position_columns]
    for state in positions(game):
        reasons, codes = game.draw(state).reasons, game.position_features(state)[:, 0]
        for name in ("own_path_down_cells", "other_path_across_near", "other_linked_across_cells"):
            assert len(reasons[name]) == codes[names.index(name)]
    # The second seat, which sees the board turned, lacks only the last cell of row 3.
    moves = "a1 a3 b1 b3 c1 c3 d1 d3 e1 e3 g2 f3 f1"
    reasons = game.draw(follow(game, moves.split())[0]).reasons
    assert reasons["own_path_down"] == (dot(game.board.grid, game.board.grid.cell(2, 6), 1),)
