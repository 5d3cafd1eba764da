import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from runpy import run_path

import pytest
from support.paths import EXAMPLES

import gbdtbots
from gbdtbots.play.players.searching import SearchAgent

KALAH = EXAMPLES / "kalah.py"
Kalah = run_path(str(KALAH))["Kalah"]
WINS_BY_CAPTURE = Kalah(((0, 1, 0, 0, 0, 1, 18), (0, 0, 0, 9, 0, 0, 19)))


@pytest.fixture
def bot():
    return gbdtbots.load_bot("connect_four", "pretrained")


@pytest.fixture
def visits(monkeypatch):
    """The root's visits after each search from now on."""
    counts, think = [], SearchAgent.think

    def noting(agent, *arguments):
        choices = think(agent, *arguments)
        counts.append(int(agent.search.result().visits.sum()))
        return choices

    monkeypatch.setattr(SearchAgent, "think", noting)
    return counts


def test_choose_takes_moves_as_people_write_them(bot):
    assert {bot.choose(moves) for moves in ("1 7 1 7 1", "17171", [1, 7, 1, 7, 1])} == {"1"}
    assert bot.choose(board="......./......./......./X....../X.....O/X.....O", move_time_ms=20) == "1"


def test_choose_keeps_its_tree_only_within_one_game(bot, visits):
    line = gbdtbots.analyze("connect_four", bot, simulations=500).principal_variation
    assert bot.choose([], simulations=500) == line[0]
    bot.choose(line[:2], simulations=10)
    bot.choose(line[:2], simulations=10)
    bot.choose("1 1 1 1", simulations=10)
    assert visits[-3] > 50 and visits[-2:] == [10, 10]


def test_choose_keeps_its_tree_from_one_position_to_the_next(visits):
    bot, position = gbdtbots.load_bot(KALAH, "gbdt-1"), Kalah()
    position = position.apply(bot.choose(position, simulations=400))
    position = position.apply(position.legal_moves()[0])
    assert bot.choose(position, simulations=5) in position.legal_moves()
    assert visits[-1] > 5
    assert bot.choose(WINS_BY_CAPTURE, simulations=50) in (2, 6)
    assert bot.choose("", simulations=5) in "123456"
    assert visits[-1] == 5


def test_several_threads_find_the_block_too(bot, cli):
    assert bot.choose("17171", threads=2, simulations=300) == "1"
    words = ["analyze", "connect_four", "pretrained", "--moves=17171", "--json"]
    assert json.loads(cli(*words, "--threads=2").out)["best_move"] == "1"
    assert "--threads 0 is out of range" in cli(*words, "--threads=0", status=2).err


def test_a_position_can_be_analysed():
    found = gbdtbots.analyze(KALAH, "gbdt-1", WINS_BY_CAPTURE)
    assert (found.proven, found.value) == (True, 1)


def test_a_seed_fixes_a_levels_slips(bot):
    moves = [bot.choose("4 4", level=1, seed=seed) for seed in range(12)]
    again = gbdtbots.load_bot("connect_four", "pretrained@1")
    assert moves == [again.choose("4 4", seed=seed) for seed in range(12)]
    assert len(set(moves)) > 1


def test_a_bot_can_be_pickled_and_shared_by_threads(bot):
    bot.choose("4")
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(pickle.loads(pickle.dumps(bot)).choose, ["17171", "71717"] * 8)) == {"1", "7"}


def test_a_function_plays_a_match_in_notation_or_by_its_own_moves():
    seen = []

    def last_pit(turn):
        seen.append(turn)
        return turn.position.legal_moves()[-1]

    by_move = gbdtbots.match(KALAH, last_pit, "random", games=4)
    assert by_move == gbdtbots.match(KALAH, lambda turn: turn.legal_moves[-1], "random", games=4)
    for turn in seen:
        position = Kalah()
        for move in turn.moves:
            position = position.apply(int(move))
        assert position.sides == turn.position.sides


def test_a_self_match_shows_the_first_seats_edge(cli):
    words = ["match", "tictactoe", "random", "random", "--games=1000", "--opening-plies=0", "--workers=1"]
    result = json.loads(cli(*words, "--json").out)
    first, second = result["by_seat"]
    assert first["wins"] / 500 == pytest.approx(0.585, abs=0.05)  # of random play, by enumeration
    assert second["wins"] / 500 == pytest.approx(0.288, abs=0.05)
    assert all(first[key] + second[key] == result[key] for key in first)
    assert f"In the second seat: {second['wins']} wins" in cli(*words).out


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda bot: bot.choose("1 2 1 2 1 2 1"), "game is over"),
        (lambda bot: bot.choose("4", level=9), "no level 9"),
        (lambda bot: bot.choose(Kalah()), "as a position of connect_four"),
        (lambda bot: bot.choose(None), "as a position of connect_four"),
        (lambda bot: bot.choose("4", board="X"), "not both"),
        (lambda bot: bot.choose("4", mover=0), "goes with a board"),
        (lambda bot: gbdtbots.match("connect_four", lambda turn: 9, bot), "returned a bad move after"),
    ],
)
def test_a_wrong_call_names_its_cause(bot, call, message):
    with pytest.raises(gbdtbots.UsageError, match=message):
        call(bot)
