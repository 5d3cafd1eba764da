"""Programs written for an earlier release keep working, and the runs that it stored open whole."""

import json
import shutil
import tarfile

import pytest
from compat import release

import gbdtbots

FOLDERS = sorted(release.RELEASES.iterdir())


def promises(folder):
    return json.loads((folder / "promised.json").read_text())


def each_game(part):
    cases = [(folder, game) for folder in FOLDERS for game in promises(folder).get(part, ())]
    return pytest.mark.parametrize(("recorded", "game"), cases, ids=[f"{f.name}-{g}" for f, g in cases])


@pytest.fixture(params=FOLDERS, ids=lambda folder: folder.name)
def recorded(request):
    return request.param


@pytest.fixture
def promised(recorded):
    return promises(recorded)


@pytest.fixture
def stored_runs(recorded, tmp_path, monkeypatch):
    """The user's folder: their game files, and their runs in `data`."""
    shutil.copytree(release.GAMES, tmp_path, dirs_exist_ok=True)
    with tarfile.open(recorded / "runs.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)


def replays(folder):
    return {path: path.read_bytes() for path in folder.rglob("replays_*")}


def test_names_parameters_and_options_stay_and_nothing_more_is_required(promised):
    offered = release.interfaces()
    for name, then in promised["interfaces"].items():
        if name.removesuffix("()").rpartition(".")[2] in release.UNDOCUMENTED:
            continue
        now = offered[name]
        assert now["ordered"][: len(then["ordered"])] == then["ordered"], name
        assert set(now["named"]) >= set(then["named"]) - release.UNDOCUMENTED, name
        assert set(now["required"]) <= set(then["required"]), name


def test_json_keys_and_history_columns_stay(promised, stored_runs):
    assert set(gbdtbots.history("connect_four", "gbdt").columns) >= set(promised["history_columns"])
    for command, keys in promised["json_keys"].items():
        assert set(release.json_keys(command)) >= set(keys), command


@each_game("readings")
def test_a_stored_run_gives_the_same_numbers_and_trains_on_with_its_replays_untouched(
    promised, stored_runs, data_dir, game
):
    species, before = release.RUNS[game][0], replays(data_dir)
    assert release.readings(game) == pytest.approx(promised["readings"][game], rel=1e-5, abs=1e-6)
    gbdtbots.train_bot(game, species, 3, workers=1, device="cpu")
    assert gbdtbots.history(game, species)["generation"].tolist() == [1, 2, 3]
    assert replays(data_dir).items() > before.items()


@each_game("packed")
def test_a_packed_bot_gives_the_same_numbers(promised, stored_runs, game):
    assert release.packed_readings(game) == pytest.approx(promised["packed"][game], rel=1e-5, abs=1e-6)
