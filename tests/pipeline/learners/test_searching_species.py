import gzip
import json

import numpy as np
import pytest

from gbdtbots.loading.discovery import load_game
from gbdtbots.models.bot import Models
from gbdtbots.notation.lines import follow
from gbdtbots.pipeline.samples.selection import select_rows
from gbdtbots.pipeline.samples.window import find_window
from gbdtbots.play.arena.openings import even_openings
from gbdtbots.play.players.agent import Limit, Turn
from gbdtbots.play.players.searching import BotPlayer
from gbdtbots.roster.names import load_player
from gbdtbots.settings.schema import SearchSettings, SelfPlaySettings
from gbdtbots.store.data_folder import DataFolder

UNTUNED = "mnk:m=6,n=6,k=5"
"""A game without settings of its own. At Connect Four even `gbdt` randomises its playout cap."""


def played(cli, data_dir, species, game="connect_four", simulations=100):
    sets = ("self_play.games=64", f"search.simulations={simulations}", "window.validation_share=0.3")
    cli("selfplay", game, species, "--workers=1", *(f"--set={entry}" for entry in sets))
    cli("samples", game, species, "--workers=1")
    return [json.loads(line) for line in gzip.open(next(data_dir.rglob("replays_*")))]


def meta(data_dir, kind):
    return np.load(next(data_dir.rglob(f"{kind}_meta_samples_*.npy")))


@pytest.mark.parametrize("species", ["gbdt_pcr", "gbdt_rve", "gbdt_gumbel"])
def test_each_species_trains_a_bot_that_beats_random(cli, tiny, species):
    cli("train", "connect_four", species, 3, *tiny)
    match = cli("match", "connect_four", f"{species}-best", "random", "--games=20", "--workers=1", "--json")
    assert json.loads(match.out)["score"] >= 0.9


@pytest.mark.parametrize(
    ("species", "expected"),
    [
        ("gbdt", set()),
        ("gbdt_pcr", {"saves simulations"}),
        ("gbdt_rve", {"branches"}),
        ("gbdt_gumbel", {"teaches unvisited moves"}),
    ],
)
def test_each_species_differs_from_the_default_in_its_own_way_alone(cli, data_dir, species, expected):
    games = played(cli, data_dir, species, UNTUNED, simulations=10)
    searches = sum(len(game["moves"]) - game["opening"] for game in games)
    # A game's first search starts from an empty tree, so it cannot visit more moves than it has simulations.
    first_policies = [game["policies"][game["opening"]] or {} for game in games]
    traits = {
        "saves simulations": sum(game["simulations"] for game in games) < 0.5 * 10 * searches,
        "branches": any(game["parent"] for game in games),
        "teaches unvisited moves": any(len(policy) > 10 for policy in first_policies),
    }
    assert {trait for trait, shown in traits.items() if shown} == expected


def test_only_full_searches_teach_the_policy(cli, data_dir):
    games = played(cli, data_dir, "gbdt_pcr", UNTUNED)
    searched = {
        (n, ply) for n, game in enumerate(games) for ply in range(game["opening"], len(game["moves"]))
    }
    taught = {(n, ply) for n, ply in searched if games[n]["policies"][ply]}
    assert 0.1 < len(taught) / len(searched) < 0.35
    assert set(meta(data_dir, "policy")[["game", "ply"]].tolist()) == taught
    assert set(meta(data_dir, "value")[["game", "ply"]].tolist()) == searched
    assert sum(game["simulations"] for game in games) < 0.5 * 100 * len(searched)


def test_both_seats_get_full_searches_in_every_long_game(cli, data_dir):
    long_games = [game for game in played(cli, data_dir, "gbdt_pcr", UNTUNED) if len(game["moves"]) > 32]
    assert long_games
    for game in long_games:
        assert {seat for seat, policy in zip(game["seats"], game["policies"], strict=True) if policy} == {
            0,
            1,
        }


@pytest.mark.parametrize(("decided_value", "second_search"), [(0.8, 25), (1, 100)])
def test_a_decided_game_is_searched_briefly_and_the_even_one_beside_it_in_full(decided_value, second_search):
    game = load_game("quoridor")
    lead = ["e2", "a1h", "e3", "c1h", "e4", "g1h", "e5"]
    states = np.concatenate([game.start(1), follow(game, lead)[0]])
    states["stocks"][1] = 10, 1
    exploring = SelfPlaySettings(decided_value=decided_value)
    bot = load_player(game, "pretrained", Limit()).bot
    player = BotPlayer("bot", bot, SearchSettings(simulations=100), Limit(), exploring)
    agent, turn = player.agent(game, 2, np.random.default_rng(0)), Turn(np.arange(2), states, [[], []])
    assert agent.think(turn).simulations.tolist() == [100, 100]
    assert agent.think(turn).simulations.tolist() == [100, second_search]


def test_more_draws_give_openings_that_are_distinct_unsettled_and_more_even():
    game, leads = load_game("connect_four"), {}
    judge = load_player(game, "pretrained", Limit()).bot
    for draws in 1, 4:
        lines = even_openings(game, judge, 200, 14, draws, np.random.default_rng(0))
        states = np.concatenate([follow(game, [game.move_names[move] for move in line])[0] for line in lines])
        leads[draws] = np.abs(judge.values(states)).mean()
    assert len(set(map(tuple, lines))) == 200
    assert np.isnan(game.solve(states).values).all()
    assert leads[4] < 0.6 * leads[1]


def test_a_game_with_few_openings_still_gets_one_for_each_table():
    game = load_game("tictactoe")
    for most_plies in 0, 1, 9:
        assert len(even_openings(game, Models(game), 50, most_plies, 3, np.random.default_rng(0))) == 50


def test_a_branch_starts_at_its_parents_worst_estimate_and_is_learned_from_there(cli, data_dir):
    games = played(cli, data_dir, "gbdt_rve")
    by_id, rows = {game["id"]: game for game in games}, meta(data_dir, "value")
    branches = [(number, game) for number, game in enumerate(games) if game["parent"]]
    assert len(branches) == 16
    for number, branch in branches:
        parent, shared = by_id[branch["parent"]], branch["opening"]
        assert branch["moves"][:shared] == parent["moves"][:shared]
        estimates = zip(parent["values"], parent["seats"], strict=True)
        errors = [-1 if value is None else abs(value - parent["returns"][seat]) for value, seat in estimates]
        assert errors[shared] == pytest.approx(max(errors))
        assert rows["ply"][rows["game"] == number].min() == shared


def test_a_branch_falls_on_its_parents_side_of_the_validation_split(cli, data_dir):
    games = played(cli, data_dir, "gbdt_rve")
    run = DataFolder().open_run(load_game("connect_four"), "gbdt_rve")
    sides = select_rows(find_window(run, 1), "value", run.settings, run.seed)
    numbers = [np.unique(meta(data_dir, "value")["game"][side.parts[0].rows]) for side in sides]
    assert all(any(games[n]["parent"] for n in side) for side in numbers)
    training, validation = ({games[n]["parent"] or games[n]["id"] for n in side} for side in numbers)
    assert not training & validation
