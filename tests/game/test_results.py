from types import SimpleNamespace

import numpy as np
import pytest

from gbdtbots.game.played import UnplayableError
from gbdtbots.game.results import DRAW, is_draw, returns_after_resigning, returns_of, winner_of, winners
from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import follow
from gbdtbots.pipeline.samples.positions import walk
from gbdtbots.store.replays import Replay

RULES = """\
from gbdtbots.game import Rules
class Choice(Rules):
    max_plies = 3
    {settings}
    def start(self): self.waits = 0
    def legal_moves(self): return [0, 1, 2]
    def notation(self, move): return ["wait", "tie", "win"][move]
    def play(self, move):
        self.waits += 1
        if move == 1: self.tie()
        if move == 2: self.win(self.turn)
        self.turn = (self.turn + 1) % self.seats
"""
POSITION = """\
from gbdtbots.game import Position
class Choice(Position):
    max_plies = 3
    {settings}
    def __init__(self, moves=()): self.moves = moves
    def mover(self): return len(self.moves) % 2
    def legal_moves(self): return ["wait", "tie", "win"]
    def apply(self, move): return Choice((*self.moves, move))
    def outcome(self): return (50, 50) if "tie" in self.moves else (100, 0) if "win" in self.moves else None
    def features(self, seat): return dict(waits=len(self.moves))
"""
POINTS = "return_range, zero_sum = (0, 100), False"


def load(folder, source, settings):
    (folder / "choice.py").write_text(source.format(settings=settings), "utf-8")
    return load_game(str(folder / "choice.py"))


def after(game, *lines):
    return np.concatenate([follow(game, line.split())[0] for line in lines])


@pytest.fixture(scope="module", params=[RULES, POSITION], ids=["Rules", "Position"])
def for_points(request, tmp_path_factory):
    return load(tmp_path_factory.mktemp("game"), request.param, POINTS)


@pytest.mark.parametrize(
    ("returns", "seats", "seat", "level"),
    [
        ([-1, 1], [1], 1, False),
        ([50, 50], [], DRAW, True),
        ([1, 1, -2], [0, 1], DRAW, False),
        ([7], [], 0, False),
    ],
)
def test_the_best_result_wins_and_a_draw_leaves_all_level(returns, seats, seat, level):
    assert (winners(returns), winner_of(returns), is_draw(returns)) == (seats, seat, level)


def test_a_stated_result_of_three_seats_is_the_rules_own(tmp_path):
    game = load(tmp_path, RULES, "seats = 3")
    wanted = [[1, -0.5, -0.5], [0, 0, 0]]
    assert game.returns(after(game, "win", "tie")).tolist() == wanted
    assert [returns_of(game, 0), returns_of(game, DRAW)] == wanted


def test_the_limit_of_plies_gives_what_a_tie_gives(for_points):
    states = after(for_points, "wait", "wait wait tie", "wait wait wait")
    assert for_points.returns(states).tolist() == [[0, 0], [50, 50], [50, 50]]
    assert for_points.stopped_at_limit(states).tolist() == [False, False, True]
    assert [for_points.ending(state) for state in states[1:, None]] == ["", "drawn at the limit of 3 plies"]


def test_the_limit_of_plies_is_a_draw_in_an_openspiel_game_too(monkeypatch):
    pytest.importorskip("pyspiel")
    game = load_game("openspiel:tic_tac_toe")
    for name, value in {"max_plies": 1, "return_range": (0, 100), "zero_sum": False}.items():
        monkeypatch.setattr(game, name, value)
    states = np.concatenate([game.start(1), game.apply(game.start(1), np.zeros(1, np.int32))])
    assert game.returns(states).tolist() == [[0, 0], [50, 50]]
    assert game.stopped_at_limit(states).tolist() == [False, True]


def test_the_feature_result_keeps_the_value_that_stored_bots_were_fitted_on(for_points):
    state = after(for_points, "wait wait")
    row = [column.name for column in for_points.move_columns].index("result")
    codes = for_points.move_features(state, for_points.legal_moves(state))[row].tolist()
    assert [for_points.move_columns[row].threshold(code) for code in codes[:2]] == [0, 50]


def test_a_replay_that_holds_zeros_opens_only_where_the_limit_ended_it(for_points):
    def stored(last_move, returns):
        moves, blanks = ["wait", "wait", last_move], [None] * 3
        fields = {"seats": [0, 1, 0], "values": blanks, "policies": blanks, "players": ["a", "b"]}
        return [Replay(id="1", game="choice", moves=moves, returns=returns, **fields)]

    for returns in [0, 0], [50, 50]:
        assert walk(for_points, stored("wait", returns)).plies.tolist() == [0, 1, 2]
    for last_move, returns in ("tie", [0, 0]), ("wait", [100, 0]):
        with pytest.raises(UnplayableError, match="now ends the game"):
            walk(for_points, stored(last_move, returns))


@pytest.mark.parametrize(("seats", "returns"), [(2, [1, -1]), (3, [0.5, -1, 0.5])])
def test_a_resignation_keeps_a_zero_sum_game_at_zero(seats, returns):
    stakes = SimpleNamespace(seats=seats, return_range=(-1, 1), zero_sum=True)
    assert returns_after_resigning(stakes, 1) == returns
