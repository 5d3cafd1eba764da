import json
from collections import Counter

import numpy as np
import pytest
from support.paths import EXAMPLES, SAMPLE_GAMES

from gbdtbots.game import OVER
from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import follow
from gbdtbots.pipeline.learners import learner_for
from gbdtbots.pipeline.self_play import play_chunk
from gbdtbots.play.players.agent import Limit, Turn
from gbdtbots.play.players.random_moves import random_moves
from gbdtbots.roster.names import load_player
from gbdtbots.settings.schema import Settings
from gbdtbots.store.data_folder import DataFolder
from gbdtbots.store.replays import decode_replays, read_replays, replay_files

ECHO = SAMPLE_GAMES / "echo.py"
BLUFF = EXAMPLES / "bluff.py"


@pytest.fixture
def train(cli, tiny):
    def run(env, generation, *words, games=64):
        sets = [f"self_play.games={games}", "self_play.chunk_games=32"]
        sets += ["value.min_leaf_rows=5", "policy.min_leaf_rows=5"]
        return cli("train", env, "gbdt_q", generation, *tiny, *(f"--set={entry}" for entry in sets), *words)

    return run


def match(cli, env, games, players=("gbdt_q-best", "random")):
    return json.loads(cli("match", env, *players, f"--games={games}", "--workers=1", "--json").out)


def agent_of(game, name="gbdt_q-2", seed=0):
    return load_player(game, name, Limit()).agent(game, 1, np.random.default_rng(seed))


def chosen(agent, states):
    return agent.think(Turn(np.arange(len(states)), states, [[]] * len(states))).moves.tolist()


def replays_of(run, batch):
    return [replay for path in replay_files(run.batch_folder(batch)) for replay in read_replays(path)]


def contents(folder, *patterns):
    return {path: path.read_bytes() for pattern in patterns for path in folder.rglob(pattern)}


@pytest.mark.parametrize("returns", ["monte_carlo", "n_step"])
def test_it_learns_to_beat_random_at_connect_four(cli, train, returns):
    train("connect_four", 3, f"--set=q.returns={returns}", "--set=policy.trees=30", games=512)
    assert match(cli, "connect_four", 200)["score"] > 0.9


def test_it_learns_a_game_of_dice_and_hidden_hands(cli, train):
    train(BLUFF, 2, "--set=policy.trees=30", games=512)
    assert match(cli, BLUFF, 200)["return_lead_low"] > 0


def test_with_one_seat_each_player_plays_its_own_game(cli, train):
    train(ECHO, 2, "--set=policy.trees=40", games=256)
    result = match(cli, ECHO, 90)
    assert (result["games"], result["mean_return"]) == (90, 10)
    assert 2 < result["others_mean_return"] < 5
    game = load_game(str(ECHO))
    _, values = agent_of(game).scores(follow(game, ["2"])[0])
    assert values.tolist() == pytest.approx([-1, 1, -1], abs=0.25)


def test_simultaneous_moves_are_learned_without_seeing_the_other_move(train):
    pytest.importorskip("pyspiel")
    train("openspiel:matrix_rps", 2)
    game = load_game("openspiel:matrix_rps")
    states = game.apply(game.start(3), np.arange(3, dtype=np.int32))
    assert len(set(chosen(agent_of(game), states))) == 1


def test_changing_hidden_cards_changes_neither_the_movers_features_nor_its_move(train):
    pytest.importorskip("pyspiel")
    train("openspiel:hearts", 2, "--set=policy.trees=20", "--set=arena.games=4", games=32)
    game, rng = load_game("openspiel:hearts"), np.random.default_rng(0)
    agent = agent_of(game)

    def view(history):
        state = game.start(1)
        for move in history:
            state = game.apply(state, np.array([move], np.int32))
        legal, values = agent.scores(state)
        features = game.position_features(state), game.move_features(state, legal)
        return str(state[0]), ([part.tolist() for part in features], values.tolist(), chosen(agent, state))

    checked = 0
    while checked < 8:
        # No passing, a deal that goes round the table card by card, and three tricks or so.
        state, history = game.apply(game.start(1), np.zeros(1, np.int32)), [0]
        for _ in range(52 + rng.integers(4, 14)):
            history += random_moves(game, state, rng).tolist()
            state = game.apply(state, np.array(history[-1:], np.int32))
        mover, played = game.movers(state)[0], history[53:]
        held = {(place - 1) % 4: place for place in range(1, 53) if history[place] % 4 == 2}
        held = {seat: place for seat, place in held.items() if history[place] not in played}
        if len(held) < 4:
            continue

        def swapped(one, other, history=history, held=held):
            cards = history.copy()  # unplayed cards of one suit, so that all play so far stays legal
            cards[held[one % 4]], cards[held[other % 4]] = cards[held[other % 4]], cards[held[one % 4]]
            return cards

        deal, seen = view(history)
        other_deal, seen_again = view(swapped(mover + 1, mover + 2))
        assert other_deal != deal
        assert seen_again == seen
        assert view(swapped(mover, mover + 1))[1] != seen
        checked += 1


def test_changing_the_other_hand_in_plain_python_changes_no_action_value(train):
    train(BLUFF, 2, games=128)
    game = load_game(str(BLUFF))
    agent = agent_of(game)
    views = [agent.scores(follow(game, [hand, "roll26", "1x3"])[0])[1] for hand in ("roll33", "roll15")]
    assert views[0].tolist() == views[1].tolist()
    assert np.ptp(views[0]) > 0


def test_evaluation_plays_the_best_move_whatever_epsilon_and_the_seed(train):
    train("connect_four", 2, "--set=q.epsilon=1", "--set=q.final_epsilon=1")
    game = load_game("connect_four")
    states = game.start(100)
    for _ in range(5):
        states = game.apply(states, random_moves(game, states, np.random.default_rng(_)))
    legal, values = agent_of(game).scores(states)
    best = [legal.moves[legal.span(n)][values[legal.span(n)].argmax()] for n in range(100)]
    assert chosen(agent_of(game, seed=1), states) == chosen(agent_of(game, seed=2), states) == best


def test_self_play_explores_less_and_less_against_the_weighted_mix(train):
    sets = ["epsilon=0.9", "final_epsilon=0.1", "epsilon_half_life=1"]
    sets += ["self_weight=1", "champions_weight=2", "baselines_weight=5"]
    train("connect_four", 4, *(f"--set=q.{entry}" for entry in sets), games=400)
    game = load_game("connect_four")
    run = DataFolder().open_run(game, "gbdt_q")
    assert [run.batch(batch).epsilon for batch in (1, 2, 3)] == pytest.approx([0.9, 0.5, 0.3])

    replays = replays_of(run, 3)
    seats = Counter(name for replay in replays for name in replay.players)
    assert seats == pytest.approx({"gbdt_q-3": 400 + 50, "gbdt_q-2": 100, "random": 250}, abs=25)
    agents = {name: agent_of(game, name) for name in ("gbdt_q-2", "gbdt_q-3")}
    strayed = {name: [] for name in agents}
    for replay in replays[:100]:
        state, _ = follow(game, replay.moves[: replay.opening])
        for ply in range(replay.opening, len(replay.moves)):
            name, text = replay.players[replay.seats[ply]], replay.moves[ply]
            assert replay.policies[ply] == ({text: 1} if name == "gbdt_q-3" else None)
            move = game.find_moves(state, [text])
            if name in agents:
                strayed[name].append(chosen(agents[name], state) != move.tolist())
            state = game.apply(state, move)
    assert np.mean(strayed["gbdt_q-3"]) == pytest.approx(0.3 * 6 / 7, abs=0.06)
    assert np.mean(strayed["gbdt_q-2"]) == 0


def test_the_batchs_record_alone_fixes_its_games_and_their_dice_replay_exactly(train):
    train(BLUFF, 4)
    train(BLUFF, 5, "--set=q.epsilon=1", "--set=q.champions_weight=0", "--seed=9")
    game = load_game(str(BLUFF))
    run = DataFolder().open_run(game, "gbdt_q")
    record = run.batch(3)
    play = learner_for(Settings.from_keys(record.settings, "")).self_play(run, record.generation, record)
    content, _ = play_chunk(play, record, 3, 2, 32)
    assert content == replay_files(run.batch_folder(3))[1].read_bytes()
    for replay in decode_replays(content, ""):
        state, _ = follow(game, replay.moves)
        assert (game.movers(state)[0], game.returns(state)[0].tolist()) == (OVER, replay.returns)


def test_n_step_shards_follow_their_target_and_force_gives_the_same_bytes(cli, train, data_dir):
    kept = "*.npy", "*_model_0*.txt"
    train("tictactoe", 3, "--set=q.returns=n_step", "--set=q.steps=1")
    third = contents(data_dir, *kept)
    assert "the target model" in train("tictactoe", 4).err
    fourth = contents(data_dir, *kept)
    second_batch = [path for path in third if "batch_000002" in str(path) and "labels" in path.name]
    assert second_batch
    assert all(third[path] != fourth[path] for path in second_batch)

    assert json.loads(cli("samples", "tictactoe", "gbdt_q", "--workers=1", "--json").out)["built"] == 0
    train("tictactoe", 4, "--force")
    assert contents(data_dir, *kept) == fourth
    train("tictactoe", 3, "--force")
    assert third.items() <= contents(data_dir, *kept).items()


def test_monte_carlo_shards_are_built_once(train):
    assert "Rebuilding" not in train("tictactoe", 4).err


def test_a_generation_plays_as_it_was_trained_whatever_the_run_says_now(train):
    train("tictactoe", 2)
    train("tictactoe", 3, "--set=q.enabled=false")
    game = load_game("tictactoe")
    agents = [agent_of(game, f"gbdt_q-{generation}") for generation in (2, 3)]
    turn = Turn(np.arange(1), game.start(1), [[]])
    assert [agent.think(turn).simulations is not None for agent in agents] == [False, True]


def test_a_search_is_refused_with_a_pointer_to_gbdt(cli, data_dir):
    assert "mixed strategy" in cli("match", BLUFF, "random", "rollout", status=2).err
    assert not data_dir.exists()


def test_a_human_in_a_match_is_pointed_to_play(cli):
    assert "gbdtbots play tictactoe human" in cli("match", "tictactoe", "Human", "random", status=2).err
