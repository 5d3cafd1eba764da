import io
import json
from collections import Counter

import numpy as np
import pytest

from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import follow
from gbdtbots.play.players.agent import Analysis, Go, Limit, MoveAnalysis, Turn
from gbdtbots.play.players.levels import LEVELS, pick
from gbdtbots.roster.names import load_player


def picks(level, values, proven=False):
    moves = [MoveAnalysis(str(rank), 1, 0.1, value) for rank, value in enumerate(values)]
    found = Analysis("0", values[0], proven, 1, ["0"], moves, [values[0], -values[0]])
    rng = np.random.default_rng(0)
    return Counter(int(pick(found, LEVELS[level], rng)) for _ in range(2000))


def test_a_slip_is_most_often_the_second_best_move():
    counts = picks(2, [0.0, *[None] * 30])
    assert counts[0] > counts[1] > counts[2] > counts[3]
    assert sum(counts[rank] for rank in range(8, 31)) < 20


def test_a_higher_level_slips_only_to_moves_that_it_has_seen_to_be_nearly_as_good():
    assert set(picks(5, [0.5, -0.9, 0.45, None])) == {0, 2}
    assert set(picks(8, [0.5, 0.5, 0.45])) == {0}
    assert set(picks(2, [1.0, 0.9], proven=True)) == {0}


def test_the_lowest_level_takes_a_win_in_one():
    game = load_game("connect_four")
    state, history = follow(game, list("121213"))
    agent = load_player(game, "pretrained@1", Limit()).agent(game, 20, np.random.default_rng(0))
    moves = agent.think(Turn(np.arange(20), state.repeat(20), [history] * 20)).moves
    assert set(game.move_texts(state.repeat(20), moves)) == {"1"}


def test_more_time_does_not_make_a_level_stronger():
    game = load_game("connect_four")
    agent = load_player(game, "pretrained@4", Limit(9999)).agent(game, 1, np.random.default_rng(0))
    found = agent.think(Turn.alone(game.start(1), []), Go(move_time_ms=60_000))
    assert found.simulations.tolist() == [LEVELS[4].simulations]


def test_a_higher_level_beats_a_lower_one(cli):
    words = "match connect_four pretrained@5 Pretrained@2 --games=20 --workers=1 --json"
    assert json.loads(cli(*words.split()).out)["score"] > 0.8


def test_a_person_is_told_of_the_levels(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("hint\n"))
    shown = cli("play", "connect_four", "human", "pretrained@2", "--simulations=20").out
    assert "level 2 of 8: Novice" in shown and "Hint from pretrained:" in shown
    assert (
        "from pretrained@1 (Beginner)"
        in cli("play", "connect_four", "human", "pretrained", "--simulations=2").out
    )


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("pretrained@0", "no level '0'. Write pretrained@1 for the easiest, up to pretrained@8"),
        ("pretrained@easy", "no level 'easy'"),
        ("pretrained@", "no level ''"),
        ("rollout@3", "no levels"),
        ("pretraind@3", "Did you mean 'pretrained'"),
    ],
)
def test_a_wrong_level_names_its_cause(cli, name, message):
    assert message in cli("match", "connect_four", name, "random", status=2).err
