import json
import shutil
import time

import numpy as np
import pytest
from pipeline.runs.run_support import (
    ALONE,
    ROOT,
    RUN,
    SMALL,
    TRAIN,
    contents,
    differences,
    info,
    record,
    results,
    sets,
)

from gbdtbots.pipeline import budget
from gbdtbots.play.arena import games as hall
from gbdtbots.store.replays import read_replays


def numbers(folder):
    return sorted(int(path.name[-6:]) for path in folder.iterdir())


def players(folder):
    """For each batch, the generations that its replays name."""
    return [
        {replay.generation for path in batch.glob("*.gz") for replay in read_replays(path)}
        for batch in sorted((folder / "self_play").iterdir())
    ]


def stamps(folder, pattern):
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in folder.rglob(pattern)}


def test_finished_work_is_skipped_and_the_output_says_so(cli, trained):
    before = contents(trained)
    done = cli(*TRAIN, 3, "--workers=1")
    assert "Generations 2 to 3 are already finished" in done.err
    assert "Nothing to train" in done.out
    assert contents(trained) == before


def test_training_in_steps_equals_training_at_once(cli, unbroken, folder):
    cli(*TRAIN, 2, *ALONE)
    assert json.loads(cli(*TRAIN, 3, "--workers=1", "--device=cpu", "--json").out)["trained"] == [3]
    assert not differences(results(folder), results(unbroken))


def test_three_workers_give_the_same_files_as_one(cli, unbroken, folder):
    cli(*TRAIN, 3, *SMALL, "--workers=3")
    assert not differences(results(folder), results(unbroken))


def test_chunks_batches_and_seeds_play_different_games(cli, unbroken, folder):
    cli("selfplay", "tictactoe", "gbdt", *ALONE[1:], "--seed=1")
    cli("selfplay", "tictactoe", "gbdt", "--workers=1")
    files = [*unbroken.glob("self_play/*/*.gz"), *folder.glob("self_play/*/*.gz")]
    assert len({str([replay.moves for replay in read_replays(path)]) for path in files}) == len(files) == 8


def test_force_rebuilds_the_same_bytes_and_really_plays_the_gate_again(cli, trained, unbroken, monkeypatch):
    replays, shards = stamps(trained, "*.gz"), stamps(trained, "*.npy")
    played, finish = [], hall._Hall._finish
    monkeypatch.setattr(hall._Hall, "_finish", lambda self, over: (played.extend(over), finish(self, over)))
    cli(*TRAIN, 3, *ALONE, "--force")
    assert not differences(results(trained), results(unbroken))
    assert len(played) == 8
    assert stamps(trained, "*.gz") == replays
    assert not shards.items() & stamps(trained, "*.npy").items()


def test_a_refit_keeps_its_head_batch_and_opponent_and_leaves_later_models_alone(cli, trained):
    before = contents(trained)
    cli(*TRAIN, 2, *ALONE, "--force", *sets(value__learning_rate=0.5))
    assert (info(trained, 2)["batches"], info(trained, 2)["settings"]["value.learning_rate"]) == ([1], 0.5)
    gate = record(trained, "gate_000002.json")
    assert gate["opponent"] == 1
    assert gate["models"][0] == info(trained, 2)["model_checksum"]
    changed = differences(contents(trained), before)
    assert "models/generation_000002/value_model_000002.txt" in changed
    assert not [name for name in changed if "generation_000003" in name or "plan_" in name]
    assert "history/gate_000003.json" in changed  # it was against the old generation 2


def test_a_head_batch_is_recorded_for_later_refits(cli, trained):
    assert "Add --force" in cli(*TRAIN, 3, *ALONE, "--head-batch=1", status=2).err
    cli(*TRAIN, 3, *ALONE, "--head-batch=1", "--force")
    cli(*TRAIN, 3, *ALONE, "--force")
    assert info(trained, 3)["batches"] == [1]


def test_a_new_generation_with_a_head_batch_plays_nothing(cli, trained):
    cli(*TRAIN, 4, *ALONE, "--head-batch=1")
    assert info(trained, 4)["batches"] == [1]
    assert numbers(trained / "self_play") == [1, 2]


def test_no_self_play_fits_one_generation_and_its_gap_stays(cli, trained):
    cli(*TRAIN, 6, *ALONE, "--no-self-play")
    assert numbers(trained / "self_play") == [1, 2]
    cli(*TRAIN, 7, *ALONE)
    assert numbers(trained / "models") == [2, 3, 6, 7]
    assert players(trained) == [{1}, {2}, {6}]


def test_no_self_play_leaves_an_interrupted_batch_unplayed(cli, trained):
    cli(*TRAIN, 4, *ALONE, "--minutes=1e-9")
    (trained / "history/plan_000004.json").unlink()  # as after an interrupted `selfplay`
    replays = stamps(trained / "self_play", "*.gz")
    cli(*TRAIN, 4, *ALONE, "--no-self-play")
    assert stamps(trained / "self_play", "*.gz") == replays
    assert info(trained, 4)["head_batch"] == 2


def test_a_waiting_batch_is_learned_from_instead_of_a_new_one(cli, trained):
    added = json.loads(cli("selfplay", "tictactoe", "gbdt", "--workers=1", "--json").out)
    assert (added["batch"], added["generation"], added["games"]) == (3, 3, 16)
    cli(*TRAIN, 4, *ALONE)
    assert numbers(trained / "self_play") == [1, 2, 3]
    assert info(trained, 4)["head_batch"] == 3


def test_a_changed_setting_is_announced_holds_and_applies_only_to_new_work(cli, trained):
    before = contents(trained)
    assert "self_play.games 16 → 24" in cli(*TRAIN, 4, *ALONE, *sets(self_play__games=24)).err
    assert "Changed" not in cli(*TRAIN, 5, "--workers=1", "--device=cpu").err
    assert [record(trained, f"batch_00000{n}/batch.json")["games"] for n in (2, 3, 4)] == [16, 24, 24]
    after = results(trained)
    assert all(after[name] == before[name] for name in before if name.endswith((".npy", ".txt", ".gz")))


def test_an_interrupted_batch_is_finished_with_the_settings_that_it_began_with(cli, unbroken, folder):
    cli(*TRAIN, 2, *ALONE, "--minutes=1e-9")
    cli(*TRAIN, 2, *ALONE, *sets(search__simulations=5, self_play__chunk_games=3))
    batch = "self_play/batch_000001"
    assert not differences(results(folder / batch), results(unbroken / batch))


def test_changed_sample_settings_rebuild_the_shards(cli, trained):
    labels = trained / "self_play/batch_000001/value_labels_samples_0001of0002.npy"
    rows = len(np.load(labels))
    done = cli("samples", "tictactoe", "gbdt", "--workers=1", *sets(samples__symmetries=4), "--json")
    assert "Rebuilding 4 shards" in done.err
    assert json.loads(done.out) == {"built": 4, "skipped": 0}
    assert len(np.load(labels)) == 2 * rows


@pytest.mark.parametrize(
    ("limits", "batches", "games"),
    [
        ({"window__growth": 1}, [1, 2, 3], 48),
        ({"window__growth": 0}, [2, 3], 32),
        ({"window__max_games": 19}, [2, 3], 19),
        ({"window__max_generational_lookback": 1}, [3], 16),
    ],
)
def test_each_window_limit_takes_effect(cli, trained, limits, batches, games):
    cli(*TRAIN, 4, *ALONE, *sets(**limits))
    assert (info(trained, 4)["batches"], info(trained, 4)["games"]) == (batches, games)


def test_max_games_keeps_the_rows_of_the_newest_whole_games(cli, trained):
    cli(*TRAIN, 3, *ALONE, "--force", *sets(window__max_games=11))
    older, newer = (np.load(path) for path in sorted(trained.glob("self_play/*2/value_meta*")))
    fitted = info(trained, 3)
    assert fitted["training_rows"] + fitted["validation_rows"] == (older["game"] >= 5).sum() + len(newer)


def test_positions_per_batch_takes_a_sample(cli, trained):
    cli(*TRAIN, 3, *ALONE, "--force", *sets(window__positions_per_batch=20, window__validation_share=0.3))
    fitted = info(trained, 3)
    assert fitted["training_rows"] + fitted["validation_rows"] == 2 * 20 * 2  # batches, positions, symmetries


def test_imported_batches_are_exempt_from_the_lookback(cli, trained):
    (trained / "self_play/batch_000001/batch.json").unlink()
    cli(*TRAIN, 4, *ALONE, *sets(window__max_generational_lookback=1))
    assert info(trained, 4)["batches"] == [1, 3]


def test_a_candidate_that_fails_the_gate_plays_no_batch(cli, folder):
    cli(*TRAIN, 3, *ALONE, *sets(arena__threshold=1))
    assert players(folder) == [{1}, {1}]
    assert record(folder, "gate_000003.json")["opponent"] == 1


def test_failed_gates_in_a_row_stop_the_run_until_the_limit_is_lifted(cli, trained):
    options = [*ALONE, *sets(arena__threshold=1, arena__max_failed_gates=2)]
    for _ in range(2):
        assert "the last 2 gates failed" in cli(*TRAIN, 9, *options).err
        assert numbers(trained / "models") == [2, 3, 4, 5]
    cli(*TRAIN, 6, *options, *sets(arena__max_failed_gates=0))
    assert numbers(trained / "models") == [2, 3, 4, 5, 6]


def test_minutes_stops_after_the_last_whole_generation_that_fits(cli, unbroken, folder, monkeypatch):
    class Clock:
        """Each generation takes a minute."""

        @staticmethod
        def monotonic():
            return 60.0 * len(list(folder.glob("history/gate_*")))

    monkeypatch.setattr(budget, "time", Clock)
    assert "Stopped before generation 4" in cli(*TRAIN, 999_999, *ALONE, "--minutes=2.5").err
    assert not differences(results(folder), results(unbroken))


def test_minutes_cuts_self_play_short_and_keeps_its_games(cli, unbroken, folder):
    assert "No generation was finished" in cli(*TRAIN, 3, *ALONE, "--minutes=1e-9").out
    assert len(list(folder.rglob("*.gz"))) == 1
    assert "1 of 2 chunks already played" in cli(*TRAIN, 3, *ALONE).err
    assert not differences(results(folder), results(unbroken))


def test_overlap_plays_with_the_champion_before_the_gate_whatever_the_timing(cli, folder, tmp_path):
    cli(*TRAIN, 5, *SMALL, "--overlap", "--workers=3")
    assert players(folder) == [{1}, {1}, {2}, {3}]
    assert record(folder, "gate_000005.json")["opponent"] == 4
    for generation in (3, 5):
        cli(*TRAIN, generation, *ALONE, "--overlap", "--data-dir", tmp_path / "steps")
    assert not differences(results(folder), results(tmp_path / "steps" / RUN))


def test_overlap_writes_the_next_batch_during_the_fit_and_resumes_after_a_failure(
    cli, folder, tmp_path, monkeypatch
):
    from gbdtbots.pipeline import fit

    def interrupted_fit(*arguments):
        deadline = time.monotonic() + 300
        while not list(folder.glob("self_play/batch_000002/replays*")):
            assert time.monotonic() < deadline
            time.sleep(0.005)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(fit, "fit_generation", interrupted_fit)
        cli(*TRAIN, 4, *SMALL, "--overlap", "--workers=3", status=130)
    cli(*TRAIN, 4, *ALONE, "--overlap")
    cli(*TRAIN, 4, *ALONE, "--overlap", "--data-dir", tmp_path / "whole")
    assert not differences(results(folder), results(tmp_path / "whole" / RUN))


def test_a_moved_run_holds_no_path_and_goes_on(cli, unbroken, tmp_path):
    assert not [name for name, content in contents(unbroken).items() if bytes(unbroken.parent) in content]
    shutil.copytree(unbroken, tmp_path / "else where" / RUN)
    cli(*TRAIN, 4, *ALONE, "--data-dir", tmp_path / "else where")


def test_train_says_when_a_slow_game_gets_smaller_defaults(cli):
    said = cli(
        "train", ROOT / "examples/kalah.py", "gbdt", 1, *sets(arena__games=2, arena__baseline_games=0)
    ).err
    assert "smaller defaults apply: self_play.games=" in said
    assert "arena.games" not in said
    assert "smaller defaults" not in cli(*TRAIN, 1, *ALONE).err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["train", "tictacto", "gbdt", 2], "Did you mean 'tictactoe'?"),
        (["train", "tictactoe", "gdbt", 2], "Did you mean 'gbdt'?"),
        ([*TRAIN, 2, "--set=self_play.gmes=8"], "Did you mean 'self_play.games'?"),
        ([*TRAIN, 2, "--set=self_play.games=many"], "Cannot set self_play.games"),
        ([*TRAIN, 2, "--device=cdua"], "Did you mean 'cuda'?"),
        ([*TRAIN, 2, "--head-batch=1"], "has no batch 1. It has none yet"),
        ([*TRAIN, 2, "--no-self-play"], "Too few games to fit: 0"),
        ([*TRAIN, 6, "--set=self_play.games=3"], "Too few games to fit: 3"),
        ([*TRAIN, 2, "--set=window.max_games=2"], "window.max_games"),
        ([*TRAIN, 0], "There is no generation 0"),
        ([*TRAIN, 1, "--force"], "Generation 1 is untrained"),
        ([*TRAIN, 2, "--minutes=0"], "above 0"),
        ([*TRAIN, 2, "--minutes=nan"], "above 0"),
        ([*TRAIN, 2, "--workers=0"], "from 1 to"),
        ([*TRAIN, 2, "--cluster=my cluster"], "tcp://HOST:PORT"),
        ([*TRAIN, 2, "--set=search.simulations=100001"], "100000"),
        ([*TRAIN, 2, *sets(self_play__games=10**7, self_play__chunk_games=1)], "raise self_play.chunk_games"),
        (["train", "mnk:m=20,n=20,k=5", "gbdt", 2], "from 1 to 19"),
        (["samples", "tictactoe", "gbdt"], "has no replays"),
    ],
)
def test_a_wrong_call_gets_one_message_and_writes_nothing(cli, data_dir, words, message):
    said = cli(*words, status=2).err
    assert message in said
    assert len(said.splitlines()) == 1
    assert not data_dir.exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--head-batch=7"], "has no batch 7. The nearest is 2"),
        (["--force", "--set=window.max_games=1"], "Too few games"),
        (["--set=arena.gmes=4"], "Did you mean 'arena.games'?"),
    ],
)
def test_a_wrong_call_leaves_an_existing_run_and_its_settings_alone(cli, trained, words, message):
    before = contents(trained)
    assert message in cli(*TRAIN, 4, "--seed=5", *words, status=2).err
    assert contents(trained) == before


def test_a_game_that_may_outlast_the_formats_is_refused(cli, tmp_path, data_dir):
    shutil.copy(ROOT / "examples/kalah.py", tmp_path)
    source = "import kalah\n\nclass Endless(kalah.Kalah):\n    max_plies = 70_000\n"
    (tmp_path / "endless.py").write_text(source)
    assert "65,535" in cli("selfplay", tmp_path / "endless.py", "gbdt", status=2).err
    assert not data_dir.exists()
