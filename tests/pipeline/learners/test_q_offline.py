import json

import numpy as np
import pytest

from gbdtbots.game import OVER
from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import legal_texts
from gbdtbots.play.players.agent import Limit
from gbdtbots.roster.names import load_player
from gbdtbots.store.data_folder import DataFolder
from gbdtbots.store.shards import shards_of

GAME = load_game("connect_four")


def recorded_games(count, columns, seed=0):
    """Random games in which each seat keeps to its `columns`, and the positions before their moves."""
    rng = np.random.default_rng(seed)
    games, positions = [], []
    while len(games) < count:
        state, moves, seen = GAME.start(1), [], []
        while (seat := GAME.movers(state)[0]) != OVER:
            legal = legal_texts(GAME, state)
            if not (allowed := [text for text in legal if text in columns[seat]]):
                break
            seen.append(state)
            moves.append(str(rng.choice(allowed)))
            state = GAME.apply(state, np.array([legal[moves[-1]]], np.int32))
        else:
            games.append(" ".join(moves))
            positions += seen
    return games, np.concatenate(positions)


@pytest.fixture
def learn(cli, tmp_path):
    def run(games, *import_options, sets=()):
        path = tmp_path / "games.csv"
        path.write_text("first,second,moves\n" + "".join(f"ann,bob,{moves}\n" for moves in games))
        cli("import", "connect_four", "gbdt_q", path, *import_options)
        sets = [f"--set={entry}" for entry in ("arena.games=8", "arena.baseline_games=0", *sets)]
        cli("train", "connect_four", "gbdt_q", 2, "--no-self-play", "--workers=1", "--device=cpu", *sets)
        return load_player(GAME, "gbdt_q-2", Limit()).agent(GAME, 1, np.random.default_rng(0))

    return run


def share_played(agent, states, columns):
    return np.isin(GAME.move_texts(states, agent.best(states)), list(columns)).mean()


@pytest.mark.parametrize("count", [30, 300])
@pytest.mark.parametrize("shown", ["123567", "34567"])
def test_it_does_not_come_to_prefer_moves_that_the_records_never_show(learn, count, shown):
    agent = learn(recorded_games(count, [shown, shown])[0])
    _, unseen_positions = recorded_games(50, [shown, shown], seed=1)
    assert share_played(agent, unseen_positions, shown) > 0.98


def test_without_the_weight_on_unplayed_moves_it_would(learn):
    games, positions = recorded_games(300, ["123567", "123567"])
    assert share_played(learn(games, sets=["q.unplayed_weight=0"]), positions, "4") > 0.2


def test_it_outplays_the_random_players_whose_records_it_learned_from(cli, learn):
    learn(recorded_games(400, ["1234567", "1234567"])[0])
    result = cli("match", "connect_four", "gbdt_q-2", "random", "--games=200", "--workers=1", "--json")
    assert json.loads(result.out)["score"] > 0.85


def test_the_player_filter_learns_that_players_moves_alone(learn):
    games, positions = recorded_games(100, ["1234", "4567"])
    agent = learn(games, "--player=bob")
    (shard,) = shards_of(DataFolder().open_run(GAME, "gbdt_q").batch_folder(1))
    assert {*shard.read("value").meta["seat"], *shard.read("policy").meta["seat"]} == {1}
    assert share_played(agent, positions[GAME.movers(positions) == 1], "4567") > 0.98
