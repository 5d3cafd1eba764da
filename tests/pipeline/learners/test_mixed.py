"""A mixed strategy, from its samples to the bots that people meet."""

import json
import runpy
import shutil
from collections import Counter

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy
from open_spiel.python.algorithms import expected_game_score
from support.games import write_game
from support.paths import EXAMPLES

import gbdtbots
from gbdtbots.loading.discovery import load_game
from gbdtbots.models.bot import Models
from gbdtbots.models.strategy import Strategy
from gbdtbots.notation.lines import follow
from gbdtbots.pipeline.learners.mixed.labels import advantages_of
from gbdtbots.pipeline.learners.mixed.playing import self_play
from gbdtbots.pipeline.learners.mixed.pools import Pool
from gbdtbots.pipeline.learners.mixed.tries import try_moves
from gbdtbots.pipeline.samples.positions import walk

LEDUC = str(EXAMPLES / "leduc.py")
SMALL = ["--workers=1", "--device=cpu", "--set=self_play.games=1500", "--set=self_play.chunk_games=1500"]
SMALL += ["--set=policy.trees=24", "--set=value.trees=12", "--set=arena.baseline_games=0"]
UNIFORM_LEDUC = 2.3736
"""OpenSpiel's figure."""
SECRET_CORNER = """
class SecretCorner(Rules):
    grid = Grid(3, 3)
    has_chance = True
    fields = {"corner": Field(seen_by="nobody")}

    def start(self):
        self.corner, self.turn = 0, -1

    def is_public(self, move):
        return self.turn >= 0

    def legal_moves(self):
        return [0, 8] if self.turn < 0 else [cell for cell in range(9) if self.cells[cell] == 0]

    def play(self, move):
        if self.turn < 0:
            self.corner, self.turn = move, 0
            return
        self.cells[move] = self.turn + 1
        if move == self.corner:
            self.win(self.turn)
        self.turn = 1 - self.turn
"""


def test_an_advantage_looks_only_at_its_own_seats_later_decisions():
    games, seats = np.array([0, 0, 0, 1]), np.array([0, 1, 0, 0])
    results, values = np.array([1.0, -1, 1, -1]), np.array([0.1, 0.2, 0.4, 0.3])
    expected = [(0.75 * 1 + 0.25 * 0.4) - 0.1, -1 - 0.2, 1 - 0.4, -1 - 0.3]
    assert advantages_of(games, seats, results, values, np.full(4, 0.75)) == pytest.approx(expected)


def test_equal_positions_merge_into_their_weighted_mean():
    codes = np.array([[1], [2], [1], [1], [2]], np.uint8)
    pool = Pool.of(codes, np.array([1.0, 0, 1, 0.5, 0.5]), np.array([1.0, 5, 3]), np.array([2, 1, 2]))
    found = {
        tuple(pool.labels[a:b]): w
        for a, b, w in zip(pool.offsets, pool.offsets[1:], pool.weights, strict=False)
    }
    assert found == {(0.625, 0.375): 4, (1.0,): 5}


def test_a_pool_stays_within_its_size_and_keeps_each_batchs_weight():
    rng, pool = np.random.default_rng(0), None
    for batch in range(1, 21):
        codes = rng.integers(256, size=(3000, 8), dtype=np.uint8)
        pool = Pool.of(codes, np.full(3000, float(batch)), np.full(3000, float(batch))).joined(
            pool, 4000, rng
        )
    assert len(pool.labels) == 4000
    assert pool.weights[pool.labels <= 10].sum() == pytest.approx(3000 * 55, rel=0.1)
    assert pool.weights.sum() == pytest.approx(3000 * 210, rel=0.05)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    settings = {key: int(value) for key, value in (word[6:].split("=") for word in SMALL[2:])}
    gbdtbots.train_bot(LEDUC, "gbdt", 8, settings=settings, workers=1, device="cpu", data_dir=folder)
    return folder


def test_training_lowers_exploitability_and_the_newest_is_champion(cli, trained):
    rows = json.loads(cli("status", LEDUC, "gbdt", "--json", "--data-dir", trained).out)
    assert rows[0]["exploitability"] == pytest.approx(UNIFORM_LEDUC, abs=1e-4)
    assert rows[-1]["exploitability"] < 0.4 * UNIFORM_LEDUC
    assert rows[-1]["champion"]
    assert rows[-1]["verdict"] == "improving"
    assert f"{rows[-1]['exploitability']:.3g}" in cli("status", LEDUC, "gbdt", "--data-dir", trained).out
    cli("report", LEDUC, "gbdt", "--data-dir", trained, "--output", page := trained / "report.html")
    assert "Exploitability" in page.read_text("utf-8")


def test_the_replays_alone_give_the_same_generation_again(cli, trained, tmp_path):
    shutil.copytree(trained, copy := tmp_path / "copy")
    (run,) = copy.glob("*_gbdt")
    for path in run.glob("self_play/*/*.npy"):
        path.unlink()
    for path in run.glob("memory/*"):
        path.write_bytes(b"damaged")
    cli("train", LEDUC, "gbdt", 8, "--force", "--workers=1", "--device=cpu", "--data-dir", copy)
    for name in "policy", "advantage":
        model = f"{run.name}/models/generation_000008/{name}_model_000008.txt"
        assert (copy / model).read_bytes() == (trained / model).read_bytes()


def test_every_form_of_the_bot_draws_by_its_probabilities_and_by_the_seed(cli, trained, tmp_path):
    moves, data = "2 0", ("--data-dir", trained)
    found = json.loads(cli("analyze", LEDUC, "gbdt-best", "--moves", moves, "--json", *data).out)
    shares = {move["move"]: move["probability"] for move in found["moves"]}
    assert sum(shares.values()) == pytest.approx(1)
    assert min(shares.values()) > 0.1
    cli("pack", LEDUC, "gbdt-best", "--output", packed := tmp_path / "leduc.gbdtbot", *data)
    cli("pack", LEDUC, "gbdt-best", "--standalone", "--output", standalone := tmp_path / "bot.py", *data)
    for choose in (
        gbdtbots.load_bot(LEDUC, "gbdt-best", data_dir=trained).choose,
        gbdtbots.load_bot(LEDUC, str(packed)).choose,
        runpy.run_path(str(standalone))["choose"],
    ):
        drawn = [choose(moves, seed=seed) for seed in range(300)]
        assert {move: count / 300 for move, count in Counter(drawn).items()} == pytest.approx(shares, abs=0.1)
        assert [choose("2 5", seed=seed) for seed in range(20)] == drawn[:20]


def test_simultaneous_moves_are_mixed(cli):
    cli("train", "openspiel:matrix_rps", "gbdt", 5, *SMALL)
    found = json.loads(cli("analyze", "openspiel:matrix_rps", "gbdt-best", "--json").out)
    assert [move["probability"] for move in found["moves"]] == pytest.approx([1 / 3] * 3, abs=0.12)


def test_a_large_game_gets_a_lower_bound_when_training_ends(cli, tiny):
    rows = json.loads(cli("train", EXAMPLES / "oh_hell.py", "gbdt", 3, *tiny, "--json").out)["generations"]
    assert [row["exploitability"] is None for row in rows] == [True, True, False]
    assert rows[-1]["exploitability_is_exact"] is False
    assert rows[-1]["exploitability_margin"] > 0


def test_games_that_share_their_first_moves_are_each_a_fair_draw():
    game = load_game(LEDUC)
    ids = list(map(str, range(20_000)))
    replays = self_play("bot", Strategy(Models(game)), 0.05, ids, np.random.default_rng(0))
    assert [replay.id for replay in replays] == ids
    walk(game, replays)
    start, counts = pyspiel.load_game("leduc_poker").new_initial_state(), Counter()
    unfinished = [(start, 1.0)]
    while unfinished:
        state, chance = unfinished.pop()
        actions = state.legal_actions()
        unfinished += [(state.child(action), chance / len(actions)) for action in actions]
        if state.is_terminal():
            counts[len(state.history()), state.returns()[0]] += chance
    for half in replays[:10_000], replays[10_000:]:
        played = Counter((len(replay.moves), replay.returns[0]) for replay in half)
        assert {key: played[key] / len(half) for key in counts} == pytest.approx(counts, abs=0.015)
    for replay in replays[:200]:
        assert all(
            shares is None if seat < 0 else move in shares
            for move, seat, shares in zip(replay.moves, replay.seats, replay.policies, strict=True)
        )


def test_tries_average_what_each_move_is_worth_on_that_deal():
    game, moves = load_game(LEDUC), "4 0 raise"
    theirs = pyspiel.load_game("leduc_poker").new_initial_state()
    for action in 4, 0, 2:
        theirs.apply_action(action)
    uniform = [policy.UniformRandomPolicy(theirs.get_game())] * 2
    exact = {
        name: expected_game_score.policy_value(theirs.child(action), uniform)[1] / 13
        for action, name in enumerate(("fold", "call", "raise"))
    }
    states, strategy = follow(game, moves.split())[0].repeat(4000), Strategy(Models(game))
    tries = try_moves(strategy, strategy, states, game.legal_moves(states), np.random.default_rng(0))
    assert {name: np.mean([each[name] for each in tries]) for name in exact} == pytest.approx(exact, abs=0.02)


def test_a_try_that_outlasts_the_horizon_gets_the_value_of_its_seats_next_decision(monkeypatch):
    monkeypatch.setattr("gbdtbots.pipeline.learners.mixed.tries.HORIZON", 0)
    monkeypatch.setattr(Models, "values", lambda bot, states: 0.5 + bot.game.movers(states) / 4)
    game = load_game(LEDUC)
    state, strategy = follow(game, ["4", "0", "raise"])[0], Strategy(Models(game))
    states = state.repeat(50)
    tries = try_moves(strategy, strategy, states, game.legal_moves(states), np.random.default_rng(0))
    assert {(each["fold"], each["call"]) for each in tries} == {(round(-1 / 13, 3), 0.75)}


def test_a_bot_that_learns_from_tries_beats_random_play_and_its_replays_refit_it(cli, tmp_path):
    game, data = EXAMPLES / "oh_hell.py", ("--data-dir", tmp_path, "--workers=1")
    sizes = "--set=self_play.games=150", "--set=arena.rating_games=0", "--set=policy.min_leaf_rows=50"
    cli("train", game, "gbdt", 2, *sizes, "--device=cpu", *data)
    found = json.loads(cli("match", game, "gbdt-2", "random", "--games=300", "--json", *data).out)
    assert found["score"] > 0.62
    before = (model := next(tmp_path.rglob("policy_model_000002.txt"))).read_bytes()
    cli("train", game, "gbdt", 2, "--force", "--device=cpu", *data)
    assert model.read_bytes() == before
    cli("pack", game, "gbdt-2", "--standalone", "--output", standalone := tmp_path / "bot.py", *data[:2])
    deal = " ".join(f"{suit}{rank}" for suit in "CDSH" for rank in "2345678")
    found = json.loads(cli("analyze", game, "gbdt-2", "--moves", deal, "--json", *data[:2]).out)
    shares = {move["move"]: move["probability"] for move in found["moves"]}
    choose = runpy.run_path(str(standalone))["choose"]
    drawn = Counter(choose(deal, seed=seed) for seed in range(100))
    assert {move: drawn[move] / 100 for move in shares} == pytest.approx(shares, abs=0.15)


def test_tries_can_be_fitted_where_features_have_a_price(cli, tiny, tmp_path):
    game = write_game(tmp_path, SECRET_CORNER)
    cli("train", game, "gbdt", 2, *tiny, "--set=mixed.average=false", "--data-dir", tmp_path)
    info = json.loads(next(tmp_path.rglob("policy_model_training_info_000002.json")).read_text())
    assert info["objective"] == "sharpened"
