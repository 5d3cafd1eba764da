import json

import numpy as np
import pytest
from support.paths import EXAMPLES

from gbdtbots.play.arena.scoring import Outcome, score_with_interval

NIM = """
from dataclasses import dataclass
from gbdtbots.game import Position

def create(sticks=5):
    @dataclass(frozen=True)
    class Nim(Position):
        left: int = sticks
        turn: int = 0
        def mover(self): return self.turn
        def legal_moves(self): return [take for take in (1, 2, 3) if take <= self.left]
        def apply(self, move): return Nim(self.left - move, 1 - self.turn)
        def outcome(self): return None if self.left else ((-1, 1), (1, -1))[self.turn]
        def features(self, seat): return {"left": self.left}
    return Nim
"""


@pytest.fixture
def balance(cli):
    def run(*words):
        finished = cli("balance", *words, "--workers=1", "--json")
        return [json.loads(line) for line in finished.out.splitlines()]

    return run


@pytest.fixture
def nim(tmp_path):
    (path := tmp_path / "nim.py").write_text(NIM)
    return path


def test_tic_tac_toe_is_drawn_after_every_first_move(balance):
    (found,) = balance("tictactoe", "--games=16", "--simulations=5000")
    assert (found["draw_rate"], found["mean_game_length"]) == (1, 9)
    assert [(seat["low"] < 0.5 < seat["high"], seat["score"]) for seat in found["seats"]] == [(True, 0.5)] * 2
    assert [move["score"] for move in found["first_moves"]] == [0.5] * 9
    assert found["distinct_games"] > 8
    assert found["untrained"]


def test_an_interval_holds_the_true_score_in_19_of_20_studies():
    rng, held = np.random.default_rng(0), 0
    for _ in range(1000):
        results = rng.choice([1.0, 0.0, -1.0], 60, p=[0.3, 0.6, 0.1]).tolist()
        _, low, high = score_with_interval([Outcome([r, -r], 0, n) for n, r in enumerate(results)])
        held += low < 0.6 < high
    assert 935 < held < 980


def test_variants_of_nim_get_the_answers_of_its_theory(balance, nim):
    six, eight = balance(f"{nim}:sticks=6", f"{nim}:sticks=8", "--games=8")
    assert [seat["score"] for seat in six["seats"]] == [1, 0]
    assert six["first_moves"][0]["move"] == "2"
    assert [move["score"] for move in six["first_moves"]] == [1, 0, 0]
    assert [seat["win_rate"] for seat in eight["seats"]] == [0, 1]


def test_the_text_puts_variants_side_by_side_and_says_how_strong_the_player_is(cli, nim):
    finished = cli("balance", f"{nim}:sticks=6", f"{nim}:sticks=8", "--games=8", "--workers=1")
    assert "nim:sticks=6" in (header := finished.out.splitlines()[0]) and "nim:sticks=8" in header
    assert "its score against random" in finished.out
    assert "gbdt-1 is untrained" in finished.err


def test_random_play_favours_the_first_seat_of_tic_tac_toe_as_is_known(balance):
    (found,) = balance("tictactoe", "--player=random", "--games=1000")
    assert found["seats"][0]["low"] < 0.585 + 0.127 / 2 < found["seats"][0]["high"]
    assert found["draw_rate"] == pytest.approx(0.127, abs=0.03)
    assert found["first_moves"][0]["move"] == "b2"


def test_a_game_that_chance_begins_has_no_first_moves(balance):
    (found,) = balance(EXAMPLES / "bluff.py", "--games=8")
    assert (found["first_moves"], len(found["seats"])) == ([], 2)


def test_a_weak_player_draws_no_conclusion_where_a_strong_one_does(cli):
    weak = cli("balance", "tictactoe", "--player=random", "--games=200", "--workers=1").out
    assert "no conclusion, because random is too weak" in weak
    assert "favours" not in weak
    strong = cli(
        "balance", "mnk:m=4,n=4,k=3", "--player=rollout", "--simulations=500", "--games=40", "--workers=1"
    )
    assert "the game favours the first seat" in strong.out
