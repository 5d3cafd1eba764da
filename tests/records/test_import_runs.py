import csv
import errno
import gzip
import json
import shlex
import shutil
from random import Random

import pytest
from filelock import FileLock

from gbdtbots.records import importing, record


def openspiel_games(count):
    """Random Connect Four games and their results, from rules that are not ours."""
    rules, random, games = pytest.importorskip("pyspiel").load_game("connect_four"), Random(0), {}
    while len(games) < count:
        state = rules.new_initial_state()
        while not state.is_terminal():
            state.apply_action(random.choice(state.legal_actions()))
        games["".join(str(action + 1) for action in state.history())] = state.returns()
    return games


def test_many_games_fill_several_bounded_files(bring, stored, data_dir, monkeypatch):
    monkeypatch.setattr(record, "GROUP_MOVES", 1000)
    games = openspiel_games(200)
    bring(gzip.compress("\n".join(games).encode()), name="games.txt.gz")
    assert [("".join(replay.moves), replay.returns) for replay in stored()] == list(games.items())
    names = sorted(path.name for path in data_dir.glob("*/self_play/*/*"))
    assert names == ["batch.json", *(f"replays_000{n}of0005.jsonl.gz" for n in range(1, 6))]


def test_a_game_given_twice_is_imported_once(bring, stored):
    first, again, more = bring("4453\n4 4 5 3\n"), bring("1. 4 4 2. 5 3\n"), bring("4453\n445\n")
    assert [(each["batch"], each["games"], each["duplicates"]) for each in (first, again, more)] == [
        (1, 1, 1),
        (None, 0, 1),
        (2, 1, 1),
    ]
    assert len(stored()) == 2


def test_a_folder_is_searched_and_left_as_it_was(cli, stored, tmp_path):
    files = {
        "b/c/GAMES.CSV": b"moves\n22\n",
        "a.txt.gz": gzip.compress(b"11"),
        "x.png": b"3",
        ".d/e.txt": b"4",
    }
    for name, content in files.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_bytes(content)
    assert "Skipped 1 file (x.png)" in cli("import", "connect_four", "gbdt", tmp_path / "in").err
    assert [replay.moves for replay in stored()] == [["1", "1"], ["2", "2"]]
    assert {name: (tmp_path / "in" / name).read_bytes() for name in files} == files


def test_an_interrupted_import_leaves_no_batch(bring, cli, data_dir, monkeypatch, tmp_path):
    encode, written = importing.encode_replays, []

    def interrupt_the_second(replays):
        if written:
            raise KeyboardInterrupt
        written.append(replays)
        return encode(replays)

    (tmp_path / "a.txt").write_text("11\n22\n33\n")
    with monkeypatch.context() as patch:
        patch.setattr(record, "GROUP_MOVES", 1)
        patch.setattr(importing, "encode_replays", interrupt_the_second)
        cli("import", "connect_four", "gbdt", tmp_path / "a.txt", status=130)
    assert list(data_dir.glob("*/self_play/*")) == []
    assert bring("11\n22\n33\n")["games"] == 3


def test_replays_that_were_set_aside_are_not_replaced(bring, data_dir):
    (aside := data_dir / "connect_four_gbdt/self_play/batch_000001").mkdir(parents=True)
    (aside / "replays.jsonl.gz.aside").write_text("precious")
    assert bring("44")["batch"] == 2
    assert (aside / "replays.jsonl.gz.aside").read_text() == "precious"


def test_an_import_needs_the_runs_lock(bring, cli, data_dir, tmp_path):
    bring("44")
    with FileLock(data_dir / "connect_four_gbdt" / ".lock"):
        assert "Another" in cli("import", "connect_four", "gbdt", tmp_path / "games.txt", status=1).err


def test_a_bot_is_fitted_from_imports_and_then_plays_on(bring, cli, tiny, stored):
    bring("\n".join(openspiel_games(60)))
    fitted = json.loads(cli("train", "connect_four", "gbdt", 2, "--no-self-play", "--json", *tiny).out)
    assert (fitted["champion"], {replay.generation for replay in stored()}) == (2, {None})
    cli("train", "connect_four", "gbdt", 3, *tiny)
    assert {replay.generation for replay in stored()} == {None, 2}


def test_another_runs_replays_keep_their_search_figures(cli, tiny, stored, data_dir, tmp_path):
    cli("train", "connect_four", "gbdt", 2, *tiny)
    played = [replay for replay in stored() if replay.generation]  # without the games of the gate
    shutil.move(data_dir, tmp_path / "other")
    assert (
        json.loads(cli("import", "connect_four", "gbdt", tmp_path / "other", "--json").out)["rejected"] == []
    )
    for field in ("moves", "seats", "values", "policies", "opening", "returns", "players"):
        assert [getattr(replay, field) for replay in stored()] == [
            getattr(replay, field) for replay in played
        ]
    assert "game of connect_four" in cli("import", "tictactoe", "gbdt", tmp_path / "other", status=1).out


TABLE = (
    'first,second,winner,moves\n=1+1,"Bo, Jr",,1212121\n\'t Hart,@cy,second,44\nAda,Bo,draw,45\nAda,Bo,,46\n'
)


@pytest.mark.parametrize("name", ["out.txt", "out.csv", "out.tsv.gz"])
def test_an_export_imports_again(bring, cli, stored, data_dir, tmp_path, name):
    bring(TABLE, name="in.csv")
    before = stored()
    cli("export", "connect_four", "gbdt", "--output", tmp_path / name)
    shutil.rmtree(data_dir)
    cli("import", "connect_four", "gbdt", tmp_path / name)
    assert [(replay.moves, replay.returns) for replay in stored()] == [(r.moves, r.returns) for r in before]
    assert name == "out.txt" or stored() == before


def test_names_are_exported_as_text_and_never_as_formulas(bring, cli):
    bring(TABLE, name="in.csv")
    rows = list(csv.DictReader(cli("export", "connect_four", "gbdt", "--format=csv").out.splitlines()))
    assert (rows[0]["player_0"], rows[0]["player_1"], rows[1]["player_1"]) == ("'=1+1", "Bo, Jr", "'@cy")


def test_an_export_replaces_no_file_unasked_and_never_a_replay(bring, cli, data_dir, tmp_path):
    bring("44")
    assert "--force" in cli("export", "connect_four", "gbdt", "-o", tmp_path / "games.txt", status=2).err
    replay = next(data_dir.rglob("*.jsonl.gz"))
    cli("export", "connect_four", "gbdt", "-o", replay, "--force", status=2)
    assert "no batch 7" in cli("export", "connect_four", "gbdt", "--batch=7", status=2).err
    assert cli("export", "connect_four", "gbdt").out == "4 4\n"


def test_a_full_disk_is_named_as_the_cause_and_leaves_the_old_export(bring, cli, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    bring("44")
    monkeypatch.setattr("os.fsync", full)
    err = cli("export", "connect_four", "gbdt", "-o", tmp_path / "games.txt", "--force", status=1).err
    assert "Free some space" in err and "permissions" not in err
    assert (tmp_path / "games.txt").read_text().strip() == "44"


@pytest.mark.parametrize(
    ("lines", "suggested"),
    [
        ("1212121\n", "selfplay"),
        ("11\n22\n33\n44\n", "selfplay"),
        ("1212121\n2323232\n3434343\n4545454\n", "train"),
    ],
)
def test_the_command_that_import_suggests_works(cli, tiny, tmp_path, lines, suggested):
    (path := tmp_path / "games.txt").write_text(lines)
    sets = [word for word in tiny if word.startswith("--set")]
    said = cli("import", "connect_four", "gbdt", path, "--data-dir", tmp_path / "my runs", *sets).out
    words = shlex.split(said.rpartition("Next: gbdtbots ")[2])
    assert words[0] == suggested
    cli(*words, "--workers=1")
