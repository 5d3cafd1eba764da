"""A mixed strategy, from its samples to the bots that people meet."""

import json
import runpy
import shutil
from collections import Counter

import numpy as np
import pytest
from support.paths import EXAMPLES

import gbdtbots
from gbdtbots.pipeline.learners.mixed.labels import advantages_of
from gbdtbots.pipeline.learners.mixed.pools import Pool

LEDUC = str(EXAMPLES / "leduc.py")
SMALL = ["--workers=1", "--device=cpu", "--set=self_play.games=1500", "--set=self_play.chunk_games=1500"]
SMALL += ["--set=policy.trees=24", "--set=value.trees=12", "--set=arena.baseline_games=0"]
UNIFORM_LEDUC = 2.3736
"""OpenSpiel's figure."""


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
