import json

import pytest
from support.paths import EXAMPLES

from gbdtbots.errors import GbdtbotsError
from gbdtbots.play.players.baselines import RandomPlayer
from gbdtbots.store.replays import read_replays


@pytest.fixture
def tournament(cli):
    def run(*words, env="tictactoe"):
        return json.loads(cli("tournament", env, "--games=6", "--workers=1", "--json", *words).out)

    return run


def test_every_pair_plays_and_the_totals_add_up(tournament):
    found = tournament("random", "gbdt-1", "alphabeta", "--games=20")
    assert [(pair["first"], pair["second"], pair["games"]) for pair in found["pairs"]] == [
        ("alphabeta", "gbdt-1", 20),
        ("alphabeta", "random", 20),
        ("gbdt-1", "random", 20),
    ]
    last = found["players"][-1]
    assert last["name"] == "random"
    assert last["losses"] == sum(pair["wins"] for pair in found["pairs"][1:])
    assert last["wins"] + last["draws"] + last["losses"] == 40
    assert last["elo_low"] < last["elo"] < last["elo_high"] < 0
    assert sum(player["elo"] for player in found["players"]) == pytest.approx(0, abs=1e-6)


def test_a_pair_has_the_result_that_match_gives(cli, tournament):
    (pair,) = tournament("random", "rollout", "--seed=5")["pairs"]
    alone = cli(
        "match", "tictactoe", "random", "rollout", "--games=6", "--seed=5", "--workers=1", "--json"
    ).out
    assert pair == json.loads(alone) | {"first": "random", "second": "rollout"}


def test_results_are_reused_whatever_the_order_or_the_other_players(trained, tournament, played):
    first = tournament("gbdt-3", "random", "gbdt-2")
    played.clear()
    assert tournament("RANDOM", "gbdt-2", "gbdt-best") == first
    assert played == []
    tournament("alphabeta", "gbdt-3", "random")
    assert played == [("alphabeta", "gbdt-3"), ("alphabeta", "random")]


def test_a_refitted_generation_plays_again(trained, train, tournament, played):
    tournament("gbdt-2", "gbdt-3", "random")
    train(3, "--force", "--set=value.trees=2")
    played.clear()
    tournament("gbdt-2", "gbdt-3", "random")
    assert played == [("gbdt-2", "gbdt-3"), ("gbdt-3", "random")]


@pytest.mark.parametrize("change", ["--seed=1", "--games=8", "--simulations=5"])
def test_other_terms_are_other_games(tournament, played, change):
    tournament("gbdt-1", "random")
    tournament("gbdt-1", "random", change)
    assert len(played) == 2


def test_changed_rules_are_other_games(tournament, played, tmp_path):
    rules, path = (EXAMPLES / "kalah.py").read_text(), tmp_path / "sowing.py"
    for seeds in ("4, 4, 4, 4, 4, 4", "1, 1, 1, 1, 1, 1"):
        path.write_text(rules.replace("4, 4, 4, 4, 4, 4", seeds))
        tournament("gbdt-1", "random", "--simulations=2", "--games=2", env=path)
    assert len(played) == 2


def test_games_on_a_clock_are_not_stored(tournament, data_dir):
    assert tournament("alphabeta", "rollout", "--move-time=2", "--games=2")["pairs"][0]["games"] == 2
    assert not data_dir.exists()


def test_games_on_a_clock_are_kept_when_their_match_breaks_off(cli, data_dir, monkeypatch):
    agent, games = RandomPlayer.agent, iter(range(2))

    def failing(*arguments):
        if next(games, None) is None:
            raise GbdtbotsError("The player broke.")
        return agent(*arguments)

    monkeypatch.setattr(RandomPlayer, "agent", failing)
    cli("tournament", "tictactoe", "alphabeta", "random", "--move-time=2", "--workers=1", status=1)
    (path,) = data_dir.glob("matches/*")
    assert len(read_replays(path)) == 2


def test_a_damaged_result_is_played_again(tournament, data_dir):
    first = tournament("gbdt-1", "random")
    (path,) = data_dir.glob("tournaments/tictactoe/*.json")
    path.write_text("{")
    assert tournament("gbdt-1", "random") == first


def test_a_folder_that_cannot_be_written_still_gives_ratings(cli, data_dir):
    data_dir.mkdir()
    (data_dir / "tournaments").touch()
    finished = cli("tournament", "tictactoe", "gbdt-1", "random", "--games=2", "--workers=1")
    assert "will not be kept" in finished.err
    assert "95% interval" in finished.out


def test_the_number_of_workers_changes_nothing(tournament, tmp_path):
    players = "gbdt-1", "random", "rollout"
    assert tournament(*players, "--workers=2", "--data-dir", tmp_path / "other") == tournament(*players)


def test_the_cross_table_gives_each_rows_score(cli, tournament):
    (pair,) = tournament("random", "alphabeta")["pairs"]
    out = cli("tournament", "tictactoe", "random", "alphabeta", "--games=6", "--workers=1").out
    rows = [line.split() for line in out.splitlines()]
    assert ["1", "alphabeta", "-", f"{pair['score']:.0%}"] in rows
    assert ["2", "random", f"{1 - pair['score']:.0%}", "-"] in rows


@pytest.mark.parametrize("env", ["openspiel:kuhn_poker(players=3)", "openspiel:catch"])
def test_games_of_three_seats_or_one_are_rated(tournament, env):
    pytest.importorskip("pyspiel")
    players = tournament("gbdt_q-1", "random", env=env)["players"]
    assert [player["wins"] + player["draws"] + player["losses"] for player in players] == [6, 6]
    assert players[0]["return_lead"] == -players[1]["return_lead"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["random"], "two different players"),
        (["random", "Random"], "two different players"),
        (["random", "alfabeta"], "Did you mean 'alphabeta'"),
        (["random", "rollout", "--games=0"], "Cannot play 0 games"),
        (["random"] * 201, "up to 200"),
    ],
)
def test_a_wrong_call_is_refused_before_any_game(cli, played, words, message):
    assert message in cli("tournament", "tictactoe", "--workers=1", *words, status=2).err
    assert played == []
