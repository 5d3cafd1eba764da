"""Runs whose folder, rules or species file the user has changed by hand, and runs that outgrow their disk."""

import gzip
import json
import resource
import shlex
import shutil

import psutil
import pytest
from pipeline.runs.run_support import ALONE, RUN, TRAIN, contents, differences, info, record, results

import gbdtbots
from gbdtbots.store.disk import folder_bytes

BATCH = "self_play/batch_000002"
REPLAY = f"{BATCH}/replays_0001of0002.jsonl.gz"
STICKS = """
from dataclasses import dataclass
from gbdtbots.game import Position

@dataclass(frozen=True)
class Sticks(Position):
    left: int = 13
    turn: int = 0

    def mover(self):
        return self.turn

    def legal_moves(self):
        return [n for n in (1, 2, 3) if n <= self.left]

    def apply(self, move):
        return Sticks(self.left - move, 1 - self.turn)

    def outcome(self):
        return None if self.left else ((1, -1) if self.turn else (-1, 1))

    def features(self, seat):
        return {"left": self.left, "rest": self.left % 4, "moves": int(seat == self.turn)}
"""


def pasted(text):
    return shlex.split(text.strip().rpartition(": gbdtbots ")[2])


def test_results_that_new_rules_contradict_stop_the_run_and_the_advice_starts_afresh(cli, tmp_path, data_dir):
    (first := tmp_path / "sticks.py").write_text(STICKS)
    cli("train", first, "gbdt", 2, *ALONE)
    (tmp_path / "other").mkdir()
    (second := tmp_path / "other" / "sticks.py").write_text(
        STICKS.replace("if self.turn", "if not self.turn")
    )
    before = contents(data_dir)
    said = cli("train", second, "gbdt", 2, "--force", *ALONE, status=1).err
    assert "now ends the game with the result" in said
    assert differences(contents(data_dir), before) == ["sticks_gbdt/run.json"]  # which describes the game
    shutil.move(*shlex.split(said.rpartition(" mv ")[2]))
    cli("train", second, "gbdt", 2, *ALONE)


def test_an_override_that_hides_an_edit_is_named_and_can_be_dropped(cli, tmp_path, data_dir):
    (species := tmp_path / "mine.toml").write_text("self_play.games = 8\nsearch.simulations = 4\n")
    play = "selfplay", "tictactoe", species, "--workers=1", "--json"
    cli(*play, "--set=self_play.games=24")
    species.write_text("self_play.games = 12\nsearch.simulations = 4\n")
    done = cli(*play)
    assert json.loads(done.out)["games"] == 24
    (line,) = (line for line in done.err.splitlines() if "is 24, from --set" in line)
    done = cli(*play, *line.split()[-2:])
    assert json.loads(done.out)["games"] == 12
    assert "from --set" not in cli(*play).err


def test_a_deleted_replay_file_is_named(cli, trained):
    (trained / REPLAY).unlink()
    assert REPLAY.removeprefix("self_play/") in cli("status", "tictactoe", "gbdt").err
    assert REPLAY.removeprefix("self_play/") in cli(*TRAIN, 4, *ALONE).err


def test_a_deleted_batch_is_named_and_its_number_is_not_used_again(cli, trained):
    cli("selfplay", "tictactoe", "gbdt", *ALONE[1:])
    for batch in (2, 3):
        shutil.rmtree(trained / f"self_play/batch_00000{batch}")
    assert "batch_000002, batch_000003" in cli(*TRAIN, 4, *ALONE).err
    assert info(trained, 4)["batches"] == [1, 4]


@pytest.mark.parametrize("name", ["replays_0001of0002 (1).jsonl.gz", "a.jsonl.gz"])
def test_a_copy_of_a_replay_file_counts_once(cli, trained, name):
    (trained / BATCH / name).write_bytes(gzip.compress(gzip.decompress((trained / REPLAY).read_bytes()), 9))
    assert name in cli(*TRAIN, 3, *ALONE, "--force").err
    assert info(trained, 3)["games"] == 32


def test_a_lost_run_record_is_named_and_the_seed_and_settings_stay(cli, folder):
    cli(*TRAIN, 2, *ALONE, "--seed=7")
    (folder / "run.json").unlink()
    assert "run.json is missing" in cli(*TRAIN, 3, "--workers=1", "--device=cpu").err
    assert (info(folder, 3)["seed"], info(folder, 3)["settings"]) == (7, info(folder, 2)["settings"])


@pytest.mark.parametrize("inside", ["", "models"])
def test_a_runs_own_folder_is_refused_as_the_data_folder(cli, trained, inside):
    said = cli(*TRAIN, 2, *ALONE, f"--data-dir={trained / inside}", status=2).err
    assert said.strip().endswith(f"--data-dir {trained.parent}")
    assert not (trained / inside / RUN).exists()


def test_a_gate_against_a_refitted_generation_is_played_again(cli, trained):
    cli(*TRAIN, 2, *ALONE, "--force", "--set=value.trees=1")
    checksums = [info(trained, 2, kind)["model_checksum"] for kind in ("value", "policy")]
    assert record(trained, "gate_000003.json")["opponent_models"] == checksums


def test_suggested_commands_work_when_pasted(cli, tmp_path):
    (species := tmp_path / "my own" / "mine.toml").parent.mkdir()
    species.write_text("self_play.games = 8\nsearch.simulations = 4\n")
    data = tmp_path / "my runs"
    said = cli("samples", "tictactoe", species, f"--data-dir={data}", status=2).err
    cli(*pasted(said), "--workers=1")
    assert list((data / "tictactoe_mine").rglob("replays_*"))


def test_samples_of_many_shards_need_few_file_handles(cli):
    cli(
        "selfplay",
        "tictactoe",
        "gbdt",
        *ALONE[1:],
        "--set=self_play.games=40",
        "--set=self_play.chunk_games=1",
    )
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (psutil.Process().num_fds() + 40, hard))
    try:
        table = gbdtbots.samples("tictactoe")
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
    assert table["meta_game"].max() >= 35


def test_a_low_disk_limit_holds_and_changes_no_tree(cli, folder, tmp_path):
    options = *ALONE, "--set=window.growth=0", "--set=self_play.games=200", "--set=self_play.chunk_games=100"
    cli(*TRAIN, 7, *options, f"--data-dir={tmp_path / 'free'}")
    free = tmp_path / "free" / RUN
    limit = int(0.75 * folder_bytes(free))
    assert "Deleted" in cli(*TRAIN, 7, *options, f"--set=storage.max_gb={limit / 1e9}").err
    assert folder_bytes(folder) <= limit

    def kept(run, *endings):
        return {name: content for name, content in results(run).items() if name.endswith(endings)}

    assert not differences(kept(folder, ".txt", ".gz"), kept(free, ".txt", ".gz"))
    cli(*TRAIN, 2, *options, "--force")
    assert not differences(kept(folder, ".txt"), kept(free, ".txt"))
    cli("samples", "tictactoe", "gbdt", "--workers=1")
    assert not differences(kept(folder, ".npy"), kept(free, ".npy"))


def test_a_limit_below_the_window_says_what_is_needed(cli, trained):
    assert "window's shards need" in cli(*TRAIN, 4, *ALONE, "--set=storage.max_gb=1e-6").err
    assert info(trained, 4)["games"] == 48


def test_features_that_say_nothing_are_called_out_by_generation_4(cli, tmp_path):
    (game := tmp_path / "blind.py").write_text(
        STICKS.replace('"left": self.left, "rest": self.left % 4', '"one": 1')
    )
    done = cli("train", game, "gbdt", 4, *ALONE)
    assert "Not learning" in done.err
    assert "Verdict: not_learning" in done.out
    assert "features" in done.out
    assert json.loads(cli("status", game, "gbdt", "--json").out)[-1]["verdict"] == "not_learning"
    cli(*pasted(done.out), "--workers=1")


def test_a_run_that_has_solved_its_game_levels_off(cli, tmp_path):
    (game := tmp_path / "sticks.py").write_text(STICKS)
    sizes = "self_play.games=48", "value.trees=30", "search.simulations=4", "arena.rating_games=64"
    done = cli("train", game, "gbdt", 5, *ALONE, *(f"--set={size}" for size in sizes), "--json")
    verdicts = [row["verdict"] for row in json.loads(done.out)["generations"]]
    assert verdicts == [None, None, None, "levelled_off", "levelled_off"]
