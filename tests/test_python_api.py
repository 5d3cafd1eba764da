import json
import re
import subprocess
import sys

import lightgbm
import msgspec
import numpy as np
import pytest
from support.paths import ROOT

import gbdtbots
from gbdtbots.loading.discovery import load_game
from gbdtbots.models.bot import Models
from gbdtbots.notation.lines import follow
from gbdtbots.store.data_folder import DataFolder
from gbdtbots.store.replays import read_replays, replay_files

COUNTING = """
from dataclasses import dataclass
from gbdtbots.game import Position

@dataclass(frozen=True)
class Counting(Position):
    made: int = 0
    def mover(self): return self.made % 2
    def legal_moves(self): return [1, 2]
    def apply(self, move): return Counting(self.made + 1)
    def outcome(self): return (1, -1) if self.made == 6 else None
    def features(self, seat): return {"debt": -1000 - self.made, "third": self.made / 3, "label": 7}
"""


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, gbdtbots; dir(gbdtbots); print({'numpy', 'pandas', 'lightgbm'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "set()"


def test_every_public_name_exists_and_is_documented():
    page = (ROOT / "docs" / "python.md").read_text()
    for name in gbdtbots.__all__:
        assert getattr(gbdtbots, name).__doc__
        assert f"`{name}" in page
    assert not hasattr(gbdtbots, "load_player")


def test_the_examples_in_the_manual_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("joblib.cpu_count", lambda: 1)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.DOTALL)
    names = {}
    exec("\n".join(blocks), names)
    assert names["found"].best_move == "a3"
    assert names["take"] == 3
    assert names["result"].wins > names["result"].losses


def test_train_bot_returns_the_champion_and_prints_nothing(trained, capfd, caplog):
    caplog.set_level("INFO", "gbdtbots")
    bot = gbdtbots.train_bot(
        "tictactoe", "gbdt", np.int64(4), settings={"value": {"trees": np.int64(3)}}, workers=1, device="cpu"
    )
    assert (bot.name, bot.generation, bot.environment) == ("gbdt-4", 4, "tictactoe")
    assert bot.booster().num_trees() <= 3
    assert capfd.readouterr() == ("", "")
    assert "Generation 4" in caplog.text


def test_analyze_and_match_agree_with_the_commands(trained, cli):
    bot = gbdtbots.load_bot("tictactoe")
    printed = cli("analyze", "tictactoe", "gbdt-3", "--moves=b2 a1", "--simulations=30", "--json").out
    for player, moves in (bot, "b2 a1"), ("gbdt-best", ["B2", "a1"]):
        found = gbdtbots.analyze("tictactoe", player, moves, simulations=30)
        assert msgspec.to_builtins(found) == json.loads(printed)
    printed = cli("match", "tictactoe", "gbdt-3", "random", "--games=8", "--workers=1", "--json").out
    result = gbdtbots.match("tictactoe", bot, "random", games=8, workers=1)
    assert msgspec.to_builtins(result).items() <= json.loads(printed).items()


def test_the_booster_on_the_features_gives_what_the_bot_plays_by(trained):
    bot, game = gbdtbots.load_bot("tictactoe", "gbdt-3"), load_game("tictactoe")
    compiled, state = Models.of(DataFolder().open_run(game, "gbdt"), 3), follow(game, ["b2", "a1"])[0]
    assert isinstance(bot.booster(), lightgbm.Booster)
    assert 2 * bot.booster().predict(bot.features("b2 a1")) - 1 == pytest.approx(
        compiled.values(state), abs=1e-5
    )
    rows = bot.features("b2 a1", model="policy")
    scores = bot.booster("policy").predict(rows, raw_score=True)
    assert scores == pytest.approx(compiled.move_scores(state, game.legal_moves(state)), abs=1e-5)
    why = bot.explain("b2 a1", move=rows.index[2])
    assert why.base + sum(part.contribution for part in why.parts) == pytest.approx(scores[2])


def test_a_loaded_bot_outlives_a_refit(trained, train):
    bot = gbdtbots.load_bot("tictactoe", "gbdt-3")
    before = bot.booster().model_to_string()
    train(3, "--force", "--set=value.trees=1")
    assert bot.booster().model_to_string() == before
    assert gbdtbots.load_bot("tictactoe", "gbdt-3").booster().model_to_string() != before


def test_history_is_the_table_of_status_with_proper_types(trained, cli):
    table, rows = (
        gbdtbots.history("tictactoe", "gbdt"),
        json.loads(cli("status", "tictactoe", "gbdt", "--json").out),
    )
    assert table.astype(object).where(table.notna(), None).to_dict("records") == rows
    assert [str(table[name].dtype) for name in ("games", "promoted", "elo")] == [
        "Int64",
        "boolean",
        "float64",
    ]


def test_samples_are_the_rows_of_the_shards(trained):
    table = gbdtbots.samples("tictactoe", model="policy", batches=2, codes=True)
    batch = trained / "self_play" / "batch_000002"

    def stored(part):
        return np.concatenate([np.load(path) for path in sorted(batch.glob(f"policy_{part}_*.npy"))])

    assert (table[gbdtbots.load_bot("tictactoe").booster("policy").feature_name()] == stored("features")).all(
        axis=None
    )
    assert (table["label"] == stored("labels")).all()
    assert set(table["meta_move"]) == {f"{column}{row}" for column in "abc" for row in "123"}
    assert set(table["meta_batch"]) == {2}


def test_a_samples_game_and_ply_lead_back_to_its_replay(trained):
    table = gbdtbots.samples("tictactoe", batches=[1])
    paths = replay_files(trained / "self_play" / "batch_000001")
    lengths = [len(replay.moves) for path in paths for replay in read_replays(path)]
    assert len(paths) == 2
    assert (table.groupby("meta_game")["meta_ply"].max() + 1).tolist() == lengths


def test_samples_are_in_the_games_own_units(small, tmp_path):
    (path := tmp_path / "counting.py").write_text(COUNTING)
    gbdtbots.train_bot(path, "gbdt", 2, settings=small | {"arena.baseline_games": 0}, workers=1, device="cpu")
    table = gbdtbots.samples(path)
    assert (table["debt"] == -1000 - table["meta_ply"]).all()
    assert table["third"].to_numpy() == pytest.approx(table["meta_ply"] / 3, abs=0.05)
    assert (table["label"] == 7).all()
    assert table["label_"].between(-1, 1).all()


def test_samples_are_read_beside_a_live_run_and_rebuilt_when_missing(trained):
    with DataFolder().open_run(load_game("tictactoe"), "gbdt").writing():
        whole = gbdtbots.samples("tictactoe")
    next(trained.glob("self_play/*/value_features_*.npy")).unlink()
    assert set(whole["meta_batch"]) == {1, 2}
    assert gbdtbots.samples("tictactoe").equals(whole)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gbdtbots.load_bot("tictactoe", "gbdt-9"), "There is no gbdt-9"),
        (lambda: gbdtbots.load_bot("tictactoe", "random"), "has no models"),
        (lambda: gbdtbots.load_bot("tictactoe", "gbdt-1").booster(), "is untrained"),
        (lambda: gbdtbots.load_bot("tictactoe").booster("polcy"), "Did you mean 'policy'"),
        (lambda: gbdtbots.load_bot("tictactoe").features("a1 b1 a2 b2 a3"), "No player is to move"),
        (lambda: gbdtbots.analyze("connect_four", gbdtbots.load_bot("tictactoe")), "plays tictactoe, not"),
        (lambda: gbdtbots.analyze(gbdtbots.load_bot("tictactoe"), "b2"), "names the game"),
        (lambda: gbdtbots.analyze("tictactoe", "gbdt-1", "b2 b2"), "Move 2"),
        (lambda: gbdtbots.match("tictactoe", "random", "random", games=2.5), "whole number"),
        (lambda: gbdtbots.history("connect_four"), "There is no run"),
        (lambda: gbdtbots.samples("tictactoe", batches=[7]), "no finished batch 7"),
        (lambda: gbdtbots.samples("tictactoe", batches=[]), "is empty"),
        (lambda: gbdtbots.train_bot("tictactoe", "gbdt", 4, settings={"games": 1}), "Unknown setting"),
    ],
)
def test_a_wrong_call_names_its_cause(trained, call, message):
    with pytest.raises(gbdtbots.UsageError, match=message):
        call()
