import gzip
import json
import shlex
import shutil

import pytest
from pipeline.runs.run_support import ALONE, TRAIN, contents, differences, info, results

from gbdtbots.store import replays

BATCH = "self_play/batch_000002"
REPLAY = f"{BATCH}/replays_0001of0002.jsonl.gz"
MODEL = "models/generation_000003/value_model_000003.txt"
SAMPLES = ("samples", "tictactoe", "gbdt", "--workers=1")
ANALYZE = ("analyze", "tictactoe", "gbdt-3", "--json")


def edit(path, change):
    path.write_bytes(change(path.read_bytes()))


def cut(content):
    return content[: len(content) // 2]


def flipped(content):
    return content[:-20] + bytes([content[-20] ^ 1]) + content[-19:]


def unpacked(change):
    return lambda content: gzip.compress(change(gzip.decompress(content)))


def newer(content):
    return content.replace(b'"version": 1', b'"version": 2').replace(b'"version":1', b'"version":2')


@pytest.mark.parametrize("harm", [None, cut, flipped])
@pytest.mark.parametrize(
    "name", ["value_features_samples_0001of0002.npy", "policy_labels_samples_0002of0002.npy"]
)
def test_a_missing_cut_or_altered_shard_is_rebuilt_with_a_notice(cli, trained, unbroken, name, harm):
    path = trained / BATCH / name
    edit(path, harm) if harm else path.unlink()
    assert f"of batch_000002: {name}" in cli(*TRAIN, 3, *ALONE).err
    assert not differences(results(trained), results(unbroken))


def test_a_damaged_shard_manifest_is_rebuilt(cli, trained, unbroken):
    edit(trained / BATCH / "samples_0001of0002.json", cut)
    assert "manifest is missing or damaged" in cli(*SAMPLES).err
    assert not differences(results(trained), results(unbroken))


@pytest.mark.parametrize(
    "harm",
    [cut, flipped, lambda content: b"", gzip.decompress, unpacked(cut), unpacked(lambda lines: b"[1]\n")],
    ids=["cut", "flipped", "empty", "not gzip", "cut line", "not a game"],
)
def test_a_damaged_replay_stops_every_command_and_changes_no_file(cli, trained, harm):
    edit(trained / REPLAY, harm)
    before = contents(trained)
    for command in ((*TRAIN, 3), (*TRAIN, 3, "--force"), (*TRAIN, 4), SAMPLES, (*SAMPLES, "--force")):
        assert str(trained / REPLAY) in cli(*command, "--workers=1", "--seed=9", status=1).err
        assert contents(trained) == before


def test_the_advice_for_a_damaged_replay_works(cli, trained):
    edit(trained / REPLAY, cut)
    said = cli(*TRAIN, 4, *ALONE, status=1).err
    shutil.move(*shlex.split(said.rpartition(" mv ")[2]))
    cli(*TRAIN, 4, *ALONE)
    assert info(trained, 4)["games"] == 48 - 8
    assert [path.name for path in (trained / BATCH).glob("*0001of*")] == ["replays_0001of0002.jsonl.gz.aside"]


def test_a_damaged_replay_of_an_unfinished_batch_is_not_overwritten(cli, folder):
    cli(*TRAIN, 2, *ALONE, "--minutes=1e-9")
    (path,) = folder.rglob("*.gz")
    edit(path, cut)
    before = contents(folder)
    for command in ((*TRAIN, 2), ("selfplay", "tictactoe", "gbdt")):
        assert str(path) in cli(*command, "--workers=1", "--seed=9", status=1).err
    assert contents(folder) == before


def test_a_replay_with_an_illegal_move_is_named_before_any_self_play(cli, trained):
    games = replays.read_replays(trained / REPLAY)
    games[2].moves[1] = games[2].moves[0]
    (trained / REPLAY).write_bytes(replays.encode_replays(games))
    before = contents(trained)
    said = cli(*TRAIN, 4, *ALONE, status=1).err
    assert str(trained / REPLAY) in said
    assert "line 3, move 2" in said
    assert contents(trained) == before


def test_a_replay_file_past_the_size_limit_is_refused(cli, trained, monkeypatch):
    monkeypatch.setattr(replays, "MAX_UNPACKED_BYTES", 1 << 20)
    (trained / BATCH / "huge.jsonl.gz").write_bytes(gzip.compress(b"\n" * (3 << 20)))
    assert "must be split" in cli(*SAMPLES, status=1).err


def test_replays_added_to_a_batch_later_are_noticed_and_learned_from(cli, trained):
    lines = gzip.decompress((trained / REPLAY).read_bytes()).replace(b'"id":"', b'"id":"other-')
    (trained / BATCH / "from a friend.jsonl.gz").write_bytes(gzip.compress(lines.replace(b"\n", b"\r\n\r\n")))
    assert "learned from 32 games, and its window now holds 40" in cli(*TRAIN, 3, *ALONE).err
    rows = info(trained, 3)["training_rows"]
    cli(*TRAIN, 3, *ALONE, "--force")
    assert info(trained, 3)["games"] == 40
    assert info(trained, 3)["training_rows"] > rows


def test_games_appended_to_a_replay_file_are_noticed(cli, trained):
    edit(trained / REPLAY, lambda content: content * 2)
    assert "its replay file changed" in cli(*SAMPLES).err


@pytest.mark.parametrize("harm", [None, cut, flipped])
def test_a_damaged_model_is_named_and_force_mends_it(cli, trained, unbroken, harm):
    edit(trained / MODEL, harm) if harm else (trained / MODEL).unlink()
    before = contents(trained)
    for command in (ANALYZE, (*TRAIN, 3, *ALONE), (*TRAIN, 4, *ALONE), ("selfplay", "tictactoe", "gbdt")):
        said = cli(*command, status=1).err
        assert str(trained / MODEL) in said
        assert "--force" in said
    assert contents(trained) == before
    cli(*TRAIN, 3, *ALONE, "--force")
    assert not differences(results(trained), results(unbroken))


def test_a_run_whose_line_ends_became_crlf_plays_and_trains_the_same(cli, trained):
    moves = json.loads(cli(*ANALYZE).out)["moves"]
    for path in (*trained.rglob("*.txt"), *trained.rglob("*.json")):
        edit(path, lambda content: b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n"))
    assert json.loads(cli(*ANALYZE).out)["moves"] == moves
    assert "Rebuilding" not in cli(*TRAIN, 4, *ALONE).err


RECORDS = [
    "run.json",
    f"{BATCH}/batch.json",
    "history/plan_000003.json",
    "history/gate_000003.json",
    "models/generation_000003/value_model_training_info_000003.json",
]


@pytest.mark.parametrize("name", [*RECORDS, f"{BATCH}/samples_0001of0002.json", REPLAY])
def test_a_file_of_a_newer_format_is_refused_by_name(cli, trained, name):
    edit(trained / name, unpacked(newer) if name == REPLAY else newer)
    before = contents(trained)
    assert f"{trained / name} has format version 2" in cli(*TRAIN, 4, *ALONE, status=1).err
    assert contents(trained) == before


@pytest.mark.parametrize("name", RECORDS[:4])
def test_a_cut_record_is_named_and_deleting_it_as_advised_lets_the_run_go_on(cli, trained, name):
    edit(trained / name, cut)
    said = cli(*TRAIN, 4, *ALONE, status=1).err
    assert f"{trained / name} is damaged" in said
    assert "delete it" in said
    (trained / name).unlink()
    cli(*TRAIN, 4, *ALONE)
    assert info(trained, 4)["batches"] == [1, 2, 3]


def test_a_deleted_generation_is_fitted_again_as_it_was(cli, trained, unbroken):
    shutil.rmtree(trained / "models/generation_000002")
    cli(*TRAIN, 3, *ALONE)
    assert not differences(results(trained), results(unbroken))
