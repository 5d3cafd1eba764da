import shutil
from pathlib import Path

import pytest
from support.paths import SAMPLE_GAMES

from gbdtbots.cli.main import main
from gbdtbots.loading.discovery import load_game
from gbdtbots.store.data_folder import DataFolder

STICKS = str(SAMPLE_GAMES / "sticks.py")
SETTINGS = {
    "self_play.games": 48,
    "self_play.chunk_games": 24,
    "search.simulations": 32,
    "arena.games": 8,
    "arena.threshold": 0,
    "arena.baselines": '["random"]',
    "arena.baseline_games": 4,
    "value.trees": 6,
    "value.leaves": 8,
    "value.feature_fraction": 1,
    "policy.trees": 6,
    "policy.leaves": 8,
}


@pytest.fixture(scope="session")
def sticks_data(tmp_path_factory):
    """A data folder with three generations of sticks and of tic-tac-toe. Tests only read it."""
    folder = tmp_path_factory.mktemp("trained")
    options = [f"--set={key}={value}" for key, value in SETTINGS.items()]
    for env in STICKS, "tictactoe":
        with pytest.raises(SystemExit) as stop:
            main(["train", env, "gbdt", "3", "--workers=1", "--device=cpu", f"--data-dir={folder}", *options])
        assert not stop.value.code
    return folder


@pytest.fixture
def runs(sticks_data, data_dir):
    """The test's own copy of `sticks_data`, as the default data folder."""
    return shutil.copytree(sticks_data, data_dir)


@pytest.fixture(scope="session")
def sticks():
    return STICKS


@pytest.fixture
def run(runs):
    return DataFolder(runs).open_run(load_game(STICKS), "gbdt")


@pytest.fixture
def changed_sticks(tmp_path):
    """Writes the game again under the same name, with one piece of its source replaced."""

    def write(old, new):
        source = Path(STICKS).read_text()
        assert old in source
        (tmp_path / "sticks.py").write_text(source.replace(old, new))
        return str(tmp_path / "sticks.py")

    return write
